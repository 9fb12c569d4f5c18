"""The statements that a document makes, each with what limits its scope."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from truelore.conflicts import topics
from truelore.documents.decision_records import records
from truelore.documents.document import Document
from truelore.project import templates
from truelore.text import quantities, secrets, sentences, statement_diff, words
from truelore.verify.code.filetypes import is_fixture
from truelore.verify.filters import document_type

FACT = "(new fact)"  # In place of a file.
_MAX_CHARACTERS = 400
_RETIRED = re.compile(r"superseded|deprecated|historical|archived|abandoned|obsolete|rejected")
_INACTIVE_PATH = re.compile(
    r"(?:^|[/_.-])(?:archived?s?|change-?logs?|release-?notes|deprecated|obsolete|templates?)"
    r"(?:$|[/_.-])|(?:^|/)(?:changes|history|news)\.\w+$",
    re.IGNORECASE,
)
_ENGLISH_FOLDER = re.compile(r"/en(?:[-_]\w+)?/")
_LINK = re.compile(r"\[[^\[\]]*\](?:\((?:[^()]|\([^()]*\))*+\)|\[[^\[\]]*\])")
_TARGET = re.compile(r"(?<=\])\[[^\[\]]*\]|<[^<>]*>|https?://\S+")
_NOT_A_CLAIM = re.compile(
    r"[?？:：]\W*$|~~|^\W*(?:see|refer to|todo)\b|\b(?:TBD|TODO|XX+)\b", re.IGNORECASE
)
_BANS = re.compile(
    r"\b(?:never|not|don'?ts?|avoid|forbidden|prohibited|anti-?patterns)(?: (?:to )?do)?\W*$",
    re.IGNORECASE,
)
_SPECIMEN = re.compile(r"\W*(?:yes|no|bad|good|wrong|incorrect|correct)\W*$", re.IGNORECASE)
_EXAMPLE = re.compile(r"\W*(?:e\.g|(?:for )?examples?\b|sample)", re.IGNORECASE)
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
    previous: str = ""  # The sentence before it in its paragraph.
    is_fragment: bool = False  # Only its place gives it a meaning, so rules cannot judge it.
    # Its page is about a named thing, such as a provider, and not about a topic such as travel.
    has_named_subject: bool = False

    @property
    def prose(self) -> str:
        return prose(self.text)

    @property
    def is_example(self) -> bool:
        return any(map(_EXAMPLE.match, (self.text, self.lead, *self.headings[-1:])))


@lru_cache(maxsize=16_384)
def prose(text: str) -> str:
    """Return what a reader sees of a line of Markdown."""
    return re.sub(r"[\[\]]", "", _TARGET.sub("", words.plain(text))).strip()


def is_current(document: Document) -> bool:
    """Say whether a document counts: a retired one, a sample or a translation does not."""
    front, path = document.front_matter, document.path
    if document_type.is_translation(path) and not _ENGLISH_FOLDER.search(path):
        return False
    is_retired = _RETIRED.match(str(front.get("status") or "").lower())
    return not (
        is_retired
        or records.is_out_of_force(document)
        or front.get("superseded_by")
        or _INACTIVE_PATH.search(path)
        or is_fixture(path)
        or templates.by_content(document)
    )


def of_document(document: Document) -> list[Statement]:
    found = list(filter(_says_something, (*_sentences(document), *_table_rows(document))))
    # One sentence given with several values, each under its own heading, is a list of cases.
    values: dict[frozenset[str], dict[object, frozenset[str]]] = defaultdict(dict)
    for each in found:
        subject = statement_diff.subject(each.prose)
        values[subject][each.headings, each.lead] = words.numbers(each.prose)
    listed = {subject for subject, seen in values.items() if len(set(seen.values())) > 1}
    is_named = _has_named_subject(document.title, found)
    return [
        each._replace(
            is_fragment=each.is_fragment
            or statement_diff.subject(each.prose) in listed
            or not _is_claim(each),
            has_named_subject=is_named,
        )
        for each in found
    ]


def _has_named_subject(title: str, found: list[Statement]) -> bool:
    """A name keeps its capital within a sentence, so a page never writes it in lower case."""
    text = " ".join(re.sub(r"`[^`]*`|\]\([^()]*\)", "", each.text) for each in found)
    common = words.content(" ".join(set(re.findall(r"(?<![\w@/.-])[a-z]+\b", text))))
    return bool(topics.of_title(title).difference(common)) and not topics.is_general(title)


def _sentences(document: Document) -> Iterator[Statement]:
    previous = ""
    for sentence in sentences.of_document(document):
        statement = _statement(document, sentence)
        if not sentence.is_task:
            yield statement._replace(previous=previous if sentence.index_in_paragraph else "")
        previous = "" if secrets.spans(statement.text) else statement.prose[:_MAX_CHARACTERS]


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


def _says_something(statement: Statement) -> bool:
    text = statement.prose
    return not (
        len(text) > _MAX_CHARACTERS
        or not any(map(str.isalnum, _LINK.sub("", statement.text)))
        or not statement_diff.subject(text)
        or _NOT_A_CLAIM.search(text)
        or any(map(_SPECIMEN.match, (statement.lead, *statement.headings[-1:])))
        or secrets.spans(statement.text)
    )


def _is_claim(statement: Statement) -> bool:
    unlinked, text = _LINK.sub("", statement.text), statement.prose
    is_sentence = _VERB.search(unlinked) or (
        text.rstrip("\"”')").endswith((".", "。", "!")) and len(words.content(unlinked)) >= 2
    )
    return bool(is_sentence or (statement.is_labelled and words.numbers(text)))


def _is_value(cell: str) -> bool:
    parsed = quantities.read(cell)
    is_code = re.search(r"`[^`]*[(\[{=]", cell)
    return len(parsed.quantities) == 1 and len(words.content(parsed.rest)) <= 2 and not is_code


def _table_rows(document: Document) -> Iterator[Statement]:
    """A row of two or three cells with a value reads as a sentence. Any other is a fragment."""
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
            elif len(cells) == len(header) > 1:
                place = document.path, document.line_of(block.start), quote
                columns = zip(header[1:], cells[1:], strict=True)
                values = ", ".join(f"{name} is {cell}" for name, cell in columns if cell)
                is_plain = len(cells) <= 3 and any(map(_is_value, cells[1:]))
                text = f"{cells[0]} {header[0].lower()} {values.lower() if is_plain else values}."
                yield Statement(*place, text, document.title, heading, is_fragment=not is_plain)
