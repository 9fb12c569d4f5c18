"""A document's bytes become Markdown, whatever its format."""

from functools import cache
from importlib import import_module
from typing import NamedTuple

from truelore.core import extras
from truelore.core.errors import DocumentError
from truelore.documents.document import MAX_BYTES

# Raise a version when its parser's output changes, so that documents are parsed again.
_VERSIONS = {"markdown": 1, "text": 1, "html": 1, "pdf": 1, "docx": 1}
_BY_SUFFIX = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".mdx": "markdown",
    ".txt": "text",
    ".text": "text",
    ".rst": "text",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".pdf": "pdf",
    ".docx": "docx",
}
_BY_MEDIA = {
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/pdf": "pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
}
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
SUFFIXES = tuple(_BY_SUFFIX)


class Parsed(NamedTuple):
    text: str
    parser: str


@cache
def missing_libraries() -> str:
    """Return what to install for web sources, HTML, PDF and DOCX, if anything."""
    return extras.advice("sources", "bs4", "lxml", "mammoth", "markdownify", "protego", "pypdfium2")


def is_supported(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def format_of(name: str, media: str) -> str:
    """Go by the content type, and by the name where a server's type says little."""
    is_url = name.startswith(("http://", "https://"))
    path = name.partition("?")[0] if is_url else name
    stated = media.partition(";")[0].strip().lower()
    known = _BY_MEDIA.get(stated) or _BY_SUFFIX.get("." + path.rpartition(".")[2].lower())
    return known or ("text" if stated == "text/plain" else "html" if is_url and not stated else "")


def parser_of(name: str, media: str = "") -> str:
    """Return the parser that `parse` would use, with its version, or "" if there is none."""
    kind = format_of(name, media)
    return kind and f"{kind}/{_VERSIONS[kind]}"


def parse(name: str, data: bytes, media: str = "") -> Parsed:
    """Return the document as Markdown, or raise DocumentError."""
    kind = format_of(name, media)
    if not kind:
        raise DocumentError(name, "it is not Markdown, text, HTML, PDF or DOCX; exclude it")
    if data.startswith(_LFS_POINTER):
        raise DocumentError(name, "it is a Git LFS pointer; approve a checkout that has the file")
    if kind not in ("markdown", "text") and (advice := missing_libraries()):
        raise DocumentError(name, advice)
    try:
        text: str = import_module(f"{__package__}.{kind}").convert(data, media)
    except ValueError as error:
        raise DocumentError(name, str(error)) from None
    except RecursionError:
        raise DocumentError(name, "it nests too deeply to be read; exclude it") from None
    if len(text.encode()) > MAX_BYTES:
        raise DocumentError(name, f"its text is over {MAX_BYTES >> 20} MB; split or exclude it")
    return Parsed(text, parser_of(name, media))
