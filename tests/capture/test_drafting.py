"""Which sentence of a commit message fills which field of a draft."""

import pytest

from truelore.judge.base import Excerpt, Work
from truelore.judge.local import drafting

CAUSE = "The importer did not register legacy currencies, so each old invoice failed to load."
PATHS = ["billing/totals.py", "CHANGELOG.md", "tests/test_totals.py"]


def drafts(message, note=""):
    passages = [Excerpt("commit", "c1", message, 1, PATHS, PATHS[2:])]
    passages += [Excerpt("person", "--note", note, 1, PATHS, PATHS[2:])] if note else []
    return drafting.draft(Work(passages, PATHS, PATHS[2:], "")).ranked


@pytest.mark.parametrize(
    "fix",
    [
        "Register legacy currencies at start-up.",
        "Wire missing currencies into the table so no import fails.",
        "Enable babel's `legacy` feature.",
    ],
)
def test_an_imperative_is_the_fix_and_never_a_symptom(fix):
    rest = "This prevents double counting. Add a regression test for the crash."
    (found,) = drafts(f"fix: legacy invoices\n\n{CAUSE}\n\n{fix} {rest}")
    assert (found.root_cause, found.solution) == (CAUSE, fix)
    assert found.symptoms == ["Each old invoice failed to load."]


@pytest.mark.parametrize("symptom", ["Retry counts were wrong.", "Sort failed on old invoices."])
def test_a_leading_noun_is_not_an_imperative(symptom):
    assert drafts(f"Fix imports\n\n{symptom} {CAUSE}")[0].symptoms == [symptom]


@pytest.mark.parametrize(
    ("subject", "solution"),
    [
        ("Fix the crash on old invoices", "See the change to `billing/totals.py`."),
        ("fix: old invoices showed no total (#12)", "See the change to `billing/totals.py`."),
        ("fix(billing): register legacy currencies (#12)", "Register legacy currencies"),
    ],
)
def test_the_subject_is_the_solution_only_if_it_describes_one(subject, solution):
    assert drafts(f"{subject}\n\n{CAUSE}")[0].solution == solution


def test_a_mismatch_is_a_cause():
    cause = "The client advertises five refresh requests to the server, but registers no handler."
    (found,) = drafts(f"Fix the shutdown\n\n{cause} The server crashes on the first one.")
    assert found.root_cause == cause


def test_a_wrapped_line_that_looks_like_a_label_stays_in_its_sentence():
    cause = (
        "The crash happened because the default policy of the manager makes the\n"
        "process a daemon: it has no terminal."
    )
    assert drafts(f"Fix a crash\n\n{cause}")[0].root_cause == cause.replace("\n", " ")


def test_a_list_of_changes_needs_a_note():
    message = "fix: harden setup\n\nRefuse writes through links.\n\nDocument the corrupt entries."
    assert drafts(message) == []
    (found,) = drafts(message, CAUSE)
    assert (found.title, found.root_cause) == ("Harden setup", CAUSE)
    assert found.solution == "Refuse writes through links."


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        ("Always keep amounts in cents, because the bank takes whole numbers.", "Constraint"),
        ("Always run the export before a release, because the bank reads it first.", "Workflow"),
        ("We chose integer cents because floats drift when summed.", "Decision"),
    ],
)
def test_work_that_fixes_nothing_is_typed_by_its_rule(rule, kind):
    assert [each.type for each in drafts(f"Keep amounts in cents\n\n{rule}")] == [kind]
