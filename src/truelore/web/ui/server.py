"""The review page's server, on loopback. It keeps nothing from one request to the next."""

import os
import socket
from contextlib import suppress
from typing import Any, Self

import anyio
from uvicorn.protocols.http.h11_impl import H11Protocol

from truelore.system import cache
from truelore.web import serving
from truelore.web.ui import auth
from truelore.web.ui.application import Application
from truelore.web.ui.request import PageScope

_MAX_HEAD_BYTES = 128 * 1024  # The request line and headers. A search query is part of the URL.


class PageServer:
    """Listens from the moment it is made, and answers once it is run."""

    def __init__(self, folder: str, scope: PageScope, port: int = 0) -> None:
        self._listener = serving.listen("127.0.0.1", port, "Leave out --port to take a free one.")
        port = self._listener.getsockname()[1]
        self.guard, self.origin = auth.Guard(port), f"http://127.0.0.1:{port}"
        self._application = Application(folder, scope, self.guard)
        cache.code_version()  # Of the code that is running, whatever is installed later.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.close()

    def run(self) -> None:
        """Serve until interrupted, and then stop any work in progress."""
        if hasattr(os, "register_at_fork"):  # No worker may keep the port after the server stops.
            os.register_at_fork(after_in_child=self._listener.close)
        anyio.run(self._serve)

    async def _serve(self) -> None:
        self._application.preload_when_idle()
        await serving.serve(
            self._application,
            self._listener,
            http=_Connection,
            h11_max_incomplete_event_size=_MAX_HEAD_BYTES,
            timeout_graceful_shutdown=0,
            log_level="critical",
        )


class _Connection(H11Protocol):
    """Guards what never reaches the application. A connection carries one request."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.loop.call_later(serving.BODY_SECONDS, self._close_if_silent)

    def _close_if_silent(self) -> None:
        if not self.cycle:  # No request has arrived.
            self.transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        with suppress(OSError):  # Closing is not enough while a worker has a copy of the socket.
            self.transport.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
        super().connection_lost(exc)

    def send_400_response(self, msg: str) -> None:
        """Answer malformed HTTP with the same security headers as any other request."""
        headers = "".join(f"{name}: {value}\r\n" for name, value in auth.HEADERS.items())
        reply = f"HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\n{headers}\r\n{msg}"
        self.transport.write(reply.encode())
        self.transport.close()
