"""Fetch one URL of a source: `system.http` with our limits, gzip, and errors as Unavailable."""

import gzip
import io
import zlib
from collections.abc import Mapping
from time import monotonic
from typing import TYPE_CHECKING

from truelore.refresh.sources.base import MAX_BYTES, TOO_LARGE, Unavailable

if TYPE_CHECKING:
    from truelore.system.http import Response

IDLE_SECONDS = 15.0
TOTAL_SECONDS = 60.0
RETRY_SECONDS = 1.0  # When to try again, if the server does not say.


def get(url: str, headers: Mapping[str, str], deadline: float) -> "Response":
    """Return the response, whatever its status. If that is 200, the body is decompressed."""
    from truelore.system import http

    try:
        response = http.request(
            url,
            {"Accept-Encoding": "gzip", **headers},
            seconds=min(deadline - monotonic(), TOTAL_SECONDS),
            idle_seconds=IDLE_SECONDS,
            max_bytes=MAX_BYTES,
        )
    except http.TooLarge:
        raise Unavailable(f"{url}: {TOO_LARGE}") from None
    except http.HttpError as error:
        is_permanent = isinstance(error, http.BadCertificate) or monotonic() >= deadline
        raise Unavailable(f"{url}: {error}", None if is_permanent else RETRY_SECONDS) from None
    coding = response.headers.get("Content-Encoding", "").strip().lower()
    if response.status != 200 or coding in ("identity", ""):
        return response
    if coding not in ("gzip", "x-gzip"):
        raise Unavailable(f"{url} came in a compression that was not asked for")
    return response._replace(body=gunzip(url, response.body))


def gunzip(url: str, data: bytes) -> bytes:
    """Decompress gzip, up to the size limit. Other data is returned as it is."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        message = f"{url}: its compressed body is cut short or damaged"
        raise Unavailable(message, RETRY_SECONDS) from None
    if len(data) > MAX_BYTES:
        raise Unavailable(f"{url}: {TOO_LARGE}")
    return data
