"""`search`, `read` and `ask` over a server's release, checked against the reader's checkout."""

import copy
import threading
from contextlib import closing

import pytest
from agents import Agent
from folders import Folder, Repository
from handbooks import KEYS, REFUNDS, Team, page, pages
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from servers import scripted, serving

from truelore import Knowledge
from truelore.core.findings import Claim
from truelore.project import tombstones
from truelore.project.project import Project
from truelore.retrieval.remote import connection, repositories
from truelore.retrieval.remote.remote_store import RemoteStore
from truelore.retrieval.remote.verdicts import RemoteVerifier
from truelore.text import sentence_hashes
from truelore.verify.kinds.registry import NAMES

SEEDING = "# Seeding\n\nRun `scripts/seed.py` to fill the database.\n"
BILLING = "# Billing\n\nInvoices are totalled by `compute_invoice_total()`.\n"
CODE = {
    "scripts/seed.py": "print('seeding the tables')\n",
    "shop/billing.py": "def compute_invoice_total(lines):\n    return sum(lines)\n",
}


def verdicts(folder, query):
    return {hit["path"]: hit["verdict"] for hit in folder.hits(query)}


@pytest.fixture
def shop(tmp_path):
    """Its docs are an approved source, so a clone has them from the server alone."""
    shop = Repository.create(tmp_path / "shop")
    shop.commit(CODE | {"docs/seeding.md": SEEDING, "docs/billing.md": BILLING})
    shop.report("source", "add", shop.path / "docs", "--id", "docs")
    shop.commit()
    shop.report("refresh")
    return shop


def test_a_passage_is_judged_against_each_readers_checkout(shop, tmp_path, monkeypatch):
    reader, unrelated = shop.clone(tmp_path / "reader"), Repository.create(tmp_path / "unrelated")
    unrelated.commit(CODE | {"docs/seeding.md": SEEDING})
    unrelated.commit({"scripts/seed.py": None, "docs/seeding.md": None})
    both = ("server:docs/seeding.md", "server:docs/billing.md")
    with serving(shop) as server:
        server.name_in(monkeypatch)
        assert verdicts(reader, "database invoices") == dict.fromkeys(both, "holds")
        assert verdicts(unrelated, "database invoices") == dict.fromkeys(both, "unchecked")
        assert verdicts(Folder(tmp_path / "empty"), "database") == {both[0]: "unchecked"}

        commit = reader.rename("scripts/seed.py", "tools/seed.py")
        reader.write({"shop/billing.py": CODE["shop/billing.py"].replace("compute_", "sum_")})
        assert verdicts(reader, "database invoices") == dict.fromkeys(both, "broken")
        [hit] = reader.hits("database")
        [finding] = hit["findings"]
        assert (finding["file"], finding["line"], finding["commit"]) == (both[0], 3, commit)
        assert (finding["suggestion"], finding["fixable"]) == ("tools/seed.py", False)
        assert (hit["source"], hit["release"]) == ("docs", 1)
        read = reader.report("read", f"{hit['path']}:{hit['line']}")
        assert (read["text"], read["findings"]) == (SEEDING.strip(), [finding])
        answer = reader.report("ask", "How do I fill the database?")
        assert "out of date" in answer["answer"] and answer["citations"][0]["path"] == both[0]
        with Knowledge(str(reader.path)) as knowledge:
            assert "broken" in str(knowledge.search("database"))

        # The reader mends, and then deletes, the document. The server still has the old one.
        for text in ("# Seeding\n\nFirst.\n\nNow run `tools/seed.py`.\n", None):
            reader.commit({"docs/seeding.md": text})
            assert reader.hits("database")[0]["findings"] == [finding]

        with Project(reader.path) as project:
            tombstones.add(project, sentence_hashes.of_text(SEEDING))
        assert reader.hits("database") == []
        assert "seed.py" not in reader.run("read", both[0]).out


def test_a_checkout_that_is_behind_raises_no_false_alarm(shop, tmp_path, monkeypatch):
    shop.commit({"scripts/prune.py": "print(1)\n"})
    shop.commit({"scripts/prune.py": None})
    reader = shop.clone(tmp_path / "reader")
    shop.commit(
        {
            "docs/export.md": "# Exports\n\nSee [the exporter](../shop/export.py), "
            "[above](#exports), `scripts/seeds.py` and `scripts/prune.py`.\n",
            "docs/resets.md": "# Resets\n\nAfter a wipe, run `scripts/seed.py` again.\n",
            "shop/export.py": "print(2)\n",
            "scripts/seeds.py": "print(3)\n",
            "scripts/prune.py": "print(4)\n",
        }
    )
    shop.report("refresh")
    with serving(shop) as server:
        server.name_in(monkeypatch)
        assert verdicts(reader, "exporter") == {"server:docs/export.md": "unchecked"}
        assert verdicts(reader, "wipe") == {"server:docs/resets.md": "holds"}
        reader.git("fetch", "-q")
        assert verdicts(reader, "exporter") == {"server:docs/export.md": "elsewhere"}
        reader.rename("scripts/seed.py", "tools/fill.py")
        assert verdicts(reader, "wipe") == {"server:docs/resets.md": "broken"}


# Python runs this at start-up, which makes a server's symbol claims those of a future kind.
NEWER_SERVER = """
from truelore.retrieval.remote import protocol

original = protocol.claims_json
protocol.claims_json = lambda claims, limit: original(
    [each._replace(kind="table") if each.kind == "symbol" else each for each in claims], limit
)
"""


def test_a_claim_of_an_unknown_kind_is_shown_as_unchecked(shop, tmp_path, monkeypatch):
    shop.commit(
        {"docs/heron.md": "The heron uses `scripts/seed.py` and `compute_invoice_total()`.\n"}
    )
    shop.report("refresh")
    reader, unrelated = shop.clone(tmp_path / "reader"), Folder(tmp_path / "unrelated")
    startup = Folder(tmp_path / "startup").write({"sitecustomize.py": NEWER_SERVER})
    monkeypatch.setenv("PYTHONPATH", str(startup.path))
    with serving(shop) as server:
        monkeypatch.delenv("PYTHONPATH")
        server.name_in(monkeypatch)
        assert verdicts(reader, "database") == {"server:docs/seeding.md": "holds"}
        for folder in (reader, unrelated):
            [hit] = folder.hits("heron")
            [finding] = hit["findings"]
            assert (hit["verdict"], finding["verdict"]) == ("unchecked", "unchecked")
            assert (finding["kind"], finding["line"]) == ("table", 1)
            assert "the kind 'table'; upgrade truelore" in finding["evidence"]
            page = folder.report("read", hit["path"])
            assert (page["verdict"], page["findings"]) == ("unchecked", [finding])
            for command in (("search", "heron"), ("read", hit["path"])):
                assert finding["evidence"] in folder.run(*command).out

        # A terminal lists only the findings behind the worst verdict, so there is a notice too.
        reader.rename("scripts/seed.py", "tools/seed.py")
        assert [f["verdict"] for f in reader.hits("heron")[0]["findings"]] == [
            "broken",
            "unchecked",
        ]
        assert reader.run("search", "heron invoices").err.count("Upgrade truelore") == 1


def test_a_git_source_and_a_passage_that_the_project_has(tmp_path, monkeypatch):
    shop, hub = Repository.create(tmp_path / "shop"), Folder(tmp_path / "hub")
    shop.commit(CODE | {"docs/seeding.md": SEEDING})
    hub.report("source", "add", shop.path.as_uri())
    hub.report("refresh")
    reader = shop.clone(tmp_path / "reader")
    with serving(hub) as server:
        [hit] = server.call("/search", query="database")["hits"]
        assert hit["repository"]["path"] == "docs/seeding.md"
        server.name_in(monkeypatch)
        assert verdicts(reader, "database") == {"docs/seeding.md": "holds"}
        reader.rename("scripts/seed.py", "tools/seed.py")
        reader.commit({"docs/seeding.md": SEEDING.replace("scripts/", "tools/")})
        assert verdicts(reader, "database") == {
            "docs/seeding.md": "holds",
            "server:shop/docs/seeding.md": "broken",
        }


@pytest.mark.parametrize("by_meaning", [False, True])
def test_it_ranks_as_if_the_release_were_here(tmp_path, monkeypatch, request, by_meaning):
    if by_meaning:
        request.getfixturevalue("model")
        monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    own = {f"own{number}.md": page(number) for number in range(100, 106)} | {"keys.md": KEYS}
    team, reader = Team(tmp_path), Folder(tmp_path / "reader").write(own)
    team.write(own).release(pages(45) | {"refunds.md": REFUNDS})
    queries = ["signing keys", "money back", "who audits the boiler", "payroll team ledger visa"]

    def ranking(folder, query):
        hits = folder.hits(query, "-k", 5)
        return [(hit["path"].removeprefix("server:"), hit["score"]) for hit in hits]

    joined = [ranking(team, query) for query in queries]
    question = "How long do refunds take?"
    answer = team.report("ask", question)["answer"]
    with serving(team) as server:
        server.name_in(monkeypatch)
        assert [ranking(reader, query) for query in queries] == joined
        assert bool(joined[1]) == by_meaning and answer
        assert reader.report("ask", question)["answer"] == answer
        assert server.paths("money back")[:1] == ["handbook/refunds.md"] * by_meaning
        assert server.call("/ask", question=question)["answer"] == answer
        server.name_in(monkeypatch, "never-issued")
        assert "HTTP 401: the token is unknown" in reader.run("search", "keys").err
    result = reader.run("search", "--json", "signing keys")
    assert result.json["hits"][0]["path"] == "keys.md"
    assert len([line for line in result.err.splitlines() if "cannot reach" in line]) == 1
    assert reader.run("read", "server:handbook/refunds.md").code == 2


CLAIM = Claim("path", "scripts/seed.py", "scripts/seed.py", 3, 6, 16, 16, block=SEEDING, at=16)
COUNTS = {"total": 1, "counts": {"database": 1}}
PASSAGE = {"line": 1, "end_line": 3, "heading": "", "context": "", "text": SEEDING, "keywords": 1}
REPLY = {
    "version": 1,
    "frequencies": {"documents": COUNTS, "passages": COUNTS | {}},
    "documents": [
        {"path": "docs/seeding.md", "source": "docs", "release": 1, "trouble": "", "keywords": 1}
        | dict.fromkeys(("fetched", "checked"), "2026-01-01T00:00:00Z")
        | {"repository": {"locations": ["git.invalid/shop"], "path": "docs/seeding.md"}}
        | {"genre": "living", "verified": 0, "passages": [PASSAGE | {"claims": [CLAIM._asdict()]}]}
    ],
}


def altered(place, value):
    reply = inner = copy.deepcopy(REPLY)
    *way, last = (int(step) if step.isdigit() else step for step in place.split())
    for step in way:
        inner = inner[step]
    inner[last] = value
    return reply


@pytest.mark.parametrize(
    ("status", "headers", "body", "cause"),
    [
        (307, {"Location": "/elsewhere"}, b"", "follows no redirect"),
        (302, {"Location": "/elsewhere"}, b"", "follows no redirect"),
        (502, {}, b"<html>", "HTTP 502"),
        (429, {"Retry-After": "50"}, {"error": "made-up\n\x1b[2J"}, "HTTP 429: [token]"),
        (200, {}, b"<html>", "not valid JSON"),
        (200, {}, b" " * 200_001, "larger than"),
        (200, {}, altered("version", 2), "version 2"),
        (200, {}, altered("frequencies passages total", 0), "`counts`"),
        (200, {}, altered("documents 0 source", "project"), "`source`"),
        (200, {}, altered("documents 0 keywords", float("nan")), "`keywords`"),
        (200, {}, altered("documents 0 repository path", "../a.md"), "out of its repository"),
        (200, {}, altered("documents 0 repository path", "/a.md"), "out of its repository"),
        (200, {}, altered("documents 0 passages 0 text", []), "`text`"),
        (200, {}, altered("documents 0 passages 0 claims 0 line", "3"), "`line`"),
        (200, {}, altered("documents 0 passages 0 claims 0", 3), "an item of `claims`"),
        (200, {}, altered("documents 0 passages 0 line", 4), "`end_line`"),
        (200, {}, altered("documents 0 meaning", 0.5), "`meaning`"),
        (200, {}, altered("documents 0 fetched", "today"), "`fetched`"),
        (200, {}, altered("frequencies", {}), "`documents` must be a JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_is_one_notice(folder, monkeypatch, status, headers, body, cause):
    folder.write({"own.md": "# Own\n\nThe database is ours.\n"})
    monkeypatch.setattr(connection, "MAX_REPLY_BYTES", 200_000)
    with scripted(monkeypatch, lambda: (status, headers, body)) as server:
        result = folder.run("search", "--json", "--keywords", "database")
    assert [hit["path"] for hit in result.json["hits"]] == ["own.md"]
    [line] = result.err.splitlines()
    assert cause in line and "made-up" not in line
    assert server.seen == ["/candidates"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"end_line": 4}, "`end_line`"),
        ({"links": [{"line": 4, "target": "a.md"}]}, "a link's `line`"),
        ({"text": None}, "`text`"),
    ],
)
def test_a_bad_page_is_an_error(folder, monkeypatch, change, cause):
    reply = (
        REPLY["documents"][0]
        | PASSAGE
        | {"version": 1, "total_lines": 3, "claims": [], "links": []}
    )
    with scripted(monkeypatch, lambda: (200, {}, reply | change)):
        result = folder.run("read", "server:docs/seeding.md")
    assert result.code == 2 and cause in result.err


def test_a_short_pause_is_waited_out(folder, monkeypatch):
    replies = iter([(429, {"Retry-After": "1"}, {}), (200, {}, REPLY)])
    with scripted(monkeypatch, lambda: next(replies)):
        assert folder.paths("database") == ["server:docs/seeding.md"]


def test_a_silent_server_is_asked_once_and_never_by_a_hook(repo, monkeypatch):
    repo.commit({"keys.md": KEYS, "queries.txt": "signing keys\nplatform team\n"})
    over = threading.Event()
    monkeypatch.setenv("TRUELORE_SERVER_TIMEOUT", "1")
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    with scripted(monkeypatch, lambda: over.wait(60)) as server:
        result = repo.run("search", "--keywords", "--batch", "queries.txt")
        agent = Agent(repo, "claude")
        agent.start()
        agent.ask("How often do signing keys rotate?")
        over.set()
    assert result.out.count('"path": "keys.md"') == 2
    assert result.err.count("gave no answer in 1 s") == len(server.seen) == 1


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("https://lore.invalid/under/", ""),
        ("http://localhost:8377", ""),
        ("http://[::1]:8377", ""),
        ("http://lore.invalid", "plain HTTP"),
        ("http://localhost.invalid", "plain HTTP"),
        ("http://127.0.0.1.invalid", "plain HTTP"),
        ("http://localhost@lore.invalid", "no password"),
        ("lore.invalid", "https address"),
        ("https://lore.invalid:port", "https address"),
    ],
)
def test_which_addresses_may_have_the_token(monkeypatch, url, cause):
    """Only the setting is read. Nothing is sent."""
    monkeypatch.setenv("TRUELORE_SERVER", url)
    monkeypatch.setenv("TRUELORE_TOKEN", "made-up")
    if not cause:
        assert connection.from_environment().url == url.rstrip("/")
        return
    with pytest.raises(connection.ServerError, match=cause):
        connection.from_environment()


def test_every_way_to_a_repository_has_one_spelling():
    ways = [
        "https://Git.invalid/Team/shop.git/",
        "https://someone:word@git.invalid/team/shop",
        "ssh://git@git.invalid:2222/team/shop.git",
        "git@git.invalid:team/shop.git",
    ]
    assert {repositories.normalize_url(way, "/") for way in ways} == {"git.invalid/team/shop"}


@pytest.fixture
def judged(repo):
    def judged(claim):
        store = RemoteStore()
        store.load(altered("documents 0 passages 0 claims", [claim._asdict()]))
        entry, passage = store.fetch((0, 0))
        return verifier.assess(store.documents[entry], 1, SEEDING, passage.claims)

    repo.commit(CODE | {"docs/seeding.md": SEEDING})
    repo.git("remote", "add", "origin", "git@git.invalid:shop.git")
    repo.rename("scripts/seed.py", "tools/seed.py")
    with Project(repo.path) as project, closing(RemoteVerifier(project)) as verifier:
        yield judged


_WORDS = st.lists(
    st.sampled_from([*"\\([*#- \0\n:", "a/", "scripts/", "seed.py", "compute_invoice_total"])
).map("".join)
_KINDS = st.sampled_from([*NAMES, "new"])
_DETAILS = st.sampled_from(["", "make", "npm", "import", "wikilink", "forge", "diagram", "GET"])


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(kind=_KINDS, name=_WORDS, folder=_WORDS, detail=_DETAILS, at=st.integers(-1, 500))
def test_no_claim_upsets_the_verifier(judged, kind, name, folder, detail, at):
    findings = judged(CLAIM._replace(kind=kind, name=name, folder=folder, detail=detail, at=at))
    assert all(each.file == "server:docs/seeding.md" and not each.fixable for each in findings)
    if kind == "new":
        assert [each.verdict for each in findings] == ["unchecked"]


def test_a_symbol_without_a_word_does_not_hang_the_verifier(judged):
    findings = judged(CLAIM._replace(kind="symbol", name="::", detail="import"))
    assert {each.verdict for each in findings} <= {"unchecked", "unresolved"}


@pytest.mark.parametrize("kind", ["path", "link"])
def test_a_claim_never_learns_what_lies_outside_the_checkout(judged, tmp_path, kind):
    def verdict(name):
        return [each.verdict for each in judged(CLAIM._replace(kind=kind, name=name, text=name))]

    (tmp_path / "there.md").write_text("# There\n")
    assert verdict("../scripts/seed.py") == ["broken"]
    for base in ("../..", tmp_path):
        assert verdict(f"{base}/there.md") == verdict(f"{base}/absent.md") != ["holds"]
