"""Functions, types and their members."""

import re
from collections.abc import Iterator, Sequence

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.documents.outline import Block, CodeSpan
from truelore.verify.claims.reference import HOST, Reference, is_compound, parts_of
from truelore.verify.code import declared_dependencies, usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.declarations import last_part, owner_of
from truelore.verify.code.filetypes import basename, is_demo, is_source
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.code_names.kind import CodeNameKind
from truelore.verify.evidence import Proof
from truelore.verify.history.word_search import FileScope
from truelore.verify.kinds.base import Resolution, Status
from truelore.verify.languages import registry
from truelore.verify.model import bound_uses, source_files
from truelore.verify.model.binding import UNKNOWN as UNBOUND
from truelore.verify.model.binding import Binding, Outcome
from truelore.verify.model.source_files import Symbol
from truelore.verify.syntax.uses import Path

_SYMBOL = lazy(
    r"(?:(?:new|class|def|fn|func|await) )?[@&.#:<]?([A-Za-z_]\w*(?:(?:\.|::|#|->)[A-Za-z_]\w*)*)"
    r"[!?]?(?:<[^()]*>)?(\(.*\)| \(\w+\??, .*\))?(?: ?/?>)?;?",
    re.ASCII,
)
_BARE_CALL = lazy(r"(?<![^\s(|\[*])\.?((?:\w++\.)*+[a-z]\w{3,}+)\(\)(?=[,.;:)]?(?:[\s*\]]|$))")
_LONE_NAME = lazy(r"[A-Za-z]+(?:_[A-Za-z\d]+)+|[a-z]{2,}(?:[A-Z][a-z\d]+)+|(?:[A-Z][a-z\d]+){3,}")
_MAX_FILES = 40
_ANY_IMPORT = lazy(rb"\s*(?:import|from|use|using|require|#include)\b|.*\brequire\(|\s*\"\S+\"$")
# "libgit2's `walk()`", and "`walk()` in libgit2".
_CREDIT_BEFORE = lazy(r"([\w@/.-]+)`?['’]s (?:\w+ )?`?$")
_CREDIT_AFTER = lazy(r"(?:\([^()]*\))?`? (?:in|from|of) (?:the )?`?([\w@/-]+)")
_PLATFORM = registry.pattern(
    lambda language: language.name, "g?libc|musl|linux|macos|windows|posix|kernel|upstream|git|{}"
)


def _path(claim: Claim) -> Path:
    root, *members = parts_of(".".join(filter(None, (claim.folder, claim.name))))
    return Path("", (root if root[:1].isupper() else "?" + root, *members))


def _binding(tree: Tree, claim: Claim) -> Binding:
    """Bind a qualified name. One that stands alone could be any declaration's."""
    if claim.detail == "import" or len((path := _path(claim)).steps) < 2:
        return UNBOUND
    return bound_uses.bind(tree, "", path, claim.detail == "call")[0]


def _is_shadowed(binding: Binding) -> bool:
    """Say whether it is a Python module, which may be left from a function of the same name."""
    return not binding.symbols and any(each.language == "python" for each in binding.modules)


@per_tree
def _is_callable(checkout: Checkout, name: str, as_member: bool = True) -> bool:
    """Say whether code still declares or calls the name, or has it as the name of a tool."""
    start = r"\b" if as_member else r"(?<![\w.])(?<!::)(?<!->)"
    forms = [
        rf"{start}{name}\b(?:[(<!?]|::<)",
        rf"\b{name} ?= ?(?:async|function|\()",
        rf"\b(?:def\w*|fn|fun\w*) {name}\b",
    ]
    forms += [rf"[\"':](?<!::){name}\b"] if is_compound(name) else [rf"\bname\W{{1,4}}{name}[\"']"]
    forms += [rf"::{name}\b"] if as_member and is_compound(name) else []
    forms += (
        [] if as_member else [rf"^\s*(?:pub use|export|import|from) [^(]*\b{name}\b|^\s*{name}[,:]"]
    )
    use = re.compile("|".join(forms).encode())
    paths = (
        path for path in checkout.each_file_with(name) if is_source(path) and not is_demo(path)
    )
    return any(any(map(use.search, usages.lines_using(p, checkout.read(p), name))) for p in paths)


def _is_lost_entry(checkout: Checkout, claim: Claim) -> bool:
    """Say whether a signature opens its block, and only other things' members have its name now.

    Such an entry lists the project's own function, which `console.error()` does not keep alive.
    """
    is_entry = re.fullmatch(r"[\W\d]*", claim.block[: claim.at]) and _arguments(claim)
    if not is_entry or _is_callable(checkout, claim.name, False):
        return False
    return all(s.kind == "parameter" for s in source_files.declared_anywhere(checkout, claim.name))


def _arguments(claim: Claim) -> list[str]:
    written = re.match(r" ?\(([^()]*)\)", claim.block[claim.at + len(claim.text) :])
    return re.findall(r"(?:^|, ?)([a-z_]\w*)", written[1]) if written else []


def _takes(symbol: Symbol, claim: Claim) -> bool:
    """Say whether a function fits a call in prose, whose arguments are its parameters' names."""
    names = _arguments(claim)
    is_named = not names or any(each.name in names for each in symbol.children)
    return symbol.kind == "function" and (is_named or is_compound(symbol.name))


class SymbolKind(CodeNameKind):
    names_definition = True
    needs_source = True

    def in_span(self, text: str) -> list[Reference]:
        match = _SYMBOL.fullmatch(text)
        if not match or len(match[1]) <= 2 or HOST.match(text):
            return []
        name, detail = match[1], "call" if match[2] else ""
        weak = not detail and not any(map(is_compound, parts_of(name)))
        return [Reference("symbol", name, name, match.start(1), detail, weak=weak)]

    def in_role(self, span: CodeSpan) -> list[Reference]:
        found = self.in_span(span.text) if span.role not in ("option", "envvar") else []
        is_relative = span.scope and not span.text.startswith(span.scope.partition(".")[0] + ".")
        scope = span.scope if is_relative else ""
        return [each._replace(folder=scope, weak=False) for each in found]

    def in_prose(self, block: Block, source: str) -> Iterator[Reference]:
        """Read a name that lacks its backticks, if it is called or stands alone."""
        for match in _BARE_CALL.finditer(source) if "()" in source else ():
            yield Reference("symbol", match[1], match[1], match.start(1), "call", weak=True)
        cells = block.text.split(" | ") if block.kind in ("heading", "item", "row") else ()
        for name in (each for each in map(str.strip, cells) if _LONE_NAME.fullmatch(each)):
            if written := re.search(rf"(?<![\w#\"=]){name}\b", source):
                kind = "env" if name.isupper() else "symbol"
                yield Reference(kind, name, name, written.start(), weak=True)

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        found, binding = super().resolve(checkout, document, claim), _binding(checkout, claim)
        if binding.outcome is Outcome.FOUND and not _is_shadowed(binding):
            return Resolution(Status.FOUND, binding.place)
        if found.status is Status.MISSING:
            return found
        if binding.outcome in (Outcome.ABSENT, Outcome.FOUND):  # The word lives on elsewhere.
            return Resolution(Status.MISSING if owner_of(claim) else Status.LOOSE, binding.place)
        is_plain_call = claim.detail == "call" and claim.name == last_part(claim)
        if (
            found.status is Status.FOUND
            and is_plain_call
            and (not _is_callable(checkout, claim.name) or _is_lost_entry(checkout, claim))
        ):
            return found._replace(status=Status.LOOSE)
        return found

    def search_words(self, checkout: Checkout, claim: Claim) -> list[tuple[str, FileScope]]:
        is_bound = _binding(checkout, claim).place and usages.first_use(checkout, last_part(claim))
        return [] if is_bound else super().search_words(checkout, claim)

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        binding, word = _binding(checkout, claim), last_part(claim)
        if tree is checkout:
            return super().prove(checkout, tree, document, claim)
        if binding.outcome in (Outcome.ABSENT, Outcome.FOUND):
            is_called = claim.detail == "call" or binding.outcome is Outcome.FOUND
            proof = bound_uses.proof(checkout, tree, "", _path(claim), is_called)
            if proof or usages.live_use(checkout, word):
                return proof
        if claim.detail == "call" and not owner_of(claim) and usages.live_use(checkout, word):
            callables = (s for s in source_files.declared_anywhere(tree, word) if _takes(s, claim))
            if _is_callable(checkout, word):  # A method may now be inherited from a library.
                callables = (each for each in callables if not each.parent)
            return next((Proof(each.file.path, "symbol") for each in callables), None)
        return super().prove(checkout, tree, document, claim)

    def declarations(self, tree: Tree, claim: Claim) -> Sequence[Symbol]:
        if len(parts_of(claim.name)) == 1 and is_compound(claim.name):
            return source_files.declared(tree, claim.name)
        binding = _binding(tree, claim)
        return binding.symbols if binding.outcome is Outcome.FOUND else ()

    def rests_on(self, checkout: Checkout, document: str, claim: Claim) -> list[str]:
        is_bound = _binding(checkout, claim).place
        return sorted(bound_uses.bind(checkout, "", _path(claim), False)[1]) if is_bound else []

    def is_from_a_library(self, checkout: Checkout, claim: Claim) -> bool:
        """It is if it is standard, or is qualified by or credited to a library."""
        root, *members = parts_of(claim.name)
        languages = registry.languages()
        if members and not self._is_in_project(checkout, claim._replace(name=root, detail="")):
            is_standard = any(root in language.standard_owners for language in languages)
            if is_standard or _is_imported(checkout, root):
                return True
        if not members and any(language.is_standard_function(root) for language in languages):
            return True
        before = _CREDIT_BEFORE.search(claim.block[max(0, claim.at - 80) : claim.at])
        after = _CREDIT_AFTER.match(claim.block, claim.at + len(claim.text))
        credited = (match[1].lower() for match in (before, after) if match)
        return any(
            _PLATFORM().fullmatch(n) or declared_dependencies.is_declared(checkout, n)
            for n in credited
        )

    def _is_in_project(self, checkout: Checkout, owner: Claim) -> bool:
        if owner.name in checkout.names.stems or owner.name in map(
            basename, checkout.names.folders
        ):
            return True
        proof = self.prove(checkout, checkout, "", owner)
        return proof is not None and proof.kind != "dependency"


def _is_imported(tree: Tree, name: str) -> bool:
    if declared_dependencies.is_declared(tree, name):
        return True
    paths = usages.source_first(tree.files_with(name))[:_MAX_FILES]
    lines = (line for path in paths for line in usages.lines_using(path, tree.read(path), name))
    return any(map(_ANY_IMPORT.match, lines))


KIND = SymbolKind()
