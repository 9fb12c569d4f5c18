"""A real server in a process of its own, and a scripted one for faults."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2


class Server:
    def __init__(self, folder, url, log):
        self.folder, self.url, self._log = folder, url, log
        self.http = httpx2.Client(base_url=url, trust_env=False, timeout=60)
        self._names = iter(range(10_000))
        self.token = self.new_token()

    def new_token(self, *options):
        return self.folder.report("token", "create", f"t{next(self._names)}", *options)["token"]

    def post(self, route, token=None, **options):
        headers = {"Authorization": f"Bearer {token or self.token}"} | options.pop("headers", {})
        return self.http.post(route, headers=headers, **options)

    def call(self, route, token=None, **body):
        response = self.post(route, token, json=body)
        assert response.status_code == 200, response.text + self.log
        return response.json()

    def paths(self, query, token=None):
        return [hit["path"] for hit in self.call("/search", token, query=query)["hits"]]

    def health_becomes(self, status):
        for _ in range(600):
            if (response := self.http.get("/health")).status_code == status:
                return response.json()
            time.sleep(0.1)
        raise AssertionError(self.log)

    def name_in(self, monkeypatch, token=None):
        monkeypatch.setenv("TRUELORE_SERVER", self.url)
        monkeypatch.setenv("TRUELORE_TOKEN", token or self.token)

    @property
    def log(self):
        return self._log.read_text()


@contextmanager
def serving(folder, *options):
    log = folder.path.parent / "server.log"
    with open(log, "w") as errors:
        process = folder.spawn("serve", "--port", "0", *options, stderr=errors)
    with process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:"), log.read_text()
            server = Server(folder, url, log)
            with server.http:
                yield server
        finally:
            process.terminate()
    assert process.returncode == 0
    assert not any(word in server.log for word in ("Traceback", "bug", server.token)), server.log


class _Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self.path)
        status, headers, body = self.server.script()
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def scripted(monkeypatch, script):
    """`script` gives the status, headers and body of each reply."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Scripted) as server:
        server.script, server.seen, server.handle_error = script, [], lambda *_: None
        monkeypatch.setenv("TRUELORE_SERVER", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("TRUELORE_TOKEN", "made-up")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
