"""The Python API."""

import errno
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from folders import ROOT
from lessons import CAUSE, EXPORTS, commit_fix, note

import truelore
from truelore import Knowledge, TrueloreError, Verdict
from truelore.services import file_watch

FACT = {"text": EXPORTS, "category": "business-rules", "source": {"file": "notes/a.md"}}
LEARNING = {"title": "Invoices without a currency", "insight": CAUSE, "quotes": [CAUSE]}


@pytest.fixture
def knowledge(repo):
    repo.commit({"a.md": "Heron calls `add_tax()`.\n", "a.py": "def add_tax():\n    pass\n"})
    with Knowledge(repo.path) as opened:
        yield opened


@pytest.fixture
def settled(monkeypatch):
    """Files count as settled at once, so that only a real change makes a search start over."""
    monkeypatch.setattr("truelore.system.stat._FINE_TICK_NS", 0)


def found(knowledge, query):
    return [(hit.path, hit.verdict) for hit in knowledge.search(query, keywords=True)]


def test_importing_the_package_loads_nothing_else():
    script = "import sys, truelore; print(*(n for n in sys.modules if n.startswith('truelore')))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "truelore\n"


def test_every_public_name_exists_and_is_documented():
    manual = (ROOT / "docs/api.md").read_text()
    names = [name for name in truelore.__all__ if getattr(truelore, name)]
    assert [name for name in names if f"`{name}" not in manual] == []
    assert not hasattr(truelore, "Project")


def test_the_manuals_example_runs(repo, capsys, monkeypatch):
    repo.commit({"notes/monday.md": note(EXPORTS), "AGENTS.md": "Run `tools/a.py`.\n"})
    repo.commit({"tools/a.py": "x = 1\n"})
    repo.commit({"tools/a.py": None, "AGENTS.md": "See [the tool](tools/a.py).\n"})
    monkeypatch.chdir(repo.path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1])
    assert "AGENTS.md:1" in capsys.readouterr().out
    assert len(repo.waiting()) == 1


def test_check_gives_what_the_command_gives(repo, knowledge):
    assert knowledge.check() == []
    repo.commit({"a.py": "x = 1\n"})
    assert [each.as_json() for each in knowledge.check()] == repo.findings() != []
    assert knowledge.check(since="HEAD") == knowledge.check("a.py") == []
    repo.run("check", "--write-baseline")
    assert knowledge.check() == []
    with pytest.raises(TrueloreError, match="no such file"):
        knowledge.check("b.md")


@pytest.mark.parametrize("watched", [True, False])
def test_search_follows_every_change_at_once(repo, knowledge, monkeypatch, settled, watched):
    monkeypatch.setattr(file_watch, "_MAX_FOLDERS", 100 if watched else 0)
    assert found(knowledge, "heron") == [("a.md", Verdict.HOLDS)]
    repo.write({"a.md": "Egret calls `add_tax()`.\n"})
    assert (found(knowledge, "egret"), found(knowledge, "heron")) == ([("a.md", "holds")], [])
    repo.commit()
    assert found(knowledge, "egret") == [("a.md", "holds")]
    repo.write({"a.py": "x = 1\n"})
    assert found(knowledge, "egret") == [("a.md", "broken")]
    (repo.path / "new/deep").mkdir(parents=True)
    assert found(knowledge, "stork") == []
    repo.write({"new/deep/b.md": "A stork.\n"})
    assert found(knowledge, "stork") == [("new/deep/b.md", "unchecked")]
    os.rename(repo.path / "new", repo.path / "moved")
    assert found(knowledge, "stork") == [("moved/deep/b.md", "unchecked")]
    repo.write({".git/info/exclude": "moved\n"})
    assert found(knowledge, "stork") == []
    repo.write({"a.md": None})
    assert found(knowledge, "egret") == []


def test_an_edit_that_the_kernel_does_not_report_is_not_served(repo, knowledge, tmp_path, settled):
    os.link(repo.path / "a.md", tmp_path / "other-name.md")
    assert found(knowledge, "heron")
    (tmp_path / "other-name.md").write_text("An egret.\n")
    assert found(knowledge, "heron") == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports changes")
def test_a_repeated_search_starts_no_process(knowledge, monkeypatch, settled):
    first = found(knowledge, "heron")
    monkeypatch.setattr(subprocess, "Popen", None)
    assert found(knowledge, "heron") == first


def test_search_ranks_by_meaning_with_the_model(repo, knowledge, model, monkeypatch):
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    assert knowledge.search("heron")
    repo.write({"b.md": "Customers get their money back within a week.\n"})
    assert knowledge.search("refund policy")[0].path == "b.md"
    assert knowledge.search("refund policy", keywords=True) == []


def test_a_damaged_cache_is_rebuilt(repo, knowledge, cache):
    repo.hits("heron")
    for path in cache.rglob("*.db"):
        path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff"))
    assert found(knowledge, "heron") == [("a.md", "holds")]


def test_threads_may_share_it(knowledge):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: found(knowledge, "heron"), range(8)))
    assert answers == [[("a.md", "holds")]] * 8


def test_notices_are_logged_once(knowledge, caplog):
    knowledge.search("heron")
    knowledge.search("heron")
    assert caplog.text.count("Ranked by keywords alone") == 1


def test_proposals_are_verified_and_only_wait(repo, knowledge, home):
    settings = '{"auto_accept": true, "output": {"knowledge_base": "docs/base.md"}}'
    home.write({".claude/knowledge-loop.json": settings})
    repo.write({"notes/a.md": note(EXPORTS)})
    invented = FACT | {"text": "Exports must be zipped because the bank asks for it."}
    assert knowledge.propose(facts=[FACT], dry_run=True).proposals
    assert repo.waiting() == []
    outcome = knowledge.propose(facts=[FACT, invented])
    assert [item["id"] for item in repo.waiting()] == [each.id for each in outcome.proposals] != []
    assert "its quote is not in the note" in outcome.refused[0]
    assert "docs/base.md" not in repo.files()
    assert knowledge.propose(facts=[FACT]).notes == ["1 left out: already known or proposed"]


def test_a_learning_says_which_fields_are_open(repo, knowledge):
    commit_fix(repo)
    (made,) = knowledge.propose(learning=LEARNING | {"problem_type": "runtime_error"}).proposals
    assert (made.action, "root_cause" in made.open) == ("Needs More Evidence", True)


def test_a_note_alone_goes_to_the_local_judge(repo, knowledge):
    commit_fix(repo)
    assert knowledge.propose(note=CAUSE).proposals
    assert [item["judge"] for item in repo.waiting()] == ["local"]


def test_a_mistake_in_the_format_stores_nothing(repo, knowledge):
    commit_fix(repo)
    with pytest.raises(TrueloreError, match=r"facts\[0\]\.category: 'tips' is not one of"):
        learning = LEARNING | {"problem_type": "runtime_error"}
        knowledge.propose(learning=learning, facts=[FACT | {"category": "tips"}])
    assert repo.waiting() == []


def test_a_conflict_must_quote_two_statements_on_one_subject(repo, knowledge):
    texts = ["Refunds are paid within 5 days.", "Refunds take a month.", "Builds use make."]
    a, b, c = ({"file": f"{n}.md", "quote": text} for n, text in enumerate(texts))
    repo.commit({side["file"]: side["quote"] for side in (a, b, c)})
    others = [a, c, b | {"quote": "Refunds are instant."}, b | {"file": "a.py"}, b]
    outcome = knowledge.propose(conflicts=[{"a": a, "b": other} for other in others])
    causes = ["say the same", "no subject in common", "no statement", "not one of the project's"]
    assert all(cause in told for cause, told in zip(causes, outcome.refused, strict=True))
    assert [item["title"] for item in repo.waiting()] == ["0.md:1 and 1.md:1 disagree"]
    repo.run("conflicts")
    repo.report("review", "reject", outcome.proposals[0].id)
    assert knowledge.propose(conflicts=[{"a": b, "b": a}]).proposals == []


def test_a_lock_that_cannot_be_taken_is_an_error_and_not_a_refusal(repo, knowledge, monkeypatch):
    texts = ["Refunds are paid within 5 days.", "Refunds take a month."]
    a, b = ({"file": f"{n}.md", "quote": text} for n, text in enumerate(texts))
    repo.commit({side["file"]: side["quote"] for side in (a, b)})
    monkeypatch.setattr("fcntl.flock", Mock(side_effect=OSError(errno.ENOLCK, "No locks")))
    with pytest.raises(TrueloreError, match="cannot lock"):
        knowledge.propose(conflicts=[{"a": a, "b": b}])
