"""Functions, types and their members."""

import re
from collections.abc import Iterator

from truelore.core.findings import Claim
from truelore.verify.claims.reference import HOST, CodeBlock, Reference, is_compound, parts_of
from truelore.verify.code import declared_dependencies, usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import basename
from truelore.verify.code.tree import Tree
from truelore.verify.kinds.code_name import CodeNameKind
from truelore.verify.languages import registry

_SYMBOL = re.compile(
    r"(?:(?:new|class|def|fn|func|await) )?[@&.#:<]?([A-Za-z_]\w*(?:(?:\.|::|#|->)[A-Za-z_]\w*)*)"
    r"[!?]?(?:<[^()]*>)?(\(.*\))?(?: ?/?>)?;?",
    re.ASCII,
)
_IMPORTED_NAMES = registry.pattern(lambda language: language.import_lines, r"\s*{}")
_MODULE = re.compile(r"from [\"']?([^\s\"';]+)|import ([\w.]+)\.")
_MAX_FILES = 40
_ANY_IMPORT = re.compile(
    rb"\s*(?:import|from|use|using|require|#include)\b|.*\brequire\(|\s*\"\S+\"$"
)
# "libgit2's `walk()`", and "`walk()` in libgit2".
_CREDIT_BEFORE = re.compile(r"([\w@/.-]+)`?['’]s (?:\w+ )?`?$")
_CREDIT_AFTER = re.compile(r"(?:\([^()]*\))?`? (?:in|from|of) (?:the )?`?([\w@/-]+)")
_PLATFORM = registry.pattern(
    lambda language: language.name, "g?libc|musl|linux|macos|windows|posix|kernel|upstream|git|{}"
)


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

    def in_code_block(self, block: CodeBlock) -> Iterator[tuple[int, Reference]]:
        for index, text in enumerate(() if block.is_diagram else block.lines):
            if match := _IMPORTED_NAMES().match(text):
                group, source = match.lastindex or 0, _MODULE.search(text)
                module = (source[1] or source[2]) if source else ""
                for name in re.finditer(r"(?:^|,) *(\w+)", match[group]):
                    at = match.start(group) + name.start(1)
                    yield index, Reference("symbol", name[1], name[1], at, "import", module, True)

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
