"""Each command that writes, under injected faults. TEST_FAULT_POINTS=1000 tries every point."""

import os
import random
import shutil

import fork_server
import pytest
from scenarios import SCENARIOS, Scenario

POINTS = int(os.environ.get("TEST_FAULT_POINTS", 2))
CORRUPT = b'{"version": 1, "half of a rec\xff\x00'


@pytest.fixture(params=SCENARIOS)
def scenario(request, tmp_path, home, monkeypatch):
    inner = shutil.copytree(home.path, tmp_path / "live/home")
    monkeypatch.setenv("HOME", str(inner))
    monkeypatch.setenv("XDG_CACHE_HOME", str(inner / "cache"))
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    return Scenario(request.param, tmp_path)


def sampled_points(scenario, fault):
    points = range(1, scenario.points + 1)
    return random.Random(fault).sample(points, min(POINTS, len(points)))


def assert_no_crash(result):
    assert result.code in (0, 1, 2), result.err
    assert "Traceback" not in result.err and "has a bug" not in result.err + result.out, result.err
    assert result.code != 2 or (result.err + result.out).strip()


def assert_recovers(scenario, where):
    """No file is lost or half written, and a second run ends where a run without faults does."""
    now = scenario.files()
    assert scenario.before.keys() & scenario.after.keys() <= now.keys(), where
    for path in (scenario.before.keys() | scenario.after.keys()) & now.keys():
        versions = scenario.before.get(path), scenario.after.get(path)
        words = {word for version in versions for word in (version or b"").split()}
        # Of several proposals for one file, some may have been applied.
        is_partly_applied = b"knowledge" in now[path].lower() and words >= set(now[path].split())
        assert now[path] in versions or is_partly_applied, (where, path)
    if now != scenario.after or scenario.probe() != scenario.effect:
        assert_no_crash(scenario.repo.run(*scenario.arguments))
    assert not (differing := scenario.files().items() ^ scenario.after.items()), (where, differing)
    assert scenario.probe() == scenario.effect, where


def test_it_recovers_from_each_fault(scenario):
    kills_and_a_full_disk(scenario)
    read_only_folders_and_two_runs_at_once(scenario)
    corrupt_caches_and_records(scenario)


def kills_and_a_full_disk(scenario):
    for point in sampled_points(scenario, "kill"):
        scenario.reset()
        scenario.run("kill", point)
        assert_recovers(scenario, f"killed at {point}")
    for point in sampled_points(scenario, "full"):
        scenario.reset()
        assert_no_crash(result := scenario.run("full", point))
        assert result.code or scenario.files() == scenario.after, f"full at {point}, and no error"
        assert_recovers(scenario, f"full at {point}")


def read_only_folders_and_two_runs_at_once(scenario):
    for name in ("project", "home", "project/docs"):
        scenario.reset()
        if not (scenario.top / name).exists():
            continue
        scenario.set_writable(scenario.top / name, False)
        result = scenario.run()
        scenario.set_writable(scenario.top / name, True)
        assert_no_crash(result)
        assert result.code or scenario.files() == scenario.after, (
            f"{name} is read-only, and no error"
        )
        assert_recovers(scenario, f"{name} was read-only")
    scenario.reset()
    for result in fork_server.run(scenario.job(), scenario.job()):
        assert "Traceback" not in result.err
    assert (scenario.files(), scenario.probe()) == (scenario.after, scenario.effect)


def corrupt_caches_and_records(scenario):
    scenario.reset()
    scenario.probe()
    for path in filter(lambda path: "/cache/truelore/" in str(path), scenario.paths()):
        path.write_bytes(CORRUPT * 200)
    assert_no_crash(scenario.repo.run(*scenario.arguments))
    assert (scenario.files(), scenario.probe()) == (scenario.after, scenario.effect)
    for record in filter(is_a_record, scenario.paths()):
        if record.name == "consent.json" and "on" in scenario.arguments:
            continue  # Giving consent anew is the way to repair it.
        original = record.read_bytes()
        record.write_bytes(CORRUPT)
        assert_no_crash(scenario.repo.run(*scenario.arguments))
        assert record.exists() and record.read_bytes() == CORRUPT, record
        record.write_bytes(original)


def is_a_record(path):
    is_ours = any(name in str(path) for name in ("truelore/", "/.ema/"))
    return is_ours and "/cache/" not in str(path) and path.suffix in (".json", ".toml", ".db")
