"""What the kinds of claim are given to read, what they return, and the patterns that they share."""

import re
from typing import NamedTuple

from truelore.core.patterns import lazy
from truelore.verify.code.filetypes import has_known_suffix
from truelore.verify.languages import registry

MAX_CHARACTERS = 500  # Longer code spans and lines are not read.
UNKNOWN_FOLDER = "?"

ENV_NAME = r"[A-Z][A-Z0-9]*(?:_+[A-Z0-9]+)+"
ROUTE = lazy(
    r"(?:(GET|POST|PUT|PATCH|DELETE|HEAD) +)?(/[\w/:{}<>.*\[\]-]+)(?:\?\S*)?(?: HTTP/[\d.]+)?"
)
HOST = lazy(r"[\w.-]+\.(?:com|org|net|io|dev|ai|co|uk|app|gov|edu)(?:/|$)")
URL_SCHEME = lazy(r"[A-Za-z][\w+.-]*:|//")
_COMPOUND = lazy(r"[a-zA-Z0-9]_+[a-zA-Z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_PACKAGE = registry.pattern(lambda language: language.package_names)

Token = tuple[str, int]  # A word and its offset.


class Reference(NamedTuple):
    """A claim before it is placed in its document. The fields mean what they do in `Claim`."""

    kind: str
    text: str
    name: str
    offset: int  # Of `text`, in the string that was read.
    detail: str = ""
    folder: str = ""
    weak: bool = False


class Command(NamedTuple):
    """One of the commands on a shell line."""

    line: str
    variables: list[Token]  # Those that are assigned in front of it.
    words: list[Token]  # The program and its arguments, without wrappers such as `sudo`.
    folder: str  # Where earlier `cd` commands have led.

    @property
    def program(self) -> str:
        return self.words[0][0] if self.words else ""


class CodeBlock(NamedTuple):
    language: str  # As the fence names it.
    lines: list[str]
    is_diagram: bool  # It draws a tree of folders.


def is_compound(word: str) -> bool:
    """Say whether a word is spelt as only code spells words."""
    return bool(_COMPOUND.search(word))


def is_particular(word: str) -> bool:
    """Say whether a word is compound or hyphenated, and so no everyday word."""
    return is_compound(word) or "-" in word


def parts_of(name: str) -> list[str]:
    return re.split(r"\.|::|#|->", name)


def is_package_name(text: str) -> bool:
    return bool(_PACKAGE().fullmatch(text)) and not has_known_suffix(text)
