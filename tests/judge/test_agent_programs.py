"""A coding agent's program as the judge, with a fake one that fails in every way."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from agents import Agent
from conflict_answers import NO_CONFLICT
from fake_agent import FakeAgent
from lessons import EXPORTS, REFUNDS, commit_fix, note

from truelore.judge.programs import mentions

INSIGHT = {"quote": EXPORTS, "text": EXPORTS, "key": "Encoding", "category": "business-rules"}
CONFLICT = {"a.md": "Logs are kept for 30 days.", "b.md": "Logs are kept for 90 days."}

each_program = pytest.mark.parametrize("name", ["claude", "codex", "gemini"])


@pytest.fixture
def agent(repo, tmp_path, monkeypatch):
    repo.write({"notes/a.md": note(EXPORTS), "notes/b.md": note(REFUNDS)})
    fake = FakeAgent(tmp_path / "agent", monkeypatch)
    yield fake
    assert list(fake.temporary.iterdir()) == []


@pytest.fixture
def alive(agent):
    """A FIFO that the program's children hold open. It ends once they are all gone."""
    os.mkfifo(agent.path / "alive")
    return agent.path / "alive"


def distill(repo, name="claude", *options):
    return repo.run("distill", "--source", "notes", "--json", "--judge", name, *options)


def spawn_distill(repo, **options):
    return repo.spawn("distill", "--source", "notes", "--judge", "claude", **options)


def assert_ends(fifo):
    subprocess.run(["cat"], stdin=fifo, check=True, timeout=60, capture_output=True)


@each_program
def test_an_answer_becomes_a_proposal_and_is_asked_for_once(repo, agent, name, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    monkeypatch.setenv("TRUELORE_JUDGE_KEY", "for-an-endpoint")
    agent.will(answer={"insights": [INSIGHT]})
    first, second = (distill(repo, name, "--dry-run") for _ in range(2))
    assert [each["text"] for each in first.json["proposals"]] == [EXPORTS]
    assert first.json["judge"] == name and second.json == first.json
    budget = f"Asking {name}, within a budget of 200,000 tokens (TRUELORE_JUDGE_BUDGET).\n"
    assert first.err.startswith(budget) and (first.err + second.err).count("budget") == 1
    asked, _ = agent.questions
    assert EXPORTS in asked["stdin"] and "bank" not in " ".join(asked["arguments"])
    assert asked["files"] == [] and Path(asked["cwd"]).is_relative_to(agent.temporary.resolve())
    assert asked["env"]["TRUELORE_HOOKS"] == "0"
    assert not asked["env"].keys() & {"CLAUDECODE", "TRUELORE_JUDGE_KEY"}


@each_program
def test_the_reported_usage_spends_the_budget_even_on_a_bad_answer(repo, agent, name):
    agent.will(answer={"verdict": "fine"}, tokens=199_000)
    result = distill(repo, name)
    assert (result.code, result.json["bad_answers"], len(agent.questions)) == (2, 1, 1)
    assert "allows no more" in result.err


def test_the_variables_choose_the_program_and_its_model(repo, agent, monkeypatch):
    monkeypatch.setenv("TRUELORE_JUDGE", "Codex")
    monkeypatch.setenv("TRUELORE_JUDGE_MODEL", "--yolo")
    assert repo.distill()["judge"] == "codex:--yolo"
    assert [each for each in agent.questions[0]["arguments"] if "yolo" in each] == [
        "--model=--yolo"
    ]


@each_program
@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("error: unknown option '--safe-mode'", "npm install -g"),
        ("error: unexpected argument '--ephemeral' found", "too old"),
        ("Unknown arguments: skip-trust, skipTrust", "too old"),
        ("\x1b[31mInvalid API key\x1b[0m", "is not logged in (Invalid API key); run `"),
        ("You've hit your weekly limit", "when the limit resets"),
        ("Segmentation fault near ghp_" + "a1B2" * 9, "works by itself"),
        ("", "exit code 3"),
    ],
)
def test_a_failure_is_explained_and_stops_the_run(repo, agent, name, said, advice):
    agent.will(err=said, out="", code=3)
    result = distill(repo, name)
    assert (result.code, len(agent.questions)) == (2, 1)
    assert advice in result.err and "a1B2" not in result.err


@each_program
@pytest.mark.parametrize("out", ["Hello!", "[1, 2]", '{"type": []}', '{"type": "result'])
def test_output_of_another_shape_stops_the_run(repo, agent, name, out):
    agent.will(out=out)
    result = distill(repo, name)
    assert (result.code, len(agent.questions)) == (2, 1) and f"{name} failed" in result.err


@pytest.mark.parametrize(
    "behaviour",
    [
        {"out": '{"type": "result", "is_error": true, "result": "Prompt is too long"}', "code": 1},
        {"answer": {"insights": [INSIGHT | {"key": "\ud83d"}]}},
    ],
)
def test_one_bad_question_does_not_stop_the_next(repo, agent, behaviour):
    agent.will(**behaviour)
    result = distill(repo)
    assert (result.code, result.json["bad_answers"], result.json["proposals"]) == (1, 2, [])


def test_a_missing_program_is_named_with_its_package(folder, monkeypatch):
    folder.write({"notes/a.md": note(EXPORTS), "gemini": "#!/bin/sh\n"})
    (folder.path / "gemini").chmod(0o755)
    monkeypatch.chdir(folder.path)
    monkeypatch.setenv("PATH", ".")  # The project's own file of that name is not it.
    result = distill(folder, "gemini")
    assert result.code == 2 and "npm install -g @google/gemini-cli" in result.err


def test_a_program_that_cannot_start(repo, agent):
    (agent.path / "claude").write_text("#!/no/such/interpreter\n")
    result = distill(repo)
    assert result.code == 2 and "claude could not be run" in result.err


def test_a_program_that_never_answers(repo, agent, monkeypatch):
    monkeypatch.setenv("TRUELORE_JUDGE_TIMEOUT", "0.2")
    agent.will(hang=True)
    result = distill(repo)
    assert result.code == 2 and "raise TRUELORE_JUDGE_TIMEOUT" in result.err


@pytest.mark.parametrize(("behaviour", "code"), [({}, 0), ({"flood": True, "hang": True}, 2)])
def test_no_process_outlives_a_question(repo, agent, alive, behaviour, code):
    repo.write({"notes/b.md": None})
    agent.will(children=True, **behaviour)
    with spawn_distill(repo) as process, alive.open() as fifo:
        assert process.wait(60) == code
        assert_ends(fifo)


@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, -15), (signal.SIGHUP, -1)]
)
def test_no_process_outlives_a_signal(repo, agent, alive, number, code):
    agent.will(children=True, hang=True)

    def heed():  # The test runner may have been started with the signal ignored.
        signal.signal(number, signal.SIG_DFL)

    with spawn_distill(repo, preexec_fn=heed) as process, alive.open() as fifo:
        assert fifo.readline() == "started\n"
        process.send_signal(number)
        assert process.wait(60) == code and "Traceback" not in process.stderr.read()
        assert_ends(fifo)


def test_only_a_command_in_the_foreground_starts_it(repo, agent, monkeypatch):
    monkeypatch.setenv("TRUELORE_JUDGE", "claude")
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")  # Background jobs run before this goes on.
    repo.commit(CONFLICT | {"more/c.md": "Logs are kept for 60 days."})
    repo.report("source", "add", "more")
    conversation = Agent(repo)
    conversation.fire("start", source="startup")
    conversation.fire("request", prompt="How long are logs kept?")
    commit_fix(repo)
    conversation.fire("turn")
    repo.run("refresh")
    for options in ((), ("--background",)):
        assert repo.run("pulse", "--json", "--force", *options).json["judge"] == "rules"
    call = {"name": "propose", "arguments": {"note": "It failed because the key had no locale."}}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    with repo.spawn("mcp", stdin=subprocess.PIPE) as server:
        for number, (method, given) in enumerate([("initialize", hello), ("tools/call", call)]):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": given}
            print(json.dumps(request), file=server.stdin, flush=True)
            assert not json.loads(server.stdout.readline())["result"].get("isError")
        server.stdin.close()
    refused = repo.run("pulse", "--background", "--judge", "claude")
    assert refused.code == 2 and "only in the foreground" in refused.err
    assert agent.questions == []
    agent.will(answer=NO_CONFLICT)
    assert repo.run("pulse", "--json", "--force", "--judge", "claude").json["judge"] == "claude"
    assert "30 days" in agent.sent


def test_a_login_that_replaced_its_link_reaches_codexs_home(repo, agent, home):
    home.write({".codex/AGENTS.md": "Be brief.", ".codex/auth.json": "old"})
    (home.path / ".codex/auth.json").chmod(0o600)
    agent.will(new_login="renewed", code=1)
    distill(repo, "codex")
    assert home.read(".codex/auth.json") == "renewed"
    assert (home.path / ".codex/auth.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("keyring", [False, True])
def test_codex_keeps_its_home_if_the_login_needs_it(repo, agent, home, keyring):
    home.write({".codex/AGENTS.md": "Be brief."})
    agent.will(keyring=keyring)
    assert distill(repo, "codex").code == 0
    assert ("CODEX_HOME" in agent.questions[0]["env"]) != keyring


def test_damaged_settings_of_gemini_are_named(repo, agent, home):
    home.write({".gemini/settings.json": '{"security":'})
    result = distill(repo, "gemini")
    assert result.code == 2 and "settings.json cannot be read: line 1" in result.err


@pytest.mark.parametrize("text", ["a@b costs $5", "\uff20all", "\uff20all or a@b"])
def test_a_quote_survives_the_disarming_of_mentions(text):
    sent = mentions.disarmed(f"/run {text}.", "@$")
    assert not {"@", "$"} & set(sent) and sent[0].isalpha()
    quote = sent.partition("/run ")[2].rstrip(".")
    assert mentions.restored({"quotes": [quote]}, f"/run {text}.", "@$") == {"quotes": [text]}
