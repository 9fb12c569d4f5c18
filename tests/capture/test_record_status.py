"""Telling a decision record from a note, and reading its status."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from truelore.documents.decision_records import records
from truelore.documents.decision_records.folder import RecordFolders
from truelore.documents.decision_records.status import Status
from truelore.documents.document import Document
from truelore.judge.local.decisions import entry

BODY = "## Context\n\nNights are quiet.\n\n## Decision\n\nWe will ship logs by cron.\n"
TITLE = "# 4. Ship logs\n\n"


def statuses(text, path="adr/0004-logs.md"):
    return [record.status for record in records.find(Document.from_text(path, text))]


@pytest.mark.parametrize(
    "form",
    [
        "---\nstatus: {}\n---\n# Ship logs\n",
        "---\nStatus: {}\nrefs: [a: b: c\n---\n# Ship logs\n",
        TITLE + "## Status\n\n{}\n",
        TITLE + "## Status: {}\n",
        TITLE + "Status\n------\n\n✅ **{}** (2020-01-02)\n",
        TITLE + "* Status: {}\n* Superseded by: none\n",
        TITLE + "**Date:** 2020-01-02 · **Status:** {}\n",
        TITLE + "| Field | Value |\n|---|---|\n| **Status** | {} |\n",
        TITLE + "| Date | Status |\n|---|---|\n| 2020-01-02 | {} |\n",
        TITLE + "![status](https://img.shields.io/badge/status-{}-red)\n",
        TITLE + "Status: ~~proposed~~ {}\n",
        TITLE + "## Status\n\n- 2020-01-02: Proposed\n- 2020-03-04: {}\n",
        TITLE + "## Status\n\n- [ ] Rejected\n- [x] {}\n",
    ],
)
@pytest.mark.parametrize(
    ("word", "status"),
    [("accepted", Status.ACCEPTED), ("DEPRECATED", Status.RETIRED), ("Draft", Status.UNDECIDED)],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_where_a_status_stands(form, word, status, newline):
    assert statuses(f"{form.format(word)}\n{BODY}".replace("\n", newline)) == [status]


@pytest.mark.parametrize(
    ("value", "status"),
    [
        ("Accepted\n\nSuperseded by [9. Stream logs](0009-stream.md)", Status.RETIRED),
        ("Accepted, later deprecated", Status.RETIRED),
        ("~~Accepted~~", Status.RETIRED),
        ("Not accepted", Status.RETIRED),
        ("Abgelehnt", Status.RETIRED),
        ("廃止", Status.RETIRED),
        ("Acceptée", Status.ACCEPTED),
        ("~~Rejected~~ Accepted", Status.ACCEPTED),
        ("Accepted\n\nSupersedes [2. Deprecated: mail logs](0002-mail.md)", Status.ACCEPTED),
        ("Accepted (option B was rejected)", Status.ACCEPTED),
        ("Accepted, partly superseded by 9", Status.UNCLEAR),
        ("On the back burner", Status.UNCLEAR),
        ("proposed | accepted | superseded", Status.UNCLEAR),
        ("Accepted or Rejected", Status.UNCLEAR),
        ("- Proposed\n- Accepted\n- Deprecated", Status.UNCLEAR),
        ("Accepted\n\nDeprecated", Status.UNCLEAR),
        ("Accepted\n\nDeprecated on 2021-03-04", Status.RETIRED),
        ("Accepted | Superseded by ADR-9", Status.RETIRED),
    ],
)
def test_what_a_status_says(value, status):
    assert statuses(f"{TITLE}## Status\n\n{value}\n\n{BODY}") == [status]


@pytest.mark.parametrize(
    "help_text",
    [
        '\n\n> Known statuses: "Draft", "Accepted", "Rejected", "Superseded by ADRnnn".',
        " [Proposed, Accepted, Rejected, Deprecated, etc.]",
        " (proposed | accepted | deprecated | … | superseded by [ADR-5](0005-x.md))",
        "\n\n- Proposed: we talk\n- Accepted: we do it\n- Deprecated: we stopped",
        "\n\n| Proposed | we talk |\n| Accepted | we do it |\n| Rejected | we do not |",
        "\n\nIf a later record reverses it, write: Superseded by 9.",
        "\n\nThis record is deprecated when the vendor leaves.",
        "\n<!-- draft -> accepted -> deprecated -->",
    ],
)
@pytest.mark.parametrize("form", ["## Status\n\n{}", "Status: {}"])
@pytest.mark.parametrize("word", ["Accepted", "Deprecated"])
def test_help_text_changes_no_status(form, word, help_text):
    expected = Status.ACCEPTED if word == "Accepted" else Status.RETIRED
    assert statuses(f"{TITLE}{form.format(word + help_text)}\n\n{BODY}") == [expected]


@pytest.mark.parametrize(
    ("path", "text", "status"),
    [
        ("adr/0004-logs.md", f"{TITLE}> This decision was superseded in May.\n\n{BODY}", "RETIRED"),
        ("adr/0004-logs.md", f"# [Deprecated] Ship logs\n\n{BODY}", "RETIRED"),
        ("adr/0004-logs.md", f"# ~~Ship logs by cron~~\n\n{BODY}", "RETIRED"),
        ("adr/0004-logs.md", f"---\nsuperseded_by: 9\n---\n{TITLE}{BODY}", "RETIRED"),
        ("adr/rejected/0004-logs.md", f"{TITLE}Status: accepted\n\n{BODY}", "RETIRED"),
        (
            "peps/pep-0004.rst",
            "PEP: 4\nStatus: Withdrawn\n\nAbstract\n========\n\nLogs.\n",
            "RETIRED",
        ),
        ("adr/0004-logs.md", f"# Deprecated APIs log a warning\n\n{BODY}", "UNSTATED"),
        ("adr/0004-logs.md", f"{TITLE}```\nStatus: rejected\n```\n\n{BODY}", "UNSTATED"),
        ("adr/0004-logs.md", f"{TITLE}{BODY}\nIf so, this record is superseded.\n", "UNSTATED"),
        ("adr/0004-template-engine.md", f"{TITLE}{BODY}", "UNSTATED"),
        (
            "adr/0004-logs.md",
            f"{TITLE}## Decision\n\nThe change that we're proposing.",
            "BOILERPLATE",
        ),
        ("adr/template.md", f"# Title\n\n{BODY}", "BOILERPLATE"),
        ("adr/README.md", "# Decisions\n\nEvery record must have a number.\n", "BOILERPLATE"),
        ("adr/0001-record.md", f"# 1. Record architecture decisions\n\n{BODY}", "BOILERPLATE"),
    ],
)
def test_other_signs(path, text, status):
    assert statuses(text, path) == [Status[status]]
    assert records.is_out_of_force(Document.from_text(path, text)) == (
        status in ("RETIRED", "UNDECIDED")
    )


@pytest.mark.parametrize(
    "text",
    [
        "---\nstatus: draft\n---\n# Monday\n\nRefunds need approval.\n",
        "# Monday\n\n## Status\n\n- Rejected the vendor's offer\n\n## Rules\n\n- No cash.\n",
        "# Monday\n\n## Background\n\nA slow week.\n\n## Decisions\n\n- No cash.\n- No cheques.\n",
        f"# Sync\n\n## Attendees\n\nSales\n\n{BODY}",
    ],
)
def test_a_note_is_no_record(text):
    assert statuses(text, "notes/2020-01-02.md") == []


@pytest.mark.parametrize(
    ("name", "text", "is_retired"),
    [
        ("0009-a.md", "Status: accepted\nSupersedes: ADR-0002, ADR-0004", True),
        (
            "0009-a.md",
            "Status: accepted\n\nThis record replaces [the old one](0004-logs.md).",
            True,
        ),
        ("0009-a.md", "Status: proposed\nSupersedes: ADR-0004", False),
        ("0009-a.md", "Status: accepted\nSupersedes: ADR-0004 in part", False),
        ("0009-a.md", "Status: accepted\nSupersedes ADR 4's schedule", False),
        ("0009-a.md", "Status: accepted\nSupersedes: ADR-0040", False),
        ("README.md", "| [4](0004-logs.md) | Ship logs | Superseded by [9](0009-a.md) |", True),
        ("README.md", "## Rejected\n\n- [Ship logs](0004-logs.md)", True),
        ("README.md", "## Deprecated APIs\n\n- [Ship logs](0004-logs.md)", False),
        ("README.md", "| 2 | Mail logs | Superseded by [4](0004-logs.md) |", False),
        ("README.md", "| [4](0004-logs.md) | Deprecated calls are logged | Accepted |", False),
    ],
)
def test_what_the_files_beside_it_say(folder, name, text, is_retired):
    folder.write({"adr/0004-logs.md": TITLE + BODY, f"adr/{name}": f"# Other\n\n{text}\n\n{BODY}"})
    folder.write({"adr/0005-damaged.md": b"\0\1\0\0\2"})
    document = Document.load(str(folder.path), "adr/0004-logs.md")
    (record,) = RecordFolders().find(document, str(folder.path / document.path))
    assert (record.status is Status.RETIRED) == is_retired


def test_a_proposal_may_keep_its_status_in_a_file_beside_it(folder):
    folder.write({"keps/12-logs/README.md": BODY, "keps/12-logs/kep.yaml": "status: withdrawn\n"})
    document = Document.load(str(folder.path), "keps/12-logs/README.md")
    (record,) = RecordFolders().find(document, str(folder.path / document.path))
    assert record.status is Status.RETIRED


PIECES = st.sampled_from(
    [
        *BODY.splitlines(),
        *("## Status", "Accepted", "**Why:** ", "Chosen option: 2", "### Option 2: ", "| Status |"),
        *("- Good, because it is small", "However, ", "because:", "---", "# ADR-2", "~~", "é。"),
    ]
)


@given(st.lists(st.tuples(PIECES, st.sampled_from(["\n", "\n\n", " ", "\r"])), max_size=25))
def test_records_never_overlap_and_an_entry_quotes_its_own(pieces):
    document = Document.from_text("adr/0004-logs.md", "".join(map("".join, pieces)))
    end = 0
    for record in records.find(document):
        assert end <= record.start <= record.end <= len(document.text)
        end = record.end
        for each in entry.wordings(document, record):
            assert record.start <= each.start < each.end <= record.end


WORDS = {
    Status.ACCEPTED: "accepted approved adopted decided agreed active final ratified done"
    " implemented completed amended current akzeptiert accepté aceptado принято",
    Status.RETIRED: "superseded replaced obsoleted deprecated rejected withdrawn obsolete outdated"
    " retired abandoned declined revoked reverted reversed rescinded cancelled discarded archived"
    " inactive historical abgelehnt rejeté rechazado отклонено",
    Status.UNDECIDED: "proposed proposal draft pending open provisional deferred postponed wip"
    " undecided tentative review discussion tbd entwurf brouillon borrador",
}
MARKUP = (
    *(f"{mark}{{}}{mark}" for mark in ("", "*", "**", "***", "_", "__", "`")),
    *("**{}.**", "**{}**: 2020-01-02", "**{} on 2020-01-02**", "[{}]", "[{}](status.md)", "❌ {}"),
    *(":memo: {}", "<b>{}</b>", '<span style="color:red">{}</span>'),
)
PLACES = (
    *("## Status\n\n{}", "## Status\n{}", "## Status {{#status}}\n\n{}", "## Status\n\n- {}"),
    *("## Status\n\n> {}", "## Status\n\n### {}", "Status: {}", "**Status:**\n{}", "## Status: {}"),
)


@pytest.mark.parametrize("place", PLACES)
@given(
    st.sampled_from([(word, status) for status in WORDS for word in WORDS[status].split()]),
    st.sampled_from((str.lower, str.upper, str.title)),
    st.sampled_from(("\n", "\r\n")),
)
@example(("rejected", Status.RETIRED), str.lower, "\n")
@example(("proposal", Status.UNDECIDED), str.title, "\n")
def test_no_markup_or_letter_case_changes_a_status(place, stated, case, newline):
    word, status = stated
    for markup in MARKUP:
        text = f"{TITLE}{place.format(markup.format(case(word)))}\n\n{BODY}"
        assert statuses(text.replace("\n", newline)) == [status], text


@pytest.mark.parametrize(
    "notice", ["**Rejected**", "We moved to Vector, making this ADR obsolete."]
)
def test_a_notice_under_the_title_retires(notice):
    assert statuses(f"{TITLE}{notice}\n\n{BODY}") == [Status.RETIRED]


def test_rejected_options_do_not_retire_their_record():
    text = f"{TITLE}## Status\n\nAccepted\n\n{BODY}\n**Rejected**\n\n- A daemon\n"
    assert statuses(text) == [Status.ACCEPTED]
