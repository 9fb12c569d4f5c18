"""Names in code: symbols, environment variables and config keys.

A name holds while any code uses it. It breaks only if the project itself once defined it.
"""

import re

from truelore.core.findings import Claim
from truelore.verify import definitions, genre, manifests, mentions, renames, spelling
from truelore.verify.checkout import Checkout
from truelore.verify.cues import Wording, is_placeholder
from truelore.verify.definitions import Definition
from truelore.verify.filetypes import SETTINGS, SOURCE, basename, extension, is_sample, is_test
from truelore.verify.history import History
from truelore.verify.kinds.base import (
    MISSING,
    Kind,
    Mistake,
    Proof,
    Resolution,
    Status,
    Successor,
)
from truelore.verify.shapes import is_compound, parts_of
from truelore.verify.tree import Tree

_MAX_FILES = 40
_TYPE_KEYWORD = rb"\b(?:class|struct|interface|enum|trait|type|module|record|impl)\s+"
_OTHER_DEFINITION = r"\b(?:def|fun|func|function|fn|class|struct|interface|enum|trait|object|define)\s+{0}\b|^{0} ?\(\) ?\{{"
_INHERITS = re.compile(
    rb"^[^\n{]*?(?:\bextends\b|\bimplements\b|class \w+\(\w|class [\w:]+ <)|^\s*(?:include|extend) "
    rb"|^\s+\*?[\w.]+\s*$",
    re.MULTILINE,
)


def _owner(claim: Claim) -> str | None:
    """Return the type in `Type.member`."""
    parts = parts_of(claim.name)
    return parts[-2] if len(parts) > 1 and re.match(r"[A-Z]\w*[a-z]", parts[-2]) else None


def _last(claim: Claim) -> str:
    return parts_of(claim.name)[-1]


def _spellings(word: str) -> list[str]:
    """Return the word, then the forms that serializers and argument parsers derive it from."""
    pieces = [piece.lower() for piece in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+", word)]
    pascal = "".join(map(str.capitalize, pieces))
    return list(dict.fromkeys([word, "_".join(pieces), pascal[:1].lower() + pascal[1:], pascal]))


def _composed_variable(tree: Tree, name: str) -> str | None:
    """Find a variable that is built from a prefix and a setting's name, and so never spelt out."""
    pieces = name.split("_")
    for count in range(1, len(pieces)):
        prefix, rest = "_".join(pieces[:count]), "_".join(pieces[count:]).strip("_")
        if mentions.first_use(tree, prefix + "_") or _is_quoted(tree, prefix):
            for spelt in _spellings(rest.rpartition("__")[2]):
                if place := mentions.first_use(tree, spelt):
                    return place
    return None


def _is_quoted(tree: Tree, word: str) -> bool:
    paths = tree.files_with(word, "prefix")[:_MAX_FILES] + tree.files_with(word, "SetEnvPrefix")
    pattern = re.compile(rf"prefix\W{{1,5}}[\"']{word}[\"']".encode(), re.IGNORECASE)
    return any(pattern.search(tree.read(path)) for path in paths)


def _lacks_member(tree: Tree, owner: str, member: str) -> bool:
    """Say whether the project defines the type, with no parent and without this member."""
    declaration = re.compile(_TYPE_KEYWORD + owner.encode() + rb"\b")
    paths = [path for path in tree.files_with(owner) if definitions.is_parsed(path)]
    paths.sort(key=lambda path: owner.lower() not in basename(path).lower().replace("_", ""))
    homes = []
    for path in paths[:_MAX_FILES]:
        data = tree.read(path)
        uses = any(mentions.lines_using(path, data, member))
        if declaration.search(data) or (uses and extension(path) in ("go", "rs")):
            if uses and extension(path) not in ("go", "rs") and len(re.findall(_TYPE_KEYWORD + b"[A-Z]", data)) == 1:
                return False
            homes.append(path)
    is_defined = False
    for path in homes:
        for found in definitions.defined_in(tree, path):
            if found.owner == owner and found.name == member:
                return False
            if found.name == owner and found.kind in ("type", "impl"):
                body = tree.read(path)[found.start : found.end]
                if _INHERITS.search(body[:300]) or any(mentions.lines_using(path, body, member)):
                    return False
                is_defined = True
    return is_defined and len(paths) <= _MAX_FILES


def definition_of(tree: Tree, claim: Claim) -> tuple[str, Definition] | None:
    """Return where the project defines the claim's symbol."""
    word, parts = _last(claim), parts_of(claim.name)
    paths = [path for path in tree.files_with(word) if definitions.is_parsed(path)]
    for path in mentions.by_weight(paths)[:_MAX_FILES]:
        if is_sample(path) or not any(mentions.lines_using(path, tree.read(path), word)):
            continue
        if len(parts) > 1 and not _is_qualified_by(tree, path, parts[-2]):
            continue
        for found in definitions.defined_in(tree, path, word):
            if found.kind != "impl" and (not found.owner or _owner(claim) in (None, found.owner)):
                return path, found
    return None


def _is_qualified_by(tree: Tree, path: str, qualifier: str) -> bool:
    wanted = qualifier.lower().replace("_", "")
    return wanted in re.sub("[-_]", "", path.lower()) or wanted.encode() in tree.read(path).lower().replace(b"_", b"")


class CodeNames(Kind):
    def resolve(self, tree: Tree, document: str, claim: Claim) -> Resolution:
        word, owner = _last(claim), _owner(claim)
        place = mentions.first_use(tree, word)
        if place and owner:
            if not mentions.first_use(tree, owner) or _lacks_member(tree, owner, word):
                return MISSING
        if not place and claim.kind == "env":
            place = _composed_variable(tree, word)
        if not place and word.replace("-", "_") in tree.names.stems and not claim.detail:
            return Resolution(Status.FOUND)
        return Resolution(Status.FOUND, place) if place else MISSING

    def word(self, claim: Claim) -> str:
        return _last(claim)

    def prove(self, tree: Tree, document: str, claim: Claim) -> Proof | None:
        word = _last(claim)
        if found := definition_of(tree, claim):
            path, definition = found
            plain = not is_compound(word) and not claim.detail and not _owner(claim)
            if plain and (definition.kind in ("field", "value") or is_test(path)):
                return None
            is_setting = definition.kind == "field" and claim.detail != "call" and not _owner(claim)
            if not (is_setting and is_test(path)):
                return Proof(path, "config" if is_setting and claim.kind == "config" else "symbol")
        if _owner(claim) or claim.detail == "import":
            return None
        for path in mentions.by_weight(tree.files_with(word))[:_MAX_FILES]:
            if not is_sample(path) and (kind := _declared_as(tree, path, claim)):
                return Proof(path, kind)
        return None

    def is_excused(self, document: str, claim: Claim, wording: Wording, proof: Proof) -> bool:
        return wording.tells_history or wording.says("foreign")

    def successor(
        self, history: History, document: str, claim: Claim, proof: Proof, step: int
    ) -> Successor | None:
        word = _last(claim)
        if proof.kind == "dependency":
            return None
        shape = r"[\w-]+" if "-" in word or extension(proof.place) in SETTINGS else r"\w+"

        def is_real(name: str) -> bool:
            return bool(mentions.first_use(history.checkout, name))

        rename = renames.substitution(history, proof.place, step, word, shape, is_real)
        if rename is None:
            return None
        text = claim.text.removesuffix(word) + rename.name
        holds = self.resolve(history.checkout, document, claim._replace(name=text)) != MISSING
        return Successor(rename.name, text, rename.certain and holds)

    def mistake(
        self, checkout: Checkout, document: str, claim: Claim, wording: Wording
    ) -> Mistake | None:
        word = _last(claim)
        if claim.weak or not is_compound(word) or mentions.first_use(checkout, word):
            return None
        if genre.is_shipped_skill(document) or is_placeholder(word):
            return None
        near = [
            term
            for term in checkout.words.starting_with(word[:2].lower())
            if term == word.lower() or spelling.is_slip(word.lower(), term)
        ]
        for term in near:
            for path in mentions.by_weight(checkout.files_with(term))[:3]:
                for real in set(re.findall(rf"(?i)\b{term}\b", checkout.text(path))):
                    if _is_misspelling(checkout, document, claim, wording, real):
                        text = claim.text.removesuffix(word) + real
                        return Mistake(f"no code has this name, but {path} has `{real}`", text)
        return None


def _is_misspelling(
    checkout: Checkout, document: str, claim: Claim, wording: Wording, real: str
) -> bool:
    word = _last(claim)
    # `Config` and `config`, or `MAX_AGE` and `max_age`, are related names, not slips.
    if not spelling.is_slip(word, real) or word[0] != real[0] or word.isupper() != real.isupper():
        return False
    if wording.tells_history or any(map(wording.is_set_in, ("reader", "example", "foreign"))):
        return False
    if word[0].isupper() and word == real + "s":  # The plural of a type, as prose has it.
        return False
    if re.search(rf"`[^`\n]*\b{real}\b", checkout.text(document)):
        return real not in claim.block and bool(mentions.first_use(checkout, real))
    proof = KIND.prove(checkout, document, claim._replace(name=claim.name.removesuffix(word) + real))
    return bool(proof and not is_test(proof.place) and not wording.is_doubtful and word.rstrip("s") != real.rstrip("s"))


def _declared_as(tree: Tree, path: str, claim: Claim) -> str | None:
    """Return what a file declares the word to be, where no grammar shows a definition."""
    word, suffix = _last(claim), extension(path)
    if manifests.declares_dependency(tree, path, claim.name):
        return "dependency"
    lines = [line.decode(errors="replace") for line in mentions.lines_using(path, tree.read(path), word)]
    name = re.escape(word)
    if claim.kind == "env":
        return "env" if lines and not is_test(path) else None
    if suffix in SOURCE and not definitions.is_parsed(path) and is_compound(word):
        if any(re.search(_OTHER_DEFINITION.format(name), line) for line in lines):
            return "symbol"
    is_distinct = is_compound(word) or "-" in word or "." in claim.name
    if claim.detail == "call" or is_test(path) or not is_distinct:
        return None
    if len(parts := parts_of(claim.name)) > 1 and not _is_qualified_by(tree, path, parts[-2]):
        return None
    if suffix in SETTINGS and not path.startswith(".github/"):
        key = rf"(?:^|[{{,])[\s-]*[\"']?(?:[\w.-]+\.)?{name}[\"']?\s*[:=]"
    elif suffix in SOURCE:
        key = rf"(?:\[|\b(?i:get\w*|fetch|lookup\w*|value)\(|(?:json|yaml|toml|rename)\W+)[\"':](?:[\w.]+\.)?{name}[\"'\],]"
    else:
        return None
    return "config" if any(re.search(key, line) for line in lines) else None


KIND = CodeNames()
