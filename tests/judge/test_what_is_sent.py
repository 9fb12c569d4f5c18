"""Secrets, retracted text and restricted classes, on every command's way to a language model."""

import json

import pytest
from conflict_answers import NO_CONFLICT
from fake_agent import FakeAgent
from lessons import EXPORTS, FIX, commit_fix, note
from scripted import endpoint, said
from vaults import policy

from truelore.project import tombstones
from truelore.project.project import Project
from truelore.text import sentence_hashes

TOKEN = "ghp_" + "a1B2" * 9
RETRACTED = "Invoices from Zebrafinch Bank crash the import when they lack a currency."
HR = ("--access", "hr")
WITHHELD = "is not sent to a coding agent"


class AgentJudge:
    def __init__(self, fake):
        self._fake = fake

    def answers(self, answer):
        self._fake.will(answer=answer)

    @property
    def sent(self):
        return self._fake.sent


class EndpointJudge:
    def __init__(self, server):
        self._server = server

    def answers(self, answer):
        self._server.script = [said(answer)] * 20

    @property
    def sent(self):
        return json.dumps([body for *_, body in self._server.requests])


@pytest.fixture
def agent(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUELORE_JUDGE", "claude")
    return AgentJudge(FakeAgent(tmp_path / "agent", monkeypatch))


@pytest.fixture
def api(monkeypatch):
    with endpoint(monkeypatch) as server:
        yield EndpointJudge(server)


@pytest.fixture(params=["agent", "api"])
def judge(request):
    return request.getfixturevalue(request.param)


def retract(repo, text=RETRACTED):
    """As when a teammate's tombstone arrives, and the text is still here."""
    with Project(str(repo.path)) as project:
        tombstones.add(project, sentence_hashes.of_text(text))


def restrict(repo, files):
    repo.commit(files)
    repo.report("source", "add", "hr", *HR)
    repo.commit()


def assert_clean(judge, wanted):
    assert wanted in judge.sent
    assert "zebrafinch" not in judge.sent.lower() and TOKEN not in judge.sent


def test_distill(repo, judge):
    wrapped = RETRACTED.replace("Bank ", "Bank\n")
    filler = "word " * 1580  # A long note is cut at the line's end, inside the sentence.
    repo.write({"notes/a.md": f"{filler}. {wrapped} {filler}.\n\n{EXPORTS} The token is {TOKEN}"})
    retract(repo)
    judge.answers({"insights": []})
    repo.distill()
    assert_clean(judge, EXPORTS)


def test_compound(repo, judge):
    lines = RETRACTED.replace(" ", "\n")  # A hunk shows only a part of the sentence.
    repo.commit({"old.md": f"Intro.\n\n{lines}\n", "edited.md": "Intro.\n", "MEMORY.md": RETRACTED})
    start = commit_fix(repo, "Start")
    repo.write({"old.md": repo.read("old.md").replace("Intro", "Hello"), "ci.sh": f"T={TOKEN}\n"})
    commit_fix(repo, f"{FIX}\n{RETRACTED}")
    retract(repo)
    judge.answers({"learnings": []})
    repo.report("compound", "--since", start, "--note", f"{RETRACTED} It took a day.")
    assert_clean(judge, "+value = 1")


def test_compound_with_an_edit_that_is_not_committed(repo, judge):
    head, tail = RETRACTED.replace(" ", "\n").rsplit("\n", 9)[0], RETRACTED.split(" ", 3)[3]
    repo.commit({"a.md": "\n".join(["Orders", *tail.split()])})
    commit_fix(repo)
    repo.write({"a.md": "\n".join([head, *tail.split()])})
    retract(repo)
    judge.answers({"learnings": []})
    repo.report("compound", "--note", "It took a day.")
    assert_clean(judge, "+value = 1")


@pytest.mark.parametrize("command", [("conflicts",), ("pulse", "--judge")])
def test_conflicts_and_pulse(repo, judge, command):
    limits = [f"Zebrafinch exports are limited to {n} rows a day." for n in (100, 500)]
    files = [f"# Logs {TOKEN}\n\nLogs are kept for {n} days.\n" for n in (30, 90)]
    repo.commit({"a.md": f"{files[0]}\n{limits[0]}", "b.md": f"{files[1]}\n{limits[1]}"})
    retract(repo, limits[0])
    judge.answers(NO_CONFLICT)
    name = ["claude" if isinstance(judge, AgentJudge) else "openai"] if command[1:] else []
    repo.run(*command, *name)
    assert_clean(judge, "90 days")


def test_a_new_fact_and_a_policy(vault, judge):
    rules = [f"Zebrafinch deploys must have {n} approvals." for n in (2, 3)]
    vault.put({"a.md": "Logs are kept for 90 days."})
    vault.write({"companies/acme/policies/a.md": policy("a", rules[0])})
    vault.write({"core/policies/b.md": policy("b", rules[1].replace("Zebrafinch d", "D"))})
    retract(vault, rules[0])
    judge.answers(NO_CONFLICT)
    name = "claude" if isinstance(judge, AgentJudge) else "openai"
    vault.run("pulse", "--company", "acme", "--judge", name, "--fact", "Logs are kept for 30 days.")
    assert_clean(judge, "30 days")


def test_ask(repo, judge):
    repo.write({"a.md": f"{RETRACTED}\n\nInvoices are imported daily, with the token {TOKEN}"})
    retract(repo)
    judge.answers({"sentences": []})
    question = RETRACTED.replace(" crash", "\ncrash")
    repo.run("ask", f"When are invoices imported? {question}")
    assert_clean(judge, "imported daily")


def test_restricted_notes_go_to_an_endpoint_with_the_class(repo, api):
    restrict(repo, {"hr/pay.md": note("Zebrafinch salaries must be paid monthly.")})
    api.answers({"insights": []})
    repo.report("distill", "--source", "hr")
    assert "Zebrafinch" not in api.sent
    repo.report("distill", "--source", "hr", *HR)
    assert "Zebrafinch" in api.sent


def test_restricted_notes_never_go_to_an_agent(repo, agent):
    restrict(repo, {"hr/pay.md": note("Zebrafinch pays monthly."), "notes/a.md": note(EXPORTS)})
    (repo.path / "notes/link.md").symlink_to("../hr/pay.md")
    result = repo.run("distill", "--source", ".", *HR)
    assert result.code == 0 and result.err.count(WITHHELD) == 1
    assert_clean(agent, EXPORTS)


def test_restricted_memory_and_diffs_go_to_no_judge(repo, judge):
    fact = "Zebrafinch invoices without a currency crash the legacy import."
    restrict(repo, {"hr/pay.md": fact, "MEMORY.md": "See [pay](hr/pay.md)."})
    repo.write({"hr/more.md": fact})
    commit_fix(repo)
    judge.answers({"learnings": []})
    repo.report("compound", *HR)
    assert_clean(judge, "+value = 1")


def test_rules_alone_compare_restricted_documents(repo, agent):
    public = {"a.md": "Logs are kept for 30 days.", "b.md": "Logs are kept for 90 days."}
    restrict(repo, public | {"hr/logs.md": "Logs are kept for 4711 days."})
    agent.answers(NO_CONFLICT)
    result = repo.run("conflicts", *HR)
    assert "4711" in result.out and WITHHELD in result.err
    assert "90 days" in agent.sent and "4711" not in agent.sent


def test_ask_quotes_a_restricted_answer_and_sends_only_public_passages(repo, agent, tmp_path):
    repo.commit({"a.md": "# Refunds\n\nRefunds are paid within 14 days."})
    (tmp_path / "outside").mkdir()
    text = "# Bonuses\n\nBonuses are paid every Zebrafinch day. Refunds have no part in them.\n"
    (tmp_path / "outside/pay.md").write_text(text)
    repo.report("source", "add", tmp_path / "outside", *HR)
    repo.report("refresh")
    agent.answers({"sentences": []})
    quoted = repo.run("ask", "When are bonuses paid?", *HR)
    assert "Zebrafinch" in quoted.out and WITHHELD in quoted.err and not agent.sent
    repo.run("ask", "How soon are refunds paid?", *HR)
    assert_clean(agent, "14 days")
