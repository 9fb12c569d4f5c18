"""Sentences, sameness and secrets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelore.documents.document import Document
from truelore.judge import duplicates
from truelore.text import injected_context, secrets, sentences

PIECES = [
    "We chose it. ",
    "e.g. x",
    "\n",
    "\r\n",
    "\n\n",
    "- ",
    "> ",
    "# ",
    "`",
    "```",
    "Rule: ",
    "決めた。",
    "[ ] ",
    "<system-reminder>",
    "</system-reminder>",
    "\t",
    "|",
]
markdown = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(markdown)
def test_sentence_offsets_match_their_quotes(text):
    document, position = Document("a.md", text.encode()), 0
    for sentence in sentences.of_document(document):
        assert sentence.quote.strip() and sentence.start >= position
        assert text[sentence.start : sentence.end] == sentence.quote
        assert sentence.line == document.line_of(sentence.start)
        position = sentence.end


@given(markdown)
def test_blanking_preserves_offsets(text):
    blanked = injected_context.blanked(text)
    assert all(new in (old, " ") for old, new in zip(text, blanked, strict=True))
    assert "<system-reminder>" not in blanked


def test_wrapped_and_separate_lines():
    wrapped = "Exports must be UTF-8, e.g. for `a.B`, because the bank that we use rejects\n"
    wrapped += "Latin-1. Second one."
    found = sentences.of_text(
        f"{wrapped}\n\nCalled the bank\nDecision: pay monthly\n\n```\nCode.\n```"
    )
    assert [each.text[-12:] for each in found] == [
        "cts Latin-1.",
        "Second one.",
        "led the bank",
        "pay monthly",
    ]
    assert found[-1].label == "Decision"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Logs are kept for 30 days.", "Logs are kept for 90 days."),
        ("Logs are kept for 30 days.", "Logs are kept for 30 weeks."),
        ("Two people review each change.", "Three people review each change."),
        ("Releases ship on Monday.", "Releases ship on Friday."),
        ("Deploys need a review.", "Deploys don't need a review."),
        ("Refunds are allowed after shipping.", "Refunds are never allowed after shipping."),
        ("We store sessions in Redis.", "We store sessions in Memcached."),
        ("Redis holds all of the user sessions.", "Memcached holds all of the user sessions."),
        ("Call `save_all` before the job exits.", "Call `save_one` before the job exits."),
        ("Refunds need approval first.", "Refunds need approval first, within 30 days."),
        ("ログは30日間保存する。", "ログは90日間保存する。"),
        ("金曜日にはデプロイする。", "金曜日にはデプロイしない。"),
    ],
)
def test_a_number_name_or_negation_prevents_a_merge(first, second):
    for a, b in ((first, second), (second, first)):
        assert not (duplicates.is_same(a, b) or duplicates.refines(a, b))
        assert duplicates.likelihood(a, b, cosine=0.99) == duplicates.overlap(a, b) == 0


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Logs are kept for 30 days.", "**logs** are kept for 30 days", True),
        ("The team reviews every migration.", "A team is reviewing every migration.", True),
        ("We prefer clarity over speed.", "We prefer speed over clarity.", False),
        ("Clients call the gateway.", "The gateway calls clients.", False),
        ("Changes need tests and docs.", "Changes need tests or docs.", False),
    ],
)
def test_merging_without_review(first, second, expected):
    assert duplicates.is_same(first, second) == expected


@pytest.mark.parametrize(
    "secret",
    [
        "sk-" + "a1" * 12,
        "AKIA" + "A" * 16,
        "postgres://app:s3cretpw@db/x",
        "password: hunter2hunter2",
        "-----BEGIN PRIVATE" + " KEY-----\nabc",
    ],
)
def test_secrets_are_removed_and_lines_keep_their_numbers(secret):
    redacted = secrets.redact(f"Use {secret}")
    assert secrets.REDACTED in redacted and secret not in redacted
    assert redacted.count("\n") == secret.count("\n")


@pytest.mark.parametrize(
    "text", ["The token is required.", "password: $DB_PASSWORD1", "risk-assessment-checklist-2026"]
)
def test_text_that_only_mentions_secrets_is_kept(text):
    assert secrets.redact(text) == text
