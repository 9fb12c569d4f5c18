"""Markdown, which needs only decoding."""

from truelore.core.encoding import decode


def convert(data: bytes, media: str) -> str:
    return decode(data)[0].replace("\r\n", "\n").replace("\r", "\n")
