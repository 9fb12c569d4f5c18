"""Conflicts that a language model decides: the shortlist, verification, and kept verdicts."""

import json
from itertools import combinations

import handbooks
import pytest
from conflict_answers import conflict, naming
from hypothesis import given
from hypothesis import strategies as st

from truelore.conflicts import question
from truelore.conflicts.statements import Statement
from truelore.project import editions

LEAVE = "Every employee is entitled to 20 days of paid vacation."
HOLIDAY = "Staff receive five weeks off work annually."
OLD, NEW = "Refunds are paid within 14 days.", "Refunds are paid within 30 days."


def tasks(repo, *arguments):
    result = repo.run("conflicts", *arguments, "--tasks", "-")
    assert result.code == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def answer(repo, asked, reply, *arguments):
    lines = (json.dumps({"id": task["id"], "answer": reply(task["prompt"])}) for task in asked)
    repo.write({"answers.jsonl": "\n".join(lines)})
    return repo.run("conflicts", *arguments, "--answers", "answers.jsonl", "--json").json


def on_leave(prompt):
    return naming(prompt, "20 days", "five weeks")


def test_a_pair_with_no_word_in_common_is_found_by_meaning(repo, model):
    repo.write(handbooks.pages(10) | {"a.md": LEAVE, "b.md": HOLIDAY})
    assert repo.report("conflicts", "a.md")["conflicts"] == []
    (found,) = answer(repo, tasks(repo), on_leave)["conflicts"]
    assert (found["a"]["text"], found["kind"], found["judge"]) == (LEAVE, "meaning", "file")
    assert "different values" in repo.run("review", "show", found["id"]).out


def test_without_the_embedding_model_it_says_so(repo):
    result = repo.write({"a.md": LEAVE, "b.md": HOLIDAY}).run("conflicts", "--tasks", "-")
    assert (result.out, "by their words alone" in result.err) == ("", True)


def test_two_statements_of_one_document(repo):
    repo.write({"AGENTS.md": f"# Rules\n\n- {OLD}\n- Be kind.\n- {NEW}\n"})
    (found,) = answer(repo, tasks(repo), lambda p: naming(p, "14 days", "30 days"))["conflicts"]
    assert (found["a"]["line"], found["b"]["line"]) == (3, 5)
    repo.report("review", "edit", found["id"], "--set", "keep=a")
    repo.accept_all()
    assert repo.read("AGENTS.md") == f"# Rules\n\n- {OLD}\n- Be kind.\n- {OLD}\n"


def test_a_fragment_is_shown_with_its_place(repo):
    table = "# Ledger\n\n| Property | Value |\n|---|---|\n| Owner | Finance |\n"
    (task,) = tasks(repo.write({"x/ledger.md": table, "b.md": "Legal is the ledger's owner."}))
    assert "[x/ledger.md > Ledger]\n2. Owner property Value is Finance." in task["prompt"]


@pytest.mark.parametrize(
    "sides",
    [
        ((1, "14 days"), (2, "60 days")),
        ((2, "14 days"), (1, "30 days")),
        ((1, "14 days"), (3, "30 days")),
        ((1, "14 days"), (0, "30 days")),
        ((1, "14 days"), (1, "14 days")),
        ((1, ""), (2, "")),
        ((1, "a.md"), (2, "b.md")),
    ],
)
def test_a_pair_whose_numbers_or_quotes_do_not_fit_is_left_out(repo, sides):
    report = answer(repo, tasks(repo.write({"a.md": OLD, "b.md": NEW})), lambda _: conflict(*sides))
    assert (report["conflicts"], repo.waiting()) == ([], [])
    assert any("do not fit" in notice for notice in report["notices"])


def test_a_verdict_outlives_other_edits_and_local_runs(repo, model):
    repo.write({"a.md": LEAVE, "b.md": HOLIDAY, "c.md": OLD, "d.md": NEW})
    assert len(repo.report("conflicts", code=1)["conflicts"]) == len(repo.waiting()) == 1
    asked = tasks(repo)
    repo.write({"a.md": f"Parking is free.\n\n{LEAVE}", "e.md": "Parking is never free."})
    report = answer(repo, asked, on_leave)
    assert (report["answers"]["refused"], len(report["answers"]["missing"])) == ([], 1)
    (task,) = tasks(repo)
    assert "Parking" in task["prompt"] and "vacation" not in task["prompt"]
    found = repo.report("conflicts", code=1)["conflicts"]
    assert [(each["a"]["line"], each["judge"]) for each in found if "20" in each["a"]["text"]] == [
        (3, "file")
    ]
    assert not any(OLD in each["a"]["text"] for each in found)  # The model cleared that one.
    by_rules = repo.report("conflicts", "--rules-only", code=1)["conflicts"]
    assert OLD in [each["a"]["text"] for each in by_rules]


def test_a_model_withdraws_what_rules_filed(repo):
    repo.write({"a.md": OLD, "b.md": NEW}).report("conflicts", code=1)
    defended = conflict((1, "14 days"), (2, "30 days"), "both hold")
    assert answer(repo, tasks(repo), lambda _: defended)["conflicts"] == repo.waiting() == []


def test_a_fact_is_compared_by_meaning_and_files_nothing(repo, model):
    repo.write(handbooks.pages(10) | {"a.md": LEAVE})
    report = answer(repo, tasks(repo, "--fact", HOLIDAY), on_leave, "--fact", HOLIDAY)
    assert (len(report["conflicts"]), repo.waiting()) == (1, [])
    assert repo.report("conflicts", "a.md")["conflicts"] == []


@pytest.mark.parametrize(
    "names", [("docs/a.md", "docs/v1/a.md"), ("companies/x/a.md", "companies/y/b.md")]
)
def test_old_manuals_and_other_companies_are_not_asked_about(repo, names):
    assert tasks(repo.write(dict(zip(names, (OLD, NEW), strict=True)))) == []


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), max_size=120))
def test_every_pair_ends_up_in_a_small_group(numbers):
    pairs = [
        tuple(Statement("a.md", n, "", "") for n in pair) for pair in numbers if len({*pair}) > 1
    ]
    groups = question.grouped(pairs)
    together = {frozenset(pair) for group in groups for pair in combinations(group, 2)}
    assert set(map(frozenset, pairs)) <= together
    assert all(1 < len(set(group)) == len(group) <= 12 for group in groups)
    assert [group for batch in question.batches(groups) for group in batch] == groups


@pytest.mark.parametrize(
    ("current", "copies"),
    [
        (["docs/a.md"], ["docs/v2/a.md", "docs/v2/gone.md", "docs/zh-CN/a.md"]),
        (["docs/10.0/a.md"], ["docs/9.0/a.md"]),
        (["docs/latest/a.md"], ["docs/1.x/a.md"]),
        (["site/en/a.md"], ["site/de/a.md", "site/it/a.md"]),
        (["README.md"], ["README.zh-CN.md", "README_ja.md"]),
        (["docs/ja/a.md", "docs/ja/b.md"], []),
        (["hr/a.md", "it/a.md", "ui/a.md", "a.md", "how-it.md", "how.md"], []),
        (["x/index.md", "x/v2/index.md", "x/v2/a.md", "x/v2/b.md"], []),
    ],
)
def test_the_copies_of_a_manual(current, copies):
    assert editions.copies([*current, *copies]) == set(copies)
