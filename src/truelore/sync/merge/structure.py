"""The formats that a merge must keep valid."""

import codecs
from collections.abc import Callable
from posixpath import splitext

from truelore.core.encoding import decode
from truelore.sync.merge import trees
from truelore.sync.merge.trees import Parsed

MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")
JSON = (".json", ".canvas", ".excalidraw", ".ipynb")
YAML = (".yaml", ".yml", ".base")

_READERS: dict[str, Callable[[str], Parsed]] = {
    **dict.fromkeys(MARKDOWN, trees.of_front_matter),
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
