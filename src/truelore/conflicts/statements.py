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
_PAST_PLACE = re.compile(
    r"(?:^|[/_.-])(?:archived?s?|change-?logs?|release-?notes|deprecated|obsolete|fixtures"
    r"|testdata|templates?)(?:$|[/_.-])",
    re.IGNORECASE,
)
_ENGLISH_FOLDER = re.compile(r"/en(?:[-_]\w+)?/")
_LINK = re.compile(r"\[[^\[\]]*\]\((?:[^()]|\([^()]*\))*+\)")
_NO_CLAIM = re.compile(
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
    lead: str = ""  # The line that its list hangs from.
    is_labelled: bool = False  # As in "Retention: 30 days", which `text` then gives whole.

    @property
    def prose(self) -> str:
        return re.sub(r"<[^<>]*>|https?://\S+", "", words.plain(self.text)).strip()


def is_current(document: Document) -> bool:
    """What is filed as past, as a sample or as a translation contradicts nothing."""
    if document_type.is_translation(document.path) and not _ENGLISH_FOLDER.search(document.path):
        return False
    status = str(document.front_matter.get("status") or "").lower()
    is_past = _RETIRED.match(status) and (
        status != "stale" or document.front_matter.get("superseded_by")
    )
    return not (is_past or _PAST_PLACE.search(document.path))


def of_document(document: Document) -> list[Statement]:
    found = []
    for each in sentences.of_document(document):
        # A label before a whole sentence is a remark. Before a few words, it is their subject.
        is_labelled = bool(each.label) and not each.place and not _VERB.search(each.text)
        text = f"{each.label}: {each.text}" if is_labelled else each.text
        is_banned = any(map(_BANS.search, (each.lead, *each.headings[-1:]))) and each.is_item
        text = (
            f"Never {text[0].lower()}{text[1:]}"
            if is_banned and not statement_diff.is_denial(text)
            else text
        )
        setting = (
            document.title,
            each.headings,
            each.lead if is_labelled else each.label or each.lead,
        )
        if not each.is_task:
            found.append(
                Statement(document.path, each.line, each.quote, text, *setting, is_labelled)
            )
    claims = [each for each in (*found, *_rows(document)) if _is_a_claim(each)]
    # One sentence given with several values, each under its own heading, is a list of cases.
    values: dict[frozenset[str], dict[object, frozenset[str]]] = defaultdict(dict)
    for claim in claims:
        values[statement_diff.subject(claim.prose)][claim.headings, claim.lead] = words.numbers(
            claim.prose
        )
    listed = {key for key, seen in values.items() if len(set(seen.values())) > 1}
    return [each for each in claims if statement_diff.subject(each.prose) not in listed]


def _is_a_claim(statement: Statement) -> bool:
    unlinked = _LINK.sub("", statement.text)
    if not any(map(str.isalnum, unlinked)):
        return False
    text = statement.prose
    if len(text) > _MAX_CHARACTERS or _NO_CLAIM.search(text) or secrets.spans(statement.text):
        return False
    if any(map(_SAMPLE.match, (statement.lead, *statement.headings[-1:]))):
        return False
    is_a_sentence = _VERB.search(unlinked) or (
        text.rstrip("\"”')").endswith((".", "。", "!")) and len(words.content(unlinked)) >= 2
    )
    is_a_value = statement.is_labelled and words.numbers(text)
    return bool(is_a_sentence or is_a_value) and bool(statement_diff.subject(text))


def _is_a_value(cell: str) -> bool:
    reading = quantities.read(cell)
    is_code = re.search(r"`[^`]*[(\[{=]", cell)
    return len(reading.quantities) == 1 and len(words.content(reading.rest)) <= 2 and not is_code


def _rows(document: Document) -> Iterator[Statement]:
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
            elif len(cells) == len(header) <= 3 and any(map(_is_a_value, cells[1:])):
                pairs = (
                    f"{name} is {cell}" for name, cell in zip(header[1:], cells[1:], strict=True)
                )
                text = f"{cells[0]} {header[0].lower()} {', '.join(pairs).lower()}."
                yield Statement(
                    document.path,
                    document.line_of(block.start),
                    quote,
                    text,
                    document.title,
                    heading,
                )
