"""Split a document into sentences, each with its offsets, headings and label.

Three other modules find sentence ends. `sentence_hashes` is part of the tombstone format,
`sentence_breaks` cuts text that is not parsed, and `verify.filters.sentence_context` must keep a
label such as "Removed:" with its sentence.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from truelore.documents.document import Document
from truelore.documents.outline import Block
from truelore.text import injected_context
from truelore.text.writing_systems import CHINESE_JAPANESE

MAX_CHARACTERS = 600

_MARKER = re.compile(r"(?:(?:[-*+•]|\d{1,3}[.)])\s+|・\s*)?(\[[ xX-]\]\s+)?")
_LABEL = re.compile(
    r"(?:\d\d?:\d\d\s+(?:[-–]\s+)?)?"
    r"(?:(?:[*_]{0,2}([^\W\d][\w' /-]{0,24}?)[*_]{0,2}(?::[*_]{0,2}\s+|：[*_]{0,2}\s*|:(?![ -~]))"
    r"|[【\[]([^\W\d][\w ]{0,15})[】\]](?![(\[:])\s*))?"
)
# A full stop inside one of these does not end a sentence.
_UNBREAKABLE = re.compile(
    r"`[^`]{0,300}`|(?:\[[^\[\]`]{0,300}+)?\]\([^()\s]{0,500}\)|「[^」\n]{0,200}」"
    r"|\b(?:e\.g|i\.e|vs|cf|approx|incl|[MD]rs?|[zdu]\. ?[Bha])\."
)
_END = re.compile(r"[.!?][)\"”'*_]{0,3}(?=\s+(?:> *)*[^a-z\s>])|[。！？]")
_CONTINUES = re.compile(
    r"(?:[,、(-]|\b(?:the|an?|of|to|and|or|in|on|for|with|by|from|than|that|because|is|are"
    r"|use))\s*$"
)
_LAST_WORDS = re.compile(r"[!-~]+(?: [!-~]+)?\.(?: |$)")
_WRAPPED_WIDTH = 60


class Sentence(NamedTuple):
    start: int
    end: int
    line: int
    quote: str  # Exactly as written.
    label: str = ""  # What stands before a colon: "Decision", or a speaker.
    headings: tuple[str, ...] = ()
    lead: str = ""  # The item or line that its list hangs from.
    index_in_paragraph: int = 0  # Among the sentences of its paragraph,
    paragraph_size: int = 1  # and how many those are.
    is_task: bool = False
    is_item: bool = False

    @property
    def text(self) -> str:
        return one_line(self.quote)


def one_line(quote: str) -> str:
    """Join wrapped lines, leaving out the `>` of a block quote."""
    text = re.sub(rf"(?<=[{CHINESE_JAPANESE}])\r?\n[ \t>]*(?=[{CHINESE_JAPANESE}])", "", quote)
    return " ".join(re.sub(r"[\r\n][ \t>]*", " ", text).split())


def of_document(document: Document) -> list[Sentence]:
    """Return the sentences of paragraphs and list items, without what a tool injected."""
    text = injected_context.blanked(document.text)
    visible = document if text == document.text else Document.from_text(document.path, text)
    levels = {heading.start: heading.level for heading in visible.outline.headings}
    trail: list[tuple[int, str]] = []
    leads: dict[int, str] = {}
    found: list[Sentence] = []
    for block in visible.outline.blocks:
        if block.kind == "heading":
            level = levels[block.start]
            trail = [*(entry for entry in trail if entry[0] < level), (level, block.text[:200])]
            leads = {}
        elif block.kind in ("paragraph", "item"):
            lead = next((leads[d] for d in sorted(leads, reverse=True) if d < block.depth), "")
            headings = tuple(title.strip() for _, title in trail)
            for each in of_block(visible, block):
                if document.text.startswith(each.quote, each.start):
                    found.append(each._replace(headings=headings, lead=lead))
            leads = {depth: item for depth, item in leads.items() if depth < block.depth}
            leads[block.depth] = block.text.rpartition("\n")[2][-200:]
    return found


def of_text(text: str) -> list[Sentence]:
    return of_document(Document.from_text("text", text.replace("\0", " ")))


def of_block(document: Document, block: Block) -> list[Sentence]:
    source, found = document.text[block.start : block.end], []
    masked = _UNBREAKABLE.sub(lambda match: "X" * len(match[0]), source)
    for first, last in _logical_lines(source):
        marker = _MARKER.match(source, first)
        label = _LABEL.match(source, marker.end(), last) if marker else None
        assert marker and label  # Every part of both patterns is optional.
        name = label[1] or label[2] or ""
        # More words than these before a colon are part of the sentence.
        begin, name = (label.end(), name) if len(name.split()) <= 3 else (marker.end(), "")
        cuts = [begin, *(end.end() for end in _END.finditer(masked, begin, last)), last]
        spans = [span for a, b in pairwise(cuts) if (span := _trimmed(source, a, b))]
        for index, (start, end) in enumerate(spans):
            offset = block.start + start
            found.append(
                Sentence(
                    offset,
                    block.start + end,
                    document.line_of(offset),
                    source[start:end],
                    label=name.strip(),
                    index_in_paragraph=index,
                    paragraph_size=len(spans),
                    is_task=bool(marker[1]),
                    is_item=block.kind == "item",
                )
            )
    return found


def _trimmed(source: str, start: int, end: int) -> tuple[int, int] | None:
    part = source[start:end]
    start, end = end - len(part.lstrip(" \t\r\n>\u3000")), start + len(part.rstrip())
    return (start, end) if start < end else None


def _logical_lines(source: str) -> Iterator[tuple[int, int]]:
    """Yield the bounds of each wrapped paragraph, and of each line that is a note of its own."""
    lines = list(re.finditer(r"[^\s>][^\r\n]*", source))
    is_line_per_note = not any(line[0][0].islower() for line in lines)
    ends_as_prose = source.rstrip().endswith(".")
    first = lines[0].start() if lines else 0
    for line, following in pairwise(lines):
        text, opening = line[0].rstrip(), following[0]
        next_word = opening.partition(" ")[0][:40] if text.isascii() else ""
        had_room = len(text) + len(next_word) < _WRAPPED_WIDTH
        is_short = had_room and (not opening[0].islower() or text[0].islower())
        label = _LABEL.match(opening)
        is_new = (label and label[0]) or (text.endswith((".", "。")) and is_line_per_note)
        # A name may open a wrapped line. Then the line before is full, or little is left.
        runs_on = _CONTINUES.search(text[-12:]) or _LAST_WORDS.match(opening)
        is_wrapped = runs_on or (ends_as_prose and not had_room)
        if is_new or ((is_line_per_note or is_short) and not is_wrapped):
            yield first, line.end()
            first = following.start()
    yield first, len(source)
