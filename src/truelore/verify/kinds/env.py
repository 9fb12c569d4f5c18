"""Environment variables."""

from collections.abc import Iterator, Sequence

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.verify.claims.page import Part
from truelore.verify.claims.reference import ENV_NAME, Command, Reference
from truelore.verify.code import usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.declarations import last_part
from truelore.verify.code.filetypes import basename, is_demo, is_source
from truelore.verify.code.tree import Tree
from truelore.verify.code_names.kind import CodeNameKind
from truelore.verify.code_names.lines import has_line
from truelore.verify.evidence import Removal
from truelore.verify.filters import document_type, external_names
from truelore.verify.history.history import History
from truelore.verify.kinds.base import Resolution, Status
from truelore.verify.languages import registry
from truelore.verify.model.spelling import spellings
from truelore.verify.syntax import dialects

_ENV = lazy(rf"(?:\$\{{?|process\.env\.|export )?({ENV_NAME})\}}?(?:=.*)?")
_ANYWHERE = lazy(rf"(?:^[\s#\"-]*|-e |--env[ =]|secrets\.)({ENV_NAME})(?=[\s\"=:]|$)")
_LOOKUP = lazy(rf"(?i:env\w*)(?:\.|(?:\.get|::var)?[(\[][\"'])({ENV_NAME})\b")
_SCRIPT = registry.pattern(lambda language: language.script_files)
_PREFIX_SETTERS = (
    "SetEnvPrefix",
    "with_prefix",
    "envvar_prefix",
    "auto_envvar_prefix",
    "envconfig",
)


class EnvKind(CodeNameKind):
    needs_source = True

    def in_span(self, text: str) -> list[Reference]:
        match = _ENV.fullmatch(text)
        return [Reference("env", match[1], match[1], match.start(1))] if match else []

    def in_command(self, command: Command) -> list[Reference]:
        return [Reference("env", name, name, at, weak=True) for name, at in command.variables]

    def in_page(self, parts: Sequence[Part]) -> Iterator[tuple[Part, Reference]]:
        """Read code blocks. In source code only a lookup counts, since constants look the same."""
        for part in parts:
            is_source = part.block.language in dialects.BY_FENCE
            for origin, text in part.lines:
                for match in (
                    (_LOOKUP if is_source else _ANYWHERE).finditer(text) if "_" in text else ()
                ):
                    yield (
                        part,
                        Reference("env", match[1], match[1], origin + match.start(1), weak=True),
                    )

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        found = super().resolve(checkout, document, claim)
        is_composed = found.status is Status.FOUND and not usages.first_use(checkout, claim.name)
        return found._replace(status=Status.LOOSE) if is_composed else found

    def is_displaced(
        self, history: History, document: str, claim: Claim, removal: Removal, now: Resolution
    ) -> bool:
        """A variable that a prefix may now compose is gone only if another took its place."""
        if usages.first_use(history.checkout, claim.name):
            return super().is_displaced(history, document, claim, removal, now)
        rename = self.find_rename(history, document, claim, removal)
        return rename is not None and rename.certain

    def triggers(self, claim: Claim) -> list[str]:
        """It may be composed from any prefix and the rest."""
        parts = claim.name.lower().split("_")
        return ["".join(side) for cut in range(len(parts)) for side in (parts[:cut], parts[cut:])]

    def find_use(self, checkout: Checkout, word: str) -> str | None:
        return usages.first_use(checkout, word) or _composed_variable(checkout, word)

    def declared_as(self, tree: Tree, path: str, claim: Claim) -> str | None:
        word = last_part(claim)
        if claim.weak and is_demo(path):
            return None
        if _SCRIPT().fullmatch(basename(path)):
            # What a script sets is its own variable, or one for another program.
            is_set = has_line(tree, path, word, r"^\s*(?:local |export )?{0} ?:?=(?!\"?\$\{{{0})")
            is_read = not is_set and has_line(tree, path, word, r"\$[{{(]?{0}\b|{0} ?\?=")
        elif is_source(
            path
        ):  # A help text may show another program's, and code a library's constant.
            is_read = has_line(tree, path, word, r"[\"'`.]{0}\b(?!=)|^[\w ]*\b{0}(?:: \S+)? = ")
        else:
            is_read = has_line(tree, path, word, "")
        return "env" if is_read else None

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        if "__" in claim.name and not document_type.is_for_contributors(document):
            return True  # A settings library composes it from a section and a key.
        is_borrowed = external_names.is_a_services_key(history.checkout, claim.name)
        if is_borrowed and not document_type.is_for_contributors(document):
            return not self.find_rename(history, document, claim, removal)
        return super().is_excused(history, document, claim, removal)


def _composed_variable(tree: Tree, name: str) -> str | None:
    """Find a variable that is built from a prefix and a setting's name, and so never spelt out."""
    pieces = name.split("_")
    for count in range(1, len(pieces)):
        prefix, rest = "_".join(pieces[:count]), "_".join(pieces[count:]).strip("_")
        if usages.first_use(tree, prefix + "_") or _is_set_as_prefix(tree, prefix):
            for spelt in spellings(rest.rpartition("__")[2])[:4]:
                if place := usages.first_use(tree, spelt):
                    return place
    return None


def _is_set_as_prefix(tree: Tree, word: str) -> bool:
    paths = (path for setter in _PREFIX_SETTERS for path in tree.files_with(setter, word))
    return any(f'"{word}"'.lower().encode() in tree.read(path).lower() for path in paths)


KIND = EnvKind()
