"""`doctor` believes only a real hook call, and names a fix for each problem."""

import json
import subprocess

import pytest
import real
from agents import Agent
from folders import ROOT

from truelore.hooks import log
from truelore.hosts.registry import HOSTS
from truelore.install import doctor

SETTINGS = ".claude/settings.json"


@pytest.fixture
def installed(repo, bare_path, monkeypatch):
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    (bare_path / "truelore").symlink_to(ROOT / "bin/truelore")
    repo.commit({"a.md": "Staging is called heron.\n"})
    repo.report("init", "--yes", "--host", "claude")
    return repo


@pytest.fixture
def working(installed, monkeypatch):
    monkeypatch.setattr(doctor, "_probe", lambda *_: "")  # It takes a second, and is tested apart.
    Agent(installed).ask("hello")
    return installed


def problems(repo):
    result = repo.run("doctor", "--json")
    found = [check for check in result.json["checks"] if check["status"] == "problem"]
    assert result.code == bool(found)
    assert all(check["fix"] for check in found)
    return [f"{check['detail']}. {check['fix']}" for check in found]


def test_installed_is_not_running_until_a_hook_has_fired(installed):
    (problem,) = problems(installed)
    assert problem.startswith("no hook has fired here yet. In Claude Code, start a new")
    group = json.loads(installed.read(SETTINGS))["hooks"]["UserPromptSubmit"][0]
    payload = json.dumps(Agent(installed).payload("request", prompt="hello"))
    subprocess.run(group["hooks"][0]["command"], shell=True, input=payload, text=True, check=True)
    before = installed.snapshot()
    result = installed.run("doctor")
    assert (result.code, installed.snapshot()) == (0, before)
    assert "hooks have fired (request)" in result.out
    assert "its MCP server answers" in result.out


def test_before_init_it_says_to_run_init(repo, bare_path):
    assert "--host NAME" in problems(repo)[1]
    lost, not_set_up = problems(repo.write({"GEMINI.md": "Rules.\n"}))
    assert "hooks cannot find truelore" in lost
    assert "truelore init --host gemini" in not_set_up


def test_another_program_of_that_name_is_found_out(installed, bare_path):
    (bare_path / "truelore").unlink()
    (bare_path / "truelore").write_text("#!/bin/sh\necho 'invalid choice: mcp' >&2\nexit 2\n")
    (bare_path / "truelore").chmod(0o755)
    assert "does not answer: invalid choice: mcp" in problems(installed)[0]


def test_a_second_agent_that_has_not_fired_is_only_a_note(working):
    working.report("init", "--yes", "--host", "codex", "--host", "opencode")
    result = working.run("doctor")
    assert result.code == 0
    assert "open /hooks and trust" in result.out
    assert "OpenCode: it is set up for teammates" in result.out


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({".claude/settings.local.json": '{"disableAllHooks": true}'}, "`disableAllHooks` in"),
        (
            {".claude/skills/truelore-pulse/SKILL.md": None},
            "it lacks .claude/skills/truelore-pulse",
        ),
        ({SETTINGS: "{,}"}, "settings.json: line 1 is not valid JSON"),
        ({SETTINGS: "{}"}, "not set up in this project"),
        ({".truelore/config.toml": "[hooks]\nenabled = false\n"}, "[hooks]"),
        ({".truelore/config.toml": "[hooks]\nenable = true\n"}, "has no setting `enable`"),
    ],
)
def test_each_fault_is_named(working, files, told):
    assert problems(working) == []
    (problem,) = problems(working.write(files))
    assert told in problem


def test_a_teammate_is_told_to_register_the_server(working, home):
    home.write({".claude.json": None})
    assert problems(working) == [
        "the MCP server is not registered for you. Run `truelore init --host claude`."
    ]
    working.report("init", "--yes")
    assert problems(working) == []


def test_a_failure_is_a_problem_until_that_hook_works_again(working):
    working.write({".truelore/config.toml": "["})
    Agent(working).ask("hello")
    working.write({".truelore/config.toml": None})
    assert "claude request failed once" in problems(working)[0]
    Agent(working).ask("hello")
    result = working.run("doctor")
    assert (result.code, "claude request failed once" in result.out) == (0, True)


@pytest.mark.parametrize(
    ("printed", "status"),
    [
        ("1.3.2", "problem"),
        ("1.19.5", None),
        ("opencode v2.2.5", None),
        ("v3.0", "note"),
        ("", None),
    ],
)
def test_a_hosts_version_is_checked(working, bare_path, printed, status):
    (bare_path / "opencode").write_text(f"#!/bin/sh\necho {printed}\n")
    (bare_path / "opencode").chmod(0o755)
    working.report("init", "--yes", "--host", "opencode")
    checks = working.run("doctor", "--json").json["checks"]
    assert [c["status"] for c in checks if "version" in c["detail"]] == ([status] if status else [])


def test_the_versions_called_tested_are_those_that_the_tests_run():
    run = {host.package.rpartition("@")[2] for host in real.HOSTS.values()}
    assert {version for host in HOSTS.values() for version in host.tested_versions} == run


def test_timeouts_are_counted_together_and_have_their_own_advice(working):
    for wait in (2374, 2632):
        cause = f"ranking took over {wait} ms: the cache is cold, busy or locked"
        log.record_failure(str(working.path), "claude", "turn", cause)
    out = working.run("doctor").out
    assert "claude turn failed 2 times" in out and "ranking ran out of time" in out
    assert "raise `wait_ms`" in out
