"""Text as people really save it, decoded so that encoding it again gives the same bytes."""

import codecs
from typing import NamedTuple

# UTF-32 comes first: its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Encoding(NamedTuple):
    codec: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec)


def decode(data: bytes) -> tuple[str, Encoding]:
    """Return the text and its encoding. Raise ValueError, naming the cause, if in doubt."""
    mark, codec = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", ""))
    codec = codec or _unmarked_codec(data)
    try:
        return data[len(mark) :].decode(codec), Encoding(codec, mark)
    except UnicodeDecodeError as error:
        if codec == "utf-8" and not mark and (text := _western(data)) is not None:
            return text, Encoding("cp1252")
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line} is not valid {codec.upper()}, and its real encoding is unclear; "
            "save the file as UTF-8"
        ) from None


def decode_loosely(data: bytes) -> str:
    """Return text to search in, even if some bytes make no sense."""
    try:
        return decode(data)[0]
    except ValueError:
        return data.decode("utf-8", "replace")


def _unmarked_codec(data: bytes) -> str:
    head = data[:4096]
    if b"\0" not in head:
        return "utf-8"
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) // 8 and min(even, odd) <= max(even, odd) // 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    raise ValueError("it holds binary data, not text; exclude it or save it as UTF-8")


def _western(data: bytes) -> str | None:
    """Read Windows-1252, where accents stand among ASCII; other scripts come in long runs."""
    shape = data.translate(b"a" * 128 + b"H" * 128)
    if shape.count(b"HH") * 4 > shape.count(b"H") + 4 or b"HHHH" in shape:
        return None
    if not data.decode("utf-8", "ignore").isascii():  # Damaged UTF-8, not another encoding.
        return None
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError:
        return None
