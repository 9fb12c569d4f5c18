"""How the local judge words the entry for a decision record."""

import pytest

from truelore.documents.decision_records import records
from truelore.documents.document import Document
from truelore.judge.local.decisions import entry, headline

PROBLEM = "Orders cannot be traced, because their state is spread over flags."


def worded(title="Order state", context=PROBLEM, rest=""):
    text = (
        f"# {title}\n\nStatus: accepted\n\n## Context\n\n{context}\n\n"
        f"## Decision\n\nWe will use Statesman for the state of orders.\n\n{rest}"
    )
    document = Document.from_text("adr/0004-track-order-state.md", text)
    return next(entry.wordings(document, records.find(document)[0]))


@pytest.mark.parametrize(
    ("title", "statement", "key", "text"),
    [
        (
            "Use Bazel as build tool",
            'Chosen option: "Bazel", because it caches.',
            "Build tool",
            "Use Bazel as build tool, because it caches.",
        ),
        (
            "Store the tax rates in a file",
            "We will store the tax rates in a file.",
            "Tax rates",
            "We will store the tax rates in a file.",
        ),
        ("Use Flash for ads", "Do not use Flash.", "Flash for ads", "Do not use Flash."),
        ("Support for emoji", "names may hold emoji", "Support for emoji", "Names may hold emoji."),
        (
            "Remove Flash",
            "To solve this problem, we will remove Flash.",
            "Remove Flash",
            "We will remove Flash.",
        ),
        (
            "Job queue",
            'Chosen option: "Use a table," because it commits.',
            "Job queue",
            "Use a table, because it commits.",
        ),
    ],
)
def test_the_key_names_the_subject_and_the_text_decides_once(title, statement, key, text):
    assert headline.of_decision(title, statement) == (key, text)


@pytest.mark.parametrize(
    "title", ["ADR4: Decision Record Title (not the problem)", "[short title]"]
)
def test_a_placeholder_is_no_title(title):
    assert worded(title).key == "Track order state"


@pytest.mark.parametrize(
    "context",
    [
        f"{PROBLEM}\n\n### Before\n\n#### Pros\n\n- Flags are easy and fast to add\n",
        f"The advantages of flags are that they are easy, and we need no gem. {PROBLEM}",
    ],
)
def test_what_is_good_about_another_way_is_no_reason(context):
    text = worded(context=context).text
    assert (PROBLEM in text, "easy" in text) == (True, False)


def test_a_stated_reason_beats_background():
    context = f"{PROBLEM} We chose Statesman because it keeps every transition."
    assert worded(context=context).text.endswith("orders. Why: It keeps every transition.")


def test_the_reason_for_another_choice_is_not_taken_for_this_ones():
    context = f"{PROBLEM} Last year we chose flags because they were there."
    assert "Why:" not in worded(context=context).text


def test_a_cost_is_no_reason():
    rest = "## Consequences\n\n- Reduced control: we lose the flags.\n"
    assert "control" not in worded(rest=rest).text


def test_a_plain_decision_comes_with_its_problem():
    assert worded().text == f"We will use Statesman for the state of orders. Context: {PROBLEM}"
