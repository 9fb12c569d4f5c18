"""What a source file defines, and the cheap tests that spare parsing it."""

from collections.abc import Iterable

from truelore.core.patterns import lazy
from truelore.verify.code.tree import Tree
from truelore.verify.model.source_files import Symbol, grammar_of, source_file

_KEYWORDS = lazy(
    rb"\s*(?:(?:pub(?:\(\w+\))?|export|default|async|public|abstract|final) )*"
    rb"(?:def|class|fn|func|function|struct|interface|enum|trait) "
)
_USE = lazy(rb"^\s*(?:import|from|use|return|await|if|assert|raise|throw) |(?:= |new |[`'\"])$")


def is_parsed(path: str) -> bool:
    return grammar_of(path) is not None


def plainly_defines(line: bytes, name: str) -> bool:
    """Say whether a keyword shows, without parsing, that the line defines `name`."""
    before, _, after = line.partition(name.encode())
    return bool(_KEYWORDS.fullmatch(before)) and after[:1] in b"(:<[{ "


def may_define(lines: Iterable[bytes], name: str) -> bool:
    """Say whether any of the lines could be more than a call or an import of `name`."""
    return not all(_USE.search(line.partition(name.encode())[0][-80:]) for line in lines)


def defined_in(tree: Tree, path: str, name: str) -> list[Symbol]:
    file = source_file(tree, path)
    return [each for each in file.named(name) if each.kind != "extension"] if file else []
