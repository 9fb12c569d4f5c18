"""Who may ask: this machine's own page, holding the token of this launch."""

import hmac
import os
import secrets
from email.message import Message
from http import HTTPStatus

MAX_BODY_BYTES = 256 * 1024

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types views",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class Refused(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def _is_same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


class Guard:
    def __init__(self, port: int) -> None:
        self.token = secrets.token_urlsafe(24)
        # Other users can read a browser's command line, so it gets a ticket that works once.
        self.ticket = secrets.token_urlsafe(24)
        # Whoever takes the pipe's one byte has used the ticket, in whichever process.
        self._unused, writer = os.pipe()
        os.write(writer, b"1")
        os.close(writer)
        names = ("127.0.0.1", "localhost")
        self._hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())

    def check_source(self, headers: Message) -> None:
        """Refuse another site's page, and another site's name that was pointed at this machine."""
        hosts = [host.lower() for host in headers.get_all("Host", [])]
        if len(hosts) != 1 or hosts[0] not in self._hosts:
            raise Refused(HTTPStatus.FORBIDDEN, "This page answers only on 127.0.0.1 or localhost.")
        if any(origin != f"http://{hosts[0]}" for origin in headers.get_all("Origin", [])):
            raise Refused(HTTPStatus.FORBIDDEN, "Requests from other pages are refused.")

    def check_token(self, given: str) -> None:
        if not _is_same(given, self.token):
            raise Refused(
                HTTPStatus.UNAUTHORIZED,
                "Open the whole address that `truelore ui` printed. Each launch has a new one.",
            )

    def redeem(self, ticket: str) -> bool:
        return _is_same(ticket, self.ticket) and bool(os.read(self._unused, 1))

    def close(self) -> None:
        os.close(self._unused)


def body_size(headers: Message) -> int:
    """Return how many bytes to read, before reading any."""
    if headers.get_content_type() != "application/json":
        raise Refused(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send JSON.")
    length = headers.get("Content-Length", "")
    if "Transfer-Encoding" in headers or not length.isdecimal():
        raise Refused(HTTPStatus.LENGTH_REQUIRED, "Give the request's length.")
    if len(length) > 9 or int(length) > MAX_BODY_BYTES:
        limit = f"A request can hold {MAX_BODY_BYTES >> 10} kB. Shorten the text."
        raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, limit)
    return int(length)
