"""What a piece of inline code refers to, going by its shape."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from truelore.verify.code.filetypes import has_known_suffix, is_source
from truelore.verify.languages import registry


class Reference(NamedTuple):
    kind: str
    text: str
    name: str
    offset: int  # Of `text`, in the string that was read.
    detail: str = ""
    folder: str = ""
    weak: bool = False


MAX_CHARACTERS = 500

ENV_NAME = r"[A-Z][A-Z0-9]*(?:_+[A-Z0-9]+)+"
_ENV = re.compile(rf"(?:\$\{{?|process\.env\.|export )?({ENV_NAME})\}}?(?:=.*)?")
_PATH = re.compile(
    r"([\w.@+][\w.@+/\[\]-]*?)(?::\d+(?:[-:,]\d+)*|#[\w-]+|::?([A-Za-z_][\w:.]*)(?:\(\))?)?"
)
_BARE_FILES = registry.pattern(lambda language: language.bare_files, r"{}|\.[a-z][\w.-]+")
_SYMBOL = re.compile(
    r"(?:(?:new|class|def|fn|func|await) )?[@&.#:<]?([A-Za-z_]\w*(?:(?:\.|::|#|->)[A-Za-z_]\w*)*)"
    r"[!?]?(?:<[^()]*>)?(\(.*\))?(?: ?/?>)?;?",
    re.ASCII,
)
_SETTING = re.compile(
    r"\[?\"?([A-Za-z_][\w-]*(?:\.[A-Za-z_][\w-]*)*)\"?(?:\]|:|(?:: | ?= ?)\S.*)?", re.ASCII
)
_REQUIREMENT = re.compile(
    r"((?:@[\w.-]+/)?[A-Za-z][\w./-]*?)(?:\[[\w,]+\])?"
    r"(?: ?(?:[=~>]=|@) ?[\^~v]?| v?)(\d+(?:\.\d+)*)(?:\.x)?"
)
_PACKAGE = registry.pattern(lambda language: language.package_names)
ROUTE = re.compile(
    r"(?:(GET|POST|PUT|PATCH|DELETE|HEAD) +)?(/[\w/:{}<>.*\[\]-]+)(?:\?\S*)?(?: HTTP/[\d.]+)?"
)
_COMPOUND = re.compile(r"[a-zA-Z0-9]_+[a-zA-Z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_HOST = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev|ai|co|uk|app|gov|edu)(?:/|$)")


def is_compound(word: str) -> bool:
    """Say whether a word is spelt as only code spells words."""
    return bool(_COMPOUND.search(word))


def parts_of(name: str) -> list[str]:
    return re.split(r"\.|::|#|->", name)


def path_in(word: str, offset: int = 0, folder: str = "") -> Iterator[Reference]:
    """Yield the path that `word` names, and the symbol of a `path::symbol`."""
    match = _PATH.fullmatch(word.replace("\\", "/") if has_known_suffix(word) else word)
    if not match or _HOST.match(word) or "..." in word or "//" in word:
        return
    path, symbol = match[1], match[2]
    has_suffix = has_known_suffix(path)
    if not (has_suffix or "/" in path or _BARE_FILES().fullmatch(path)) or not path.strip("./"):
        return
    if symbol and not is_source(path):
        return
    weak = not (has_suffix and "/" in path)
    skip = path.startswith("@") and has_suffix  # An agent file's import.
    written = word[skip : len(path)]
    yield Reference("path", written, path[skip:], offset + skip, folder=folder, weak=weak)
    if symbol:
        yield Reference("symbol", symbol, symbol, offset + match.start(2))


def in_code_span(text: str) -> list[Reference]:
    """Return what one span refers to. Command lines are read by `verify.shell`."""
    if match := _ENV.fullmatch(text):
        return [Reference("env", match[1], match[1], match.start(1))]
    if match := ROUTE.fullmatch(text):
        return _route_or_path(match)
    if _PACKAGE().fullmatch(text) and not has_known_suffix(text):
        return [Reference("dependency", text, text, 0, weak=True)]
    if paths := list(path_in(text)):
        return paths
    if match := _REQUIREMENT.fullmatch(text):
        return [Reference("dependency", text, match[1], 0, detail=match[2], weak=True)]
    if _HOST.match(text):
        return []
    if match := _SYMBOL.fullmatch(text):
        name, called = match[1], match[2] is not None
        sure = called or any(map(is_compound, parts_of(name)))
        detail = "call" if called else ""
        found = Reference("symbol", name, name, match.start(1), detail, weak=not sure)
        return [found] if len(name) > 2 else []
    if (match := _SETTING.fullmatch(text)) and len(match[1]) > 2:
        return [Reference("config", match[1], match[1], match.start(1), weak=True)]
    return []


def _route_or_path(match: re.Match[str]) -> list[Reference]:
    method, address = match[1] or "", match[2]
    if not method and has_known_suffix(address):
        return [Reference("path", address, address, 0, weak=True)]
    if not method and re.match(r"/(?:tmp|usr|etc|var|home|opt|dev|bin|Users|path)\b", address):
        return []
    return [Reference("route", match[0][: match.end(2)], address, 0, method, weak=not method)]
