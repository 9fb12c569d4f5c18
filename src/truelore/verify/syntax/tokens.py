"""Split code in any language into tokens, nested by their brackets.

A grammar needs a whole, valid file. This reads what a grammar cannot: a sample with gaps in it, a
span of unknown language, and the inside of a macro or an attribute.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

MAX_DEPTH = 40  # Brackets below this depth count as symbols.
_CLOSING = {")": "(", "]": "[", "}": "{"}
_HASH_COMMENT = r"\#(?![\[{])[^\n]*"
_SLASH_COMMENT = r"(?<!:)//[^\n]*|/\*.*?(?:\*/|\Z)"
COMMENTS = {
    "#": _HASH_COMMENT,
    "//": _SLASH_COMMENT,
    "": rf"(?<!\S)\#(?=\s)[^\n]*|{_SLASH_COMMENT}",  # Either, where the language is unknown.
}
# A quote after `&` or `<` opens a Rust lifetime, and one after a letter is an apostrophe.
STRING = (
    r'"""(?:.*?"""|.*)|' r"'''(?:.*?'''|.*)|" r'"(?:[^"\\\n]|\\.)*+"|`[^`]*+`'
    r"|(?<![\w&<])[rbfu]?'(?:[^'\\\n]|\\.)*+'"
)  # fmt: skip


class Token(NamedTuple):
    kind: str  # "name", "string", "number", "symbol", "newline", or the bracket that opens a group.
    text: str  # Empty for a group.
    start: int
    end: int
    items: Sequence["Token"] = ()  # What a group holds.

    @property
    def content(self) -> str:
        """A string without its quotes, or the text of anything else."""
        return self.text.lstrip("rbfu").strip("\"'`") if self.kind == "string" else self.text


NOTHING = Token("", "", 0, 0)


@cache
def _pattern(comment: str) -> re.Pattern[str]:
    return re.compile(
        rf"[ \t\r]*+(?:(?P<comment>{COMMENTS[comment]})|(?P<string>(?:[rbfu](?=\"))?(?:{STRING}))"
        r"|(?P<name>\$?[A-Za-z_]\w*+)|(?P<number>\d\w*+(?:\.\d\w*+)*+)|(?P<newline>\n)"
        r"|(?P<open>[(\[{])|(?P<close>[)\]}])"
        r"|(?P<symbol>\.\.\.?|\??->|\?\.|::|=>|:=|[=!<>]=+|\|[>|]|\?\?|\*\*|[^\n]))",
        re.DOTALL,
    )


def scan(text: str, comment: str = "", start: int = 0, end: int | None = None) -> list[Token]:
    """Return the tokens of `text[start:end]`. An unclosed group runs to the end."""
    return list(_top_level(text, comment, start, len(text) if end is None else end))


def statement(text: str, comment: str, start: int, limit: int = 4000) -> list[Token]:
    """Return the tokens from `start` to the end of their statement, argument or list item."""
    found: list[Token] = []
    at_line_start = False
    for token in _top_level(text, comment, start, min(len(text), start + limit)):
        if token.kind == "newline":
            at_line_start = bool(found)
        elif token.text in (",", ";", *_CLOSING) or (at_line_start and token.text != "."):
            break
        else:
            found.append(token)
            at_line_start = False
    return found


def _top_level(text: str, comment: str, start: int, end: int) -> Iterator[Token]:
    opened: list[tuple[str, int, list[Token]]] = []
    for match in _pattern(comment).finditer(text, start, end):
        kind = match.lastgroup or ""
        if kind == "comment":
            continue
        word, (first, last) = match[kind], match.span(kind)
        if kind == "open" and len(opened) < MAX_DEPTH:
            opened.append((word, first, []))
            continue
        if kind == "close" and opened and opened[-1][0] == _CLOSING[word]:
            bracket, first, items = opened.pop()
            token = Token(bracket, "", first, last, items)
        else:
            token = Token("symbol" if kind in ("open", "close") else kind, word, first, last)
        if opened:
            opened[-1][2].append(token)
        else:
            yield token
    while opened:
        bracket, first, items = opened.pop()
        token = Token(bracket, "", first, end, [*items, Token("symbol", "...", end, end)])
        if opened:
            opened[-1][2].append(token)
        else:
            yield token


def split(items: Sequence[Token]) -> list[list[Token]]:
    """Return the arguments or entries of a group, without line breaks."""
    parts: list[list[Token]] = [[]]
    for token in items:
        if token.text == ",":
            parts.append([])
        elif token.kind != "newline":
            parts[-1].append(token)
    return [part for part in parts if part]


def keyed(entry: Sequence[Token]) -> tuple[Token, Sequence[Token]] | None:
    """Return the key and value of `key=value`, `key: value` or `"key" => value`."""
    is_keyed = len(entry) > 2 and entry[1].text in ("=", ":", "=>")
    if not is_keyed or entry[0].kind not in ("name", "string"):
        return None
    is_lambda = entry[1].text == "=>" and entry[0].kind == "name"
    return None if is_lambda else (entry[0], entry[2:])


def at(items: Sequence[Token], index: int) -> Token:
    return items[index] if 0 <= index < len(items) else NOTHING
