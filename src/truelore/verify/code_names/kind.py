"""What symbols, environment variables and config keys have in common.

A name holds while any code uses it. It breaks only if the project itself once declared it.
"""

import re

from truelore.core.findings import Claim
from truelore.documents.parsers import is_document
from truelore.verify.claims.reference import is_compound, is_particular, parts_of
from truelore.verify.code import (
    declarations,
    declared_dependencies,
    definitions,
    typos,
    usages,
)
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.declarations import last_part, names_a_test, owner_of
from truelore.verify.code.filetypes import (
    SETTINGS,
    basename,
    extension,
    folder_of,
    is_fixture,
    is_source,
    is_test,
)
from truelore.verify.code.tree import Tree
from truelore.verify.code_names import survival
from truelore.verify.code_names.lines import KEY_LOOKUP, has_line, is_own_source
from truelore.verify.evidence import Proof, Removal, Rename, StaticError
from truelore.verify.filters import document_type, external_names
from truelore.verify.filters.moved_to_other_repo import has_moved_out
from truelore.verify.filters.sentence_context import is_placeholder
from truelore.verify.history.history import History
from truelore.verify.history.word_search import FileScope
from truelore.verify.kinds.base import MISSING, UNKNOWN, Kind, Resolution, Status
from truelore.verify.languages import registry

_MAX_FILES = 40
_OTHER_DEFINITION = (
    r"\b(?:def|fun|func|function|fn|class|struct|interface|enum|trait|object|define)\s+{0}\b"
    r"|^{0} ?\(\) ?\{{"
)
_KEY_IN_SETTINGS = r"(?:^|[{{,])[\s-]*[\"']?(?:[\w.-]+\.)?{0}[\"']?\s*[:=]"
# Code also gives a name as a whole string, or by setting a property.
_GIVEN = r"^(?!.*\b(?:import|require|from)\b).*(?:[\"']{0}[\"']|\w\.{0} = )"
_PROPERTY = r"^\s+{0}: "  # JavaScript declares most of them only in an object that it makes.


def _names_a_module(tree: Tree, word: str) -> bool:
    names = (word, *(f"{word}.{suffix}" for suffix in registry.file_types()))
    return any(name in tree.names.by_basename for name in names)


def _may_describe(tree: Tree, document: str, word: str) -> bool:
    """A document that lies beside a package's code is about the names in that package."""
    folder = folder_of(document)
    if not folder or not document_type.is_readme(document):
        return True
    if any(path.startswith(folder + "/") and is_source(path) for path in tree.files_with(word)):
        return True
    return not any(folder_of(path) == folder and is_source(path) for path in tree.versions)


class CodeNameKind(Kind):
    renames_every_use = True
    defined_as = "symbol"  # The kind of the finding, if a grammar shows the name's definition.

    def find_use(self, checkout: Checkout, word: str) -> str | None:
        return usages.first_use(checkout, word)

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        word, owner = last_part(claim), owner_of(claim)
        is_shaped = owner or claim.detail or is_particular(word)
        if word.endswith("_") and not word.startswith("_"):
            return UNKNOWN  # It is the prefix of a family of names.
        if claim.weak and not is_shaped:  # Finding an everyday word in code proves nothing.
            is_name = word.istitle() or not word.isalpha()
            is_used = usages.live_use(checkout, word) if is_name else checkout.words.has(word)
            return UNKNOWN if is_used else MISSING
        if place := self.find_use(checkout, word):
            if owner and not self.find_use(checkout, owner):
                return MISSING
            is_residue = not usages.is_product(place) and not usages.live_use(checkout, word)
            return Resolution(Status.LOOSE if is_residue else Status.FOUND, place)
        if claim.detail or word.replace("-", "_") not in checkout.names.stems:
            return MISSING
        # It may name a module or a folder. A page that is named after a symbol proves nothing.
        page = checkout.names.by_basename.get(f"{word}.md", [])
        is_page = page and is_compound(word) and not _names_a_module(checkout, word)
        return Resolution(Status.LOOSE, page[0]) if is_page else UNKNOWN

    def search_word(self, claim: Claim) -> tuple[str, FileScope]:
        word = last_part(claim)
        return word, FileScope.TESTS if names_a_test(word) else FileScope.CODE

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        word = last_part(claim)
        paths = [
            path
            for path in usages.source_first(tree.files_with(word))[:_MAX_FILES]
            if not is_fixture(path) and (not is_test(path) or names_a_test(word))
        ]
        for path in paths:
            if declarations.defines(tree, path, claim):
                return Proof(path, self.defined_as)
        if owner_of(claim) or claim.detail == "import":
            return None
        for path in paths:
            if declared_dependencies.normal_name(claim.name) in declared_dependencies.dependencies(
                tree, path
            ):
                return Proof(path, "dependency")
            if kind := self.declared_as(tree, path, claim):
                return Proof(path, kind)
        return None

    def declared_as(self, tree: Tree, path: str, claim: Claim) -> str | None:
        """Return the kind that a file declares the name to be, where no grammar shows it."""
        word = last_part(claim)
        lacks_grammar = is_source(path) and not definitions.is_parsed(path)
        if lacks_grammar and is_compound(word) and has_line(tree, path, word, _OTHER_DEFINITION):
            return "symbol"
        is_distinct = is_particular(word) or "." in claim.name
        if claim.detail == "call" or not is_distinct:
            return None
        if extension(path) in SETTINGS and not path.startswith(".github/"):
            is_key = has_line(tree, path, word, _KEY_IN_SETTINGS)
        else:
            is_key = is_source(path) and has_line(tree, path, word, KEY_LOOKUP)
        if is_key and declarations.fits_qualifier(tree, path, claim):
            return "config"
        form = f"{_GIVEN}|{_PROPERTY}" if extension(path) in ("js", "mjs", "ts") else _GIVEN
        return "option" if is_own_source(path) and has_line(tree, path, claim.name, form) else None

    def years_believed(self, document: str, claim: Claim, proof: Proof) -> int | None:
        """A string in the code is weaker evidence than a declaration."""
        return 1 if proof.kind == "option" else 3

    def is_displaced(
        self, history: History, document: str, claim: Claim, removal: Removal, now: Resolution
    ) -> bool:
        """A document for contributors, or one beside a test or an example, may mean that."""
        if usages.is_product(now.place) or is_document(now.place):
            return not is_document(now.place) or removal.proof.kind == "symbol"
        is_near = "/" in document and now.place.startswith(folder_of(document) + "/")
        is_data = extension(now.place) in SETTINGS and not is_fixture(now.place)
        is_code = is_source(now.place) or is_data
        return not (is_code and (is_near or document_type.is_for_contributors(document)))

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        if has_moved_out(history, document, claim, removal):
            return True
        word, checkout, then = last_part(claim), history.checkout, history.tree(removal.step - 1)
        place, kind = removal.proof.place, removal.proof.kind
        is_manual = not document_type.is_for_contributors(document)
        if kind == "dependency":
            is_ours = not is_manual or document.lower() in ("readme.md", "readme.rst")
            return not is_ours or external_names.is_indirect_dependency(checkout, claim)
        if self.context(claim).says("foreign"):
            return True
        if (
            is_manual
            and place.startswith(".github/")
            and f"secrets.{word}" in checkout.text(document)
        ):
            return True  # It shows the reader's workflow.
        is_secret = (
            "secret" in f"{claim.block} {claim.lead}".lower()
            and f"secrets.{word}" in then.text(place)
        )
        if (kind != "symbol" and not is_secret and external_names.is_standard_variable(word)) or (
            kind == "env" and external_names.was_only_set(history, document, word, removal)
        ):
            # A library may read it.
            is_theirs = external_names.is_in_a_librarys_section(checkout, claim)
            return is_theirs or not self.find_rename(history, document, claim, removal)
        if external_names.was_left_to_its_library(history, word, removal):
            return not self.find_rename(history, document, claim, removal)
        if external_names.is_in_sample_code(checkout, then, document, word, place):
            return True
        if external_names.is_imported_from_elsewhere(then, claim, place):
            return True
        if external_names.is_in_another_example(checkout, document, place):
            return True
        if external_names.is_passed_on(checkout, then, document, claim, place):
            return True
        if external_names.is_a_librarys_variable(checkout, document, claim):
            return True
        if is_manual and kind == "config" and external_names.configures_a_tool(place):
            return True
        if external_names.names_a_family(checkout, claim):
            return True
        is_private = kind == "symbol" and extension(place) == "go" and word[0].islower()
        if is_manual and is_private and has_line(checkout, place, word[0].upper() + word[1:], ""):
            return True  # A manual names the key that is made from a field, not a private field.
        if survival.is_still_accepted(checkout, word, kind):
            return True
        is_input = basename(place).startswith("action.") or extension(place) == "tf"
        return kind == "config" and not is_input and survival.may_be_derived(history, word, removal)

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        from truelore.verify.history import symbol_renames

        word, place = last_part(claim), removal.proof.place
        if removal.proof.kind == "dependency":
            return None
        shape = r"[\w-]+" if "-" in word or extension(place) in SETTINGS else r"\w+"

        def is_real(name: str) -> bool:
            return bool(usages.first_use(history.checkout, name))

        rename = symbol_renames.substitution(history, place, removal.step, word, shape, is_real)
        if rename is None:
            return None
        text = claim.text.removesuffix(word) + rename.name
        holds = self.resolve(history.checkout, document, claim._replace(name=text)) != MISSING
        # Where no grammar shows a declaration, an everyday word on that line may be anything.
        is_plain = (
            removal.proof.kind == "option" and rename.name.isalpha() and rename.name.islower()
        )
        return Rename(f"renamed to {rename.name}", text, rename.certain and holds and not is_plain)

    def static_error(self, checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
        word = last_part(claim)
        if claim.weak or not is_compound(word) or usages.first_use(checkout, word):
            return None
        is_standard = any(
            parts_of(claim.name)[0] in each.standard_owners for each in registry.languages()
        )
        if is_standard or document_type.is_shipped_skill(document) or is_placeholder(word):
            return None
        if error := self._shortened(checkout, document, claim):
            return error
        for term in checkout.words.similar(word):
            if term != word.lower() and not typos.is_typo(word.lower(), term):
                continue
            for path in usages.source_first(checkout.files_with(term))[:3]:
                for real in sorted(set(re.findall(rf"(?i){term}\b", checkout.text(path)))):
                    if self._is_misspelling(checkout, document, claim, real):
                        text = claim.text.removesuffix(word) + real
                        return StaticError(f"no code has this name, but {path} has `{real}`", text)
        return None

    def _shortened(self, checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
        """Find the one declared name that is this long one and a word more."""
        word = last_part(claim)
        longer = checkout.words.starting_with(word + "_") if word.count("_") > 2 else []
        if len(longer) != 1 or "_" in longer[0][len(word) + 1 :]:
            return None
        real = longer[0].upper() if word.isupper() else longer[0]
        if self.context(claim).is_doubtful or "prefix" in claim.block or real in claim.block:
            return None
        corrected = claim._replace(name=claim.name.removesuffix(word) + real)
        proof = self.prove(checkout, checkout, document, corrected)
        if not proof:
            return None
        evidence = f"no code has this name, but {proof.place} has `{real}`"
        return StaticError(evidence, claim.text.removesuffix(word) + real)

    def _is_misspelling(self, checkout: Checkout, document: str, claim: Claim, real: str) -> bool:
        word, context = last_part(claim), self.context(claim)
        # `Config` and `config`, or `MAX_AGE` and `max_age`, are related names, not typos.
        if not typos.is_typo(word, real) or word[0] != real[0] or word.isupper() != real.isupper():
            return False
        # `JSONRPCError` is another project's style, not a slip for `JsonRpcError`.
        if word.lower() == real.lower() and sum(map(str.__ne__, word, real)) > 3:
            return False
        if not is_compound(real) or context.is_about_another_project:
            return False
        # Prose has the plural of a type, and the singular of a collection.
        is_plural = word == real + "s" and (word[0].isupper() or "_" not in word)
        if is_plural or re.search(r"\b(?:an?|each|one) `$", claim.block[: claim.at]):
            return False
        if re.search(rf"\b{real}\b", claim.block):  # The sentence tells the two apart.
            return False
        text = checkout.text(document)
        if re.search(rf"[/=](?:\{{{word}\}}|<{word}>|:{word}\b)", text):
            return False  # The document made the name up, for a part of an address.
        if len(re.findall(rf"`{real}(?:\(\))?`", text)) > len(re.findall(rf"{word}\b", text)):
            return bool(usages.first_use(checkout, real))
        # `rows` and `row`, or `parser` and `parse`, are forms of a word, and may both be names.
        if context.is_doubtful or len({re.sub(r"[srd]+(?=_|$)", "", x) for x in (word, real)}) == 1:
            return False
        corrected = claim._replace(name=claim.name.removesuffix(word) + real)
        proof = self.prove(checkout, checkout, document, corrected)
        if proof and word.lower() == real.lower():  # Each package has its own style.
            return _may_describe(checkout, document, real)
        return bool(proof)
