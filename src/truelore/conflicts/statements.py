"""The statements that a document makes, each with what limits its scope."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from truelore.documents.document import Document
from truelore.text import quantities, secrets, sentences, statement_diff, words
from truelore.verify.filters import document_type

FACT = "(new fact)"  # In place of a file.
_MAX_CHARACTERS = 400
_RETIRED = re.compile(
    r"superseded|deprecated|historical|archived|abandoned|obsolete|rejected|stale"
)
_INACTIVE_PATH = re.compile(
    r"(?:^|[/_.-])(?:archived?s?|change-?logs?|release-?notes|deprecated|obsolete|fixtures"
    r"|testdata|templates?)(?:$|[/_.-])",
    re.IGNORECASE,
)
_ENGLISH_FOLDER = re.compile(r"/en(?:[-_]\w+)?/")
_LINK = re.compile(r"\[[^\[\]]*\]\((?:[^()]|\([^()]*\))*+\)")
_NOT_A_CLAIM = re.compile(
    r"[?？:：]\W*$|~~|^\W*(?:e\.g|see|refer to|for example|example|todo)\b|\b(?:TBD|TODO|XX+)\b",
    re.I,
)
_BANS = re.compile(
    r"\b(?:never|not|don'?ts?|avoid|forbidden|prohibited|anti-?patterns)(?: (?:to )?do)?\W*$",
    re.IGNORECASE,
)
_SAMPLE = re.compile(
    r"\W*(?:(?:yes|no|bad|good|wrong|incorrect|correct)\W*$|examples?\b|sample)", re.I
)
_VERB = re.compile(
    r"\b(?:is|are|be|has|have|will|must|should|shall|may|can|cannot|do|does|needs?|requires?|uses?"
    r"|gets?|never|always|runs?|costs?|takes?|expires?)\b|n['’]t\b|[はを].*[るいすだ]$",
    re.IGNORECASE,
)


class Statement(NamedTuple):
    file: str
    line: int
    quote: str
    text: str  # On one line. A table's row is spelt out with its column names.
    title: str = ""
    headings: tuple[str, ...] = ()
    lead: str = ""  # The line that introduces its list.
    is_labelled: bool = False  # As in "Retention: 30 days", which `text` then gives whole.

    @property
    def prose(self) -> str:
        return re.sub(r"<[^<>]*>|https?://\S+", "", words.plain(self.text)).strip()


def is_current(document: Document) -> bool:
    """Say whether a document counts: one that is retired, a sample or a translation does not."""
    if document_type.is_translation(document.path) and not _ENGLISH_FOLDER.search(document.path):
        return False
    status = str(document.front_matter.get("status") or "").lower()
    is_merely_stale = status == "stale" and not document.front_matter.get("superseded_by")
    is_retired = _RETIRED.match(status) and not is_merely_stale
    return not (is_retired or _INACTIVE_PATH.search(document.path))


def of_document(document: Document) -> list[Statement]:
    prose = [_statement(document, s) for s in sentences.of_document(document) if not s.is_task]
    claims = list(filter(_is_claim, (*prose, *_table_rows(document))))
    # One sentence given with several values, each under its own heading, is a list of cases.
    values: dict[frozenset[str], dict[object, frozenset[str]]] = defaultdict(dict)
    for claim in claims:
        subject = statement_diff.subject(claim.prose)
        values[subject][claim.headings, claim.lead] = words.numbers(claim.prose)
    listed = {subject for subject, seen in values.items() if len(set(seen.values())) > 1}
    return [claim for claim in claims if statement_diff.subject(claim.prose) not in listed]


def _statement(document: Document, sentence: sentences.Sentence) -> Statement:
    text, lead, headings = sentence.text, sentence.label or sentence.lead, sentence.headings
    # A label before a whole sentence is a remark. Before a few words, it is their subject.
    is_labelled = (
        bool(sentence.label) and not sentence.index_in_paragraph and not _VERB.search(text)
    )
    if is_labelled:
        text, lead = f"{sentence.label}: {text}", sentence.lead
    is_banned = sentence.is_item and any(map(_BANS.search, (sentence.lead, *headings[-1:])))
    if is_banned and not statement_diff.is_negative(text):
        text = f"Never {text[0].lower()}{text[1:]}"
    location = document.path, sentence.line
    return Statement(*location, sentence.quote, text, document.title, headings, lead, is_labelled)


def _is_claim(statement: Statement) -> bool:
    unlinked = _LINK.sub("", statement.text)
    if not any(map(str.isalnum, unlinked)):
        return False
    text = statement.prose
    if len(text) > _MAX_CHARACTERS or _NOT_A_CLAIM.search(text) or secrets.spans(statement.text):
        return False
    if any(map(_SAMPLE.match, (statement.lead, *statement.headings[-1:]))):
        return False
    is_sentence = _VERB.search(unlinked) or (
        text.rstrip("\"”')").endswith((".", "。", "!")) and len(words.content(unlinked)) >= 2
    )
    is_value = statement.is_labelled and words.numbers(text)
    return bool(is_sentence or is_value) and bool(statement_diff.subject(text))


def _is_value(cell: str) -> bool:
    parsed = quantities.read(cell)
    is_code = re.search(r"`[^`]*[(\[{=]", cell)
    return len(parsed.quantities) == 1 and len(words.content(parsed.rest)) <= 2 and not is_code


def _table_rows(document: Document) -> Iterator[Statement]:
    """A row of two or three cells states a value. A wider one is a record, and is left out."""
    header: list[str] = []
    heading: tuple[str, ...] = ()
    for block in document.outline.blocks:
        if block.kind == "heading":
            heading = (block.text,)
        elif block.kind in ("header", "row"):
            quote = document.text[block.start : block.end].strip()
            cells = [cell.strip() for cell in quote.strip("|").split("|")]
            if block.kind == "header":
                header = cells
            elif len(cells) == len(header) <= 3 and any(map(_is_value, cells[1:])):
                columns = zip(header[1:], cells[1:], strict=True)
                values = ", ".join(f"{name} is {cell}" for name, cell in columns)
                text = f"{cells[0]} {header[0].lower()} {values.lower()}."
                line = document.line_of(block.start)
                yield Statement(document.path, line, quote, text, document.title, heading)
