"""How the local judge words the entry for a decision record."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelore.documents.decision_records import records
from truelore.documents.document import Document
from truelore.judge.local.decisions import entry, headline, options, passages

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


def entry_of(decision, title="Order state", rest=""):
    text = f"# {title}\n\nStatus: accepted\n\n## Context\n\n{PROBLEM}\n\n{decision}\n\n{rest}"
    document = Document.from_text("adr/0004-order-state.md", text)
    return next(entry.wordings(document, records.find(document)[0]), None)


@pytest.mark.parametrize(
    "title", ["Order state {#adr_4}", "Order state {: .wide}", '<a id="x"></a>Order <b>state</b>']
)
def test_a_title_loses_its_markup(title):
    assert worded(title) == worded()._replace(start=worded(title).start, end=worded(title).end)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("`+` Use <kbd>one</kbd> table &amp; no\\_flags :tada:", "Use one table & no_flags."),
        ("*`orders` and `lines`*", "`orders` and `lines`."),
        ("Keep `<b>` and `a\\_b`", "Keep `<b>` and `a\\_b`."),
        ('One table", as it is small', "One table, as it is small."),
        ('Buy "wide" screens of 27"', 'Buy "wide" screens of 27".'),
    ],
)
def test_a_sentence_has_no_stray_marks(source, text):
    assert passages.as_sentence(passages.plain(source)) == text


@given(st.lists(st.sampled_from(['"', "“", "”", "word", " ", ", "])).map("".join))
def test_quotation_marks_come_in_pairs(text):
    assert sum(map(passages.as_sentence(text).count, '"“”')) % 2 == 0


def test_a_lead_in_keeps_its_list_even_if_only_a_part_fits():
    items = "".join(f"- It logs step {n} of an order{', and so on' * 8}\n" for n in range(5))
    lead = "We will use Statesman for orders.\n\nThe reason we took it was:"
    text = entry_of(f"## Decision\n\n{lead}\n\n{items}").text
    assert ("Why: It logs step 0" in text, text.endswith("; …")) == (True, True)


def test_an_item_keeps_the_list_under_it():
    items = "- it alerts via\n  - mail\n  - chat\n- it is small\n"
    text = entry_of(f"## Decision\n\nWe will use Statesman for orders because:\n\n{items}").text
    assert "it alerts via mail, chat; it is small." in text


def test_a_rule_without_a_colon_keeps_its_list():
    text = entry_of("## Decision\n\n- Do not store\n  - order flags\n  - order dates\n").text
    assert text.startswith("Do not store: order flags, order dates.")


def test_a_long_reason_is_not_cut_at_its_dash():
    merits = ", ".join(f"it logs step {n} of an order" for n in range(20))
    choice = f'Chosen option: "Statesman", because it meets every driver — {merits}.'
    text = entry_of(f"## Decision\n\n{choice}").text
    assert "— it logs step 0" in text
    assert "of an order, …" in text


@pytest.mark.parametrize(
    ("title", "key"),
    [
        (
            "Decide how to preview invoices in the shop and print them from the back office",
            "How to preview invoices in the shop and print them",
        ),
        (
            "Make all subscription-relevant background services tenant and region aware",
            "Make all subscription-relevant background services tenant…",
        ),
        (
            "Cache reload upon each change to the data model (tables, views, stored functions)",
            "Cache reload upon each change to the data model",
        ),
        (
            "Do not add prices to order lines for the first release of the shop",
            "Do not add prices to order lines",
        ),
    ],
)
def test_a_key_ends_with_a_phrase_or_shows_its_cut(title, key):
    assert headline.of_decision(title, "We will do so.").key == key


def test_a_heading_decides_and_its_options_pros_give_the_reason():
    pros = "#### Flags\n\n- `+` no gem\n\n#### Statesman\n\n- `+` keeps history\n- `-` is new\n"
    text = entry_of("## Chosen Decision: Use Statesman", rest=f"### Pros/Cons\n\n{pros}").text
    assert text.startswith("Use Statesman. Why: keeps history. Context: ")


@pytest.mark.parametrize("choice", ["option 2", "the second option"])
def test_an_option_is_named_or_the_record_left_out(choice):
    decision = f"## Decision\n\nWe decided to go with {choice}."
    listed = "## Options\n\n1. More flags\n2. A state machine\n\n"
    assert 'go with "A state machine"' in entry_of(listed + decision).text
    assert entry_of(decision) is None


@pytest.mark.parametrize(
    ("choice", "text"),
    [
        ('"1. Statesman", because it logs steps.', 'We chose "Statesman", because it logs steps.'),
        ("Statesman is the best fit for orders.", "Statesman is the best fit for orders."),
        ("Encode each step as a row", 'We chose "Encode each step as a row".'),
    ],
)
def test_a_choice_becomes_a_sentence(choice, text):
    assert entry_of(f"## Decision\n\nChosen option: {choice}").text.startswith(text)


@pytest.mark.parametrize("choice", ["Stick with what we have", '"Status quo", because it works.'])
def test_a_title_that_lost_to_no_change_is_no_decision(choice):
    assert entry_of(f"## Decision\n\nChosen option: {choice}", "Use Statesman for orders") is None


def test_drivers_are_listed_as_such_without_the_opening_question():
    context = "How do we track orders?\n\n## Drivers\n\n- Full history\n- Low cost\n- Known gems\n"
    assert worded(context=context).text.endswith(
        "orders. Drivers: Full history; Low cost; Known gems."
    )


def test_the_why_of_a_detail_is_not_the_decisions():
    rest = "## Why three retries?\n\nThe gateway drops one call in ten, so fewer would fail.\n"
    assert "gateway" not in worded(rest=rest).text


@pytest.mark.parametrize(
    ("chosen", "reason"), [("with", "reads are quick"), ("without", "prices are never stale")]
)
def test_options_that_differ_in_a_negation_keep_their_own_arguments(chosen, reason):
    text = (
        "# Serve prices\n\nStatus: accepted\n\n## Decision Outcome\n\n"
        f'Chosen option: "Serve prices {chosen} a shared cache"\n\n'
        "## Pros and Cons of the Options\n\n"
        "### Serve prices with a shared cache\n\n- Good, because reads are quick\n\n"
        "### Serve prices without a shared cache\n\n- Good, because prices are never stale\n"
    )
    document = Document.from_text("adr/0005-serve-prices.md", text)
    found = passages.of_record(document, records.find(document)[0])
    arguments = options.arguments_for(f"Serve prices {chosen} a shared cache", found)
    assert [reason in each.text for each in arguments] == [True]
