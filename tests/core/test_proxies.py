"""Nothing meant for this machine goes to a proxy. The proxy here records, and passes nothing on."""

import os
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress
from hashlib import sha256
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest
from handbooks import REFUNDS, Team
from lessons import EXPORTS, note
from scripted import endpoint, said
from sites import Site, page, redirect

from truelore.git.plumbing import Repository
from truelore.models.download import Model
from truelore.refresh.sources.base import SourceSpec, Unavailable
from truelore.refresh.sources.git import GitConnector
from truelore.system import http, loopback

# Each spelling, and the address on which a server hears it.
SPELLINGS = {
    **dict.fromkeys(["localhost", "LocalHost.", "app.localhost", "a.b.localhost."], "127.0.0.1"),
    **dict.fromkeys(["127.0.0.1", "127.1", "2130706433", "0x7f.1", "0.0.0.0"], "127.0.0.1"),
    **dict.fromkeys(["[::ffff:127.0.0.1]", "[::ffff:7f00:1]", "127.0.0.1."], "127.0.0.1"),
    **dict.fromkeys(["[::1]", "[0:0:0:0:0:0:0:1]", "[::]"], "::1"),
    "127.8.9.10": "127.8.9.10",
}
NAMES = ("localhost.", "app.localhost", "a.b.localhost.", "127.0.0.1.", "elsewhere.test")
each_spelling = pytest.mark.parametrize("host", SPELLINGS)


class Recorder(BaseRequestHandler):
    def handle(self):
        self.server.heard.append(self.request.recv(65536))
        self.request.sendall(self.server.reply)


@pytest.fixture
def listen():
    """Start a server that records each request and gives one reply."""

    def start(address, reply="404 Not Found"):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        kind = type("Server", (ThreadingTCPServer,), {"address_family": family})
        try:
            server = stack.enter_context(kind((address, 0), Recorder))
        except OSError:
            pytest.skip(f"this machine has no {address}")
        server.heard, server.port = [], server.server_address[1]
        server.reply = (
            f"HTTP/1.1 {reply}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode()
        )
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        stack.callback(server.shutdown)
        return server

    with ExitStack() as stack:
        yield start


@pytest.fixture
def proxy(listen, monkeypatch):
    server, resolve = listen("127.0.0.1"), socket.getaddrinfo
    server.url = f"http://127.0.0.1:{server.port}"
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.setenv(name, server.url)

    def without_dns(host, *rest):
        return resolve("127.0.0.1" if host.lower() in NAMES else host, *rest)

    monkeypatch.setattr(socket, "getaddrinfo", without_dns)
    return server


@pytest.mark.parametrize(
    "host", ["notlocalhost", "localhost.example.com", "127.0.0.1.example.com", "128.0.0.1", "::2"]
)
def test_a_lookalike_is_another_machine(host):
    assert not loopback.means_this_machine(host)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "app.localhost", "0177.0.0.1"])
def test_a_token_in_clear_and_a_silent_server_need_true_loopback(host):
    assert loopback.means_this_machine(host) and not loopback.is_loopback(host)


@each_spelling
def test_a_request_goes_direct(proxy, listen, host):
    origin = listen(SPELLINGS[host])
    http.request(f"http://{host}:{origin.port}/", {}, seconds=30, max_bytes=9)
    with pytest.raises(http.HttpError):  # The server knows no TLS.
        http.request(f"https://{host}:{origin.port}/", {}, seconds=30, max_bytes=9)
    assert (len(origin.heard), proxy.heard) == (2, [])


def test_each_hop_of_a_download_chooses_for_itself(proxy, monkeypatch, tmp_path):
    model = Model("a/b", "1", {"file": (7, sha256(b"weights").hexdigest())})
    with Site({"/end": b"weights"}) as mirror:
        away = mirror.url("/away").replace("127.0.0.1", "elsewhere.test")
        back = mirror.url("/end").replace("127.0.0.1", "app.localhost")
        mirror.pages["/a/b/resolve/1/file"] = redirect(away)
        proxy.reply = (
            f"HTTP/1.1 302 Found\r\nLocation: {back}\r\nContent-Length: 0\r\n\r\n".encode()
        )
        monkeypatch.setenv("HF_ENDPOINT", mirror.address)
        monkeypatch.setenv("TRUELORE_MODEL_DIR", str(tmp_path))
        model.download()
    assert model.is_installed() and mirror.asked() == ["/a/b/resolve/1/file", "/end"]
    assert [each.split()[1].decode() for each in proxy.heard] == [away]


def test_a_download_that_redirects_for_ever_ends():
    with Site({"/": redirect("/")}) as site, pytest.raises(http.HttpError, match="too many"):
        list(http.download(site.url("/"), 30))


def test_the_judges_endpoint(proxy, repo, monkeypatch):
    with endpoint(monkeypatch) as server:
        server.script = [said({"insights": []})]
        monkeypatch.setenv("TRUELORE_JUDGE_URL", f"http://0.0.0.0:{server.server_port}/v1")
        repo.write({"notes/a.md": note(EXPORTS)}).run("distill", "--source", "notes")
    assert (len(server.requests), proxy.heard) == (1, [])


def test_the_shared_servers_client(proxy, listen, folder, monkeypatch):
    origin = listen("127.0.0.1")
    monkeypatch.setenv("TRUELORE_SERVER", f"https://app.localhost:{origin.port}")
    monkeypatch.setenv("TRUELORE_TOKEN", "made-up")
    folder.write({"a.md": REFUNDS}).run("search", "refunds")
    assert origin.heard and proxy.heard == []


def test_a_crawl_and_its_redirects(proxy, tmp_path):
    pages = {"/docs/": page("Start", "Refunds take five days.", ["old"])}
    pages |= {"/docs/old": redirect("new"), "/docs/new": page("Keys", "Keys rotate monthly.")}
    with Site(pages) as site:
        team = Team(tmp_path)
        team.report("source", "add", site.url("/docs/").replace("127.0.0.1", "app.localhost"))
        team.refresh()
    assert "/docs/new" in site.asked() and proxy.heard == []


def configure_git(*settings):
    for setting in settings:
        subprocess.run(["git", "config", "--global", "--add", *setting], check=True)


def remote_at(host, origin, scheme="http"):
    """Return a URL that git may use, and resolves without DNS."""
    resolved = [("http.curloptResolve", f"{name}:{origin.port}:127.0.0.1") for name in NAMES]
    configure_git((f"protocol.{scheme}.allow", "always"), *resolved)
    return f"{scheme}://{host}:{origin.port}/a.git"


def list_source(url):
    with suppress(Unavailable):
        GitConnector(SourceSpec("git", url), float("inf")).list()


def fetch_and_push(repo, url):
    repo.commit({"a.md": REFUNDS})
    repo.git("remote", "add", "origin", url)
    for command in (["fetch", "origin"], ["push", "origin", "main"]):
        Repository(str(repo.path), []).attempt(*command, online=True)


@each_spelling
def test_git_goes_direct(proxy, listen, repo, host):
    url = remote_at(host, origin := listen(SPELLINGS[host]))
    list_source(url)
    fetch_and_push(repo, url)
    assert (len(origin.heard), proxy.heard) == (3, [])


@pytest.mark.parametrize("setting", ["http.proxy", "remote.origin.proxy"])
def test_git_ignores_its_own_proxy_for_a_rewritten_url(proxy, listen, repo, monkeypatch, setting):
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name)
    url = remote_at("127.0.0.1.", origin := listen("127.0.0.1"))
    named = remote_at("elsewhere.test", origin)
    configure_git((setting, proxy.url), (f"url.{url}.insteadOf", named))
    list_source(named)
    fetch_and_push(repo, named)
    assert (len(origin.heard), proxy.heard) == (3, [])


def test_git_follows_a_redirect_to_loopback_directly(proxy, listen, repo):
    target = remote_at("127.8.9.10", origin := listen("127.8.9.10"))
    moved = f"302 Found\r\nLocation: {target}/info/refs"
    proxy.reply = listen("127.0.0.1", moved).reply
    fetch_and_push(repo, remote_at("elsewhere.test", listen("127.0.0.1")))
    assert len(origin.heard) == 2 and all(b"elsewhere.test" in each for each in proxy.heard)


def test_gits_own_protocol_skips_its_proxy_command(listen, repo, tmp_path):
    command = tmp_path / "proxy"
    command.write_text(f"#!/bin/sh\ntouch '{tmp_path}/used'\n")
    command.chmod(0o755)
    configure_git(("core.gitProxy", str(command)))
    url = remote_at("127.0.0.1", origin := listen("127.0.0.1"), "git")
    list_source(url)
    fetch_and_push(repo, url)
    assert len(origin.heard) == 3 and not (tmp_path / "used").exists()


@pytest.mark.parametrize(("exempt", "proxied"), [("", 3), ("elsewhere.test", 0), ("*", 0)])
def test_git_keeps_the_proxy_for_other_machines(proxy, listen, repo, monkeypatch, exempt, proxied):
    monkeypatch.setenv("NO_PROXY", exempt)
    url = remote_at("elsewhere.test", origin := listen("127.0.0.1"))
    list_source(url)
    fetch_and_push(repo, url)
    assert (len(proxy.heard), len(origin.heard)) == (proxied, 3 - proxied)
