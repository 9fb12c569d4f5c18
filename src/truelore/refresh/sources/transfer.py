"""Fetch one URL of a source, within limits of time and size. No redirect is followed here."""

import io
import zlib
from collections.abc import Mapping
from time import monotonic
from typing import NamedTuple

from truelore.refresh.sources.base import MAX_BYTES, TOO_LARGE, Unavailable
from truelore.system import http

SILENCE_SECONDS = 15.0
TOTAL_SECONDS = 60.0
SOON = 1.0  # When to try again, if the server does not say.

_GZIP = b"\x1f\x8b"


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    retry_after: float
    data: bytes = b""
    is_framed: bool = True  # Whether a cut in the body would have shown.


def get(url: str, headers: Mapping[str, str], deadline: float) -> Reply:
    """Return the reply, with its body only if the status is 200."""
    try:
        response = http.request(
            url,
            {"Accept-Encoding": "gzip", **headers},
            seconds=min(deadline - monotonic(), TOTAL_SECONDS),
            idle_seconds=SILENCE_SECONDS,
            max_bytes=MAX_BYTES,
        )
    except http.TooLarge:
        raise Unavailable(f"{url}: {TOO_LARGE}") from None
    except http.HttpError as error:
        is_lasting = isinstance(error, http.BadCertificate) or monotonic() >= deadline
        raise Unavailable(f"{url}: {error}", None if is_lasting else SOON) from None
    reply = Reply(response.status, response.headers, response.retry_after)
    if reply.status != 200:
        return reply
    coding = reply.headers.get("Content-Encoding", "").strip().lower()
    if coding in ("gzip", "x-gzip"):
        return reply._replace(data=unpack(url, response.body))
    if coding not in ("identity", ""):
        raise Unavailable(f"{url} came in a compression that was not asked for")
    is_framed = "Content-Length" in reply.headers or "Transfer-Encoding" in reply.headers
    return reply._replace(data=response.body, is_framed=is_framed)


def unpack(url: str, data: bytes) -> bytes:
    """Undo gzip, if that is what the bytes are."""
    if not data.startswith(_GZIP):
        return data
    from gzip import GzipFile

    try:
        unpacked = GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise Unavailable(f"{url}: its compressed body is cut short or damaged", SOON) from None
    if len(unpacked) > MAX_BYTES:
        raise Unavailable(f"{url}: {TOO_LARGE}")
    return unpacked
