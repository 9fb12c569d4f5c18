"""The server, through a real HTTP client and the official MCP client."""

import json
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import anyio
import httpx2
import pytest
from databases import STORES, control, each_store, needs_server
from handbooks import KEYS, LAUNCH, REFUNDS, Team, pages
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from servers import serving

from truelore.project import tombstones
from truelore.project.project import Project
from truelore.releases import factory
from truelore.retrieval.snippets import estimate_tokens
from truelore.text import sentence_hashes
from truelore.web.server import log, mcp_tools, rate_limits
from truelore.web.serving import MAX_BODY_BYTES, Refusal

SEEDING = "# Seeding\n\nRun `scripts/seed.py` to fill the database.\n"
SALARIES = "# Salaries\n\nRefunds of overpaid salaries are taken from the next payslip.\n"


@pytest.fixture(params=STORES)
def store(request, isolated, monkeypatch):
    yield from each_store(request, monkeypatch)


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    team.write({"own.md": "# Own\n\nThe heron is in the server's working tree.\n"})
    (tmp_path / "payroll").mkdir()
    (tmp_path / "payroll/salaries.md").write_text(SALARIES)
    team.report("source", "add", tmp_path / "payroll", "--access", "hr")
    team.release({"refunds.md": REFUNDS, "keys.md": f"{KEYS}\n{LAUNCH}\n", "seed.md": SEEDING})
    return team


def test_it_searches_asks_and_reads_the_release_alone(store, team):
    with serving(team) as server:
        reply = server.call("/search", query="fill the database")
        [hit] = reply["hits"]
        assert (reply["version"], reply["release"], reply["mode"]) == (1, 1, "keywords")
        assert (hit["path"], hit["verdict"]) == ("handbook/seed.md", "unchecked")
        claims = [(claim["kind"], claim["text"], claim["line"]) for claim in hit["claims"]]
        assert claims == [("path", "scripts/seed.py", 3)]

        answer = server.call("/ask", question="How often do signing keys rotate?")
        assert "90 days" in answer["answer"]
        assert answer["citations"][0]["path"] == "handbook/keys.md"
        assert server.call("/ask", question="Who won the chess final?")["answer"] is None

        page = server.call("/read", address="handbook/seed.md:3-3")
        assert (page["text"], page["claims"]) == (SEEDING.splitlines()[2], hit["claims"])
        assert server.paths("heron") == []
        for address in ("own.md", "../handbook/seed.md", str(team.path / "own.md")):
            assert server.post("/read", json={"address": address}).status_code == 404
        assert "database" not in server.log and "t0 /search 200" in server.log

        assert server.paths("zebrafinch")
        with Project(team.path) as project:
            tombstones.add(project, sentence_hashes.of_text(LAUNCH))
        assert server.paths("zebrafinch") == []
        assert "zebrafinch" not in str(server.call("/read", address="handbook/keys.md"))
        assert "zebrafinch" not in str(server.call("/ask", question="When is the tariff launch?"))


def test_a_token_decides_what_is_seen(store, team, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TRUELORE_COMPANY", "other")
        team.refresh({"refunds.md": None, "seed.md": None, "other.md": REFUNDS})
    monkeypatch.setenv("TRUELORE_ACCESS", "hr")  # The server's own classes are nobody's.
    with serving(team, "--workers", "1") as server:
        hr, other = server.new_token("--access", "hr"), server.new_token("--company", "other")
        assert server.paths("refunds") == ["handbook/refunds.md"]
        assert sorted(server.paths("refunds", hr)) == ["handbook/refunds.md", "payroll/salaries.md"]
        assert server.paths("refunds", other) == ["handbook/other.md"]
        newcomer = server.new_token("--company", "new")
        assert server.call("/search", newcomer, query="refunds")["release"] is None
        assert server.call("/ask", newcomer, question="How long do refunds take?")["answer"] is None
        hidden, absent = (
            server.post("/read", json={"address": f"payroll/{name}.md"})
            for name in ("salaries", "none")
        )
        assert (hidden.status_code, hidden.text) == (404, absent.text)
        nothing = {"total": 0, "counts": {}}
        asked = {"k": 5, "frequencies": {"documents": nothing, "passages": nothing}}
        reply = server.call("/candidates", query="payslip", **asked)
        assert reply["frequencies"]["documents"] == {"total": 3, "counts": {"payslip": 0}}
        assert server.call("/candidates", newcomer, query="payslip", **asked)["documents"] == []

        team.report("token", "revoke", hr)
        wrong = server.token[:-1] + "01"[server.token[-1] == "0"]
        for route in ("/search", "/ask", "/read", "/candidates", "/mcp"):
            refused = [server.post(route, each, json={}) for each in (hr, wrong, "x")]
            for each in (*refused, server.http.post(route, json={})):
                assert (each.status_code, each.headers["WWW-Authenticate"]) == (401, "Bearer")
        Path(team.report("token")["file"]).write_text("{")
        assert server.post("/search", json={"query": "refunds"}).status_code == 503
        assert server.http.get("/health").status_code == 503


def test_bad_requests_get_clear_errors(team):
    large = b" " * (MAX_BODY_BYTES + 1)
    cases = [
        ("/search", {"content": b"{"}, 400, "not valid JSON"),
        ("/search", {"content": b"[" * 100_000}, 400, "not valid JSON"),
        ("/search", {"json": []}, 400, "JSON object"),
        ("/search", {"json": {"query": 1}}, 400, "`query`"),
        ("/search", {"json": {"query": " "}}, 400, "`query` is empty"),
        ("/search", {"json": {"query": "a" * 10_001}}, 400, "10,000 characters"),
        ("/search", {"json": {"query": "a", "k": 101}}, 400, "from 1 to 100"),
        ("/search", {"json": {"query": "a", "k": True}}, 400, "`k`"),
        ("/search", {"json": {"query": "a", "k": 1.0}}, 400, "`k` must be a whole number"),
        ("/search", {"json": {"query": "a", "access": ["hr"]}}, 400, "the only fields"),
        ("/search", {"json": {"query": "a", "version": 2}}, 400, "version 1"),
        ("/search", {"json": {"query": "a"}, "headers": {"Origin": "null"}}, 403, "web pages"),
        ("/ask", {"json": {}}, 400, "`question`"),
        ("/read", {"json": {"address": "handbook/seed.md:99"}}, 400, "lines 1 to 3"),
        ("/candidates", {"json": {"query": "a", "k": 1}}, 400, "`frequencies`"),
        ("/search", {"content": large}, 413, "256 kB"),
        ("/mcp", {"content": iter([large[:9], large[9:]])}, 413, "256 kB"),
        ("/nowhere", {"json": {}}, 404, "no such route"),
    ]
    with serving(team) as server:
        for route, options, status, cause in cases:
            response = server.post(route, **options)
            assert response.status_code == status and cause in response.json()["error"], cause
        assert server.call("/search", query="refunds", k=None, keywords=None)["hits"]
        odd = json.dumps({"query": 'refunds\0 \ud800 " OR * NEAR('})
        assert server.post("/search", content=odd).json()["hits"]
        assert server.post(f"/{server.token}?token={server.token}").status_code == 404


def test_each_token_has_its_own_rate(team):
    with serving(team, "--rate", "2") as server:
        replies = [server.post("/search", json={"query": "refunds"}) for _ in range(3)]
        assert [reply.status_code for reply in replies] == [200, 200, 429]
        assert 1 <= int(replies[2].headers["Retry-After"]) <= 30
        assert server.post("/mcp", json={}).status_code == 429
        assert server.paths("refunds", server.new_token())
        assert server.http.get("/health").json() == {"version": 1, "status": "ok"}


def test_credit_returns_and_open_requests_are_bounded(monkeypatch):
    def status(limiter, token):
        try:
            stack.enter_context(limiter.admit(token))
        except Refusal as refusal:
            return refusal.status
        return 200

    slow, wide, now = rate_limits.RateLimiter(1), rate_limits.RateLimiter(1000), 0
    monkeypatch.setattr(rate_limits.time, "monotonic", lambda: now)
    with ExitStack() as stack:
        assert [status(slow, "a"), status(slow, "a")] == [200, 429]
        now = 6000
        assert [status(slow, "a"), status(slow, "a")] == [200, 429]
        assert [status(wide, "a") for _ in range(65)] == [200] * 64 + [429]
        assert [status(wide, str(n)) for n in range(193)] == [200] * 192 + [503]
    with stack:
        assert status(wide, "a") == 200


def test_it_reports_a_damaged_store_and_recovers(team):
    with Project(team.path) as project:
        file = Path(factory.embedded_path(project))
    intact = file.read_bytes()
    file.write_bytes(b"x" * len(intact))
    with serving(team) as server:
        assert server.health_becomes(503) == {"version": 1, "status": "unavailable"}
        response = server.post("/search", json={"query": "refunds"})
        assert response.status_code == 503 and str(file) not in response.text
        assert "not a database" in server.log
        file.write_bytes(intact)
        server.health_becomes(200)
        assert server.paths("refunds") == ["handbook/refunds.md"]


@needs_server
def test_it_outlives_an_outage_of_postgres(tmp_path, monkeypatch):
    team, password = Team(tmp_path), "tr0ub" + "4dor"
    with tempfile.TemporaryDirectory() as folder:
        try:
            monkeypatch.setenv("TRUELORE_DATABASE_URL", control("start", folder))
            monkeypatch.setenv("PGPASSWORD", password)
            team.release({"refunds.md": REFUNDS})
            with serving(team) as server:
                assert server.paths("refunds") and server.health_becomes(200)
                control("stop", folder)
                assert server.health_becomes(503) == {"version": 1, "status": "unavailable"}
                refused = server.post("/search", json={"query": "refunds"})
                assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
                control("start", folder)
                assert server.health_becomes(200) and server.paths("refunds")
        finally:
            control("stop", folder)
    assert "Healthy again" in server.log and password not in server.log


@pytest.mark.parametrize("store", STORES[:2], indirect=True)  # It would swamp a small pool.
def test_each_request_sees_one_whole_release(store, tmp_path):
    team, done = Team(tmp_path), threading.Event()
    team.release(pages(12))

    def watch(server):
        seen = set()
        while True:
            is_last, reply = done.wait(0.02), server.call("/search", query="procedure", k=12)
            editions = {hit["text"].rpartition(" ")[2] for hit in reply["hits"]}
            seen.add((reply["release"], len(reply["hits"]), *editions))
            if is_last:
                return seen

    with serving(team, "--rate", "100000") as server, ThreadPoolExecutor(6) as pool:
        watchers = [pool.submit(watch, server) for _ in range(6)]
        try:
            while "/search 200" not in server.log and not watchers[0].done():
                time.sleep(0.01)
            team.refresh(pages(12, edition=1))
        finally:
            done.set()
        seen = set().union(*(watcher.result() for watcher in watchers))
        assert seen == {(1, 12, "edition0."), (2, 12, "edition1.")}
        team.report("rollback")
        assert server.call("/search", query="procedure")["release"] == 1


def through_mcp(server, token, mode, *calls):
    async def run():
        headers = {"Authorization": f"Bearer {token}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as mcp,
        ):
            assert [t.name for t in (await mcp.list_tools()).tools] == ["search", "ask", "read"]
            return [await mcp.call_tool(*call) for call in calls]

    return anyio.run(run)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_mcp_client(team, mode):
    team.refresh({"long.md": "\n".join(pages(150).values())})
    with serving(team) as server:
        search = "search", {"query": "refunds"}
        found, seeding, answer, page, *failed = through_mcp(
            server,
            server.token,
            mode,
            search,
            ("search", {"query": "fill the database", "limit": None}),
            ("ask", {"question": "How often do signing keys rotate?"}),
            ("read", {"address": "handbook/long.md"}),
            ("read", {"address": "payroll/salaries.md"}),
            ("search", {"query": "refunds", "limit": 21}),
            ("search", {"query": "refunds", "access": "hr"}),
            ("retract", {}),
        )
        assert [hit["path"] for hit in found.structured_content["hits"]] == ["handbook/refunds.md"]
        assert seeding.structured_content["hits"][0]["claims"][0]["text"] == "scripts/seed.py"
        assert "90 days" in answer.structured_content["answer"]
        assert estimate_tokens(page.content[0].text) < mcp_tools.MAX_TOKENS + 50
        assert 1 < page.structured_content["end_line"] < page.structured_content["total_lines"]
        assert all(result.is_error for result in failed)
        [more] = through_mcp(server, server.new_token("--access", "hr"), mode, search)
        assert len(more.structured_content["hits"]) == 2
        with pytest.raises(ExceptionGroup):
            through_mcp(server, "unknown", mode, search)
    assert "- /mcp 401" in server.log


def test_the_log_holds_no_password(monkeypatch, capsys):
    password = "tr0ub" + "%40dor"
    monkeypatch.setenv("TRUELORE_DATABASE_URL", f"postgresql://app:{password}@db.invalid/lore")
    log.write(f"failed with {password}, that is {password.replace('%40', '@')}\nnext \x1b[2J")
    [line] = capsys.readouterr().err.splitlines()
    assert "failed with" in line and "tr0ub" not in line and "\x1b" not in line
