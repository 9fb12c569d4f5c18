"""Plain text, line for line."""

from truelore.refresh.formats import markdown


def convert(data: bytes, media: str) -> str:
    return markdown.convert(data, media)
