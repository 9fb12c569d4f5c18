"""The sentences of a decision record, as plain text. One that opens a list includes its items."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from truelore.documents.decision_records.records import Record
from truelore.documents.decision_records.sections import TAG, Role, Section, role_of, without_markup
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
    rf"(`[^`]*`)|{TAG.pattern}|\\(?=[_*#<>\[\]().-])|(?<!\S):[a-z_]{{1,30}}:(?!\S)": r"\1",
    r"(`[^`]*`)|(?<!\w)[_*](?=[\w\"`])|(?<=[\w.?!;)\"`])[_*](?!\w)": r"\1",
    r"(?i) \((?:see|cf\.|as (?:described|discussed|shown)) [^()]{0,200}\)": "",
}
_ENDS = re.compile(r"[.!?。！？][)\"”'*_]{0,3}$")
_GOES_ON = re.compile(r"(?:(?:[\"“*_(]|: )\d|\b(?:eg|ie|vs|U\.[KS]))\.$")
_OPENS_LIST = re.compile(
    r"(?:[:：]|\b(?:because|will|to|are|is|was|were|be|that|via|includ\w+);?)$|\w(?:\.\.\.|…)$"
    r"|\bthe following\b|\breasons\W*$"
)
# Without its list, such a sentence says nothing.
_NEEDS_LIST = re.compile(
    r"\b(?:because|since|will|would|shall|should|must|can|to|are|is|was|were|be|has|have|that"
    r"|which|by|of|as|with|via|from|for|in|on|and|or|if|when|where|includ\w+|follow(?:s|ing)|below"
    r"|these|namely|example|like this|use|we|it)\W*$"
    r"|\b(?:the following|reasons?|benefits|advantages)\b|\bthat,|^(?:\S++ ?){1,6}$"
)
_MARKER = re.compile(r"^(?:[(\[`][+-][)\]`]|[+•✅✔👍➕]\ufe0f?) ")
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
    return " ".join(re.sub(r"&#?\w{2,8};", lambda name: html.unescape(name[0]), text).split())


def of_record(document: Document, record: Record) -> list[Passage]:
    found: list[Passage] = []
    blocks = document.outline.blocks
    # Where no section is called the context, it is what leads up to the decision.
    names = " ".join(section.name for section in record.of_role(Role.CONTEXT))
    has_context = re.search("(?i)context|background|problem|motivation", names)
    context_end = next((s.start for s in record.of_role(Role.DECISION) if not has_context), 0)
    for section in record.sections[:_MAX_SECTIONS]:
        first = bisect_right(blocks, section.body, key=lambda block: block.end)
        inside = [b for b in blocks[first : first + _MAX_PASSAGES] if b.start < section.end]
        if section.role is Role.OTHER and section.start < context_end:
            section = section._replace(role=Role.CONTEXT)
        if section.role is Role.DECISION and section.level:
            found += _of_heading(document, section)
        if section.role is not Role.STATUS:
            found += _of_section(document, section, inside)
    return found


def _of_heading(document: Document, section: Section) -> Iterator[Passage]:
    """Yield the choice in a heading such as "Decision: Use cron". It has the block number -1."""
    choice = re.compile(r": +([^\r\n]*[^\s#])").search(document.text, section.start, section.body)
    is_choice = role_of(section.name.partition(":")[0]) is Role.DECISION
    if choice and is_choice and (text := plain(without_markup(choice[1]))):
        yield Passage(text, *choice.span(1), section, -1, "Chosen option")


def _of_section(document: Document, section: Section, blocks: Sequence[Block]) -> list[Passage]:
    by_block = [list(_of_block(document, section, block, n)) for n, block in enumerate(blocks)]
    for index, own in reversed(list(enumerate(by_block))):  # An item may open a list of its own.
        if not own:
            continue
        if not _OPENS_LIST.search(own[-1].text):
            has_items = any(b.depth > blocks[index].depth for b in blocks[index + 1 : index + 2])
            is_rule = section.role is Role.DECISION and own[-1].is_item and not own[-1].label
            if not (is_rule and has_items and re.fullmatch(r"(?:\w+ ){0,3}\w+", own[-1].text)):
                continue
            own[-1] = own[-1]._replace(text=f"{own[-1].text}:")  # A few words that head a list.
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
        text = re.sub(r"[,;] (?:and|or)$", "", labelled(item)).rstrip(" .,;")
        if not item.is_whole or text.endswith(":") or len("; ".join([*texts, text])) > _MAX_LIST:
            break
        texts.append(text)
    needs_list, left_out = bool(_NEEDS_LIST.search(lead.text)), len(items) - len(texts)
    if not texts or (left_out and not needs_list):
        text, left_out = re.subn("[:：]$", ".", lead.text)
        return lead._replace(text=text, is_whole=not needs_list, items_left_out=left_out)
    opening = re.sub(r"[.…;]+$|(?<=reasons)$", ":", lead.text)
    comma = ", " if lead.is_item and not any("," in text for text in texts) else "; "
    text = f"{opening} {comma.join([*texts, '…'] if left_out else texts)}{'' if left_out else '.'}"
    end = items[len(texts) - 1].end
    return lead._replace(text=text, end=end, items=len(texts), items_left_out=left_out)


def as_sentence(text: str) -> str:
    text = re.sub(r" \(\w{1,12}\.?$", "", text)  # An aside that was cut off.
    text = _balanced(_MARKER.sub("", text))
    return text if re.search(r"[.!?。；：…][)\"”]?$", text) else f"{text.rstrip(',;')}."


def _balanced(text: str) -> str:
    """Drop the quotation marks if one has lost its partner, as in a part of a longer quotation."""
    bare = re.sub(r'(`[^`]*`)|(?<!\d)["“”]', r"\1", text)  # After a digit, it may mean inches.
    prose = re.sub("`[^`]*`", "", text)
    is_odd = all(len(re.findall(mark, prose)) % 2 for mark in ('["“”]', r'(?<!\d)["“”]'))
    return bare if is_odd else text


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
        if re.fullmatch(r"<?https?://\S+|(?![\"“]\d)[\W\d]+", each.quote):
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
