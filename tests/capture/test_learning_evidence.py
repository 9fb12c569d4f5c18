"""What `compound` takes for evidence: pull requests, verification, names and existing documents."""

import io
import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lessons import CAUSE, CODE, FIX, commit_fix

from truelore.capture.compound import descriptions, render
from truelore.capture.compound.learning import Learning
from truelore.review.proposal import Evidence

SYMPTOM = "Importing a legacy invoice crashed with a KeyError."
REMEDY = "Read the currency from the customer's account instead."
TITLE, _, BODY = FIX.partition("\n\n")
TEMPLATE = f"""<!-- Say what went wrong.
Thank you! -->
## Description

{BODY}
## Before you merge

- [x] Tested on my machine, because I am
  a careful person
- [ ] Documented

<!-- This is an auto-generated comment: notes by a robot -->
The robot thinks that it crashed because the moon was full.
<!-- end of auto-generated comment: notes by a robot -->

## Summary by Robot

### Bug fixes

The robot approves.
"""
DRAFT = {
    "title": "Legacy invoices crash the import",
    "insight": CAUSE,
    "problem_type": "runtime_error",
    "symptoms": [SYMPTOM],
    "root_cause": "`parse_total()` assumed a currency on every invoice.",
    "solution": REMEDY,
    "quotes": [CAUSE],
}
REGRESSION = "def test_legacy_invoice_without_currency():\n    assert parse_total({}) == 0\n"


def only(repo, *arguments):
    (found,) = repo.report("compound", *arguments)["proposals"]
    return found


def submit(repo, *arguments, code=0, **fields):
    repo.write({"p.json": json.dumps(DRAFT | fields)})
    return repo.report("compound", "--proposal", "p.json", *arguments, code=code)


def test_the_symptom_leads_a_teammate_to_the_learning(repo):
    commit_fix(repo, "Fix the page cache key")
    symptom, remedy = "German users saw English pages.", "Always put the language in a cache key."
    note = f"{symptom} The cause was that the key left the language out. {remedy}"
    found = only(repo, "--note", note)
    repo.accept_all()
    body = repo.read(found["location"]).split("\n---\n")[1]
    assert [body.count(each) for each in (symptom, "left the language out", remedy)] == [1, 1, 1]
    assert repo.paths("german users see english")[0] == found["location"]


@pytest.mark.parametrize("judge", ["local", "file"])
def test_a_fix_without_an_explanation_asks_for_one(repo, judge):
    commit_fix(repo, "Fix the import\n\nCloses #12\n\nSigned-off-by: A <a@example.com>")
    arguments = []
    if judge == "file":
        asked = repo.run("compound", "--tasks", "-")
        assert "no explanation" in asked.err
        answer = {"id": json.loads(asked.out)["id"], "answer": {"learnings": []}}
        arguments = ["--answers", repo.write({"a.jsonl": json.dumps(answer)}).path / "a.jsonl"]
    out = repo.run("compound", *arguments).out
    assert all(each in out for each in ("no explanation", "--note", "Needs More Evidence"))
    assert "routine" not in out


def test_the_local_judge_names_the_judges_that_can_decide(repo):
    commit_fix(repo, "Fix totals\n\nThe table is filled lazily. Old rows come first. Sort them.")
    assert all(way in repo.run("compound").out for way in ("--note", "--judge claude", "--tasks"))
    assert (repo.report("compound")["undecided"], repo.waiting()) == (["Fix totals"], [])


@pytest.mark.parametrize(
    "data",
    [
        f"# {TITLE}\n\n{TEMPLATE}".encode(),
        f"# {TITLE}\n\n{TEMPLATE}".replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps({"title": TITLE, "body": TEMPLATE.replace("\n", "\r\n")}).encode("utf-16"),
    ],
    ids=["markdown", "bom and crlf", "json"],
)
def test_a_pull_request_explains_the_work(repo, data):
    commit_fix(repo, "wip")
    repo.write({"pr.md": data})
    prompt = json.loads(repo.run("compound", "--pr", "pr.md", "--tasks", "-").out)["prompt"]
    assert CAUSE in prompt
    assert not any(each in prompt for each in ("obot", "Thank", "careful", "you merge"))
    found = only(repo, "--pr", "pr.md")
    told = [found[key] for key in ("title", "symptoms", "root_cause", "solution", "confidence")]
    assert told == [TITLE, [SYMPTOM], CAUSE, REMEDY, "Medium"]
    (repo.path / "pr.md").unlink()
    assert "- The pull request" in repo.read(repo.accept_all()[0]["files"][0])


def test_quotes_are_verified_against_a_pull_request(repo, monkeypatch):
    commit_fix(repo, "wip")
    assert submit(repo, code=1)["stopped"]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEMPLATE.encode())))
    assert submit(repo, "--pr", "-", "--dry-run")["action"] == "Create"
    repo.write({"pr.md": TEMPLATE})
    assert submit(repo, "--pr", "pr.md", code=1, quotes=["the moon was full"])["stopped"]


def test_a_pull_request_and_its_commit_give_one_learning(repo):
    commit_fix(repo)
    report = repo.write({"pr.md": f"# {FIX}"}).report("compound", "--pr", "pr.md")
    assert (len(report["learnings"]), report["deferred"]) == (1, [])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "cannot read the description"),
        (b'{"title": "Fix"}', "no text under `body`"),
        (b'{"title": ', "not valid JSON"),
        (b"\x00\x01\x02" * 9, "binary"),
        (b"x" * (2 << 20), "larger than 1 MB"),
    ],
    ids=["missing", "no body", "cut off", "binary", "large"],
)
def test_a_bad_description_is_explained(repo, data, message):
    commit_fix(repo)
    result = repo.write({"pr.txt": data} if data else {}).run("compound", "--pr", "pr.txt")
    assert (result.code, "pr.txt" in result.err, message in result.err) == (2, True, True)


def test_two_options_cannot_both_read_standard_input(repo):
    assert "Give --pr a file" in repo.run("compound", "--pr", "-", "--answers", "-").err


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_a_merge_carries_its_description(repo, how):
    repo.commit(CODE)
    repo.git("switch", "-qc", "work")
    commit_fix(repo, "wip")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-commit", how, "work")
    opening = "Merge pull request #7 from team/work\n\n" if how == "--no-ff" else ""
    repo.git("commit", "-qm", f"{opening}{TITLE} (#7)\n\n{TEMPLATE}")
    found = only(repo)
    assert (found["title"], found["root_cause"]) == (TITLE, CAUSE)
    assert repo.accept_all()[0]["state"] == "accepted"


def test_a_log_keeps_what_looks_like_a_template():
    log = "```\n<!-- seen -->\n- [ ] seen\n# seen\n```"
    assert descriptions.authored(f"It printed `<!--`:\n\n{log}") == f"It printed `<!--`:\n\n{log}"


PIECES = ["<!--", "-->", "<!-- a -->", "<!-- /a -->", "- [ ] ", "## ", "```", "word", " ", "\n"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_cleaning_a_description_adds_no_text(text):
    for paragraph in descriptions.authored(text).split("\n\n"):
        assert " ".join(paragraph.split()) in " ".join(text.split())


@pytest.mark.parametrize("judge", ["local", "agent"])
@pytest.mark.parametrize(
    ("added", "said", "expected"),
    [
        (REGRESSION, "", "High"),
        ("", "Verified by importing the whole archive.", "High"),
        ("", "", "Medium"),
        ("# Legacy invoices have no currency.\n", "", "Medium"),
        ("def test_colour():\n    assert paint() == 'red'\n", "", "Medium"),
        ("", "Not tested with the whole archive.", "Medium"),
        ("", "Tested: yes", "High"),
        ("", "Verified locally. The crash is still there.", "Medium"),
        (REGRESSION, "Tested: no", "Medium"),
    ],
)
def test_high_confidence_needs_verification(repo, judge, added, said, expected):
    repo.commit(CODE)
    repo.write({"tests/test_totals.py": CODE["tests/test_totals.py"] + added})
    commit_fix(repo, f"{FIX}\n{said}")
    claimed = "Verified by importing a legacy invoice."
    report = repo.report("compound") if judge == "local" else submit(repo, verification=claimed)
    assert report["proposals"][0]["confidence"] == expected


@pytest.mark.parametrize(
    "fields",
    [
        {"quotes": ["the crash happened because parse_total() assumed"]},
        {"quotes": ["The crash happened because ... every invoice has a currency."]},
        {"quotes": [CAUSE, "value = 1"]},
        {"insight": "Treat a currency as optional wherever old invoices are read."},
        {"solution": "In all three places, take the currency from the customer's account."},
    ],
)
def test_a_faithful_draft_survives(repo, fields):
    commit_fix(repo)
    assert submit(repo, **fields)["action"] == "Create"
    assert repo.accept_all()[0]["state"] == "accepted"


@pytest.mark.parametrize(
    "cause",
    [
        "Importing a legacy invoice crashed because two workers raced for a lock.",
        "A legacy invoice has a corrupted header after the import.",
        "`parse_total()` assumed that every invoice has a currency on Windows.",
        "`parse_total()` assumed that every invoice has 3 currencies.",
        CAUSE.replace("assumed", "never assumed"),
        "The cache served stale exchange rates.",
        SYMPTOM,
    ],
)
def test_an_invented_cause_is_left_open(repo, cause):
    commit_fix(repo, f"{FIX}\nAt first we thought that the cache served stale exchange rates.")
    assert submit(repo, root_cause=cause)["proposals"][0]["open"] == ["root_cause"]


def test_a_model_may_repeat_a_name_from_outside_the_project(repo):
    message = FIX.replace("parse_total", "money_format")
    commit_fix(repo, message)
    cause = CAUSE.replace("parse_total", "money_format")
    (found,) = submit(repo, insight=cause, root_cause=cause, quotes=[cause])["proposals"]
    assert "author's word" in found["limitations"][0]
    assert (repo.accept_all()[0]["state"], repo.broken()) == ("accepted", [])


def test_an_agents_own_note_vouches_only_for_the_symptom(repo):
    commit_fix(repo)
    seen = "The import crashed in `customer_hook()`."
    assert submit(repo, "--note", seen, "--dry-run", symptoms=[seen], quotes=[seen, CAUSE])[
        "proposals"
    ]
    assert submit(repo, "--note", seen, code=1, solution="Call `customer_hook()`.")["stopped"]


def test_a_name_that_was_removed_since_the_work_stops_it(repo):
    fix = commit_fix(repo)
    repo.commit({"billing/totals.py": "def total():\n    pass\n"})
    assert "parse_total" in submit(repo, "--commit", fix, code=1)["stopped"][0]["reason"]


TOLD = {
    "AGENTS.md": f"# Rules\n\n- Be kind.\n- {CAUSE} {REMEDY}\n",
    "help/troubleshooting.rst": f"KeyError\n========\n\n\n{SYMPTOM}\n\n{CAUSE}\n",
    "docs/faq.md": f"# Imports\n\n## Cause\n{CAUSE}\n\n## Fix\n\n{REMEDY}\n".encode("utf-16"),
}


@pytest.mark.parametrize("path", TOLD)
def test_a_learning_that_any_document_tells_is_not_proposed_again(repo, path):
    repo.commit(CODE | {path: TOLD[path], "docs/binary.md": b"\x00\xff" * 9})
    commit_fix(repo)
    before = repo.snapshot()
    report = repo.report("compound")
    assert (report["action"], report["existing"][0].partition(":")[0]) == ("Ignore", path)
    assert f"{report['existing'][0]} already says so" in repo.run("compound").out
    assert repo.snapshot() == before


REWORDED = (
    "`parse_total()` must not assume that an invoice has a currency: read it from the customer's "
    "account, or the import will crash."
)


def test_a_reworded_learning_is_found_by_its_meaning(repo, model):
    repo.commit(CODE | {"CONTRIBUTING.md": REWORDED})
    commit_fix(repo)
    assert repo.report("compound")["existing"] == ["CONTRIBUTING.md:1"]


def test_a_reworded_cause_is_told_from_an_invented_one(repo, model):
    commit_fix(repo)
    reworded = "`parse_total()` took a currency for granted on every single invoice."
    invented = "`parse_total()` overflowed on a big invoice total."
    actions = [submit(repo, "--dry-run", root_cause=c)["action"] for c in (reworded, invented)]
    assert actions == ["Create", "Needs More Evidence"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/faq.md", f"{SYMPTOM} That happens when the header row is missing. Export it again."),
        ("CONTRIBUTING.md", REWORDED),  # Without the embedding model.
        ("CHANGELOG.md", f"- {SYMPTOM} {CAUSE}"),
        ("docs/old.md", f"---\nstatus: superseded\n---\n\n{SYMPTOM} {CAUSE}"),
    ],
)
def test_a_related_document_is_named_and_suppresses_nothing(repo, path, text):
    repo.commit(CODE | {path: text})
    commit_fix(repo)
    found = only(repo)
    assert (found["action"], found["existing"][0].partition(":")[0]) == ("Create", path)
    repo.accept_all()
    assert repo.read(path) == text


def test_a_candidate_of_an_older_release_can_still_be_edited(repo):
    commit_fix(repo)
    found = only(repo)
    stored = json.loads(repo.read(found["candidate"]))
    learning = Learning.from_json(stored["truelore"]["learning"])
    quotes = [Evidence(**each) for each in stored["truelore"]["evidence"]]
    older = render.body(learning, quotes, with_repeats=True)
    assert (older.count(SYMPTOM), stored["body_text"].count(SYMPTOM)) == (2, 1)
    repo.write({found["candidate"]: json.dumps(stored | {"body_text": older})})
    repo.report("review", "edit", found["id"], "--set", "guidance=Expect gaps.")
    assert "Expect gaps." in repo.read(repo.accept_all()[0]["files"][0])


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Tested: no", "Medium"),
        ("verified: no", "Medium"),
        ("tested and the warning is still there", "Medium"),
        ("Ran pytest, 2 failed", "Medium"),
        ("Ran pytest, all green", "High"),
        ("tested on staging. works now", "High"),
    ],
)
@pytest.mark.parametrize("form", ["symptom: {} cause: {} fix: {}. {}", "{}\n{}\n{}\n{}"])
def test_a_check_in_a_note_must_have_passed(repo, form, said, expected):
    commit_fix(repo, "Fix it")
    found = only(repo, "--note", form.format("import crashed", "no currency", "added one", said))
    assert (found["solution"], found["confidence"]) == ("Added one.", expected)
