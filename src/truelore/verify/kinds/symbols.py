"""Names in code: symbols, environment variables and config keys.

A name holds while any code uses it. It breaks only if the project itself once declared it.
"""

import re

from truelore.core.findings import Claim
from truelore.verify.claims.inline_code import is_compound
from truelore.verify.code import members, usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.declarations import declaration, last_part, names_a_test, owner_of
from truelore.verify.code.filetypes import SETTINGS, extension
from truelore.verify.code.tree import Tree
from truelore.verify.filters import document_type, external_names, moved_to_other_repo
from truelore.verify.filters.sentence_context import Wording, is_placeholder
from truelore.verify.history.history import History
from truelore.verify.history.word_search import Scope
from truelore.verify.kinds import typos
from truelore.verify.kinds.base import (
    MISSING,
    UNKNOWN,
    Kind,
    Proof,
    Removal,
    Rename,
    Resolution,
    StaticError,
    Status,
)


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
        if usages.first_use(tree, prefix + "_") or _is_set_as_prefix(tree, prefix):
            for spelt in _spellings(rest.rpartition("__")[2]):
                if place := usages.first_use(tree, spelt):
                    return place
    return None


def _is_set_as_prefix(tree: Tree, word: str) -> bool:
    setters = ("SetEnvPrefix", "with_prefix", "envvar_prefix", "auto_envvar_prefix", "envconfig")
    paths = (path for setter in setters for path in tree.files_with(setter, word))
    return any(f'"{word}"'.lower().encode() in tree.read(path).lower() for path in paths)


class CodeNames(Kind):
    def resolve(self, tree: Tree, document: str, claim: Claim) -> Resolution:
        word, owner = last_part(claim), owner_of(claim)
        is_shaped = owner or claim.detail or "-" in word or is_compound(word)
        if claim.weak and not is_shaped:  # Finding an everyday word in code proves nothing.
            return UNKNOWN if tree.contents.checkout.words.has(word) else MISSING
        place = usages.first_use(tree, word)
        if (
            place
            and owner
            and (not usages.first_use(tree, owner) or members.lacks(tree, owner, word))
        ):
            return MISSING
        if not place and claim.kind == "env":
            place = _composed_variable(tree, word)
        if place:
            return Resolution(Status.FOUND, place)
        is_file = not claim.detail and word.replace("-", "_") in tree.names.stems
        return UNKNOWN if is_file else MISSING

    def word(self, claim: Claim) -> tuple[str, Scope]:
        word = last_part(claim)
        return word, Scope.TESTS if names_a_test(word) else Scope.CODE

    def prove(self, tree: Tree, document: str, claim: Claim) -> Proof | None:
        found = declaration(tree, claim)
        return Proof(*found) if found else None

    def is_excused(
        self, history: History, document: str, claim: Claim, wording: Wording, loss: Removal
    ) -> bool:
        if wording.says("foreign") or moved_to_other_repo.lives_on(history, document, claim, loss):
            return True
        word, place, then = last_part(claim), loss.proof.place, history.tree(loss.step - 1)
        if claim.kind == "env" and "__" in word and not document_type.is_for_contributors(document):
            return True  # A settings library composes it from a section and a key.
        if external_names.is_external_env_var(history, document, word, loss):
            return not self.successor(history, document, claim, loss)
        if external_names.is_documents_own(history.checkout, then, document, word, place):
            return True
        if external_names.is_imported_from_elsewhere(then, claim, place):
            return True
        if loss.proof.kind == "dependency":
            return external_names.is_listed_under_another(history.checkout, claim)
        if loss.proof.kind == "config":
            # A key may live on under a spelling that a serializer derives it from.
            return any(
                usages.first_use(history.checkout, s) for s in _spellings(last_part(claim))[1:]
            )
        return False

    def successor(
        self, history: History, document: str, claim: Claim, loss: Removal
    ) -> Rename | None:
        from truelore.verify.history import symbol_renames

        word, place = last_part(claim), loss.proof.place
        if loss.proof.kind == "dependency":
            return None
        shape = r"[\w-]+" if "-" in word or extension(place) in SETTINGS else r"\w+"

        def is_real(name: str) -> bool:
            return bool(usages.first_use(history.checkout, name))

        rename = symbol_renames.substitution(history, place, loss.step, word, shape, is_real)
        if rename is None:
            return None
        text = claim.text.removesuffix(word) + rename.name
        holds = self.resolve(history.checkout, document, claim._replace(name=text)) != MISSING
        return Rename(f"renamed to {rename.name}", text, rename.certain and holds)

    def mistake(
        self, checkout: Checkout, document: str, claim: Claim, wording: Wording
    ) -> StaticError | None:
        word = last_part(claim)
        if claim.weak or not is_compound(word) or usages.first_use(checkout, word):
            return None
        if document_type.is_shipped_skill(document) or is_placeholder(word):
            return None
        for term in checkout.words.like(word):
            if term != word.lower() and not typos.is_typo(word.lower(), term):
                continue
            for path in usages.source_first(checkout.files_with(term))[:3]:
                for real in sorted(set(re.findall(rf"(?i){term}\b", checkout.text(path)))):
                    if _is_misspelling(checkout, document, claim, wording, real):
                        text = claim.text.removesuffix(word) + real
                        return StaticError(f"no code has this name, but {path} has `{real}`", text)
        return None


def _is_misspelling(
    checkout: Checkout, document: str, claim: Claim, wording: Wording, real: str
) -> bool:
    word = last_part(claim)
    # `Config` and `config`, or `MAX_AGE` and `max_age`, are related names, not slips.
    if not typos.is_typo(word, real) or word[0] != real[0] or word.isupper() != real.isupper():
        return False
    if not is_compound(real):
        return False
    if any(map(wording.is_set_in, ("reader", "example", "foreign"))):
        return False
    # Prose has the plural of a type, and the singular of a collection.
    if (word[0].isupper() and word == real + "s") or re.search(
        r"\b(?:an?|each|one) `$", claim.block[: claim.at]
    ):
        return False
    if re.search(rf"\b{real}\b", claim.block):  # The sentence tells the two apart.
        return False
    text = checkout.text(document)
    if len(re.findall(rf"`{real}(?:\(\))?`", text)) > len(re.findall(rf"{word}\b", text)):
        return bool(usages.first_use(checkout, real))
    # `rows` and `row`, or `parser` and `parse`, are forms of a word, and may both be names.
    if wording.is_doubtful or len({re.sub(r"[srd]+(?=_|$)", "", x) for x in (word, real)}) == 1:
        return False
    return bool(declaration(checkout, claim._replace(name=claim.name.removesuffix(word) + real)))


KIND = CodeNames()
