"""Find values that stand apart from their label: elsewhere in its sentence, or in a list below."""

import re
from collections.abc import Iterator

from truelore.text.credentials import commands, labels, values
from truelore.text.credentials.labels import Kind, Label
from truelore.text.credentials.secret import Secret
from truelore.text.credentials.values import Strength

_REACH, _LIST_REACH = 160, 1000
_WORD = re.compile(r"[A-Za-z\d!#$%&*+./:=?@\\^_{}~-]{8,4000}")
_SENTENCE_END = re.compile(r"(?<! is)(?<! to)(?<! the)(?<! for)(?<!\r)\r?\n|[.?] +[A-Z]|。")
_LINK = re.compile(r"""(?:\b(?:is|was|to|be|now|with|use)|[:=：/—–→|]| -)[ *"'`(]*\Z""")
_IS = re.compile(r"""(?: for(?: [\w-]+){1,3})? is:? [*"'`]*""")
_SCHEME = re.compile(r"""["']?: ["']?\w+ |: (?:\w+=\S+; )*[\w.-]*(?i:sess|sid|auth|token)\w*=""")
# A user's name, and then what joins it to a password.
_PAIR = re.compile(r"""(?:\w[\w.@-][`*]* ?[/:] ?|["'], ?["']|\bwith )[`*"']*\Z""")
_ARGUMENTS = re.compile(r""":? ?[\w.@\\-]+ ["']?""")
_VALUE_FIRST = re.compile(
    r"""(?<![^\s"'`*])([^\s"'`*]{8,99}+)["'`*]* """
    r"""(?:as|is|for|\(the|(?<=["'] )\|) (?:[\w'-]+ ){0,4}\Z"""
)
_ISSUE = re.compile(r"[\w.-]+/[\w.-]+#\d")
# The sentence has turned to something else, or is code.
_OTHER_SUBJECT = re.compile(
    r"""(?i:\b(?:hash|fingerprint|checksum|digest|commit|sha)(?![a-z]{3})|\b(?:u|uu|gu)?id\W*\Z)"""
    r"""|[{}]|\w\(.*\)|": ?".*":"""
)
_CERTAIN_LINK = re.compile(
    r"""(?:\b(?:is|to):? |=|^["']?: ["']?\w+ |^ \w[\w ]{0,30}: |\| )[*"'`]*\Z"""
)
_LIST_END = re.compile(r"\n#|\n\n(?![-*|] |\d\. |```)|\Z")
_ITEM = re.compile(
    r"""[-*|\s]*+(?:(?P<owner>[^\n]{1,80}?)(?:[:=|/—–→]| -)[ *]*+)?["'`]?"""
    r"""(?P<value>[^\s"'`|:*]{8,99}+)[\s"'`*|,]*+"""
)


def values_in_sentence(text: str, label: Label) -> Iterator[Secret]:
    """As in `the password for it is …`, `log in as admin / …` and `use … as the token`."""
    is_prose = label.lead.endswith(("the ", "with "))  # So the line may wrap after the label.
    stop = _SENTENCE_END.search(text, label.end + 2 if is_prose else label.end, label.end + _REACH)
    end = stop.start() if stop else label.end + _REACH
    for match in _WORD.finditer(text, label.end, end):
        if not (match[0].isalpha() and match[0][1:].islower()):
            yield from _after(text, label, _WORD.match(text, match.start()) or match)
    if label.kind in (Kind.PASSWORD, Kind.TOKEN) and (first := _VALUE_FIRST.search(label.lead)):
        needed = Strength.PASSWORD if label.kind is Kind.PASSWORD else Strength.RANDOM
        yield from _judge(first[1], label.start - len(label.lead) + first.start(1), needed)
    if label.name == "chpasswd":
        yield from commands.piped(text, label.start)


def _after(text: str, label: Label, match: re.Match[str]) -> list[Secret]:
    word = match[0]
    if _ISSUE.match(word):
        return []
    if label.name.lower() == "cookie":
        word = word.partition("=")[2]
    elif label.kind is not Kind.TOKEN and word.count(":") + word.count("/") == 1:
        word = word.replace("/", ":").partition(":")[2] if label.is_login or ":" in word else word
    word = word.lstrip("*_:")
    start = match.end() - len(word)
    between = text[label.end : start]
    if _OTHER_SUBJECT.search(between) or (not between and label.name.isascii()):
        return []
    if values.may_be_id(values.trimmed(word)) and not _CERTAIN_LINK.search(between):
        return []
    if label.kind is Kind.KEY:
        is_stated = label.name.lower() == "key" and len(word) >= 24 and _IS.fullmatch(between)
        return values.judge(values.trimmed(word), start, Strength.RANDOM) if is_stated else []
    if label.kind is Kind.TOKEN:
        if label.name.lower() in ("authorization", "cookie"):
            is_linked = _SCHEME.fullmatch(between)
        else:
            is_linked = _LINK.search(between[-20:]) if len(between) < 80 else None
        return values.judge(values.trimmed(word), start, Strength.RANDOM) if is_linked else []
    if label.is_login:
        is_command = "_" in label.name or label.lead.endswith((" /", "net "))
        is_paired = _PAIR.search(between[-20:]) or (is_command and _ARGUMENTS.fullmatch(between))
        return _judge(word, start, Strength.PASSWORD) if is_paired else []
    is_verb = label.name.lower() in ("pass", "pin", "identified")
    return [] if is_verb and "BY '" not in between else _judge(word, start, Strength.PASSWORD)


def _judge(word: str, start: int, needed: Strength) -> list[Secret]:
    """Far from a label, a slash or an equals sign means a path or another setting."""
    value = values.trimmed(word)
    return [] if "/" in value or "=" in value.rstrip("=") else values.judge(value, start, needed)


def values_listed_below(text: str, label: Label) -> Iterator[Secret]:
    """Yield the values that end the lines under a heading or a lead-in with the label."""
    rest, newline, _ = text[label.end : label.end + 60].partition("\n")
    is_heading = label.lead.startswith("#")
    if label.kind in (Kind.USER, Kind.KEY) or not newline:
        return
    if not (is_heading or rest.rstrip("*\r ").endswith(":")):
        return
    at = label.end + len(rest) + 1
    end = _LIST_END.search(text, at + 2, at + _LIST_REACH)
    for line in text[at : end.start() if end else at].split("\n"):
        if label.lead.isspace() and not line.startswith((f"{label.lead} ", f"{label.lead}-")):
            return  # The next key of a mapping.
        if "-----" in line and "|" not in line:
            return  # A certificate.
        if len(line) < _REACH and (item := _ITEM.fullmatch(line)):
            owner, value, start = item["owner"], item["value"], at + item.start("value")
            is_id = value.count("-") == 4 and values.may_be_id(value)
            if not is_id and (not owner or labels.may_name_account(owner)):
                if label.kind is Kind.PASSWORD or (
                    label.is_login and "auth" not in label.name.lower()
                ):
                    yield from _judge(value, start, Strength.PASSWORD)
                elif label.kind is Kind.TOKEN and (is_heading or not owner):
                    yield from _judge(value, start, Strength.RANDOM)
        at += len(line) + 1
