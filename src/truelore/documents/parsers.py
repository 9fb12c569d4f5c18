"""The document formats: which files are documents, and the parser that outlines each.

To add a format, write a module with a `parse` function, and list it in `FORMATS`.
"""

from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

if TYPE_CHECKING:
    from truelore.documents.outline import Outline

    class Parser(Protocol):
        def parse(self, path: str, text: str, start: int) -> Outline:
            """Return the outline of `text[start:]`, with offsets into `text`."""


class Format(NamedTuple):
    module: str  # In this package. It is imported on first use, since hooks parse nothing.
    suffixes: tuple[str, ...]
    rule_files: tuple[str, ...] = ()  # Agents' instruction files, which have no suffix.


FORMATS = (
    Format(
        "markdown",
        (".md", ".mdx", ".mdc", ".markdown"),
        (".cursorrules", ".windsurfrules", ".clinerules", ".roorules", ".goosehints"),
    ),
    Format("rst.blocks", (".rst",)),
)

# Pages can be linked to, and have anchors.
PAGE_SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes)
DOCUMENT_SUFFIXES = PAGE_SUFFIXES + tuple(name for each in FORMATS for name in each.rule_files)


def is_document(path: str) -> bool:
    return path.lower().endswith(DOCUMENT_SUFFIXES)


def is_rst(path: str) -> bool:
    """Markdown's syntax must not be written into such a file."""
    return path.lower().endswith(".rst")


def parser_for(path: str) -> "Parser":
    """Return the parser for a file. A file of no listed format is read as the first one."""
    from importlib import import_module

    chosen = next((each for each in FORMATS if path.lower().endswith(each.suffixes)), FORMATS[0])
    return cast("Parser", import_module(f"truelore.documents.{chosen.module}"))
