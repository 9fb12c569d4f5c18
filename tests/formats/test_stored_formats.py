"""Everything that each version stored still opens. Never change a folder of fixtures; add one."""

import os
from pathlib import Path

import databases
import pytest
from folders import Folder, Repository
from lessons import DONE, EXPORTS, QUEUE
from record import TOP

from truelore.review.proposal import content_id

STORED = sorted(Path(__file__).parent.glob("version-*"))


@pytest.fixture(params=STORED, ids=lambda path: path.name)
def stored(request):
    return request.param


@pytest.fixture
def old(stored, tmp_path, monkeypatch):
    """The project as it was left, with its remote and its user's state."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    repo, remote = Repository.create(tmp_path / "project"), Repository(tmp_path / "remote.git")
    remote.git("init", "-q", "--bare")
    for each, name in ((repo, "project"), (remote, "remote")):
        each.git("fetch", "-q", "--update-head-ok", stored / f"{name}.bundle", "refs/*:refs/*")
    repo.git("switch", "-qf", "work")
    repo.git("remote", "add", "origin", "../remote.git")
    places = {"private": "project/.git/truelore", "candidates": "project/.ema/candidates"}
    for name, place in (places | {"personal": "state/truelore"}).items():
        for path in filter(Path.is_file, (stored / name).rglob("*")):
            data = path.read_bytes().replace(TOP.encode(), bytes(tmp_path))
            Folder(tmp_path / place).write({path.relative_to(stored / name): data})
    (ledger,) = (repo.path / ".git/truelore/notes").iterdir()  # It is named after a full path.
    ledger.rename(ledger.with_stem(content_id(f"{repo.path}/docs/knowledge-base.md")))
    return repo


def test_the_baseline_and_the_inbox(old):
    assert old.report("check")["accepted"] == 1
    assert old.distill()["proposals"] == []
    items = old.report("review", "list", "--all")["items"]
    states = {item["state"]: item["id"] for item in items}
    assert sorted(item["state"] for item in items) == ["accepted", "pending", "pending", "rejected"]
    old.report("review", "undo", states["accepted"])
    assert [item["state"] for item in old.accept_all()] == ["accepted"] * 3
    base = old.read("docs/knowledge-base.md")
    assert sum(text in base for text in (DONE, EXPORTS, QUEUE)) == 2
    assert old.paths("legacy invoice KeyError")[0].startswith("docs/solutions/")


def test_the_pulse_and_the_counts(old):
    status = old.report("status")
    assert status["history"][-1]["documents"] and status["served"]["times"] == 1
    assert old.run("pulse", "--undo").code == 0
    assert not (old.path / "docs/ops/INDEX.md").exists()


def test_releases_tombstones_and_tokens(old):
    (hit,) = old.hits("refunds card")
    assert (hit["path"], hit["source"]) == ("handbook/refunds.md", "handbook")
    assert {run["decision"] for run in old.report("releases")["runs"]} == {"promoted"}
    old.write({"copy.md": "The launch of the zebrafinch tariff is planned for the ninth of March."})
    assert old.hits("zebrafinch") == []
    assert old.report("token", "list")["tokens"][0]["access"] == ["finance", "public"]
    assert old.report("rollback")["release"] == 1  # A write, which migrates the file.
    assert old.paths("refunds card") == ["handbook/refunds.md"]


def test_an_export(stored, folder):
    options = ("--import", stored / "release.export", "--approve", "--keywords")
    assert folder.report("refresh", *options)["decision"] == "promoted"
    assert folder.paths("refunds card") == ["handbook/refunds.md"]


def test_what_sync_had_queued_is_sent(old):
    assert old.report("sync", "now")["sent"] == ["docs/wiki/b.md"]
    remote = Repository(old.path.parent / "remote.git")
    assert remote.git("show", "truelore/knowledge:docs/wiki/a.md") == "One.\nTwo."


def test_what_init_made_is_uninstalled(old):
    old.report("uninstall", "--yes")
    assert not os.path.exists(old.path / ".claude")


@databases.needs_server
def test_a_postgres_database(stored, folder, monkeypatch):
    with databases.new_database(monkeypatch) as url:
        databases.sql(url, "CREATE EXTENSION vector;" + (stored / "database.sql").read_text())
        assert folder.paths("refunds card") == ["handbook/refunds.md"]
        assert folder.report("releases")["release"] == 2
        assert folder.report("database")["release"] == 2
        assert folder.report("refresh")["decision"] == "unchanged"
        assert folder.report("database", "migrate")["state"] == "current"
        assert folder.paths("refunds card") == ["handbook/refunds.md"]
