"""Each command that writes, on a bad day. TEST_FAULT_POINTS=1000 tries every point."""

import os
import random
import shutil

import pytest
from scenes import SCENES, Scene

POINTS = int(os.environ.get("TEST_FAULT_POINTS", 2))
SPOILT = b'{"version": 1, "half of a rec\xff\x00'


@pytest.fixture(params=SCENES)
def scene(request, tmp_path, home, monkeypatch):
    inner = shutil.copytree(home.path, tmp_path / "world/home")
    monkeypatch.setenv("HOME", str(inner))
    monkeypatch.setenv("XDG_CACHE_HOME", str(inner / "cache"))
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    return Scene(request.param, tmp_path)


def some_points(scene, fault):
    points = range(1, scene.points + 1)
    return random.Random(fault).sample(points, min(POINTS, len(points)))


def assert_calm(result):
    assert result.code in (0, 1, 2), result.err
    assert "Traceback" not in result.err and "has a bug" not in result.err + result.out, result.err
    assert result.code != 2 or (result.err + result.out).strip()


def assert_recovers(scene, where):
    """No file is lost or half written, and a second run ends where a good day's would have."""
    now = scene.files()
    assert scene.before.keys() & scene.after.keys() <= now.keys(), where
    for path in (scene.before.keys() | scene.after.keys()) & now.keys():
        lines = {
            line for side in (scene.before, scene.after) for line in side.get(path, b"").split()
        }
        is_whole = now[path] in (scene.before.get(path), scene.after.get(path))
        # Of several proposals for one file, some may have been applied.
        assert is_whole or (
            b"knowledge" in now[path].lower() and lines >= set(now[path].split())
        ), (
            where,
            path,
        )
    if now != scene.after or scene.shown() != scene.effect:
        assert_calm(scene.repo.run(*scene.arguments))
    assert not (differing := scene.files().items() ^ scene.after.items()), (where, differing)
    assert scene.shown() == scene.effect, where


def test_a_bad_day(scene):
    kills_and_a_full_disk(scene)
    read_only_folders_and_two_runs_at_once(scene)
    corrupt_caches_and_records(scene)


def kills_and_a_full_disk(scene):
    for point in some_points(scene, "kill"):
        scene.reset()
        scene.suffer("kill", point)
        assert_recovers(scene, f"killed at {point}")
    for point in some_points(scene, "full"):
        scene.reset()
        assert_calm(result := scene.suffer("full", point))
        assert result.code or scene.files() == scene.after, f"full at {point}, and no error"
        assert_recovers(scene, f"full at {point}")


def read_only_folders_and_two_runs_at_once(scene):
    for name in ("project", "home", "project/docs"):
        scene.reset()
        if not (scene.top / name).exists():
            continue
        scene.set_writable(scene.top / name, False)
        result = scene.suffer()
        scene.set_writable(scene.top / name, True)
        assert_calm(result)
        assert result.code or scene.files() == scene.after, f"{name} is read-only, and no error"
        assert_recovers(scene, f"{name} was read-only")
    scene.reset()
    for process in [scene.start(), scene.start()]:
        assert "Traceback" not in process.communicate()[1]
    assert (scene.files(), scene.shown()) == (scene.after, scene.effect)


def corrupt_caches_and_records(scene):
    scene.reset()
    scene.shown()
    for path in filter(lambda path: "/cache/truelore/" in str(path), scene.paths()):
        path.write_bytes(SPOILT * 200)
    assert_calm(scene.repo.run(*scene.arguments))
    assert (scene.files(), scene.shown()) == (scene.after, scene.effect)
    for record in filter(is_a_record, scene.paths()):
        if record.name == "consent.json" and "on" in scene.arguments:
            continue  # Giving consent anew is the way to mend it.
        sound = record.read_bytes()
        record.write_bytes(SPOILT)
        assert_calm(scene.repo.run(*scene.arguments))
        assert record.exists() and record.read_bytes() == SPOILT, record
        record.write_bytes(sound)


def is_a_record(path):
    is_ours = any(name in str(path) for name in ("truelore/", "/.ema/")) and "/cache/" not in str(
        path
    )
    return is_ours and path.suffix in (".json", ".toml", ".db")
