"""Who the page's server answers, and what it refuses."""

import os
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from folders import Folder
from lessons import BASE, EXPORTS
from review_pages import propose, serving

from truelore.web.serving import MAX_BODY_BYTES
from truelore.web.ui import routes


@pytest.fixture
def ui(repo):
    with serving(repo.write({"a.md": "The heron is grey.\n"})) as running:
        yield running


def test_it_listens_on_loopback_and_needs_this_launchs_token(repo, ui):
    with serving(repo) as other:
        assert other.token != ui.token
    assert ui.url.startswith("http://127.0.0.1:")
    assert ui.request(f"/?token={ui.token}", Authorization=None).status == 200
    for token in ("", other.token, ui.token[:-1], "%C3%A9", "%FF"):
        assert ui.request(f"/?token={token}").status == 401
    for credentials in (None, "Bearer ", f"Bearer {other.token}"):
        replies = [ui.request(path, Authorization=credentials) for path in routes.VIEWS]
        replies += [ui.request(path, "{}", Authorization=credentials) for path in routes.ACTIONS]
        assert {reply.status for reply in replies} == {401}


def test_other_hosts_and_origins_are_refused_even_with_the_token(repo, ui):
    (first,) = propose(repo, EXPORTS)
    body = '{{"id": "{id}", "version": "{version}"}}'.format(**ui.shown(first))
    foreign = [{"Host": name} for name in (f"site.invalid:{ui.port}", "127.0.0.1:1", "")]
    foreign += [{"Origin": name} for name in ("null", "http://site.invalid", "http://127.0.0.1:1")]
    for headers in foreign:
        for path in (f"/?token={ui.token}", "/view/inbox", "/static/main.js"):
            assert ui.request(path, **headers).status == 403
        assert ui.request("/do/accept", body, **headers).status == 403
    assert ui.request(f"/do/accept?id={first}").status == 404
    assert len(repo.waiting()) == 1
    own = f"localhost:{ui.port}"
    assert ui.request("/do/accept", body, Host=own, Origin=f"http://{own}").status == 200
    assert EXPORTS in repo.read(BASE)


def test_a_body_is_small_json(ui):
    assert ui.request("/do/edit", "", Content_Length=str(MAX_BODY_BYTES + 1)).status == 413
    assert ui.request("/do/edit", "", Content_Length="9" * 15).status == 413
    for malformed in ("9" * 5000, "-1"):
        reply = ui.request("/do/edit", "", Content_Length=malformed)
        assert reply.status == 400 and "default-src" in reply.headers["Content-Security-Policy"]
    assert ui.request("/do/edit", "", Transfer_Encoding="chunked").status == 411
    assert ui.request("/do/edit", "", Content_Type="text/plain").status == 415
    for body in ("{", "[]", '{"id": 1}', "[" * 100_000, '{"id": "\\ud800"}'):
        assert ui.request("/do/edit", body).status == 400
    assert ui.do("edit").status == 422


def test_every_reply_forbids_inline_code_framing_and_caching(ui):
    for path in (f"/?token={ui.token}", "/", "/view/health", "/static/main.js", "/none"):
        headers = ui.request(path).headers
        policy = headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "Access-Control-Allow-Origin" not in headers
        assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "no-referrer")


def test_nothing_but_knowledge_is_served(repo, ui, tmp_path):
    (outside := tmp_path / "outside.md").write_text("private")
    (repo.path / "link.md").symlink_to(outside)
    hidden = dict.fromkeys((".env", "ignored.md", "drafts/a.md", ".git/a.md"), "private")
    config = '[knowledge]\nexclude = ["drafts/"]\n'
    repo.write(hidden | {".gitignore": "ignored.md", ".truelore/config.toml": config})
    assert "heron" in ui.view("document", path="a.md").text
    for path in (*hidden, "link.md", "../outside.md", str(outside), "", "a.md\0"):
        for view in ("document", "provenance"):
            reply = ui.get(view, path=path)
            assert (reply.status, "private" in reply.text) == (422, False)
    for path in ("/a.md", "/static/../server.py", "/static/%2e%2e/server.py", "/static/"):
        assert ui.request(path).status == 404


def test_a_silent_client_holds_up_nobody(ui):
    with socket.create_connection(("127.0.0.1", ui.port)):
        assert ui.get("inbox").status == 200
        ui.process.terminate()
        assert ui.process.wait() == 0
    with pytest.raises(ConnectionRefusedError):
        ui.get("inbox")


def test_only_get_and_post_with_one_host_are_answered(ui):
    host = f"Host: 127.0.0.1:{ui.port}\r\n"
    credentials = f"Authorization: Bearer {ui.token}\r\nContent-Type: application/json\r\n"
    for head, status in (
        (f"PUT /view/inbox HTTP/1.1\r\n{host}", b"501"),
        (f"GET /view/inbox HTTP/1.1\r\n{host}{host}", b"400"),
        ("GET /view/inbox HTTP/1.0\r\n", b"403"),
        (f"POST /do/edit HTTP/1.1\r\n{host}", b"411"),
    ):
        with socket.create_connection(("127.0.0.1", ui.port), timeout=60) as client:
            client.sendall(f"{head}{credentials}\r\n".encode())
            assert client.makefile("rb").read().split()[1] == status


@pytest.fixture
def stuck_ui(repo, tmp_path, monkeypatch):
    """Its sync view sends its process id to the test and never ends. Its timeouts are short."""
    os.mkfifo(pipe := tmp_path / "worker")
    patch = f"""
import os, pathlib, time
from truelore.web import serving
from truelore.web.ui import routes

def stuck(request):
    pathlib.Path({str(pipe)!r}).write_text(str(os.getpid()))
    time.sleep(600)

routes.VIEWS["/view/sync"], serving.BODY_SECONDS = stuck, 1
"""
    startup = Folder(tmp_path / "startup").write({"sitecustomize.py": patch})
    monkeypatch.setenv("PYTHONPATH", str(startup.path))
    with ThreadPoolExecutor() as pool, serving(repo) as ui:
        yield ui, lambda: (pool.submit(ui.get, "sync"), int(pipe.read_text()))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, workers are threads")
def test_slow_work_and_slow_clients_hold_up_nothing(stuck_ui):
    ui, start_work = stuck_ui
    with socket.create_connection(("127.0.0.1", ui.port), timeout=60) as silent:
        killed, worker = start_work()
        assert ui.get("inbox").status == 200
        assert len(os.listdir(f"/proc/{ui.process.pid}/task")) == 1  # Or forking is not safe.
        assert ui.request("/do/edit", "{", Content_Length="2").status == 408
        assert silent.recv(1) == b""
    os.kill(worker, signal.SIGKILL)
    assert killed.result().status == 500

    stopped, worker = start_work()
    ui.process.terminate()
    assert (ui.process.wait(), stopped.result().status) == (0, 503)
    assert not os.path.exists(f"/proc/{worker}")


def test_a_port_in_use_is_an_error(repo, ui):
    process = repo.spawn("ui", "--no-open", "--port", ui.port)
    assert "it is in use" in process.communicate()[1] and process.returncode == 2
    assert repo.run("ui", "--port", "70000").code == 2


def test_the_browser_is_given_a_ticket_that_works_once(repo, tmp_path, monkeypatch):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}.new" && mv "{opened}.new" "{opened}"\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    with serving(repo, opens=True) as ui:
        deadline = time.monotonic() + 60
        while not opened.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        path = opened.read_text().strip().removeprefix(f"http://127.0.0.1:{ui.port}")
        assert ui.token not in path
        assert ui.request(path + "x").status == 401
        assert ui.request(path).headers["Location"] == f"/?token={ui.token}"
        assert ui.request(path).status == 401
