"""The review page's server, on loopback. It keeps nothing from one request to the next."""

import errno
import json
import os
import signal
import socketserver
import sys
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl

from truelore.core.errors import DocumentError, TrueloreError
from truelore.system import cache, json_records
from truelore.web.ui import auth, layout, routes
from truelore.web.ui.auth import Guard, Refused
from truelore.web.ui.request import Scope

_HTML, _TEXT, _JSON = "text/html", "text/plain", "application/json"

# A process for each request lets a long check use every core, and hold up nothing else.
if sys.platform == "linux":
    _Concurrency = socketserver.ForkingMixIn
else:
    _Concurrency = socketserver.ThreadingMixIn


class PageServer(_Concurrency, socketserver.TCPServer):
    allow_reuse_address = os.name == "posix"  # On Windows it would share a port that is in use.
    daemon_threads = True
    request_queue_size = 64
    timeout = 0.3  # After this long without a request, it is idle.

    def __init__(self, folder: str, scope: Scope, port: int = 0) -> None:
        self.folder, self.scope = folder, scope
        self._process = os.getpid()
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
            raise TrueloreError(
                f"cannot listen on port {port}: {cause}. Leave out --port to take a free one."
            ) from None
        self.guard = Guard(self.server_address[1])
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"
        self.assets = layout.assets()
        cache.code_version()  # Of the code that is running, whatever is installed later.

    def run(self) -> None:
        """Serve until interrupted."""
        while True:
            self.handle_request()
            self.service_actions()

    def handle_timeout(self) -> None:
        routes.preload()

    def finish_request(self, request: Any, client_address: Any) -> None:
        if os.getpid() != self._process:
            self.socket.close()  # The port is free as soon as the server has stopped.
        with suppress(ConnectionError):  # The reader has moved on.
            super().finish_request(request, client_address)

    def server_close(self) -> None:
        for child in getattr(self, "active_children", None) or ():
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGTERM)
        super().server_close()
        if hasattr(self, "guard"):
            self.guard.close()


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 10  # For a client that sends nothing.
    error_content_type = _TEXT
    error_message_format = "%(message)s\n"

    def do_GET(self) -> None:
        try:
            self.server.guard.check_source(self.headers)
            path, _, query = self.path.partition("?")
            given = dict(parse_qsl(query, errors="surrogateescape"))
            if self.command == "GET" and path in self.server.assets:
                self._send(HTTPStatus.OK, *self.server.assets[path])
            elif self.command == "GET" and path == "/":
                self._open(given)
            else:
                self._answer(path, given)
        except Refused as refusal:
            self._send(refusal.status, _TEXT, str(refusal))

    do_POST = do_GET

    def _open(self, given: dict[str, str]) -> None:
        guard = self.server.guard
        if guard.redeem(given.get("ticket", "")):
            self._send(HTTPStatus.SEE_OTHER, _TEXT, "", location=f"/?token={guard.token}")
        else:
            guard.check_token(given.get("token", ""))
            self._send(HTTPStatus.OK, _HTML, self._run(layout.page, {}))

    def _answer(self, path: str, given: dict[str, str]) -> None:
        self.server.guard.check_token(self.headers.get("Authorization", "").removeprefix("Bearer "))
        if self.command == "GET" and (view := routes.VIEWS.get(path)):
            self._send(HTTPStatus.OK, _HTML, self._run(view, given))
        elif self.command == "POST" and (action := routes.ACTIONS.get(path)):
            self._send(HTTPStatus.OK, _JSON, json.dumps(self._run(action, self._body())._asdict()))
        else:
            raise Refused(HTTPStatus.NOT_FOUND, "There is no such page.")

    def _run(self, route: routes.Route[routes.Result], given: dict[str, str]) -> routes.Result:
        return routes.run(route, self.server.folder, self.server.scope, given)

    def _body(self) -> dict[str, str]:
        try:
            body = json_records.parse("the request", self.rfile.read(auth.body_size(self.headers)))
        except DocumentError:
            body = None
        if body is None or not all(isinstance(value, str) for value in body.values()):
            raise Refused(HTTPStatus.BAD_REQUEST, "Send one JSON object whose values are text.")
        return body

    def _send(self, status: HTTPStatus, kind: str, text: str, location: str = "") -> None:
        data = text.encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(data)))
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(data)

    def end_headers(self) -> None:
        for name, value in auth.HEADERS.items():
            self.send_header(name, value)
        super().end_headers()

    def version_string(self) -> str:
        return "truelore"

    def log_message(self, format: str, *args: Any) -> None:
        """Addresses hold the token and the reader's queries, so none is logged."""
