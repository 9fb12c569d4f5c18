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
        f"## Problem\n\n{SYMPTOM}\n\n## Root cause\n\n{CAUSE}\n\n## Fix\n\n{REMEDY}",
        f"Symptom: {SYMPTOM} Cause: {CAUSE} Fix: {REMEDY}",
        f"**Problem:** {SYMPTOM}\n**Root cause:** {CAUSE}\n**Solution:** {REMEDY}",
        f"Problem\n\n{SYMPTOM}\n\nRoot cause\n{CAUSE}\n\nSolution\n\n{REMEDY}",
        f"Issue:\n- {SYMPTOM}\n\nCause:\n- {CAUSE}\n\nFix:\n- {REMEDY}",
    ],
)
def test_each_field_gets_its_own_words(body):
    assert fields(f"fix: legacy invoices\n\n{body}") == ([SYMPTOM], CAUSE, REMEDY)
    assert fields("Fix imports", note=body) == ([SYMPTOM], CAUSE, REMEDY)


@pytest.mark.parametrize(
    "form",
    [
        "symptom: {} cause: {} fix: {}",
        "symptom: {}. cause: {}. fix: {}",
        "problem:{}; why:{}; solution:{}",
        "SYMPTOM: {}, REASON: {}, FIXED BY: {}",
        "* what happened: {}\r\n* root cause: {}\r\n* workaround: {}",
        "issue - {}\ncause - {}\nfix - {}",
        "fix: {2}\ncause: {1}\nsymptom: {0}",
    ],
)
@pytest.mark.parametrize(
    "told",
    [
        ("use of the cache now fails", "tests passed a wrong flag", "never share it"),
        ("fatal error: no such file", "maybe a race, so it hung", "add a test"),
        ("tried twice, nothing", "no key", "it failed because of y"),
    ],
)
def test_labels_work_whatever_the_fields_say(form, told):
    symptom, cause, remedy = (f"{each.capitalize()}." for each in told)
    assert fields(f"Add a pid\n\n{LINKED}", form.format(*told)) == ([symptom], cause, remedy)


@pytest.mark.parametrize(
    "note",
    [
        "old invoices failed to load. the importer skipped legacy currencies. added them",
        "- old invoices failed to load\n- the importer skipped legacy currencies\n- added them",
        "old invoices failed to load - the importer skipped legacy currencies - added them",
        "old invoices failed to load bc the importer skipped legacy currencies, added them",
        f"{SYMPTOM} Turns out the importer skipped legacy currencies. Added them, works now.",
        f"{CAUSE} As a result, old invoices failed to load. Added them.",
        f"{LINKED} Added them.",
        f"{SYMPTOM}\nWhy: {CAUSE}\nAdded them.",
        "added them. old invoices failed to load because the importer skipped legacy currencies",
    ],
)
def test_a_hurried_note_is_read_by_its_links_and_order(note):
    assert fields("Fix imports", note) == ([SYMPTOM], CAUSE, "Added them.")


@pytest.mark.parametrize(
    ("pasted", "symptom"),
    [
        ("KeyError: 'DEM'", "KeyError: 'DEM'."),
        ("KeyError: 'DEM'\nhappens on old rows", "KeyError: 'DEM'. Happens on old rows."),
        ("```\nLoading. Wait.\nKeyError: 'DEM'\n```", "Loading. Wait. KeyError: 'DEM'."),
    ],
)
def test_a_pasted_error_is_the_symptom(pasted, symptom):
    found = fields("Fix imports", f"{pasted}\nwe skipped legacy currencies\nadded them")
    assert found == ([symptom], "We skipped legacy currencies.", "Added them.")


@pytest.mark.parametrize(
    "note",
    [
        "the importer skipped legacy currencies. added them",
        "the importer skipped legacy currencies. old invoices failed to load. added them",
        "old invoices failed to load. maybe the currencies. added them",
    ],
)
def test_a_note_without_a_clear_order_is_left_to_its_author(note):
    found = judged(f"Fix imports\n\nSymptom: {SYMPTOM} Cause: {CAUSE} Fix: {REMEDY}", note)
    assert (found.ranked, "note" in found.reason) == ([], True)


def test_a_note_takes_nothing_from_a_message_on_other_work():
    message = f"Register currencies\n\nSymptom: {SYMPTOM} Cause: {CAUSE} Fix: {REMEDY}"
    (found,) = judged(message, "Photos lay sideways because the resizer drops their tags.").ranked
    assert (found.title, found.solution) == ("Photos lay sideways", "")


@pytest.mark.parametrize(
    "body",
    [
        f"{LINKED} {REMEDY}",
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
        ("", ""),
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
    assert fields("Fix imports", f"{symptom} {CAUSE} {REMEDY}")[0] == [symptom]


@pytest.mark.parametrize(
    ("subject", "solution"),
    [
        ("Fix the crash on old invoices", ""),
        ("fix: old invoices showed no total (#12)", ""),
        ("fix(billing): register legacy currencies (#12)", "Register legacy currencies"),
    ],
)
def test_the_subject_is_the_solution_only_if_it_describes_one(subject, solution):
    found = judged(f"{subject}\n\nSymptom: {SYMPTOM} Cause: {CAUSE}").ranked
    assert [each.solution for each in found] == ([solution] if solution else [])


def test_a_labelled_field_is_taken_whole_or_not_at_all():
    def message(cause):
        return f"Fix it\n\n## Problem\n{SYMPTOM}\n## Cause\n{cause}\n## Fix\n{REMEDY}"

    steps = [f"Step {number} ran." for number in range(9)]
    assert fields(message(" ".join(steps[:5])))[1] == " ".join(steps[:5])
    assert judged(message(" ".join(steps))).ranked == []
    assert judged(message("It was this line:\n\n```\nskip()\n```")).ranked == []


def test_a_wrapped_line_that_looks_like_a_label_stays_in_its_sentence():
    cause = (
        "The crash happened because the default policy of the manager makes the\n"
        "process a daemon: it has no terminal."
    )
    assert fields(f"Fix it\n\nBug: {SYMPTOM}\nCause: {cause}\nFix: {REMEDY}")[1] == cause.replace(
        "\n", " "
    )


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        ("Always keep amounts in cents", "Constraint"),
        ("Always run the export before a release", "Workflow"),
        ("We chose integer cents", "Decision"),
    ],
)
def test_work_that_fixes_nothing_is_typed_by_its_rule(rule, kind):
    (found,) = judged("Keep cents", f"{rule}, because the bank takes whole numbers.").ranked
    assert (found.type, found.solution, found.why) == (
        kind,
        f"{rule}.",
        "The bank takes whole numbers.",
    )


@pytest.mark.parametrize(
    ("sentence", "is_check"),
    [
        ("Verified by importing the whole archive.", True),
        ("I tested it against the staging bank.", False),
        ("I tested it against the staging bank, and it no longer crashes.", True),
        ("Tested, but it does not work.", False),
        ("Verified that the import still crashes.", False),
        ("Confirmed the bug on Windows.", False),
        ("All tests pass.", True),
        ("This has not been tested.", False),
        ("It should be verified on Windows.", False),
        ("Make sure the tests pass.", False),
        ("Reproduced with an empty file.", False),
        ("Only verified accounts may pay.", False),
        ("The tests passed a wrong flag.", False),
    ],
)
def test_a_check_counts_only_if_it_was_run_and_passed(sentence, is_check):
    assert postmortem.states_check(sentence) == is_check


PIECES = [SYMPTOM, CAUSE, REMEDY, LINKED, " because ", ", so ", "Cause: ", "\n\n", "\n- ", *" (`:"]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.booleans())
def test_every_quote_is_the_authors(text, is_note):
    found = judged("Fix it", text) if is_note else judged(f"Fix it\n\n{text}")
    source = " ".join(f"Fix it {text}".split())
    assert all(" ".join(q.split()) in source for each in found.ranked for q in each.quotes)


@pytest.mark.parametrize(
    "body",
    [
        f"{SYMPTOM[:-1]} because the importer\nskipped legacy currencies.\n\n{REMEDY}",
        f"{SYMPTOM} The cause was that the importer skipped legacy currencies. {REMEDY}",
        f"{SYMPTOM} This happened because the importer skipped legacy currencies.\n\n{REMEDY}",
    ],
)
def test_a_message_that_opens_with_a_failure_and_its_cause_needs_no_labels(body):
    assert fields(f"fix: legacy invoices\n\n{body}") == ([SYMPTOM], CAUSE, REMEDY)


@pytest.mark.parametrize(
    "body",
    [
        f"This failed because the importer skipped legacy currencies. {REMEDY}",
        f"{SYMPTOM[:-1]} because the importer ran first. It skipped legacy currencies. {REMEDY}",
        f"{SYMPTOM} {CAUSE} {REMEDY}",
    ],
)
def test_any_other_message_without_labels_is_left_to_a_model(body):
    found = judged(f"fix: legacy invoices\n\n{body}")
    assert (found.ranked, found.undecided) == ([], ["Legacy invoices"])
