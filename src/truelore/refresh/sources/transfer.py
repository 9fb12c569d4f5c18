"""One HTTP request, within limits of time and size. No redirect is followed here."""

import io
import socket
import ssl
import zlib
from collections.abc import Mapping
from email.message import Message
from functools import cache, partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from time import monotonic
from typing import Any, NamedTuple
from urllib.request import AbstractHTTPHandler, OpenerDirector, ProxyHandler, Request

from truelore.refresh.sources.base import MAX_BYTES, TOO_LARGE, Unavailable

SILENCE_SECONDS = 15.0
TOTAL_SECONDS = 60.0
SOON = 1.0  # When to try again, if the server does not say.

_GZIP = b"\x1f\x8b"


class Reply(NamedTuple):
    status: int
    headers: Message
    data: bytes = b""
    is_framed: bool = True  # Whether a cut in the body would have shown.


class _TimedStream(io.RawIOBase):
    """A socket's timeout starts afresh with each byte, so a slow drip would never meet it."""

    def __init__(self, connection: socket.socket, end: float) -> None:
        self._connection, self._end = connection, end
        self._stream = connection.makefile("rb", buffering=0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self._connection.settimeout(_patience(self._end))
        return self._stream.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        super().close()


class _TimedResponse(HTTPResponse):
    def __init__(self, end: float, connection: socket.socket, *rest: Any, **named: Any) -> None:
        super().__init__(connection, *rest, **named)
        self.fp.close()
        self.fp = io.BufferedReader(_TimedStream(connection, end))


class _Handler(AbstractHTTPHandler):
    def __init__(self, end: float) -> None:
        super().__init__()
        self._end = end

    def http_open(self, request: Request) -> HTTPResponse:
        def connect(host: str, **options: Any) -> HTTPConnection:
            secure = request.type == "https"
            kind: Any = partial(HTTPSConnection, context=_tls()) if secure else HTTPConnection
            connection: HTTPConnection = kind(host, **options)
            connection.response_class = partial(_TimedResponse, self._end)  # type: ignore[assignment]
            return connection

        return self.do_open(connect, request)

    https_open = http_open
    http_request = https_request = AbstractHTTPHandler.do_request_


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _patience(end: float) -> float:
    left = end - monotonic()
    if left <= 0:
        raise TimeoutError
    return min(left, SILENCE_SECONDS)


def get(url: str, headers: Mapping[str, str], deadline: float) -> Reply:
    """Return the reply, with its body only if the status is 200."""
    end = min(deadline, monotonic() + TOTAL_SECONDS)
    opener = OpenerDirector()
    opener.add_handler(ProxyHandler())
    opener.add_handler(_Handler(end))
    request = Request(url, headers={"Accept-Encoding": "gzip", **headers})
    try:
        with opener.open(request, timeout=_patience(end)) as response:
            if response.status != 200:
                return Reply(response.status, response.headers)
            coding = response.headers.get("Content-Encoding", "identity").strip().lower()
            if coding not in ("identity", "", "gzip", "x-gzip"):
                raise Unavailable(f"{url} came in a compression that was not asked for")
            is_framed = response.length is not None or response.chunked or "gzip" in coding
            data = _body(url, response)
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error) if isinstance(error, OSError) else error
        is_lasting = isinstance(reason, ssl.SSLCertVerificationError) or monotonic() >= deadline
        raise Unavailable(f"{url}: {_cause(reason)}", None if is_lasting else SOON) from None
    return Reply(200, response.headers, unpack(url, data) if "gzip" in coding else data, is_framed)


def _cause(reason: object) -> str:
    if isinstance(reason, TimeoutError):
        return "it timed out"
    if isinstance(reason, HTTPException):  # Its message may repeat what the server sent.
        return "the reply was cut short or malformed"
    return str(getattr(reason, "strerror", None) or reason)


def _body(url: str, response: HTTPResponse) -> bytes:
    data = bytearray()
    while len(data) + (response.length or 0) <= MAX_BYTES:
        chunk = response.read1(1 << 16)
        if not chunk:
            if response.length:
                raise HTTPException
            return bytes(data)
        data += chunk
    raise Unavailable(f"{url}: {TOO_LARGE}")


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
