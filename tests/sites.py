"""A real web server on loopback, whose every answer a test can set."""

import socket
import ssl
import threading
import time
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

_TLS_HANDSHAKE = b"\x16"
_TYPES = {
    "md": "text/markdown",
    "txt": "text/plain",
    "xml": "application/xml",
    "gz": "application/gzip",
    "pdf": "application/pdf",
}


class Reply(NamedTuple):
    status: int = 200
    body: str | bytes = b""
    headers: dict | None = None


class Request(NamedTuple):
    path: str
    headers: dict
    time: float
    status: int | None


def page(title, body="", links=()):
    """Return a page with a menu and a footer around its content."""
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    return (
        f"<!doctype html><html><head><title>{title}</title></head><body><nav>{anchors}</nav>"
        f"<main><h1>{title}</h1><p>{body}</p></main><footer>Imprint</footer></body></html>"
    )


def sitemap(entries, kind="url"):
    """`entries` maps each URL to its date of change, which may be empty."""
    root = "urlset" if kind == "url" else "sitemapindex"
    rows = "".join(
        f"<{kind}><loc>{url}</loc>{changed and f'<lastmod>{changed}</lastmod>'}</{kind}>"
        for url, changed in entries.items()
    )
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</{root}>'


def redirect(target, status=302):
    return Reply(status, headers={"Location": target})


class Site:
    """Use it in a `with`. A path's answer is text or bytes, served with an ETag; a `Reply`; a
    list of these, given in turn until the last; or a function that writes to the raw stream.

    With `tls`, its port also answers plain HTTP, with a redirect to HTTPS.
    """

    def __init__(self, pages=None, tls=None):
        self.tls = tls
        self.pages, self.requests = dict(pages or {}), []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.address = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,))
        self._thread.start()

    def url(self, path):
        return self.address + path

    def asked(self, status=None):
        """Return the paths that were asked for, but robots.txt."""
        chosen = (each for each in self.requests if status in (None, each.status))
        return [each.path for each in chosen if each.path != "/robots.txt"]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Handler(BaseHTTPRequestHandler):
    def setup(self):
        tls = self.server.site.tls
        self.is_secure = tls and self.request.recv(1, socket.MSG_PEEK) == _TLS_HANDSHAKE
        if self.is_secure:
            self.request = tls.wrap_socket(
                self.request, server_side=True, do_handshake_on_connect=False
            )
        super().setup()

    def handle(self):
        with suppress(ssl.SSLError):  # The client may refuse the certificate.
            super().handle()

    def finish(self):
        super().finish()
        if self.is_secure:
            self.request.close()

    def do_GET(self):
        site = self.server.site
        answer = site.pages.get(self.path, Reply(404))
        if site.tls and not self.is_secure:
            answer = redirect(site.url(self.path), 301)
        if isinstance(answer, list):
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if isinstance(answer, str | bytes):
            tag = f'"{zlib.crc32(_bytes(answer)):x}"'
            is_known = self.headers["If-None-Match"] == tag
            answer = Reply(304) if is_known else Reply(200, answer, {"ETag": tag})
        status = None if callable(answer) else answer.status
        site.requests.append(Request(self.path, dict(self.headers), time.monotonic(), status))
        with suppress(OSError):  # The client may hang up.
            answer(self.wfile) if callable(answer) else self._send(answer)

    def _send(self, reply):
        body, kind = _bytes(reply.body), _TYPES.get(self.path.rpartition(".")[2], "text/html")
        self.send_response_only(reply.status)
        headers = {"Content-Type": kind, "Content-Length": len(body), **(reply.headers or {})}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _bytes(body):
    return body.encode() if isinstance(body, str) else body
