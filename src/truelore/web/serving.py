"""What the review page and the shared server have in common: listening, uvicorn and limits."""

import errno
import signal
import socket
from typing import Any

import anyio
import uvicorn
from starlette.requests import Request
from starlette.types import ASGIApp

from truelore.core.errors import TrueloreError

MAX_BODY_BYTES = 256 * 1024
BODY_SECONDS = 10
HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class Refusal(TrueloreError):
    """A request that gets an error status. The message is safe to show to whoever sent it."""

    def __init__(self, status: int, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


def listen(host: str, port: int, advice: str) -> socket.socket:
    """Return a listening socket. `advice` ends the error if the address cannot be used."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, UnicodeError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            cause = "it is in use"
        raise TrueloreError(f"cannot listen on {host}, port {port}: {cause}. {advice}") from None
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve(application: ASGIApp, listener: socket.socket, **options: Any) -> None:
    """Serve until SIGINT or SIGTERM. The `options` are those of `uvicorn.Config`."""
    config = uvicorn.Config(
        application,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,  # A URL may hold a token or a query.
        server_header=False,
        proxy_headers=False,
        **options,
    )
    server = uvicorn.Server(config)
    for number in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises them again when it stops.
        signal.signal(number, server.handle_exit)
    await server.serve([listener])


async def read_body(request: Request, too_large: str) -> bytes:
    """Return the body, or refuse one that is slow, or too large with the message `too_large`."""
    if int(request.headers.get("content-length", "0").split(",")[0]) > MAX_BODY_BYTES:
        raise Refusal(413, too_large)
    body = bytearray()
    with anyio.move_on_after(BODY_SECONDS):
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise Refusal(413, too_large)
        return bytes(body)
    raise Refusal(408, f"the body did not arrive in {BODY_SECONDS} s.")
