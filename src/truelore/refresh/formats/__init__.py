"""A document's bytes become Markdown, whatever its format."""

from importlib import import_module
from typing import NamedTuple

from truelore.core.document import MAX_BYTES
from truelore.core.errors import DocumentError

# Raise a version when its parser's output changes, so that documents are parsed again.
_VERSIONS = {"markdown": 1, "text": 1}
_BY_SUFFIX = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".mdx": "markdown",
    ".txt": "text",
    ".text": "text",
    ".rst": "text",
}
SUFFIXES = tuple(_BY_SUFFIX)


class Parsed(NamedTuple):
    text: str
    parser: str


def is_supported(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def _format_of(name: str, media: str) -> str:
    return _BY_SUFFIX.get("." + name.rpartition(".")[2].lower(), "")


def parser_of(name: str, media: str = "") -> str:
    """Return the parser that `parse` would use, with its version, or "" if there is none."""
    kind = _format_of(name, media)
    return kind and f"{kind}/{_VERSIONS[kind]}"


def parse(name: str, data: bytes, media: str = "") -> Parsed:
    """Return the document as Markdown, or raise DocumentError."""
    kind = _format_of(name, media)
    if not kind:
        raise DocumentError(name, "its format cannot be read; exclude it")
    try:
        text: str = import_module(f"{__name__}.{kind}").convert(data, media)
    except ValueError as error:
        raise DocumentError(name, str(error)) from None
    if len(text.encode()) > MAX_BYTES:
        raise DocumentError(name, f"its text is over {MAX_BYTES >> 20} MB; split or exclude it")
    return Parsed(text, parser_of(name, media))
