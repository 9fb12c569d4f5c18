"""The command as a whole: help, caches, concurrency and what it loads."""

import errno
import os
import re
import subprocess
import sys
from unittest.mock import Mock

import fork_server
import pytest
from folders import ROOT

from truelore.cli.parser import COMMANDS


@pytest.fixture
def outdated(repo):
    repo.commit({"a.md": "Heron calls `add_tax()`.\n", "a.py": "def add_tax():\n    pass\n"})
    repo.commit({"a.py": "x = 1\n"})
    return repo


@pytest.mark.parametrize("command", [module.rpartition(".")[2] for module in COMMANDS])
def test_help_has_an_example(folder, command):
    assert f"examples:\n  truelore {command}" in folder.run(command, "--help").out


def test_every_command_module_is_in_the_table():
    files = (ROOT / "src/truelore/cli/commands").glob("*/[!_]*.py")
    assert {f"{path.parent.name}.{path.stem}" for path in files} == set(COMMANDS)


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [(["check"], ["health", "health.check"]), (["hook", "claude", "tool"], [])],
)
def test_only_the_chosen_command_is_imported(folder, arguments, wanted):
    script = "import sys; from truelore.cli.main import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, cwd=folder.path, input="{}", capture_output=True, text=True)
    assert sorted(re.findall(r"truelore\.cli\.commands\.(\S+)", done.stdout)) == wanted
    assert "truelore.cli.main" in done.stdout


def test_a_report_needs_no_writable_cache(outdated, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    assert [finding["text"] for finding in outdated.report("report")["findings"]] == ["add_tax"]


def test_a_report_fails_if_its_lock_cannot_be_taken(outdated, monkeypatch):
    monkeypatch.setattr("fcntl.flock", Mock(side_effect=OSError(errno.ENOLCK, "No locks")))
    result = outdated.run("report", "--json")
    assert result.code == 2 and "check.lock (No locks)" in result.err


def test_the_launcher_works_from_any_folder_and_ignores_modules_there(outdated, tmp_path):
    outdated.write({"json.py": "raise SystemExit(9)\n"})
    (tmp_path / "truelore").symlink_to(ROOT / "bin" / "truelore")
    done = subprocess.run([tmp_path / "truelore", "check"], cwd=outdated.path, capture_output=True)
    assert (done.returncode, done.stdout[:7]) == (1, b"a.md:1:")


def test_a_folder_that_does_not_exist_is_an_error(folder):
    folder.path.rmdir()
    result = folder.run("check")
    assert result.code == 2
    assert "is not a folder" in result.err


@pytest.mark.parametrize("intact", [0, 100, 4096])
def test_a_damaged_cache_is_rebuilt(outdated, cache, intact):
    before = outdated.hits("heron"), outdated.findings()
    databases = list(cache.rglob("*.db"))
    assert len(databases) == 3
    for path in databases:
        data = path.read_bytes()
        path.write_bytes(data[:intact] + b"\xff" * (len(data) - intact))
    assert (outdated.hits("heron"), outdated.findings()) == before


def test_it_works_without_a_cache_folder(outdated, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    assert outdated.broken() == ["add_tax"]
    assert [hit["verdict"] for hit in outdated.hits("heron")] == ["broken"]


def test_first_runs_at_once_all_answer(outdated):
    commands = [["check"], ["search", "heron", "--keywords"]] * 4
    for result in fork_server.run(*(fork_server.Job(outdated.path, each) for each in commands)):
        assert (result.err, result.out[:6]) == ("", "a.md:1")


def test_a_repeated_keyword_search_loads_no_model_or_parser(outdated):
    outdated.hits("heron")
    arguments = ["-X", "importtime", "-m", "truelore", "search", "heron", "--keywords"]
    done = subprocess.run(
        [sys.executable, *arguments], cwd=outdated.path, capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "[broken]" in done.stdout
    assert "sqlite3" in loaded
    assert loaded.isdisjoint({"numpy", "onnxruntime", "pyromark", "yaml", "tree_sitter"})
