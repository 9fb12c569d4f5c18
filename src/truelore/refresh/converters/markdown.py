"""Markdown, which needs only decoding."""

from truelore.refresh.converters.charsets import text_of


def convert(data: bytes, media: str) -> str:
    return text_of(data, media)
