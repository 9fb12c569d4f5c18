"""Evidence that a name belonged to the project: a definition, a setting or a variable it read."""

import re

from truelore.core.findings import Claim
from truelore.verify.claims.inline_code import is_compound, parts_of
from truelore.verify.code import definitions, manifests, usages
from truelore.verify.code.definitions import Definition
from truelore.verify.code.filetypes import (
    SETTINGS,
    basename,
    extension,
    is_fixture,
    is_source,
    is_test,
)
from truelore.verify.code.tree import Tree
from truelore.verify.languages import registry

_MAX_FILES = 40
_SCRIPT = registry.pattern(lambda language: language.script_files)
_OTHER_DEFINITION = (
    r"\b(?:def|fun|func|function|fn|class|struct|interface|enum|trait|object|define)\s+{0}\b"
    r"|^{0} ?\(\) ?\{{"
)
_KEY_IN_SETTINGS = r"(?:^|[{{,])[\s-]*[\"']?(?:[\w.-]+\.)?{0}[\"']?\s*[:=]"
_KEY_IN_SOURCE = (
    r"(?:\[|\b(?i:get\w*|fetch|lookup\w*|value)\(|(?:json|yaml|toml|rename)\W+)"
    r"[\"':](?:[\w.]+\.)?{0}[\"'\],]"
)
_CONFIG_FILE = re.compile(r"config|settings|defaults|options|schema", re.IGNORECASE)


def last_part(claim: Claim) -> str:
    return parts_of(claim.name)[-1]


def owner_of(claim: Claim) -> str | None:
    """Return the type in `Type.member`."""
    parts = parts_of(claim.name)
    return parts[-2] if len(parts) > 1 and re.match(r"[A-Z]\w*[a-z]", parts[-2]) else None


def names_a_test(word: str) -> bool:
    return bool(re.match(r"(?i:test|bench)|\w+(?:Tests?|IT|Spec)$", word))


def declaration(tree: Tree, claim: Claim) -> tuple[str, str] | None:
    """Return the file that declares the claim's name, and the kind of claim that makes it."""
    word = last_part(claim)
    paths = [
        path
        for path in usages.source_first(tree.files_with(word))[:_MAX_FILES]
        if not is_fixture(path) and (not is_test(path) or names_a_test(word))
    ]
    for path in paths:
        if _defines(tree, path, claim):
            return path, "config" if claim.kind == "config" else "symbol"
    if owner_of(claim) or claim.detail == "import":
        return None
    return next(((path, kind) for path in paths if (kind := _declared_as(tree, path, claim))), None)


def _defines(tree: Tree, path: str, claim: Claim) -> bool:
    word = last_part(claim)
    if not definitions.is_parsed(path) or not _is_qualified(tree, path, claim):
        return False
    lines = list(usages.lines_using(path, tree.read(path), word))
    # Parsing is the slow step, and the lines alone often settle it.
    if not owner_of(claim) and any(definitions.plainly_defines(line, word) for line in lines):
        return True
    found = definitions.defined_in(tree, path, word) if definitions.may_define(lines, word) else []
    return any(_fits(path, claim, each) for each in found)


def _fits(path: str, claim: Claim, found: Definition) -> bool:
    owner = owner_of(claim)
    if found.kind == "impl":
        return False
    if found.kind == "key" and not _CONFIG_FILE.search(path):
        return False  # As often an option handed to a library as the project's own.
    if owner:
        is_module = owner.lower() in re.sub("[-_]", "", path.lower())
        return found.owner == owner or (not found.owner and (is_module or found.kind == "field"))
    is_plain = not is_compound(found.name) and not claim.detail
    return not is_plain or found.kind in ("function", "type")


def _is_qualified(tree: Tree, path: str, claim: Claim) -> bool:
    """Say whether the part before the last, if any, fits the file."""
    parts = parts_of(claim.name)
    if len(parts) == 1:
        return True
    wanted = re.sub("[-_]", "", parts[-2].lower())
    content = tree.read(path).lower().replace(b"_", b"").replace(b"-", b"")
    return wanted in re.sub("[-_]", "", path.lower()) or wanted.encode() in content


def _declared_as(tree: Tree, path: str, claim: Claim) -> str | None:
    """Return what a file declares the word to be, where no grammar shows a definition."""
    word, suffix = last_part(claim), extension(path)
    if manifests.normal_name(claim.name) in manifests.dependencies(tree, path):
        return "dependency"
    lines = [
        line.decode(errors="replace") for line in usages.lines_using(path, tree.read(path), word)
    ]

    def shows(pattern: str) -> bool:
        return any(re.search(pattern.format(re.escape(word)), line) for line in lines)

    if claim.kind == "env":
        if _SCRIPT().fullmatch(basename(path)):
            is_set = shows(r"^\s*(?:local |export )?{0} ?:?=(?!\"?\$\{{{0})")
            return "env" if shows(r"\$[{{(]?{0}\b|{0} ?\?=") and not is_set else None
        return "env" if lines else None
    lacks_grammar = is_source(path) and not definitions.is_parsed(path)
    if lacks_grammar and is_compound(word) and shows(_OTHER_DEFINITION):
        return "symbol"
    is_distinct = is_compound(word) or "-" in word or "." in claim.name
    if claim.detail == "call" or not is_distinct or not _is_qualified(tree, path, claim):
        return None
    if suffix in SETTINGS:
        return "config" if not path.startswith(".github/") and shows(_KEY_IN_SETTINGS) else None
    return "config" if is_source(path) and shows(_KEY_IN_SOURCE) else None
