"""Turn a file's bytes into text, and text back into the same bytes.

The detector takes about 0.15 s to load, so a hook's usual path must not need it.

Lighter detectors than chardet misread short Windows-1252 files or UTF-16.
"""

from typing import NamedTuple

_BOM = "\ufeff"
# These are rare, or a Windows code page holds the same letters and more.
_NEVER_GUESSED = [f"iso8859-{part}" for part in (1, 3, 4, 9, 10, 14, 16)]
# The detector rates a right guess at a code page from about 0.1 up, and noise near 0.
_MIN_CONFIDENCE = 0.06
_CLOSE_SECOND = 0.85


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
    name = _guesses(data)[0][0]
    # An edit needs a codec that holds any character, and that leaves the byte order as it was.
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if data.startswith(b"\xff") else f"{name}-be"
    return "utf-8" if name in ("", "ascii", "utf-8-sig") else name


def doubt(data: bytes, encoding: Encoding) -> str:
    """Return why the text that was detected may be garbled, or "" if it is clear enough."""
    if encoding.codec.startswith("utf-"):
        return ""
    (_, best), *others = _guesses(data)
    text = data.decode(encoding.codec, "replace")
    close = (name for name, confidence in others if name and confidence >= _CLOSE_SECOND * best)
    if best >= _MIN_CONFIDENCE and all(data.decode(name, "replace") == text for name in close):
        return ""
    return f"it is not UTF-8, and {encoding.codec.upper()} is only a guess; save the file as UTF-8"


def _guesses(data: bytes) -> list[tuple[str, float]]:
    """Return codecs with the confidence in each, the likeliest first."""
    import chardet

    found = chardet.detect_all(
        data,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        exclude_encodings=_NEVER_GUESSED,
        max_bytes=len(data) + 1,
        compat_names=False,
    )
    return [(each["encoding"] or "", each["confidence"]) for each in found]
