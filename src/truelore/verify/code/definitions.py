"""What a source file defines, read with tree-sitter."""

import importlib
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from truelore.verify.code.filetypes import extension, source_type
from truelore.verify.code.tree import Tree
from truelore.verify.languages.base import Grammar

_KEYWORDS = re.compile(
    rb"\s*(?:(?:pub(?:\(\w+\))?|export|default|async|public|abstract|final) )*"
    rb"(?:def|class|fn|func|function|struct|interface|enum|trait) "
)
_USE = re.compile(
    rb"^\s*(?:import|from|use|return|await|if|assert|raise|throw) |(?:= |new |[`'\"])$"
)
_MAX_PARSED_BYTES = 1024 * 1024


class Definition(NamedTuple):
    name: str
    kind: str  # "function", "type", "impl", "value", "field" or "key"
    owner: str  # The type that it belongs to, if any.
    start: int  # Byte offsets of the whole definition.
    end: int


def grammar_of(path: str) -> Grammar | None:
    file_type = source_type(path)
    return file_type.grammar if file_type else None


def is_parsed(path: str) -> bool:
    return grammar_of(path) is not None


def plainly_defines(line: bytes, name: str) -> bool:
    """Say whether a keyword shows, without parsing, that the line defines `name`."""
    before, _, after = line.partition(name.encode())
    return bool(_KEYWORDS.fullmatch(before)) and after[:1] in b"(:<[{ "


def may_define(lines: Iterable[bytes], name: str) -> bool:
    """Say whether any of the lines could be more than a call or an import of `name`."""
    return not all(_USE.search(line.partition(name.encode())[0][-80:]) for line in lines)


def defined_in(tree: Tree, path: str, name: str | None = None) -> list[Definition]:
    """Return a file's definitions, or only those of `name`."""
    grammar = grammar_of(path)
    if grammar is None:
        return []
    rows = tree.derive(f"definitions {extension(path)}", path, lambda data: _parse(grammar, data))
    return [Definition(*row) for row in rows if name in (None, row[0])]


def _parse(grammar: Grammar, data: bytes) -> list[tuple[str, str, str, int, int]]:
    import tree_sitter

    if len(data) > _MAX_PARSED_BYTES:
        return []
    parser, query = _load(grammar)
    found = []
    for _, captures in tree_sitter.QueryCursor(query).matches(parser.parse(data).root_node):
        name: Any = captures.pop("name")[0]
        ((kind, (node, *_)),) = captures.items()
        receiver = grammar.receiver(node) if grammar.receiver else ""
        text = name.text.decode(errors="replace")
        found.append((node.start_byte, -node.end_byte, text, kind, receiver))
    rows = []
    enclosing: list[tuple[str, int]] = []
    for start, negated_end, name_text, kind, receiver in sorted(found):  # Outer ones first.
        while enclosing and enclosing[-1][1] <= start:
            enclosing.pop()
        owner = receiver or (enclosing[-1][0] if enclosing else "")
        rows.append((name_text, kind, owner, start, -negated_end))
        if kind in ("type", "impl"):
            enclosing.append((name_text, -negated_end))
    return rows


@cache
def _load(grammar: Grammar) -> tuple[Any, Any]:
    import tree_sitter

    module = importlib.import_module(grammar.package)
    language = tree_sitter.Language(getattr(module, grammar.function)())
    return tree_sitter.Parser(language), tree_sitter.Query(language, grammar.query)
