"""Real processes share one refresh, and some of them are killed."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from databases import holding, sql
from handbooks import KEYS, LAUNCH, REFUNDS, pages

from truelore.releases.postgres import lease

_PAGES = 60


class Worker:
    def __init__(self, team, step, stall_at, options):
        script = Path(__file__).with_name("stalling_worker.py")
        command = [script, step, stall_at, "-C", team.path, "refresh", "--json", *options]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen([sys.executable, *map(str, command)], text=True, **pipes)
        self.calls = 0
        while stall_at and (line := self.process.stderr.readline()) != "stalled\n":
            assert line, "it ended early"
            self.calls += line == "call\n"

    def finish(self, seconds_later=0):
        out, err = self.process.communicate(f"{seconds_later}\n", timeout=120)
        self.calls += err.count("call\n")
        assert out, err
        return json.loads(out)

    def kill_heartbeat(self):
        pid = self.process.pid
        (child,) = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        os.kill(int(child), signal.SIGKILL)

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def start(url):
    workers = []

    def start(team, step, stall_at=0, *options):
        workers.append(Worker(team, step, stall_at, options))
        return workers[-1]

    yield start
    for worker in workers:
        worker.process.kill()


def wait_until(url, query):
    deadline = time.monotonic() + 120
    while not sql(url, query)[0][0]:
        assert time.monotonic() < deadline
        time.sleep(0.1)


ONE_BATCH_IS_LEFT = "SELECT count(*) = 15 FROM truelore_default.jobs WHERE NOT is_done"


def test_workers_share_the_fetching_and_exactly_one_promotes(team, url, start):
    team.approve(pages(_PAGES))
    workers = [start(team, "fetch", 1), start(team, "fetch", 1), start(team, "fetch")]
    for worker in workers[:2]:
        print(file=worker.process.stdin, flush=True)
    receipts = [worker.finish() for worker in workers]
    assert sorted(each["decision"] for each in receipts) == ["promoted", "unchanged", "unchanged"]
    assert sum(worker.calls for worker in workers) == _PAGES
    assert workers[0].calls and workers[1].calls
    assert [each["documents"] for each in team.report("releases")["releases"]] == [_PAGES]


def test_a_killed_workers_documents_are_taken_over(team, url, start):
    team.approve(pages(_PAGES))
    first, second = start(team, "fetch", 5), start(team, "fetch")
    wait_until(url, ONE_BATCH_IS_LEFT)
    assert second.process.poll() is None and team.report("releases")["release"] is None
    first.kill()
    receipt = second.finish()
    assert (receipt["decision"], len(receipt["changes"]["added"])) == ("promoted", _PAGES)
    assert second.calls == _PAGES


def test_embedding_is_shared_and_taken_over(team, url, start, model):
    team.approve({f"{number}.md": f"Heron number {number} wades.\n" for number in range(20)})
    first, second = start(team, "embed", 1), start(team, "embed")
    wait_until(url, "SELECT count(*) = 8 FROM truelore_default.unembedded")
    first.kill()
    receipt = second.finish()
    assert receipt["decision"] == "promoted" and receipt["versions"]["model"]
    assert team.report("database")["embedded"] == 20


def test_a_worker_killed_at_the_gates_frees_the_lock_and_its_candidate_goes(team, url, start):
    team.release({"a.md": REFUNDS})
    team.source.write({"b.md": KEYS})
    first = start(team, "gate", 1)
    team.refresh({}, "stopped", "--minutes", "0.01")
    first.kill()
    assert team.hits("keys") == []
    wait_until(url, "SELECT count(*) = 0 FROM truelore_default.workers")  # With no eviction.
    team.refresh()
    assert sql(url, "SELECT count(*) FROM truelore_default.releases") == [(2,)]


def pass_a_lease(url):
    sql(url, "UPDATE truelore_default.workers SET seen = seen - interval '1 minute'")


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the heartbeat in /proc")
@pytest.mark.parametrize("step", ["fetch", "gate"])
def test_a_silent_worker_is_evicted_and_writes_nothing_more(team, url, start, monkeypatch, step):
    monkeypatch.setattr(lease, "GRACE_SECONDS", 0)
    silent = start(team.approve({"a.md": REFUNDS}), step, 1)
    silent.kill_heartbeat()
    pass_a_lease(url)
    team.refresh({"a.md": REFUNDS.replace("5", "7")})
    before = team.report("releases")
    _, errors = silent.process.communicate("\n", timeout=120)
    assert silent.process.returncode == 2 and "another took over its work" in errors
    assert team.report("releases") == before and "7 days" in team.said("refunds")


def test_a_heartbeat_that_an_outage_delayed_keeps_the_lock(team, url, start, monkeypatch):
    worker = start(team.approve({"a.md": REFUNDS}), "gate", 1)
    pass_a_lease(url)
    is_renewed = "SELECT min(seen) > now() - interval '20 s' FROM truelore_default.workers"
    grace = SimpleNamespace(sleep=lambda _: wait_until(url, is_renewed))
    monkeypatch.setattr(lease, "time", grace)
    team.refresh({}, "stopped", "--minutes", "0.01")
    assert worker.finish()["decision"] == "promoted"
    assert sql(url, "SELECT * FROM truelore_default.workers") == []


def test_a_worker_that_runs_out_of_time_prunes_nothing(team, other, url, start):
    team.approve(pages(_PAGES))
    other.approve({"k.md": KEYS}, "--id", "keys")
    late = start(team, "fetch", 1, "--minutes", "10")
    second = start(other, "gate", 1)
    assert late.finish(seconds_later=600)["decision"] == "stopped"
    assert second.finish()["decision"] == "promoted"


def test_a_promotion_by_another_repository_meanwhile_is_kept(team, other, start):
    slow = start(team.approve({"a.md": REFUNDS}), "fetch", 1)
    other.release({"k.md": KEYS}, "--id", "keys")
    assert slow.finish()["decision"] == "promoted"
    assert sorted(team.paths("refunds keys")) == ["handbook/a.md", "keys/k.md"]


@pytest.mark.parametrize("step", ["fetch", "gate"])
def test_a_retraction_elsewhere_reaches_a_run_under_way(team, other, url, start, step):
    team.release({"a.md": REFUNDS})
    team.source.write({"b.md": f"{KEYS}\n{LAUNCH}\n"})
    worker = start(team, step, 1)
    other.write({"plan.md": LAUNCH}).report("retract", "plan.md")
    assert worker.finish()["decision"] == "promoted"
    assert (team.paths("keys"), holding(url, b"zebrafinch")) == (["handbook/b.md"], [])
