"""A judge's endpoint on loopback that answers from a script, faults included.

A script is a list of replies, given in turn, or a function from a request's body to its reply.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from truelore.system import http

SILENCE = object()


def said(answer, tokens=10):
    choice = {"message": {"content": answer if isinstance(answer, str) else json.dumps(answer)}}
    return (
        200,
        {},
        {"choices": [choice], "usage": {"prompt_tokens": tokens, "completion_tokens": 5}},
    )


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        script = self.server.script
        if (reply := script(body) if callable(script) else script.pop(0)) is SILENCE:
            self.rfile.read(1)  # Until the client hangs up.
            return
        status, headers, content = reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    def log_message(self, *_):
        pass


@contextmanager
def endpoint(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.script, server.requests, server.waits = [], [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(http, "sleep", server.waits.append)
        monkeypatch.setenv("TRUELORE_JUDGE", "openai")
        monkeypatch.setenv("TRUELORE_JUDGE_MODEL", "small")
        monkeypatch.setenv("TRUELORE_JUDGE_KEY", "open-sesame")
        monkeypatch.setenv("TRUELORE_JUDGE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        yield server
        server.shutdown()
