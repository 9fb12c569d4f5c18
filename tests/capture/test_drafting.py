"""Which words of a message or a note fill which field of a draft, and when none do."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truelore.judge.base import Excerpt, Work
from truelore.judge.local import drafting
from truelore.judge.local.patterns import postmortem

SYMPTOM = "Old invoices failed to load."
CAUSE = "The importer skipped legacy currencies."
REMEDY = "Register legacy currencies at start-up."
LINKED = "The importer skipped legacy currencies, so old invoices failed to load."
PATHS = ["billing/totals.py", "CHANGELOG.md", "tests/test_totals.py"]


def judged(message, note=""):
    passages = [Excerpt("commit", "c1", message, 1, PATHS, PATHS[2:])]
    passages += [Excerpt("person", "--note", note, 1, PATHS, PATHS[2:])] if note else []
    return drafting.draft(Work(passages, PATHS, PATHS[2:], ""))


def fields(message, note=""):
    (found,) = judged(message, note).ranked
    return found.symptoms, found.root_cause, found.solution


@pytest.mark.parametrize(
    "body",
    [
        f"{LINKED}\n\n{REMEDY} This prevents double counting. Add a test for the crash.",
        f"Old invoices failed to load because the importer skipped legacy currencies. {REMEDY}",
        f"{CAUSE} As a result, old invoices failed to load. {REMEDY}",
        f"## Problem\n\n{SYMPTOM}\n\n## Root cause\n\n{CAUSE}\n\n## Fix\n\n{REMEDY}",
        f"Symptom: {SYMPTOM} Cause: {CAUSE} Fix: {REMEDY}",
        f"Fixes a bug where old invoices failed to load.\n\nCause: {CAUSE}\n\n{REMEDY}",
    ],
)
def test_each_field_gets_its_own_words(body):
    assert fields(f"fix: legacy invoices\n\n{body}") == ([SYMPTOM], CAUSE, REMEDY)
    assert fields("Fix imports", note=body) == ([SYMPTOM], CAUSE, REMEDY)


@pytest.mark.parametrize(
    "body",
    [
        "The client advertises five requests, but registers no handler. The server crashes.",
        f"{LINKED} The table is only filled on first use. {REMEDY}",
        f"The table is filled lazily, so it is cheap. {REMEDY}",
        "Refuse writes through links.\n\nDocument the corrupt entries.",
        "The loader fails for nested tables whose parent was declared in another schema file.",
    ],
)
def test_a_message_that_cannot_be_taken_apart_is_left_to_another_judge(body):
    found = judged(f"fix: harden setup\n\n{body}")
    assert (found.ranked, found.undecided) == ([], ["Harden setup"])


@pytest.mark.parametrize(
    ("rest", "remedy"),
    [
        ("Always put the language in a key.", "Always put the language in a key."),
        ("We added the language.", "We added the language."),
        ("", "See the change to `billing/totals.py`."),
    ],
)
def test_a_note_opens_with_its_symptom(rest, remedy):
    cause = "The cause was that the key left the language out, so one visitor filled the cache."
    note = f"German users saw English pages. {cause} {rest}"
    assert fields("Fix the cache key", note) == (["German users saw English pages."], cause, remedy)


def test_a_note_without_a_symptom_leaves_it_open():
    assert fields("Fix the key", "It failed because the key left out the locale.")[0] == []


@pytest.mark.parametrize("symptom", ["Retry counts failed to add up.", "Sort failed on old rows."])
def test_a_leading_noun_is_not_an_imperative(symptom):
    assert fields(f"Fix imports\n\n{symptom} Cause: {CAUSE}\n\n{REMEDY}")[0] == [symptom]


@pytest.mark.parametrize(
    ("subject", "solution"),
    [
        ("Fix the crash on old invoices", "See the change to `billing/totals.py`."),
        ("fix: old invoices showed no total (#12)", "See the change to `billing/totals.py`."),
        ("fix(billing): register legacy currencies (#12)", "Register legacy currencies"),
    ],
)
def test_the_subject_is_the_solution_only_if_it_describes_one(subject, solution):
    assert fields(f"{subject}\n\n{LINKED}")[2] == solution


def test_the_subject_may_name_the_symptom():
    found = fields(f"Fix the crash on old invoices\n\nCause: {CAUSE}\n\n{REMEDY}")
    assert found == (["The crash on old invoices."], CAUSE, REMEDY)


def test_a_wrapped_line_that_looks_like_a_label_stays_in_its_sentence():
    cause = (
        "The crash happened because the default policy of the manager makes the\n"
        "process a daemon: it has no terminal."
    )
    assert fields(f"Fix it\n\n{SYMPTOM} {cause}\n\n{REMEDY}")[1] == cause.replace("\n", " ")


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        ("Always keep amounts in cents", "Constraint"),
        ("Always run the export before a release", "Workflow"),
        ("We chose integer cents", "Decision"),
    ],
)
def test_work_that_fixes_nothing_is_typed_by_its_rule(rule, kind):
    (found,) = judged(f"Keep cents\n\n{rule}, because the bank takes whole numbers.").ranked
    assert (found.type, found.solution, found.why) == (
        kind,
        f"{rule}.",
        "The bank takes whole numbers.",
    )


@pytest.mark.parametrize(
    ("sentence", "is_check"),
    [
        ("Verified by importing the whole archive.", True),
        ("I tested it against the staging bank.", True),
        ("All tests pass.", True),
        ("This has not been tested.", False),
        ("It should be verified on Windows.", False),
        ("Make sure the tests pass.", False),
        ("Reproduced with an empty file.", False),
        ("Only verified accounts may pay.", False),
        ("The tests passed a wrong flag.", False),
    ],
)
def test_a_check_counts_only_if_it_was_run(sentence, is_check):
    assert postmortem.states_check(sentence) == is_check


PIECES = [SYMPTOM, CAUSE, REMEDY, LINKED, " because ", ", so ", "Cause: ", "\n\n", "\n- ", *" (`:"]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.booleans())
def test_every_quote_is_the_authors(text, is_note):
    found = judged("Fix it", text) if is_note else judged(f"Fix it\n\n{text}")
    source = " ".join(f"Fix it {text}".split())
    assert all(" ".join(q.split()) in source for each in found.ranked for q in each.quotes)
