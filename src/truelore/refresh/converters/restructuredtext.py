"""reStructuredText, which is parsed as it is and needs only decoding."""

from truelore.refresh.converters.base import to_text


def convert(data: bytes, content_type: str) -> str:
    return to_text(data, content_type)
