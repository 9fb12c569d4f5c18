"""Whether code uses a word, as opposed to a comment or docstring recalling it."""

import re
from collections.abc import Iterator

from truelore.verify.code.filetypes import SOURCE, extension, is_test
from truelore.verify.code.tree import Tree

_HASH_COMMENTS = frozenset(
    """
        py pyi rb rake sh bash zsh yaml yml toml ex exs pl r nix mk just
        """.split()
)
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_QUOTED = re.compile(rb"\"[^\"]*\"?|'[^']*'|`[^`]*`")
_LONGEST_LINE = 1000


def lines_using(path: str, data: bytes, word: str) -> Iterator[bytes]:
    """Yield each line of code in which `word` stands whole."""
    needle, suffix = word.encode(), extension(path)
    position = data.find(needle)
    quotes, counted = 0, 0
    while position >= 0:
        end = position + len(needle)
        if _WORD_BYTES.isdisjoint(data[max(0, position - 1) : position] + data[end : end + 1]):
            low = max(0, position - _LONGEST_LINE)
            start = max(data.rfind(b"\n", low, position) + 1, low)
            if suffix == "py":
                quotes, counted = quotes + data.count(b'"""', counted, position), position
            in_docstring = quotes % 2 and _opens_docstring(data, position)
            if not in_docstring and not _is_comment(suffix, data[start:position]):
                yield data[start : end + _LONGEST_LINE].partition(b"\n")[0]
        position = data.find(needle, end)


def _opens_docstring(data: bytes, position: int) -> bool:
    opening = data.rfind(b'"""', 0, position)
    before = data[max(0, opening - 200) : opening]
    return not before.rpartition(b"\n")[2].strip() and before.rstrip()[-1:] in (b":", b"")


def _is_comment(suffix: str, before: bytes) -> bool:
    if suffix in _HASH_COMMENTS:
        # A commented-out setting in a sample config is how its key is documented.
        return suffix in SOURCE and b"#" in before and b"# " in _QUOTED.sub(b"", before)
    if suffix not in SOURCE:
        return False
    if before.lstrip().startswith((b"//", b"/*", b"* ")):
        return True
    return b"// " in before and b"// " in _QUOTED.sub(b"", before)


def by_weight(paths: list[str]) -> list[str]:
    """Order files so that the project's own source comes before its tests and data."""
    return sorted(paths, key=lambda path: (is_test(path), extension(path) not in SOURCE, path))


def first_use(tree: Tree, word: str) -> str | None:
    """Return a file whose code uses `word`."""
    if word not in tree.first_uses:
        paths = tree.each_file_with(word)
        tree.first_uses[word] = next(
            (p for p in paths if any(lines_using(p, tree.read(p), word))), None
        )
    return tree.first_uses[word]
