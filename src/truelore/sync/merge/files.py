"""Merge versions of one file. The result has only bytes that some side wrote."""

import codecs
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from truelore.core.encoding import Encoding, decode
from truelore.sync.merge import checked_merge, diff3
from truelore.sync.merge.diff3 import BOTH, ITEM, Lines, Merger
from truelore.sync.merge.formats import front_matter, index_table, json_merge, structure

MAX_BYTES = 5 * 1024 * 1024  # A larger file is treated as binary.
_UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class TextFile(NamedTuple):
    """A file's lines, each ending in a line feed, and what it takes to restore its bytes."""

    lines: Lines
    wide: Encoding | None = None  # UTF-16 and UTF-32 have no line feed of one byte.
    has_bom: bool = False
    is_crlf: bool = False
    lacks_final_newline: bool = False

    def encode(self) -> bytes:
        data = b"".join(self.lines)
        data = data.removesuffix(b"\n") if self.lacks_final_newline else data
        data = data.replace(b"\n", b"\r\n") if self.is_crlf else data
        data = codecs.BOM_UTF8 + data if self.has_bom else data
        return self.wide.encode(data.decode()) if self.wide else data


def text_of(data: bytes) -> TextFile | None:
    """Return None for a file that is not text."""
    wide = None
    if len(data) > MAX_BYTES:
        return None
    if b"\0" in data or data.startswith(_UTF16_BOMS):
        try:
            decoded, wide = decode(data)
        except ValueError:
            return None
        if b"\0" in (data := decoded.encode()):
            return None
    has_bom, data = data.startswith(codecs.BOM_UTF8), data.removeprefix(codecs.BOM_UTF8)
    is_crlf = 0 < data.count(b"\n") == data.count(b"\r\n")
    *whole, rest = data.split(b"\r\n" if is_crlf else b"\n")
    found = [line + b"\n" for line in ([*whole, rest] if rest else whole)]
    return TextFile(found, wide, has_bom, is_crlf, bool(rest))


def merge(
    sides: Sequence[TextFile],
    keep: str = "",
    sizes: Callable[[], Mapping[bytes, int]] | None = None,
    path: str = "",
) -> bytes | None:
    """Merge a base, mine and theirs; None is a conflict. `sizes` is given for a folder's index.

    `path` gives the format. If mine and theirs are valid in it, the result is too. `keep` resolves
    a conflict, unless the result would not be valid.
    """
    # Each detail of the format, such as the line ending, comes from the side that changed it.
    text = TextFile._make(b if a == was else a for was, a, b in zip(*sides, strict=True))
    versions = [side.lines for side in sides]
    sources = [b"".join(lines) for lines in versions]
    for choice in ("", keep) if keep else ("",):
        for lines in _attempts(path, versions, choice, sizes):
            if lines is not None and structure.is_kept(path, sources, b"".join(lines), choice):
                try:
                    return text._replace(lines=lines).encode()
                except UnicodeError:  # One side changed the encoding; the other used the old one.
                    return None
    return None


def _attempts(
    path: str, sides: Sequence[Lines], keep: str, sizes: Callable[[], Mapping[bytes, int]] | None
) -> Iterator[Lines | None]:
    """Yield the ways to merge a file, the best first."""
    merge_lines = partial(checked_merge.merge, keep=keep, nest=structure.nester(path))

    def body(base: Lines, mine: Lines, theirs: Lines) -> Lines | None:
        rows = (
            index_table.merge((base, mine, theirs), keep, sizes(), merge_lines) if sizes else None
        )
        if rows is not None or base:
            return merge_lines(base, mine, theirs) if rows is None else rows
        return _merge_new_files(mine, theirs, keep, merge_lines)

    if not structure.is_data(path):
        yield front_matter.merge(sides, keep, body)
        return
    if not keep:
        yield body(*sides)
    base, mine, theirs = sources = [b"".join(side) for side in sides]
    is_json = structure.suffix(path) in structure.JSON
    if is_json and all(structure.is_readable(path, source) for source in sources):
        merged = json_merge.merge(base, mine, theirs, keep)
        yield None if merged is None else [merged]
    if keep:
        yield body(*sides)


def _merge_new_files(mine: Lines, theirs: Lines, keep: str, merge_lines: Merger) -> Lines | None:
    """Two new files of one name merge if they differ only by items and sections."""
    changes = diff3.hunks(theirs, mine)
    common = diff3.applied(theirs, [hunk._replace(lines=[]) for hunk in changes])
    differing = [
        next(filter(bytes.strip, side), b"#")
        for hunk in changes
        if hunk.lines and hunk.end > hunk.start
        for side in (hunk.lines, theirs[hunk.start : hunk.end])
    ]
    is_alike = all(ITEM.match(line) or line.startswith(b"##") for line in differing)
    if keep == BOTH or (is_alike and (any(map(bytes.strip, common)) or not mine or not theirs)):
        return merge_lines(common, mine, theirs)
    return {diff3.MINE: mine, diff3.THEIRS: theirs}.get(keep)
