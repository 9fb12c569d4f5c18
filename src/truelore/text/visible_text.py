"""The text that a reader of Markdown sees, with the way back to offsets in its source.

It uses patterns, not the parser: hooks cannot wait for that, and the input is often a fragment,
without the definitions of its links.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

Span = tuple[int, int]

_TAG = r"""</?[A-Za-z][\w.-]*+(?:\s(?:"[^"<]*+"|'[^'<]*+'|[^<>"'])*+)?/?>"""
_COMMENT = r"<!--(?s:(?!<!--|-->).)*+-->"

_BLOCK_TAGS = frozenset(
    "article aside blockquote caption dd details div dl dt figcaption figure footer h1 h2 h3 h4 h5 "
    "h6 header hr li ol p pre section summary table tbody td th thead tr ul".split()
)
_INVISIBLE = frozenset(
    chr(code)
    for first, last in (
        *((code, code) for code in (0xAD, 0x34F, 0x61C, 0x3164, 0xFEFF, 0xFFA0)),
        (0x115F, 0x1160),
        (0x180B, 0x180F),
        (0x200B, 0x200F),
        (0x202A, 0x202E),
        (0x2060, 0x206F),
        (0xFE00, 0xFE0F),
        (0xE0000, 0xE007F),
    )
    for code in range(first, last + 1)
)
_ADDRESS = r"<[^<>\n]*+>|(?:[^\s()\\]|\\.|\((?:[^\s()]|\([^\s()]*+\))*+\))*+"
_TITLE = r""""(?:[^"\\]|\\.)*+"|'[^']*+'|\([^()]*+\)"""
_DESTINATION = rf"\(\s*+(?:{_ADDRESS})(?:\s++(?:{_TITLE}))?\s*+\)|\[(?!\^)[^\[\]]*+\](?!\()"
_CODE = r"```++|``(?:[^`\n]|`(?!`))++``|`(?:[^`\n]|\n(?![ \t>]*+(?:[\r\n#|]|[-*+] )))++`"

# A pattern is compiled only once a text may need it, since that is most of the cost to a hook.
_MARKUP_SIGNS = "]<&\\{"
_MARKUP = "|".join(
    (
        rf"(?P<code>{_CODE})",
        r"(?P<wiki>\[\[[^\[\]|\n]*+\|(?=[^\[\]]*+\]\]))",
        rf"(?P<tag>{_TAG})",
        r"(?P<entity>&#?\w{1,32};)",
        r"(?P<escape>\\[!-/:-@\[-`{-~\r\n])",
        rf"\](?:{_DESTINATION})",
        r"\[\^[^\[\]\s]++\]",  # A footnote's mark.
        r"\[![A-Za-z]++\]",  # An alert's label.
        r"(?<=[-*+.)] )\[[xX]\](?= )",  # A task's box.
        r" \{:? ?[#.][\w#. -]++\}",  # A heading's id.
    )
)
# In "12.50" the point counts, so emphasis around it would make another number of it.
_IN_NUMBER = r"(?<=[.,])[*_~`\[]{1,6}(?=\d)|(?<=\w)[*_~`\]]{1,6}(?=\\?[.,][*_~`\[]{0,6}\d)"
_IMAGES = {
    "![": rf"!\[\[[^\[\]]*+\]\]|!\[(?:[^\[\]]|\[[^\[\]]*+\])*+\](?:{_DESTINATION})?",
    "<img": r"<img\s[^<>]*+>",
}
_ASIDES = {
    "<!--": _COMMENT,
    "<sup": r"<sup\b(?:(?!</?sup\b).)*+</sup>",
    "^[": r"\^\[[^\[\]]*+\]",
    "[": r"\[\[?\d{1,3}\]\]?(?:\([^\s()]*+\))?",
    "%%": r"%%[^%]*+%%",
    "{/*": r"\{/\*(?s:(?!\{/\*|\*/\}).)*+\*/\}",
}
_ROLES = r":[A-Za-z][\w+.:-]{0,40}:(?=`)|\{[\w:+-]{1,40}\}(?=`)|\s<[^<>`]++>(?=`)"
_TABLE_BORDER = r"(?m)^[ \t]*+(?:\+[-=]++\+|=++ ++=)"
_MAX_COLUMNS = 12
_SUPERSCRIPTS = frozenset("⁰¹²³⁴⁵⁶⁷⁸⁹")


class _Piece(NamedTuple):
    """Markup in the source, and what is seen in its place."""

    start: int
    end: int
    seen: str = ""


class Reading:
    def __init__(self, source: str, pieces: Iterable[_Piece]) -> None:
        self._source, self._pieces = source, [_Piece(0, 0)]
        self._starts, parts, length = [0], [], 0  # Where each piece starts in `text`.
        for piece in sorted(pieces, key=lambda piece: (piece.start, -piece.end)):
            if piece.start >= (reached := self._pieces[-1].end):
                parts += [source[reached : piece.start], piece.seen]
                self._pieces.append(piece)
                self._starts.append(length + piece.start - reached)
                length = self._starts[-1] + len(piece.seen)
        self.text = "".join(parts) + source[self._pieces[-1].end :]

    def _origin(self, offset: int) -> Span:
        """Return the source of one character."""
        index = bisect_right(self._starts, offset) - 1
        piece = self._pieces[index]
        past = offset - self._starts[index] - len(piece.seen)
        return (piece.start, piece.end) if past < 0 else (piece.end + past, piece.end + past + 1)

    def to_source(self, span: Span) -> Span:
        """Markup that directly follows, such as a link's address or a footnote's mark, is in it."""
        start, end = self._origin(span[0])[0], self._origin(span[1] - 1)[1]
        for index in range(bisect_left(self._pieces, (end,)), len(self._pieces)):
            piece = self._pieces[index]
            if piece.start != end or piece.seen or self._source.startswith(("<!--", "\\"), end):
                break
            end = piece.end
        return start, end

    def from_source(self, span: Span) -> Span:
        """The result is empty if nothing of `span` is seen."""
        return self._offset(span[0]), self._offset(span[1])

    def _offset(self, position: int) -> int:
        index = max(0, bisect_left(self._pieces, (position,)) - 1)
        piece = self._pieces[index]
        return self._starts[index] + len(piece.seen) + max(0, position - piece.end)

    def markup_at(self, position: int) -> Span:
        """Return the last markup that starts at or before a position in the source."""
        piece = self._pieces[bisect_left(self._pieces, (position + 1,)) - 1]
        return piece.start, piece.end


def readings(source: str) -> list[Reading]:
    """Return each way to read `source`. The first has images' alt text, and no asides.

    An image may stand for words of a sentence or merely adorn it, and so may an aside: a comment,
    a superscript or a citation's number. So each kind is read both with and without.
    """
    markup = list(_markup(source, 0, len(source)))
    asides = _found(_ASIDES, source)
    if not source.isascii():
        for position, character in _unusual(source):
            if character in _SUPERSCRIPTS:
                asides.append(_Piece(position, position + 1))
            else:
                markup.append(_Piece(position, position + 1, _seen(character)))
    images = _found(_IMAGES, source)
    found = [
        Reading(source, [*hidden_images, *hidden_asides, *markup])
        for hidden_images in ([[], images] if images else [[]])
        for hidden_asides in ([asides, []] if asides else [[]])
    ]
    return found + list(_sphinx_readings(source, markup))


def _sphinx_readings(source: str, markup: list[_Piece]) -> Iterator[Reading]:
    """Read it without roles' names and targets; and down each column of a table that wraps."""
    has_roles = any(sign in source for sign in (":`", "}`", ">`"))
    roles = [_Piece(*each.span()) for each in re.finditer(_ROLES, source)] if has_roles else []
    if roles:
        yield Reading(source, [*roles, *markup])
    if not ("-+" in source or "= =" in source or "=  " in source):
        return
    if not re.search(_TABLE_BORDER, source):
        return
    from truelore.documents.rst import lines, tables

    rows = [row for rows, _ in tables.drawn(lines.split(source, 0, len(source))) for row in rows]
    rows = [row for row in rows if "\n" in source[row.start : row.end]]
    for column in range(min(max((len(row.cells) for row in rows), default=0), _MAX_COLUMNS)):
        hidden = []
        for row in rows:
            kept = [line for cell in row.cells[column : column + 1] for line in cell if line.text]
            edges = [row.start, *(edge for line in kept for edge in (line.at, line.end)), row.end]
            for index in range(0, len(edges), 2):
                is_outer = index in (0, len(edges) - 2)
                hidden.append(_Piece(edges[index], edges[index + 1], "\n\n" if is_outer else " "))
        yield Reading(source, [*hidden, *roles, *markup])


def _unusual(source: str) -> Iterator[tuple[int, str]]:
    for character in (_INVISIBLE | _SUPERSCRIPTS | {"\xa0"}).intersection(source):
        position = -1
        while (position := source.find(character, position + 1)) >= 0:
            yield position, character


def _seen(characters: str) -> str:
    return "".join(each for each in characters if each not in _INVISIBLE).replace("\xa0", " ")


def _found(patterns: dict[str, str], source: str) -> list[_Piece]:
    wanted = (pattern for sign, pattern in patterns.items() if sign in source)
    return [_Piece(*match.span()) for each in wanted for match in re.finditer(each, source)]


def _markup(source: str, start: int, end: int) -> Iterator[_Piece]:
    part = source[start:end]
    for match in re.finditer(_IN_NUMBER, part):
        yield _Piece(start + match.start(), start + match.end())
    if not any(sign in part for sign in _MARKUP_SIGNS):
        return
    for match in re.compile(_MARKUP).finditer(source, start, end):
        if match.lastgroup == "tag":
            yield from _tag(match)
        elif match.lastgroup == "entity":
            from html import unescape

            yield _Piece(*match.span(), _seen(unescape(match[0])))
        elif match.lastgroup == "escape":
            yield _Piece(*match.span(), match[0][1])
        elif match.lastgroup != "code":
            yield _Piece(*match.span(), "[[" if match.lastgroup == "wiki" else "")


def _tag(match: re.Match[str]) -> Iterator[_Piece]:
    name, (start, end) = match[0].strip("</>").split()[0].lower(), match.span()
    alt = (
        re.search(r"""\salt\s*=\s*(["'])(.*?)\1""", match[0], re.S | re.I)
        if name == "img"
        else None
    )
    if alt:
        first, last = start + alt.start(2), start + alt.end(2)
        yield from (_Piece(start, first), *_markup(match.string, first, last), _Piece(last, end))
    elif name in _BLOCK_TAGS:
        yield _Piece(start, end, "\n\n")
    else:
        yield _Piece(start, end, " " if name == "br" else "")
