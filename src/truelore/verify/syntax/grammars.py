"""Parse a source file with its language's tree-sitter grammar."""

import importlib
from functools import cache
from typing import Any

from truelore.verify.languages.base import Grammar
from truelore.verify.syntax.declarations import Declaration

MAX_PARSED_BYTES = 1024 * 1024
_ROLES = Grammar._fields[Grammar._fields.index("type") :]


def parse(grammar: Grammar, data: bytes) -> list[Declaration]:
    if len(data) > MAX_PARSED_BYTES:
        return []
    root = _parser(grammar.package, grammar.entry).parse(data).root_node
    if grammar.reader:
        found: list[Declaration] = importlib.import_module(f"{__package__}.{grammar.reader}").read(
            root
        )
        return found
    from truelore.verify.syntax.walker import Walker

    walker = Walker({node: role for role in _ROLES for node in getattr(grammar, role).split()})
    walker.visit(root)
    return walker.found


@cache
def _parser(package: str, entry: str) -> Any:
    import tree_sitter

    return tree_sitter.Parser(
        tree_sitter.Language(getattr(importlib.import_module(package), entry)())
    )
