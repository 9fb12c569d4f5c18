"""One entry of the knowledge base: `- **Key** — text (note:line, date)`, and a metadata comment."""

import re
from datetime import date
from typing import NamedTuple

from truelore.core import dates
from truelore.system.cache import digest

BY_HAND = "hand"
# The format's version, the proposal's id, a checksum of the text, its impact, and its last review.
_METADATA = re.compile(r" <!-- truelore:1 (\w+) (\w+) (\d\.\d+) ([\d-]+) -->")
_KEY = re.compile(r"\*\*(.{1,200}?)\*\*\s*(?:[—–:：-]+\s*)?")
_CITATION = re.compile(r" \((.+):(\d{1,9})(?:, [\d-]{10})?\)")


class KnowledgeEntry(NamedTuple):
    key: str
    text: str
    id: str = ""
    impact: float = 1.0  # What a person wrote outranks what a judge found.
    reviewed: date | None = None
    is_by_hand: bool = True
    source: str = ""
    category: str = ""
    start: int = 0  # The offsets of its lines, with the last line's ending.
    end: int = 0

    @property
    def label(self) -> str:
        return self.key or self.text[:60]


def checksum(text: str) -> str:
    return digest(text.encode())[:4]


def _metadata(entry: KnowledgeEntry) -> str:
    check = BY_HAND if entry.is_by_hand else checksum(entry.text)
    return f" <!-- truelore:1 {entry.id or BY_HAND} {check} {entry.impact:.2f} {entry.reviewed} -->"


def render(entry: KnowledgeEntry, citation: str) -> str:
    cited = f" ({citation})" if citation else ""
    return f"- **{entry.key}** — {entry.text}{cited}{_metadata(entry)}"


def with_metadata(first_line: str, entry: KnowledgeEntry) -> str:
    """Return the line as it is, with its metadata comment brought up to date."""
    return _METADATA.sub("", first_line).rstrip() + _metadata(entry)


def parse(lines: str) -> KnowledgeEntry:
    body = re.sub(r"^(?:[-*+]|\d+[.)]) ", "", " ".join(lines.split()))
    metadata = _METADATA.search(body)
    body = _METADATA.sub("", body)
    key = _KEY.match(body)
    body = body[key.end() :] if key and body[key.end() :] else body
    entry = KnowledgeEntry(key[1] if key else "", body)
    if not metadata:
        return entry
    # Both the text and the note's name may hold brackets. The checksum tells where one ends.
    cuts = [bracket.start() for bracket in re.finditer(r" \(", body)][:-10:-1]
    cited = [(body[:cut], found[1]) for cut in cuts if (found := _CITATION.fullmatch(body, cut))]
    splits = [*cited, (body, "")]
    text, source = next((each for each in splits if checksum(each[0]) == metadata[2]), splits[0])
    is_by_hand = checksum(text) != metadata[2]
    impact = 1.0 if is_by_hand else float(metadata[3])
    return KnowledgeEntry(
        entry.key, text, metadata[1], impact, dates.parse(metadata[4]), is_by_hand, source
    )
