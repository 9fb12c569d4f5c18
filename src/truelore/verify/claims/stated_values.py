"""Find the defaults, limits, durations and ports that a document states, and what they are of.

An example that merely sets a value states nothing.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from truelore.core.patterns import lazy
from truelore.verify.claims import tables
from truelore.verify.claims.command_lines import FLAG
from truelore.verify.claims.page import Part
from truelore.verify.claims.reference import is_compound

LISTED = "listed"  # A default in a table or after a label, where it can be replaced as it stands.
DEFAULT, LIMIT, PORT, TYPE = "default", "limit", "port", "type"

_UNIT = (
    r"ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?"
    r"|bytes|[kmg]i?b"
)
_NUMBER = rf"(?<![\w.,/:-])-?\d++(?:,\d{{3}})*+(?:\.\d+)?(?:[ -]?(?:{_UNIT})\b)?(?![\w/%-]|\.\d)"
_SWITCHES = {"on": "true", "enabled": "true", "off": "false", "disabled": "false"}
_MARKED = (
    r"[*_\[]{0,3}`+(?P<code>[^`\n]{1,80})`+|<code>(?P<html>[^<\n]{1,80})</code>"
    r"|[\"'](?P<quoted>[^\"'\s]{1,60})[\"']"
)
_LITERAL = (
    rf"(?:{_MARKED}|\**(?P<bare>{_NUMBER}|\b(?:true|false)\b"
    r"|\b(?:on|off|enabled|disabled)\b(?= by default|\**(?:[.,;)\]]|\s*$| \()))\**)"
)
# Where a value is announced, any word that ends the clause is one.
_ANNOUNCED = (
    rf"(?:{_LITERAL}|\**(?P<word>[\w~/.:][\w~/.:@+-]{{0,80}}?(?<![.:]))"
    r"(?=\**(?:[)\]`]|[.,;](?:\s|$)|\s*\Z|\s+[(|│–—-])))"
)
_DEFAULTS = (
    (
        LISTED,
        rf"(?<![a-z\d])(?<!\w_)default(?: value)?[*_]*(?:\s*[:=]|\s[–—-]\s)[*_]*\s*{_ANNOUNCED}",
    ),
    (LISTED, rf"[(\[]default {_ANNOUNCED}(?=[)\];])"),
    (
        DEFAULT,
        rf"\bdefault(?:s|ing)?(?:\s+[\w`.-]+){{0,5}}?\s+(?:is|of|to):?\s+{_LITERAL}",
    ),
    (DEFAULT, rf"\bdefault(?:s\s+to|(?:\s+value)?\s+is):?\s+{_ANNOUNCED}"),
    (DEFAULT, rf"\bdefault(?:s|ing)?(?: value)?[*_]*,?\s+{_LITERAL}"),
    (DEFAULT, rf"\bby default,?\s+(?:[\w`'-]+\s+){{0,5}}?(?:is|it's|to|uses?|at|of)\s+{_LITERAL}"),
    (
        DEFAULT,
        rf"{_LITERAL}(?: \w+)?(?:\s+by\s+default|,?\s+\((?:the )?default\)"
        r"|,?\s+(?:which )?is\s+the\s+default)",
    ),
)
_FORMS = (
    *_DEFAULTS,
    (TYPE, r"(?<![^\n*_ ])(?<!\w )type[*_]*:[*_]* `+(?P<written>[^`\n]{1,120})`"),
    (PORT, r"(?:\blocalhost:|\b127\.0\.0\.1:|\b0\.0\.0\.0:|\bport `?)(?P<bare>\d{2,5})\b"),
    (LIMIT, rf"(?P<bare>(?<![\w.,/:-])\d++(?:\.\d+)?[ -]?(?:{_UNIT})\b)"),
    (
        LIMIT,
        r"\b(?:at (?:most|least)|up to|(?:max|m[ai][xn]imum)(?: of| is)?|limit(?:ed)? (?:of|is|to)"
        r"|capped at|(?:more|fewer|less) than|exceeds?|last|first|after|every|from `?\d+`? to):?"
        rf" [`*]*(?P<bare>{_NUMBER})",
    ),
    (
        DEFAULT,
        rf"`(?-i:[A-Z][A-Z\d]*_[A-Z\d_]+)(?:` (?:\((?:currently )?|is |= )`?| = )"
        rf"(?P<bare>{_NUMBER})",
    ),
)
_DIGIT = lazy(r"\d")
_CUE = lazy(r"default|\d|type")
_LABEL = lazy(r"(?i)\W*default(?: value)?\W*")
_PROPERTIES = ("", "property", "type", "required", "default", "default value")
_SUPPOSES = lazy(r"(?i)\b(?:for (?:example|instance)|suppose|imagine|let's say)\b")
_NAME = r"(?:--)?[A-Za-z_][\w.-]*"


class Statement(NamedTuple):
    text: str
    value: str  # As code would write it.
    offset: int
    form: str
    subjects: list[str]  # The names that it may be about, the likeliest first.
    is_word: bool = False  # Nothing marks it as a value, so it counts only of a named setting.


def statements(parts: Sequence[Part]) -> Iterator[tuple[Part, Statement]]:
    header: list[str] = []
    label = ""  # The text of the block before.
    terms: dict[int, list[str]] = {}  # By depth of list, the names that the text is under.
    for part in parts:
        block = part.block
        if block.kind == "header":
            header = tables.cells(part)
            continue
        if block.kind == "heading":
            if not _LABEL.fullmatch(block.text):
                terms = {-1: _in_heading(block.text)}
            label = block.text
            if terms.get(-1) and "default" in label.lower():
                yield from ((part, each) for each in _in_prose(part, terms[-1]))
            continue
        terms = {depth: names for depth, names in terms.items() if depth <= block.depth}
        if block.kind == "item":
            terms.pop(block.depth, None)
        above = [name for depth in sorted(terms)[::-1] for name in terms[depth]]
        is_labelled, label = _LABEL.fullmatch(label), block.text
        if is_labelled and above and (alone := _standing_alone(part, above)):
            yield part, alone
            continue
        term = _leading_name(part) if block.kind in ("paragraph", "item") else None
        under = [term] if term else above
        # A paragraph that is a whole sentence defines nothing for those after it.
        if term and (block.kind == "item" or not block.text.rstrip().endswith(".")):
            terms[block.depth] = [term]
        if block.kind != "row" and not _CUE.search(part.source.lower()):
            continue
        if block.kind == "code":
            found = _in_code(part)
        elif block.kind == "row":
            found = _in_row(part, header, under)
        else:
            found = _in_prose(part, under)
        yield from ((part, each) for each in found if each.subjects or not each.is_word)


def _standing_alone(part: Part, subjects: list[str]) -> Statement | None:
    """Read a block that is nothing but one span or line of code."""
    if len(part.lines) == 1:
        offset, text = part.lines[0]
    elif len(part.spans) == 1 and part.source.strip("`\r\n") == part.spans[0].text:
        offset, text = part.spans[0].start, part.spans[0].text
    else:
        return None
    value = re.fullmatch(r"[\"']?([^\s\"']+)[\"']?", text)
    return (
        Statement(value[1], value[1], offset + value.start(1), LISTED, subjects) if value else None
    )


def _in_heading(text: str) -> list[str]:
    names = re.findall(_NAME, text.partition("(")[0])
    return names if len(names) == 1 else [n for n in names if is_compound(n) or n[0] == "-"]


def _leading_name(part: Part) -> str | None:
    """Return the name that a definition starts with, as in "`retries` (int): how often…"."""
    match = re.match(
        rf"(?:[-*+] +|\d+\. |:(?:keys?|name): )?"
        rf"(?:\**\[?(?:`-\w[^`]*`\W{{1,3}})?`+:?(?:-\w(?: \S+)?, )?({_NAME})[^`]*`"
        rf"|\*\*?({_NAME}):?\*|({_NAME})(?:$|(?=, \w+_))"
        rf"|(--[\w-]+|[A-Za-z][a-z\d]*[_A-Z]\w+)(?=:| [(<\[–—-]))",
        part.source,
    )
    name = match[match.lastindex or 0] if match else None
    return name if name and name.lower() not in ("default", "type", "note", "example") else None


@lru_cache(maxsize=5000)
def _matches(source: str, forms: tuple[tuple[str, str], ...]) -> Sequence[Statement]:
    """Return statements without their subjects, except for one written as `name=value`."""
    found = []
    taken: set[int] = set()
    lower, has_digit = source.lower(), _DIGIT.search(source)
    for form, pattern in forms:
        # These patterns are slow to fail, and each needs one of three things.
        cue = "default" if "default" in pattern else "type" if form == TYPE else ""
        may_match = cue in lower if cue else has_digit
        for match in re.finditer(pattern, source, re.I | re.M) if may_match else ():
            group = match.lastgroup or ""
            text, start, subjects = match[group], match.start(group), []
            pair = re.fullmatch(rf"({_NAME}) ?[=:] ?(?!//)(\S+)", text) if group == "code" else None
            if pair and (not pair[2].isdigit() or "=" in text or " " in text):
                text, start, subjects = pair[2], start + pair.start(2), [pair[1]]
            if len(text) > 2 and text[0] == text[-1] and text[0] in "\"'":
                text, start = text[1:-1], start + 1
            if taken.isdisjoint(range(start, start + len(text))):
                taken.update(range(start, start + len(text)))
                value = _SWITCHES.get(text.lower(), text) if group == "bare" else text
                found.append(Statement(text, value, start, form, subjects, group == "word"))
    return found


def default_in(text: str) -> str:
    """Return the default that a line of help gives, if it gives just one."""
    found = _matches(text, _DEFAULTS) if "default" in text.lower() else ()
    return found[0].value if len(found) == 1 and not re.search(r"[%{$]", text) else ""


def _in_prose(part: Part, under: list[str]) -> Iterator[Statement]:
    source, origin = part.source, part.block.start
    spans = [(span.start - origin, span.text) for span in part.spans]
    for found in _matches(source, _FORMS):
        low, high = max(0, found.offset - 300), found.offset + 200
        ends = [m.end() for m in re.compile(r"[.!?;]\s").finditer(source, low, high)]
        first = max((end for end in ends if end <= found.offset), default=low)
        last = min((end for end in ends if end > found.offset), default=high)
        if found.form == LIMIT and _SUPPOSES.search(source, first, found.offset):
            continue
        near = [each for each in spans if first <= each[0] < last]
        before = [text for start, text in reversed(near) if start + len(text) < found.offset]
        after = [text for start, text in near if start > found.offset]
        names = [
            m[1]
            for text in before + after
            if (m := re.search(rf"({_NAME})(?:[ =(].*)?$", text.rpartition("/")[2]))
        ]
        # A definition's own name comes before the names that its text mentions.
        is_definition = _leading_name(part) or re.match(r"\W*(?:type|default)\b", source, re.I)
        likely = under[:1] + names if is_definition else names + under[:1]
        subjects = list(dict.fromkeys(found.subjects or likely))[:4]
        yield found._replace(offset=origin + found.offset, subjects=subjects)


def _in_row(part: Part, header: list[str], under: list[str]) -> Iterator[Statement]:
    cells = tables.cells(part)
    column = next((n for n, title in enumerate(header) if re.search(r"(?i)\bdefault", title)), None)
    naming = cells[: 2 if column is None else min(column, 3)]
    found_names = (
        re.fullmatch(rf"(?:-\w, )?({_NAME})(?:[ ,=?*(].{{0,30}})?", cell) for cell in naming
    )
    names = [
        m[1]
        for n, m in enumerate(found_names)
        if m and (not n or is_compound(m[1]) or m[1][0] == "-")
    ]
    # A table about one setting has the setting's name above it.
    if all(title.lower() in _PROPERTIES for title in header[: column or 1]):
        if column is not None and header[0].lower() not in ("", "property"):
            names = under or names
        elif len(cells) == 2 and _LABEL.fullmatch(cells[0]):
            column, names = 1, under
    typed = next((n for n, title in enumerate(header[: len(cells)]) if title.lower() == "type"), 0)
    if typed and names and (offset := tables.offset_in_cell(part, typed, cells[typed])) is not None:
        yield Statement(cells[typed], cells[typed], offset, TYPE, names[:1])
    if column is None or column >= len(cells):
        yield from (
            each._replace(subjects=names[:1] + each.subjects) for each in _in_prose(part, [])
        )
        return
    cell = cells[column]
    if cell.startswith(("{", "[")) and '":' in cell:
        for key, written in re.findall(r"\"(\w+)\": (\"[^\"]*\"|[\w.]+)", cell):
            if pair := re.search(rf'"{key}": "?({re.escape(written.strip(chr(34)))})', part.source):
                yield Statement(pair[1], pair[1], part.block.start + pair.start(1), LISTED, [key])
        return
    text = re.sub(r" \(.*\)$", "", cell).strip("\"'")
    is_marked = cell[:1] in "\"'" or any(span.text == cell for span in part.spans)
    is_literal = text and (
        is_marked or re.fullmatch(rf"{_NUMBER}|[\w./:~*@][\w./:~*@-]*", text, re.I)
    )
    if is_literal and names and (offset := tables.offset_in_cell(part, column, text)) is not None:
        value = _SWITCHES.get(text.lower(), text)
        yield Statement(
            text, value, offset, LISTED if text == cell.strip("\"'") else DEFAULT, names
        )


def _in_code(part: Part) -> Iterator[Statement]:
    """Read pasted help, and the comments of a sample config file."""
    key_line = rf"[\s#/]*[\"']?({_NAME})[\"']?\s*(?:=>|[:=])\s*[\"']?([^\s\"',;#]*)"
    lists_defaults = re.search(
        r"(?i)\bdefault(?:s| values| settings| configuration)\b[^.]*[:.]?\W*$", part.lead
    )
    flag = ""
    for index, (origin, line) in enumerate(part.lines):
        if declared := re.match(rf"[\s│*]*(?:-\w(?: \S+)?,? )?({FLAG})|\s+(-[a-z][\w-]+) ", line):
            flag = "-" + declared[2] if declared[2] else declared[1]
        keyed = re.match(key_line, line) if not re.match(r"(?i)[\s#/]*default\b", line) else None
        is_comment = line.lstrip().startswith(("#", "//"))
        if "default" in line.lower():
            below = (text for _, text in part.lines[index + 1 : index + 4]) if is_comment else ()
            setting = keyed or next(
                filter(None, (re.match(key_line, text) for text in below)), None
            )
            subject = flag or (setting[1] if setting else "")
            stated = _matches(line, _DEFAULTS) if subject else []
            for each in stated:
                if not keyed or each.offset >= keyed.end() or flag:
                    yield each._replace(offset=origin + each.offset, subjects=[subject])
            if stated:
                continue
        is_marked = re.search(
            r"(?i)(?:#|//) ?\(?(?:the )?default(?: value)?\)?\s*$|\(default\)", line
        )
        is_copied = re.match(r"\s*(?:\w+ )*(?:const|final) ", line)
        if is_copied:
            keyed = re.search(
                r"\b([A-Z][A-Z\d]*_[A-Z\d_]+)(?:: \w+)? = [\"']?([\w.]+)[\"']?(?:;|$| +//)", line
            )
        if keyed and re.match(r"[\w./-]", keyed[2]) and (is_marked or lists_defaults or is_copied):
            yield Statement(keyed[2], keyed[2], origin + keyed.start(2), DEFAULT, [keyed[1]])
