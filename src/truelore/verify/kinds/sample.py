"""What a sample uses: imports, members, keywords, keys of option objects, and argument counts.

A use is bound to the project's declarations through the sample's imports and constructors. Where
that fails, a particular name is still broken if the project once declared it and no code has it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from truelore.core.findings import Claim
from truelore.verify import keys
from truelore.verify.claims import samples
from truelore.verify.claims.page import Part
from truelore.verify.claims.reference import Reference, is_compound, is_particular
from truelore.verify.code import declared_dependencies, usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.tree import Tree
from truelore.verify.code_names.lines import KEY_LOOKUP, has_line
from truelore.verify.evidence import Proof, Removal, Rename, StaticError
from truelore.verify.filters import external_names
from truelore.verify.filters.moved_to_other_repo import has_moved_out
from truelore.verify.history.history import History
from truelore.verify.history.word_search import FileScope
from truelore.verify.kinds.base import MISSING, UNKNOWN, Kind, Resolution, Status
from truelore.verify.languages import registry
from truelore.verify.model import bound_uses, signatures, source_files, spelling
from truelore.verify.model.binding import Binding, Outcome
from truelore.verify.model.source_files import Symbol
from truelore.verify.syntax.uses import Path

_CALLED = "()"
_FIELD = r"(?m)^[ \t]+(?:(?:pub|public|private|readonly|va[lr]|let) )*{0}(?:\??: | +[\w*\[])"


def _use(claim: Claim) -> tuple[str, Path, bool]:
    """Return the sample's language, the path, and whether its last name is called."""
    language = claim.detail.removesuffix(_CALLED)
    return language, Path.parse(claim.folder), language != claim.detail


def _role(claim: Claim) -> str:
    """Return the first character of a step that is no plain name, or else nothing."""
    steps = Path.parse(claim.folder).steps
    return steps[-1][0] if steps and not steps[-1].isidentifier() else ""


def _binding(tree: Tree, claim: Claim) -> Binding:
    return bound_uses.bind(tree, *_use(claim))[0]


@lru_cache(maxsize=4096)
def _is_standard(module: str, first: str) -> bool:
    root = re.split(r"\W", module)[0] or first.lstrip("?")
    is_imported = bool(module) or root[:1].isupper() or root == "console"
    return is_imported and any(root in each.standard_owners for each in registry.languages())


def _is_method_call(claim: Claim) -> bool:
    _, path, is_called = _use(claim)
    return is_called and len(path.steps) > 1 and len(claim.name) > 3


def _is_lost_name(checkout: Checkout, claim: Claim) -> bool:
    """Say whether a use that could not be bound names something that no code has."""
    name, role = claim.name, _role(claim)
    is_telling = is_particular(name) or role == "(" or _is_method_call(claim)
    return role not in ("#", "=") and is_telling and not usages.live_use(checkout, name)


class SampleKind(Kind):
    needs_source = True
    is_bound = True
    renames_every_use = True
    may_be_borrowed = True

    def in_span(self, text: str) -> list[Reference]:
        """Read Elixir's `Module.function/2`, which gives the number of arguments."""
        match = re.fullmatch(r"(?:[ct]:)?((?:[A-Z]\w*\.)*)([a-z_]\w*)[!?]?/(\d)", text)
        if not match:
            return []
        name, start, names = match[2], match.start(2), (match[1] + match[2]).split(".")
        return [
            Reference("sample", written, name, start, "elixir()", str(Path("", steps)), weak=True)
            for written, steps in ((name, (*names,)), (text[start:], (*names, f"#{match[3]}")))
        ]

    def in_page(self, parts: Sequence[Part]) -> Iterator[tuple[Part, Reference]]:
        for part, dialect, (path, text, offset, is_called) in samples.uses(parts):
            if len(text) > 1 and not _is_standard(path.module, "".join(path.steps[:1])):
                detail = dialect.name + (_CALLED if is_called else "")
                yield part, Reference("sample", text, text, offset, detail, str(path), weak=True)

    def names_checked(self, claim: Claim) -> list[str]:
        return [] if _role(claim) == "=" else [claim.name]

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        binding = _binding(checkout, claim)
        if binding.outcome is Outcome.FOUND:
            return Resolution(Status.FOUND, binding.place)
        if binding.outcome is Outcome.ABSENT:
            return Resolution(Status.MISSING, binding.place)
        is_lost = binding.outcome is Outcome.UNKNOWN and _is_lost_name(checkout, claim)
        return MISSING if is_lost else UNKNOWN

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        language, path, _ = _use(claim)
        if (
            now.place
            or not path.module
            or _binding(history.checkout, claim).outcome is not Outcome.ABSENT
        ):
            return True
        # Most imports are of libraries. The project's own had a file or a folder of that name.
        root = re.split(r"\W", path.module)[0]
        if language == "python" and declared_dependencies.is_declared(history.checkout, root):
            return False
        names = (
            [root] if language == "python" else [claim.name, *re.findall(r"\w+", path.module)[-1:]]
        )
        return any(name in history.names.stems for name in names) or language == "elixir"

    def search_words(self, checkout: Checkout, claim: Claim) -> list[tuple[str, FileScope]]:
        is_bound = _binding(checkout, claim).place and not _is_lost_name(checkout, claim)
        return [] if is_bound else [(claim.name, FileScope.CODE)]

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        is_absent = _binding(checkout, claim).outcome is Outcome.ABSENT
        if is_absent and (proof := bound_uses.proof(checkout, tree, *_use(claim))):
            return proof
        language, path, _ = _use(claim)
        if (is_absent and path.module) or _role(claim) == "+" or not _is_lost_name(checkout, claim):
            return None
        for symbol in source_files.declared_anywhere(tree, claim.name):
            if language in ("", symbol.file.dialect.name) and _may_be_meant(claim, symbol):
                return Proof(symbol.file.path, "sample" if _role(claim) else "symbol")
        # Untyped code declares an option only by reading it.
        paths = source_files.product_sources(tree, claim.name) if _role(claim) == ":" else ()
        return next(
            (Proof(p, "sample") for p in paths if has_line(tree, p, claim.name, KEY_LOOKUP)), None
        )

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        if has_moved_out(history, document, claim, removal):
            return True
        if removal.proof.support:
            return False
        checkout, then, place = (
            history.checkout,
            history.tree(removal.step - 1),
            removal.proof.place,
        )
        text = checkout.text(document)
        if _is_anyones_method(text, then, place, claim) or _is_own_field(text, claim):
            return True
        return self.context(claim).says("foreign") or external_names.is_in_sample_code(
            checkout, then, document, claim.name, place
        )

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        from truelore.verify.history import symbol_renames

        checkout, path = history.checkout, Path.parse(claim.folder)
        if _role(claim) == "#" or not path.steps:
            return None

        def holds(name: str) -> bool:
            renamed = Path(
                path.module, (*path.steps[:-1], path.steps[-1].replace(claim.name, name))
            )
            outcome = _binding(checkout, claim._replace(folder=str(renamed))).outcome
            if outcome is Outcome.UNKNOWN and not removal.proof.support:
                return bool(usages.live_use(checkout, name))
            return outcome is Outcome.FOUND

        shape = r"[\w.-]+" if _role(claim) == "=" else r"\w+"
        place = removal.proof.place
        new = symbol_renames.substitution(history, place, removal.step, claim.name, shape, holds)
        return Rename(f"renamed to {new.name}", new.name, new.certain) if new else None

    def static_error(self, checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
        """Elixir's `Module.function/2` names one function exactly."""
        binding = _binding(checkout, claim)
        is_exact = "/" in claim.text and len(Path.parse(claim.folder).steps) > 2
        if not is_exact or binding.outcome is not Outcome.ABSENT:
            return None
        owner = binding.symbols[0].parent
        if binding.symbols[0].qualified_name != list(Path.parse(claim.folder).steps[:-1]):
            return None
        if not owner or "__using__" in owner.source or self.context(claim).is_doubtful:
            return None
        return StaticError(f"{binding.place} has only `{signatures.describe(binding.symbols[0])}`")

    def declarations(self, tree: Tree, claim: Claim) -> Sequence[Symbol]:
        binding = _binding(tree, claim)
        return binding.symbols if binding.outcome is Outcome.FOUND and _role(claim) != "#" else ()

    def rests_on(self, checkout: Checkout, document: str, claim: Claim) -> list[str]:
        binding, files = bound_uses.bind(checkout, *_use(claim))
        is_unbound = binding.outcome is Outcome.UNKNOWN and is_compound(claim.name)
        user = usages.live_use(checkout, claim.name) if is_unbound else None
        return sorted(filter(None, {*files, user}))

    def triggers(self, claim: Claim) -> list[str]:
        """Its own name, and those of an import's module or of what it is a member of."""
        path = Path.parse(claim.folder)
        names = [step for step in path.steps[:-1] if step.isidentifier()][-1:]
        if _role(claim) in ("", "+") and names and not names[0][0].isupper():
            names = []  # Only a type can lose a member by losing a parent.
        modules = re.findall(r"[\w-]+", path.module) if len(path.steps) < 2 else []
        return list(map(keys.whole_key, [claim.name, *names, *modules]))

    def is_definite(self, claim: Claim) -> bool:
        return False

    def is_expected(self, checkout: Checkout, claim: Claim) -> bool:
        return bool(Path.parse(claim.folder).module and _binding(checkout, claim).place)

    def may_be_on_a_branch(self, claim: Claim) -> bool:
        return False


def _is_anyones_method(text: str, tree: Tree, path: str, claim: Claim) -> bool:
    """Say whether it is an everyday word, and the document never names the type that had it."""
    file = source_files.source_file(tree, path)
    owners = [each.owner for each in file.named(claim.name)] if file else []
    is_plain = _is_method_call(claim) and not is_compound(claim.name)
    return is_plain and all(owner and owner.lower() not in text.lower() for owner in owners)


def _is_own_field(text: str, claim: Claim) -> bool:
    """Say whether it is read from an unknown value, and a sample declares a field of that name."""
    _, path, is_called = _use(claim)
    if is_called or _role(claim) or len(path.steps) < 2:
        return False
    return bool(re.search(_FIELD.format(re.escape(claim.name)), text))


def _may_be_meant(claim: Claim, symbol: Symbol) -> bool:
    """Say whether a declaration is of the sort that the use needs."""
    role, (language, path, is_called) = _role(claim), _use(claim)
    if role == "(":  # A keyword: its function must be the one that is called.
        function = symbol.parent
        return function is not None and not {function.name, function.owner}.isdisjoint(path.steps)
    if role == ":":
        return symbol.kind == "variable" and bool(symbol.parent)
    if symbol.kind in ("parameter", "extension", "namespace") or "verride" in symbol.preamble:
        return False
    is_member = symbol.parent is not None and symbol.parent.kind != "namespace"
    if len(path.steps) == 1 and symbol.kind != "type":
        if symbol.kind == "variable" and not is_called and len(spelling.pieces(claim.name)) > 3:
            return True  # So long a name is a copy of the field's declaration.
        needs_receiver = symbol.file.dialect.name == "python" or language == "c"
        return not is_member or (is_called and not needs_receiver)
    return symbol.kind != "variable" or not is_called or not is_member


KIND = SampleKind()
