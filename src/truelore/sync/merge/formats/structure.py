"""The formats that a merge must keep valid."""

import codecs
import re
from collections.abc import Callable, Sequence
from posixpath import splitext

from truelore.core.encoding import decode
from truelore.sync.merge import nesting
from truelore.sync.merge.formats import front_matter, tree_check, trees
from truelore.sync.merge.formats.trees import Parsed, Tree

MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")
JSON = (".json", ".canvas", ".excalidraw", ".ipynb")
YAML = (".yaml", ".yml", ".base")

_READERS: dict[str, Callable[[str], Parsed]] = {
    **dict.fromkeys(MARKDOWN, trees.of_front_matter),
    ".rst": trees.of_rst,
    **dict.fromkeys(JSON, trees.of_json),
    ".ipynb": trees.of_notebook,
    **dict.fromkeys((".jsonl", ".ndjson"), trees.of_json_lines),
    **dict.fromkeys(YAML, trees.of_yaml),
    ".toml": trees.of_toml,
    **dict.fromkeys((".xml", ".svg", ".drawio"), trees.of_xml),
    **dict.fromkeys((".csv", ".tsv"), trees.of_csv),
}
# A byte that is not UTF-8 is read as a private-use character, which every parser accepts.
_STRAY_BYTES = {0xDC00 + byte: 0xE000 + byte for byte in range(128, 256)}


def suffix(path: str) -> str:
    return splitext(path)[1].lower()


def _read(path: str, data: bytes) -> Parsed | None:
    """Return None if the bytes are not valid. Raise TooComplexError if that cannot be told."""
    if not (reader := _READERS.get(suffix(path))):
        return Parsed(())
    try:
        if b"\0" in data or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return reader(decode(data)[0])
        return reader(data.decode("utf-8-sig", "surrogateescape").translate(_STRAY_BYTES))
    except ValueError:
        return None
    except RecursionError as error:
        raise trees.TooComplexError from error


def parses(path: str, data: bytes) -> bool:
    """False only if the format is a known one, and the bytes are not valid in it."""
    try:
        return _read(path, data) is not None
    except trees.TooComplexError:
        return True


def is_data(path: str) -> bool:
    return suffix(path) in _READERS and suffix(path) not in (*MARKDOWN, ".rst")


def nester(path: str) -> nesting.Nester:
    """A file without a suffix is read as Markdown."""
    nesters: dict[str, nesting.Nester] = {
        **dict.fromkeys((*MARKDOWN, ""), nesting.of_markdown),
        **dict.fromkeys(YAML, nesting.of_yaml),
        ".toml": nesting.of_toml,
        ".rst": nesting.of_rst,
    }
    return nesters.get(suffix(path), list)


def nested(path: str, lines: Sequence[bytes]) -> Sequence[bytes]:
    """Return lines that know their parents. Unlike a merge, this needs those of JSON too."""
    return (nesting.of_json if suffix(path) in JSON else nester(path))(lines)


def is_readable(path: str, data: bytes) -> bool:
    """Unlike `parses`, this is False for a file that is too complex to check."""
    try:
        return _read(path, data) is not None
    except trees.TooComplexError:
        return False


def is_kept(path: str, sides: Sequence[bytes], result: bytes, keep: str) -> bool:
    """Say whether a merge is as valid as mine and theirs, and has the values of both.

    With `keep`, someone has chosen among the values. The sides start with the base.
    """
    try:
        mine, theirs = (_read(path, side) for side in sides[1:])
        if mine is None or theirs is None:
            return True
        merged = _read(path, result)
        if merged is None or not merged.flaws <= mine.flaws | theirs.flaws:
            return False
        if keep:
            return True
        base = _read(path, sides[0])
    except trees.TooComplexError:
        return result in sides[1:]
    if mine.columns != theirs.columns and sorted(mine.columns) == sorted(theirs.columns):
        return False  # One side's new rows have the columns in the old order.
    versions = [base.tree if base else None, mine.tree, theirs.tree, merged.tree]
    if suffix(path) in MARKDOWN:
        versions = list(map(_without_dates, versions))
    return tree_check.is_merge(*versions)


def _without_dates(fields: Tree) -> Tree:
    pairs = fields if isinstance(fields, frozenset) else ()
    return frozenset(x for x in pairs if not re.fullmatch(f"'{front_matter.DATE_KEY}'", str(x[0])))
