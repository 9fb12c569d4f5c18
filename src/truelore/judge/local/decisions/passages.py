"""The sentences of a decision record, as plain text. One that opens a list includes its items."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from truelore.documents.decision_records.records import Record
from truelore.documents.decision_records.sections import Role, Section
from truelore.documents.document import Document
from truelore.documents.outline import Block
from truelore.text import sentences

# What to replace, in this order. A first group of inline code keeps the pattern out of that code.
_MARKUP = {
    r"^https?://\S+ (?=[A-Z])": "",
    r"(?<=\w)\[\d{1,2}\]\([^()]{0,500}\)|<sup[^>]{0,50}>.{0,200}?</sup>": "",  # Footnotes.
    r"(`[^`]*`)|(?<=[a-z.])\[\d{1,2}\](?![(\[])": r"\1",
    r" ?(?:\[\^[\w-]{1,30}\]|\[#?\w{1,20}\]_)": "",
    r" ?!\[[^\[\]]{0,200}\][(\[][^()\]]{0,500}[)\]]": "",  # Images.
    r"``([^`]{1,200})``": r"`\1`",  # reStructuredText's code and links.
    r":(?:ref|doc|term):`([^`<]{0,200}+)[^`]{0,300}`": r"\1",
    r"`([^`<]{1,200}?)(?: ?<[^`]{0,500}>)?`__?(?!\w)": r"\1",
    r"(`[^`]*`)|\[([^\[\]]{1,300})\](?:\([^()]{0,500}\)|\[[^\[\]]{0,100}\])?": r"\1\2",  # Links.
    r"(`[^`]*`)|\*\*|</?(?:br|b|i|em|strong) ?/?>|<!--[^>]{0,300}>": r"\1",  # Emphasis.
    r"(`[^`]*`)|(?<!\w)[_*](?=[\w\"])|(?<=[\w.?)\"])[_*](?!\w)": r"\1",
    r"(?i) \((?:see|cf\.|as (?:described|discussed|shown)) [^()]{0,200}\)": "",
}
_ENDS = re.compile(r"[.!?。！？][)\"”'*_]{0,3}$")
_GOES_ON = re.compile(r"(?:(?:[\"“*_(]|: )\d|\b(?:eg|ie|vs|U\.[KS]))\.$")
_OPENS_LIST = re.compile(
    r"(?:[:：]|\b(?:because|will|to|are|is|that))$|\w(?:\.\.\.|…)$|\bthe following\b|\breasons\W*$"
)
# Without its list, such a sentence says nothing.
_NEEDS_LIST = re.compile(
    r"\b(?:follow(?:s|ing)|below|these|because|will|to|are|is|be|that|which|namely|by|of|as|with"
    r"|includ\w+|for|example|like this|use|should|we|and|reasons|where|when|it)\W*$"
    r"|\bthe following\b|\bthat,|^(?:\S++ ?){1,6}$"
)
_MAX_PASSAGES = 60  # Of one section. What matters comes long before.
_MAX_SECTIONS = 100
_MAX_LIST = 280


class Passage(NamedTuple):
    text: str
    start: int
    end: int
    section: Section
    block: int  # Counted within its section.
    label: str = ""  # What stood before a colon.
    is_item: bool = False
    is_whole: bool = True  # It is not if it depends on a list, code or a table that is left out.
    items: int = 0  # How many of its list's items it holds,
    items_left_out: int = 0  # and how many did not fit.


class Candidate(NamedTuple):
    """A passage as it would stand in the entry."""

    text: str
    passage: Passage
    rank: int  # Among the passages of its role.
    antecedent: str = ""  # The sentence before it, if it cannot be read without that.


def plain(text: str) -> str:
    text = sentences.one_line(text[: 3 * sentences.MAX_CHARACTERS])
    for pattern, replacement in _MARKUP.items():
        text = re.sub(pattern, replacement, text)
    return " ".join(text.split())


def of_record(document: Document, record: Record) -> list[Passage]:
    found, blocks = [], document.outline.blocks
    # Where no section is called the context, it is what leads up to the decision.
    names = " ".join(section.name for section in record.of_role(Role.CONTEXT))
    has_context = re.search("(?i)context|background|problem|motivation", names)
    context_end = next((s.start for s in record.of_role(Role.DECISION) if not has_context), 0)
    for section in record.sections[:_MAX_SECTIONS]:
        first = bisect_right(blocks, section.body, key=lambda block: block.end)
        inside = [b for b in blocks[first : first + _MAX_PASSAGES] if b.start < section.end]
        if section.role is Role.OTHER and section.start < context_end:
            section = section._replace(role=Role.CONTEXT)
        if section.role is not Role.STATUS:
            found += _of_section(document, section, inside)
    return found


def _of_section(document: Document, section: Section, blocks: Sequence[Block]) -> list[Passage]:
    by_block = [list(_of_block(document, section, block, n)) for n, block in enumerate(blocks)]
    for index, own in enumerate(by_block):
        if not (own and _OPENS_LIST.search(own[-1].text)):
            continue
        depth, items = blocks[index].depth, []
        for block, inside in zip(blocks[index + 1 :], by_block[index + 1 :], strict=True):
            if block.depth <= depth:
                break
            if block.depth == blocks[index + 1].depth and inside and inside[0].is_item:
                items.append(inside[0])
        is_cut_short = own[-1].text.endswith(":") and _NEEDS_LIST.search(own[-1].text)
        if not items and not depth and is_cut_short and index + 1 < len(blocks):
            items = by_block[index + 1][:1]  # As in "We chose:" and a paragraph.
        own[-1] = _with_items(own[-1], items)
    return [passage for own in by_block for passage in own][:_MAX_PASSAGES]


def _with_items(lead: Passage, items: Sequence[Passage]) -> Passage:
    texts: list[str] = []
    for item in items:
        text = labelled(item).rstrip(" .,;")
        if text.endswith(":") or len("; ".join([*texts, text])) > _MAX_LIST:
            break
        texts.append(text)
    needs_list, left_out = bool(_NEEDS_LIST.search(lead.text)), len(items) - len(texts)
    if not texts or (left_out and not needs_list):
        text, left_out = re.subn("[:：]$", ".", lead.text)
        return lead._replace(text=text, is_whole=not needs_list, items_left_out=left_out)
    opening = re.sub(r"[.…]+$|(?<=reasons)$", ":", lead.text)
    text = f"{opening} {'; '.join(texts)}{'; …' if left_out else '.'}"
    end = items[len(texts) - 1].end
    return lead._replace(text=text, end=end, items=len(texts), items_left_out=left_out)


def as_sentence(text: str) -> str:
    text = re.sub(r" \(\w{1,12}\.?$", "", text)  # An aside that was cut off.
    return text if re.search(r"[.!?。；：…][)\"”]?$", text) else f"{text.rstrip(',;')}."


def capitalized(text: str) -> str:
    """Names such as `iOS` and `log4j` keep their spelling."""
    return text[0].upper() + text[1:] if re.match(r"[a-z'’]+(?:[ ,]|$)", text) else text


def labelled(passage: Passage) -> str:
    return f"{passage.label}: {passage.text}" if passage.label else passage.text


def _of_block(document: Document, section: Section, block: Block, number: int) -> Iterator[Passage]:
    if block.kind not in ("paragraph", "item"):
        return
    start, end = max(block.start, section.body), min(block.end, section.end)
    spans: list[tuple[int, int, str]] = []
    for each in sentences.of_block(document, block._replace(start=start, end=end)):
        if each.is_task:
            return
        if re.fullmatch(r"<?https?://\S+|[\W\d]+", each.quote):
            continue
        # A record is prose, so a line's end is not a sentence's, as it often is in a note.
        before = document.text[spans[-1][0] : spans[-1][1]][-8:] if spans else ""
        if spans and (not _ENDS.search(before) or _GOES_ON.search(before)):
            spans[-1] = (spans[-1][0], each.end, spans[-1][2])
        else:
            spans.append((each.start, each.end, "" if each.index_in_paragraph else each.label))
    if spans and not _ENDS.search(document.text[spans[-1][0] : spans[-1][1]][-8:]):
        rest = document.text[spans[-1][1] : end].rstrip()
        if len(rest) < 80 and rest.endswith(":"):  # A note's reader takes it for a label.
            spans[-1] = (spans[-1][0], spans[-1][1] + len(rest), spans[-1][2])
    for first, last, label in spans:
        if "~~" not in document.text[first:last] and (text := plain(document.text[first:last])):
            yield Passage(text, first, last, section, number, label, block.kind == "item")
