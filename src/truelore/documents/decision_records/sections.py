"""The parts of a decision record, told by their headings or by labels such as `**Why:**`."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from truelore.documents.document import Document


class Role(Enum):
    STATUS = auto()
    DECISION = auto()
    PROPOSAL = auto()  # What a proposal asks for. It is the decision once that is accepted.
    REASON = auto()
    CONTEXT = auto()
    OPTIONS = auto()
    BENEFITS = auto()
    DRAWBACKS = auto()
    CONSEQUENCES = auto()
    ATTENDEES = auto()  # Minutes have it, and records do not.
    OTHER = auto()


STATUS_LABEL = (
    r"(?:(?:current|decision|adr|rfc) )?(?:status|state)(?: history)?|statut|état|estado|situação"
    r"|stato|статус|ステータス|状態|状态|狀態|상태"
)
# Each must match a whole name.
_NAMES = {
    Role.STATUS: STATUS_LABEL,
    Role.DECISION: r"(?:the |our |final |proposed |architecture )?decisions?(?: outcomes?| made"
    r"| taken| summary| (?:and|&) \w+)?|(?:chosen|selected) \w+|(?:die )?entscheidung"
    r"(?:en)?|décisions?|decisi(?:ón|one)|decisão|besluit|решение|決定(?:事項|内容)?|决[定策]|決策"
    r"|결정(?: ?사항)?",
    Role.PROPOSAL: r"summary|abstract|tl;?dr|proposal|(?:proposed )?solution|outcome|resolution"
    r"|conclusion|what(?:.s proposed)?|proposed \w+|solution overview",
    Role.REASON: r"(?:decision )?(?:rationale|reasons?|reasoning|justification)"
    r"(?: (?:for|behind) (?:th\w+ |our )?(?:decision|choice))?|why(?: [^?]{1,60})?"
    r"|begründung|raisons?|justifica(?:ción|tiva)|motivos?|обоснование|理由|根拠|原因|이유|근거",
    Role.CONTEXT: r"(?:the )?(?:context|background|problem|motivation|issue)(?: statement"
    r"| description| (?:and|&|/) [\w ]{1,50})?|(?:decision )?drivers|forces|goals"
    r"|problem to solve|introduction|kontext"
    r"|context[eo](?: [ey]t? .{1,30})?|contesto|контекст|背景.{0,6}"
    r"|コンテキスト|文脈|上下文|배경|맥락",
    Role.OPTIONS: r"(?:\w+ )?(?:options|alternatives?|alternativen|alternativas)(?: \w+){0,2}"
    r"|pros? ?(?:and|&|/) ?cons(?: of .*)?|(?:option|alternative) \w{1,2}\b.*|rejected(?: \w+)?"
    r"|why not\b.*|.{0,6}(?:選択肢|代替案|备选方案|대안)",
    Role.BENEFITS: r"positives?(?: consequences)?|pros|benefits|advantages|good",
    Role.DRAWBACKS: r"(?:negatives?|neutral)(?: .{1,30})?|cons|drawbacks|disadvantages|risks|bad"
    r"|trade-?offs|non-goals|out of scope",
    Role.CONSEQUENCES: r"(?:\w+ )?consequences?|implications|konsequenzen|conséquences"
    r"|consecuencias|consequências|conseguenze|последствия|結果|影響|后果|影响|결과",
    Role.ATTENDEES: r"attendees|attendance|present|agenda|出席者?|参加者|議題",
}
_PATTERNS = {role: re.compile(names, re.IGNORECASE) for role, names in _NAMES.items()}
_LABEL = re.compile(
    r"^[ \t>]*+(?:[-*+] +)?(?:[*_]{0,2}([^\W\d_][\w &]{0,40}+)[*_]{0,2} ?[:：][*_]{0,2}"
    r"|\*\*([^\W\d_][\w &]{0,40}+)[.?]?\*\*)[ \t]*",
    re.MULTILINE,
)
_STATUS_TOO = re.compile(r"\W*(?:rejected|proposal|proposed)(?: (?:by|on|in|\d+))?\W*", re.I)
_ANCHOR = re.compile(r" ?\{(?:: ?|/\* ?)?[#.][^{}]{1,200}\}")
TAG = re.compile(
    r"</?(?:a|b|i|u|em|strong|span|font|mark|code|kbd|small|ins|p|div)(?: [^<>]{0,300})?>", re.I
)


class Section(NamedTuple):
    role: Role
    name: str
    start: int  # Where its heading or label starts,
    body: int  # and where that ends.
    end: int
    level: int  # Of its heading, or 0 if it has a label.


def without_markup(heading: str) -> str:
    """Return it without HTML tags, or an anchor such as `{#setup}`."""
    return TAG.sub("", _ANCHOR.sub("", heading)).strip()


def role_of(name: str) -> Role:
    name = re.sub(r"^[\W\d_]+|\(.*|<!--.*", "", name[:100]).strip(" \t:：?.*_")
    # "Chosen options" is no list of options, and "Why not" is no reason.
    roles = (Role.DECISION, Role.OPTIONS, *_PATTERNS)
    return next((role for role in roles if _PATTERNS[role].fullmatch(name)), Role.OTHER)


def _openings(document: Document) -> Iterator[Section]:
    levels = {heading.start: heading.level for heading in document.outline.headings}
    for block in document.outline.blocks:
        if block.kind == "heading":
            name, level = without_markup(block.text), levels[block.start]
            role = role_of(name)
            if role is Role.OTHER and role_of(re.split("[:：]", name)[0]) is Role.STATUS:
                yield Section(Role.STATUS, name, block.start, block.start, 0, level)
            else:
                yield Section(role, name, block.start, block.end, 0, level)
        elif block.kind in ("paragraph", "item") and block.depth < 2:
            source = document.text[block.start : block.end].replace("\r", "\n")
            for label in _LABEL.finditer(source):
                name = (label[1] or label[2]).strip()
                # A bold word that only opens a sentence is no label.
                is_label = label[1] or not source[label.end() : label.end() + 1].islower()
                is_label = is_label and not re.search(r"\d| [A-H]$", name)  # It names an option.
                if is_label and (role := role_of(name)) is not Role.OTHER:
                    start, body = (block.start + offset for offset in label.span())
                    yield Section(role, name, start, body, 0, 0)


def _with_headed_decision(found: list[Section]) -> list[Section]:
    """A heading may state the decision, as in "Decision: Use cron". Several such make a log."""
    headed = [s for s in found if s.level and role_of(s.name.partition(":")[0]) is Role.DECISION]
    if len(headed) != 1 or headed[0] is found[0] or headed[0].role is not Role.OTHER:
        return found
    return [s._replace(role=Role.DECISION) if s is headed[0] else s for s in found]


def _is_status_word(document: Document, section: Section, last: Section, has_argued: bool) -> bool:
    """Tell the status "Rejected" from the options that lost, and "Proposal" from its text."""
    if 0 < section.level <= last.level or (section.level and not last.level):
        return False
    is_status = last.role is Role.STATUS
    is_value = is_status and not re.search(r"\w", document.text[last.body : section.start])
    if not _STATUS_TOO.fullmatch(section.name):
        return is_value and section.role is Role.OTHER
    return is_value if section.role is Role.PROPOSAL else is_status or not has_argued


def of_document(document: Document) -> list[Section]:
    """Return the sections in order. None holds another: a subsection ends its parent.

    A subsection with no role of its own takes its parent's. So does all under an alternative.
    """
    found: list[Section] = []
    parents: list[Section] = []
    has_argued = False
    for section in _with_headed_decision(list(_openings(document))):
        if found and _is_status_word(document, section, found[-1], has_argued):
            continue
        has_argued = has_argued or section.role not in (Role.OTHER, Role.STATUS)
        while parents and 0 < section.level <= parents[-1].level:
            parents.pop()
        above = parents[-1].role if parents else Role.OTHER
        if not section.level and above in (Role.CONTEXT, Role.OPTIONS, Role.DRAWBACKS):
            continue
        is_outcome = section.role is Role.DECISION
        inherits = section.role is Role.OTHER or (above is Role.OPTIONS and not is_outcome)
        if inherits and above is not Role.STATUS and len(parents) > (parents[:1] == found[:1]):
            section = section._replace(role=above)
        if section.level:
            parents.append(section)
        found.append(section)
    ends = [*(section.start for section in found[1:]), len(document.text)]
    return [section._replace(end=end) for section, end in zip(found, ends, strict=False)]
