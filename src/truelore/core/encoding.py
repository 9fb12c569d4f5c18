"""Turn a file's bytes into text, and text back into the same bytes.

The detector takes about 0.15 s to load, so a hook's usual path must not need it.
"""

from typing import NamedTuple

_BOM = "\ufeff"


class Encoding(NamedTuple):
    codec: str = "utf-8"
    has_bom: bool = False

    def encode(self, text: str) -> bytes:
        return (_BOM + text if self.has_bom else text).encode(self.codec)


def decode(data: bytes, codec: str = "") -> tuple[str, Encoding]:
    """Return the text, and the encoding that turns it back into `data`.

    Without a `codec`, it is detected. Raise ValueError, naming the cause, if `data` is not text.
    """
    codec = codec or detect(data)
    text = data.decode(codec, "replace")
    if "\0" in text[:4096]:
        raise ValueError("it holds binary data, not text; exclude it or save it as UTF-8")
    if text.encode(codec, "replace") != data:
        raise ValueError(f"it is not valid {codec.upper()}; save the file as UTF-8")
    return text.removeprefix(_BOM), Encoding(codec, text.startswith(_BOM))


def decode_loosely(data: bytes, codec: str = "") -> str:
    """Return text to search or show. Bytes that make no sense are replaced."""
    return data.decode(codec or detect(data), "replace").removeprefix(_BOM)


def detect(data: bytes) -> str:
    """Return the name of the codec that `data` is most likely in."""
    import chardet

    name = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        compat_names=False,
    )["encoding"]
    # An edit needs a codec that holds any character, and that leaves the byte order as it was.
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if data.startswith(b"\xff") else f"{name}-be"
    return "utf-8" if name in (None, "ascii", "utf-8-sig") else str(name)
