"""Decoding for bytes that may come with a charset, which may be wrong."""

import codecs
import re
from contextlib import suppress

from truelore.core.encoding import decode

_CHARSET = re.compile(r"""(?:charset|encoding)\s*=\s*["']?([\w.:-]{1,40})""", re.IGNORECASE)
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# As in browsers, these labels mean the larger sets that grew from them.
_GROWN = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_FOR_TEXT = ("cp", "iso", "koi8", "mac", "gb", "big5", "euc", "shift", "tis", "utf-16", "utf-32")


def text_of(data: bytes, *declarations: str) -> str:
    """Return the text, with plain newlines. The first declared charset that fits is used."""
    return _decoded(data, declarations).replace("\r\n", "\n").replace("\r", "\n")


def _decoded(data: bytes, declarations: tuple[str, ...]) -> str:
    # Valid UTF-8 is no accident, whatever a server's default says. Seven-bit codes look like it.
    if not data.startswith(_MARKS) and (b"\0" in data or b"\x1b$" in data or not _is_utf8(data)):
        for label in _CHARSET.findall(" ".join(declarations)):
            with suppress(LookupError, ValueError):
                name = codecs.lookup(label).name
                codec = _GROWN.get(name, name)
                if codec.startswith(_FOR_TEXT) and (b"\0" in data or "utf" not in codec):
                    return data.decode(codec)
    return decode(data)[0]


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
