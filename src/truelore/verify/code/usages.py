"""Whether code uses a word, as opposed to a comment or docstring that mentions it."""

from collections.abc import Iterator
from functools import cache

from truelore.core.patterns import lazy
from truelore.verify.code.filetypes import (
    is_code,
    is_demo,
    is_fixture,
    is_source,
    is_test,
    source_type,
)
from truelore.verify.code.tree import Tree, per_tree

WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_LONGEST_LINE = 1000
_QUOTED = lazy(rb"\"[^\"]*\"|'[^']*'|`[^`]*`")


def lines_using(path: str, data: bytes, word: str) -> Iterator[bytes]:
    """Yield each line of code that has `word` as a whole word.

    Only source files have comments: in a sample config, a commented-out key is its documentation.
    """
    needle, file_type = word.encode(), source_type(path)
    quote = file_type.docstring_quotes if file_type else b""
    position = data.find(needle) if needle else -1
    quotes, counted = 0, 0
    while position >= 0:
        end = position + len(needle)
        if WORD_BYTES.isdisjoint(data[max(0, position - 1) : position] + data[end : end + 1]):
            low = max(0, position - _LONGEST_LINE)
            start = max(data.rfind(b"\n", low, position) + 1, low)
            if quote:
                quotes, counted = quotes + data.count(quote, counted, position), position
            in_docstring = quotes % 2 == 1 and _opens_docstring(data, quote, position)
            if not in_docstring and not (file_type and file_type.in_comment(data[start:position])):
                yield data[start : end + _LONGEST_LINE].partition(b"\n")[0]
        position = data.find(needle, end)


def _opens_docstring(data: bytes, quote: bytes, position: int) -> bool:
    """Say whether the string around `position` is the first thing in its block or file."""
    opening = data.rfind(quote, 0, position)
    before = data[max(0, opening - 200) : opening]
    if before.endswith((b"doc ", b"doc ~S")):  # Elixir's `@doc`.
        return True
    return not before.rpartition(b"\n")[2].strip() and before.rstrip()[-1:] in (b":", b"")


def source_first(paths: list[str]) -> list[str]:
    """Order files so that the project's own source comes before its tests and data."""
    return sorted(paths, key=lambda path: (is_test(path), not is_source(path), path))


@per_tree
def first_use(tree: Tree, word: str) -> str | None:
    """Return a file whose code uses `word`."""
    paths = tree.each_file_with(word)
    return next((p for p in paths if any(lines_using(p, tree.read(p), word))), None)


@cache
def is_product(path: str) -> bool:
    """Say whether the file is part of what the project ships or runs, not a test or an example."""
    return is_code(path) and not (is_test(path) or is_fixture(path) or is_demo(path))


@per_tree
def live_use(tree: Tree, word: str) -> str | None:
    """Return a file that shows `word` to be in use.

    A test may quote a name to show that it is gone, and generated pages and data prove nothing.
    """
    needle = word.encode()
    for path in tree.each_file_with(word):
        if is_product(path):
            if any(lines_using(path, tree.read(path), word)):
                return path
        elif is_source(path) or "scaffold" in path or "template" in path:
            lines = lines_using(path, tree.read(path), word)
            if any(not is_test(path) or needle in _QUOTED.sub(b"", line) for line in lines):
                return path
    return None
