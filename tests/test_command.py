"""The command as a whole: help, caches, concurrency and what it loads."""

import os
import subprocess
import sys

import pytest
from folders import ROOT


@pytest.fixture
def rotten(repo):
    repo.commit({"a.md": "Heron calls `add_tax()`.\n", "a.py": "def add_tax():\n    pass\n"})
    repo.commit({"a.py": "x = 1\n"})
    return repo


@pytest.mark.parametrize("command", ["check", "search", "read", "index"])
def test_help_has_an_example(folder, command):
    assert f"examples:\n  truelore {command}" in folder.run(command, "--help").out


def test_the_launcher_works_from_any_folder_and_ignores_modules_there(rotten, tmp_path):
    rotten.write({"json.py": "raise SystemExit(9)\n"})
    (tmp_path / "truelore").symlink_to(ROOT / "bin" / "truelore")
    done = subprocess.run([tmp_path / "truelore", "check"], cwd=rotten.path, capture_output=True)
    assert (done.returncode, done.stdout[:7]) == (1, b"a.md:1:")


def test_a_folder_that_does_not_exist_is_an_error(folder):
    folder.path.rmdir()
    result = folder.run("check")
    assert result.code == 2
    assert "is not a folder" in result.err


@pytest.mark.parametrize("kept", [0, 100, 4096])
def test_a_damaged_cache_is_rebuilt(rotten, cache, kept):
    before = rotten.hits("heron"), rotten.findings()
    databases = list(cache.rglob("*.db"))
    assert len(databases) == 3
    for path in databases:
        data = path.read_bytes()
        path.write_bytes(data[:kept] + b"\xff" * (len(data) - kept))
    assert (rotten.hits("heron"), rotten.findings()) == before


def test_it_works_without_a_cache_folder(rotten, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    assert rotten.broken() == ["add_tax"]
    assert [hit["verdict"] for hit in rotten.hits("heron")] == ["broken"]


def test_first_runs_at_once_all_answer(rotten):
    runs = [rotten.spawn(*each) for each in [["check"], ["search", "heron", "--keywords"]] * 4]
    for out, err in [run.communicate() for run in runs]:
        assert (err, out[:6]) == ("", "a.md:1")


def test_a_repeated_keyword_search_loads_no_model_or_parser(rotten):
    rotten.hits("heron")
    arguments = ["-X", "importtime", "-m", "truelore", "search", "heron", "--keywords"]
    done = subprocess.run(
        [sys.executable, *arguments], cwd=rotten.path, capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "[broken]" in done.stdout
    assert "sqlite3" in loaded
    assert loaded.isdisjoint({"numpy", "onnxruntime", "pyromark", "yaml", "tree_sitter"})
