"""The numbers, dates and versions in a statement, read so that two can be compared."""

import math
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from truelore.text import words

_TENS = "thirty forty fifty sixty seventy eighty ninety".split()
_SPELT = {word: value for value, word in enumerate(words.NUMBER_WORDS)}
_SPELT |= {word: 10 * tens for tens, word in enumerate(_TENS, 3)}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_MONTHS = (
    "january february march april may june july august september october november december".split()
)
_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_SCALES = {
    "hundred": 100,
    "k": 1e3,
    "thousand": 1e3,
    "万": 1e4,
    "m": 1e6,
    "million": 1e6,
    "億": 1e8,
    "billion": 1e9,
}
_HOUR, _DAY = 3600, 86_400
_UNITS = {
    "ms|milliseconds?": ("time", 0.001),
    "s|secs?|seconds?|秒": ("time", 1),
    "mins?|minutes?|分": ("time", 60),
    "h|hrs?|hours?|時間": ("time", _HOUR),
    "days?|日間?|営業日": ("time", _DAY),
    "weeks?|週間": ("time", 7 * _DAY),
    "months?|[かヶカ]月": ("time", 30.4 * _DAY),
    "years?|年間?": ("time", 365 * _DAY),
    "%|percent|per cent": ("percent", 1),
    "usd|dollars?": ("$", 1),
    "eur|euros?|€": ("€", 1),
    "gbp|pounds": ("£", 1),
    "jpy|yen|円": ("¥", 1),
    "ki?b": ("size", 1e3),
    "mi?b": ("size", 1e6),
    "gi?b": ("size", 1e9),
    "ti?b": ("size", 1e12),
}
_UNIT = re.compile(
    r"[ -]?(?:(?:business|working|calendar|consecutive|full|paid|vacation|sick|holiday) ){0,2}"
    rf"(?:{'|'.join(f'({names})' for names in _UNITS)})(?![a-z])"
)
_PERIODS = {
    r"hourly|(?:every|each|once an) hour": _HOUR,
    r"daily|nightly|(?:every|each|once a) (?:day|night)|毎日": _DAY,
    r"weekly|(?:every|each|once a|once per) week|毎週": 7 * _DAY,
    r"bi-?weekly|fortnightly|every (?:other|2) weeks?|隔週": 14 * _DAY,
    r"monthly|(?:every|each|once a|once per|per) month|毎月": 30.4 * _DAY,
    r"quarterly|(?:every|each|once a|once per) quarter|every 3 months": 91 * _DAY,
    r"(?:twice|2 times) (?:a|per) year|(?:semi|bi)-?annual(?:ly)?|every 6 months": 182 * _DAY,
    r"annual(?:ly)?|yearly|(?:every|each|once a|once per|per) year|毎年": 365 * _DAY,
}
_MONTH = rf"(?:{'|'.join(name[:3] + f'(?:{name[3:]})?' for name in _MONTHS)})"
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_FOUND = re.compile(
    rf"(?<![a-z0-9_#/.@])(?<![a-z]-)(?:(?P<period>{'|'.join(_PERIODS)})(?![a-z])"
    r"|(?P<iso>\d{4}[-/年]\d\d?[-/月]\d\d?)"
    rf"|(?P<day_first>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month_last>{_MONTH})\b"
    rf"|(?P<month>{_MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?\b"
    rf"|(?P<month_alone>(?:{'|'.join(m for m in _MONTHS if m != 'may')})\b|(?<=in )may\b"
    rf"|may(?= \d{{4}}))"
    rf"|(?P<weekday>{'|'.join(_DAYS)}|[月火水木金土日](?=曜))s?"
    r"|(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?:(?P<half>[ap])\.?m\b|(?<=:\d\d)|時(?!間))"
    r"|(?P<version>v\d+(?:\.\d+)*|\d+(?:\.\d+){2,})"
    rf"|(?P<ordinal>\d+(?=(?:st|nd|rd|th)\b)|(?:{'|'.join(_ORDINALS)})\b)(?:st|nd|rd|th)?"
    rf"|(?P<currency>[$€£¥])? ?(?P<number>{_NUMBER})(?: ?(?:-|–|to"
    rf"|and) ?[$€£¥]?(?P<upto>{_NUMBER}))?"
    rf" ?(?P<scale>(?:{'|'.join(_SCALES)})(?![a-z]))?)"
)
_ABOVE = (
    r"(?<!no )(?:more|greater|higher|longer|older|later) than|over|above|exceed\w*|surpass\w*|after"
)
_BELOW = r"(?<!no )(?:less|fewer|lower|shorter|younger|earlier) than|under|below|before|prior to"
_BOUND = re.compile(
    rf"\b(?:(?P<above>{_ABOVE})|(?P<below>{_BELOW})"
    r"|(?P<floor>at least|minimum(?: of)?|no (?:less|fewer) than)|(?P<cap>at most|up to|within|top"
    r"|max(?:imum)?(?: of)?|no (?:more|longer|later) than)|(?P<about>about|around|roughly"
    r"|approximately|nearly|almost|estimated))(?: an?| the(?: year| age of)?| us)? ?$"
)
_BOUND_AFTER = re.compile(
    r"(?P<floor>\+| or (?:more|later|newer|higher|above)|以上)|(?P<cap> or (?:less|fewer)|以[下内])"
)
_NO_NOUN = frozenset("or more new other different additional total full out".split())


class Quantity(NamedTuple):
    kind: str  # "time", "$", "year", "version" and so on; "count" for the rest.
    value: float
    upto: float  # Equal to `value`, unless it is a range.
    bound: str = ""  # "above", "below", "floor", "cap" or "about"
    noun: str = ""  # What it counts, or what it is the version of.
    near: frozenset[str] = frozenset()  # The words around it.

    @property
    def span(self) -> tuple[float, float]:
        step = abs(self.value) * 1e-9 + 1e-9
        slack = {"about": 0.05}.get(self.bound, 0.02 if self.kind in ("time", "period") else 0)
        return {
            "above": (self.upto + step, math.inf),
            "floor": (self.value, math.inf),
            "below": (-math.inf, self.value - step),
            "cap": (-math.inf, self.upto),
        }.get(self.bound, (self.value * (1 - slack), self.upto * (1 + slack)))

    def allows(self, other: "Quantity") -> bool:
        # Compared with a limit, an estimate counts as exact.
        has_limit = {self.bound, other.bound} - {"", "about"}
        ours, theirs = (
            q._replace(bound="") if has_limit and q.bound == "about" else q for q in (self, other)
        )
        return ours.span[0] <= theirs.span[1] and theirs.span[0] <= ours.span[1]

    def equals(self, other: "Quantity") -> bool:
        return self._replace(bound="").allows(other._replace(bound=""))


class ParsedStatement(NamedTuple):
    quantities: tuple[Quantity, ...]
    rest: str  # The statement without them.


def _in_digits(text: str) -> str:
    text = unicodedata.normalize("NFKC", words.plain(text)).lower()
    text = re.sub(r"\b[a-z]+ \((\d+)\)", r"\1", text)  # "thirty (30)"
    text = re.sub(
        r"\b(within|than|least|most|for|to|after) an? (?=hour|day|week|month|year)", r"\1 1 ", text
    )
    spelt = (
        rf"(?<!no )(?<!the )(?<!this )(?<![a-z]-)\b(?:{'|'.join(_SPELT)})\b(?! of\b|-on-| another)"
    )
    text = re.sub(r"(?<=\d)(?: an? |/)(?=(?:month|year)\b)", " per ", text)
    text = re.sub(
        "[一二三四五六七八九十百千]+(?=[日年円名件回万分]|時間|週間|[かヶ]月)(?<!十(?=分))",
        _kanji,
        text,
    )
    text = re.sub(r"\b(?:a|one) (?=hundred|thousand|[mb]illion)", "1 ", text)
    text = re.sub(r"\b([a-z]+ty)-([a-z]+)\b", _compound, text)
    text = re.sub(r"(?<=\d)(?: ?/ ?| out of )(?:5|10|100)\b", "", text)  # The scale of a score.
    return re.sub(spelt, lambda word: str(_SPELT[word[0]]), text)


def _kanji(match: re.Match[str]) -> str:
    total = digit = 0
    for character in match[0]:
        if place := {"十": 10, "百": 100, "千": 1000}.get(character):
            total, digit = total + (digit or 1) * place, 0
        else:
            digit = "一二三四五六七八九".index(character) + 1
    return str(total + digit)


def _compound(match: re.Match[str]) -> str:
    is_a_number = match[1] in _SPELT and match[2] in _SPELT
    return str(_SPELT[match[1]] + _SPELT[match[2]]) if is_a_number else match[0]


def _month(name: str) -> int:
    return next(number for number, month in enumerate(_MONTHS, 1) if month.startswith(name[:3]))


def _fixed(match: re.Match[str]) -> Iterator[tuple[str, float]]:
    """Yield the kind and value of whatever is not an amount."""
    if match["period"]:
        yield "period", next(v for p, v in _PERIODS.items() if re.fullmatch(p, match["period"]))
    elif match["iso"]:
        year, month, day = map(int, re.findall(r"\d+", match["iso"]))
        yield from (("year", year), ("date", month * 100 + day))
    elif name := match["month"] or match["month_last"]:
        yield "date", _month(name) * 100 + int(match["day"] or match["day_first"])
    elif match["month_alone"]:
        yield "date", _month(match["month_alone"]) * 100
    elif day_name := match["weekday"]:
        yield "weekday", (_DAYS if day_name.isascii() else list("月火水木金土日")).index(day_name)
    elif match["hour"]:
        hour = int(match["hour"])
        if match["half"]:
            hour = hour % 12 + (12 if match["half"] == "p" else 0)
        yield "clock", hour * 60 + int(match["minute"] or 0)
    elif match["version"]:
        yield "version", _version(match["version"])
    elif place := match["ordinal"]:
        yield "ordinal", float(place[:15]) if place.isdigit() else _ORDINALS.index(place) + 1


def _exact(kind: str, value: float) -> Quantity:
    is_whole_month = kind == "date" and value % 100 == 0
    return Quantity(kind, value, value + 31 if is_whole_month else value)


def _version(text: str) -> float:
    parts = [*map(float, re.findall(r"\d{1,6}", text)), 0, 0]
    return parts[0] * 1e8 + parts[1] * 1e4 + parts[2]


def _noun(text: str) -> str:
    """Return the stem of what a number counts, from the text that follows it."""
    found = re.match(r"[ -]?(?!(?:in|on|at|of|for|and|to|by)\b)([a-z][a-z-]*)(?: ([a-z]+))?", text)
    nouns = [word for word in found.groups("") if word not in _NO_NOUN] if found else []
    return next((stem for noun in nouns for stem in words.content(noun)), "")


def _amount(match: re.Match[str], text: str, named: frozenset[str]) -> tuple[Quantity, int]:
    written, end = match["number"], match.start() + len(match[0].removesuffix(" "))
    value, upto = (float(x.replace(",", "")[:20]) for x in (written, match["upto"] or written))
    kind, factor = match["currency"] or "count", _SCALES.get(match["scale"] or "", 1)
    is_a_year = kind == "count" and re.fullmatch(r"1[5-9]\d\d|20\d\d", written)
    before = "".join(
        re.findall(r"([a-z.+#]+) $", text[max(0, match.start() - 30) : match.start("number")])
    )
    if (unit := _UNIT.match(text, end)) and not (is_a_year and unit[0] in ("年", "s")):
        end = unit.end()
        if kind == "count":
            kind, size = list(_UNITS.values())[(unit.lastindex or 1) - 1]
            factor *= size
    elif is_a_year and factor == 1:
        kind = "year"
    elif kind == "count" and factor == 1 and (before in named or before == "version"):
        version = _version(written)
        later_parts = 9999 if "." in written else 99_009_999  # "3.11" covers 3.11.x.
        return Quantity("version", version, version + later_parts, noun=before), end
    if kind == "time" and before in ("every", "each"):
        kind = "period"
    noun = _noun(text[end : end + 40]) if kind == "count" else ""
    return Quantity(kind, value * factor, max(value, upto) * factor, "", noun), end


@lru_cache(maxsize=8192)
def read(statement: str) -> ParsedStatement:
    text, found, rest, position = _in_digits(statement), [], [], 0
    named = words.names(statement) | {"python", "node", "go", "java", "ruby", "postgres"}
    for match in _FOUND.finditer(text):
        if match.start() < position:
            continue
        start, end = match.end() - len(match[0].removeprefix(" ")), match.end()
        if match["number"]:
            amount, end = _amount(match, text, named)
            these = [amount]
        else:
            these = [_exact(kind, value) for kind, value in _fixed(match)]
        prefix = _BOUND.search(text[max(position, start - 25) : start])
        suffix = _BOUND_AFTER.match(text, end)
        bound = (suffix and suffix.lastgroup) or (prefix and prefix.lastgroup) or ""
        is_about_time = prefix and re.match("after|before|prior", prefix[0])
        near = (
            *words.content(text[max(position, start - 40) : start])[-4:],
            *words.content(text[end : end + 25])[:2],
        )
        for each in these:
            is_plain = is_about_time and each.kind not in ("year", "date", "clock")
            found.append(each._replace(bound="" if is_plain else bound, near=frozenset(near)))
        rest.append(
            text[position : start - (len(prefix[0]) if prefix and not is_about_time else 0)]
        )
        position = suffix.end() if suffix else end
    return ParsedStatement(tuple(found), " ".join([*rest, text[position:]]))


def counterparts(quantity: Quantity, others: tuple[Quantity, ...]) -> list[Quantity]:
    """Return those of another statement's quantities that may measure the same thing."""
    alike = [each for each in others if each.kind == quantity.kind]
    if named := [each for each in alike if each.noun == quantity.noun != ""]:
        return named
    if quantity.kind == "count":
        alike = [e for e in alike if not (e.noun and quantity.noun) or e.near & quantity.near]
    best = max((len(each.near & quantity.near) for each in alike), default=0)
    return [
        e
        for e in alike
        if len(e.near & quantity.near) == best or (e.equals(quantity) and not quantity.bound)
    ]
