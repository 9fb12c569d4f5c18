"""Classify what a question asks for, such as a number or a reason, and test a text for one."""

import re
from typing import NamedTuple


class _Type(NamedTuple):
    asked: str  # Matches a question. What a group captures is dropped from the question's terms.
    given: str  # Matches an answer.


_NUMBER = (
    r"(?<![a-z\d])v?\d|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|dozen|half"
    r"|single|once|twice|unlimited|no (?:limit|maximum|minimum))s?\b"
    r"|[一二两三四五六七八九十百千万半]"
)
_DURATION = (
    r"\b(?:(?:milli|micro)?second|minute|hour|day|night|week|fortnight|month|quarter|year|decade"
    r"|sprint)s?\b|\d ?(?:ms|s|secs?|m|mins?|h|hrs?|d)\b|\b(?:centur\w+|overnight|immediately"
    r"|instantly|forever|indefinitely|permanently|until)\b|[\d一二两三四五六七八九十半] ?"
    r"(?:[秒分日天週周年]|時間|小时|[かヶカ个]月|営業日|个?工作日)"
)
_FREQUENCY = (
    r"\b(?:(?:hour|dai|night|week|month|quarter|year|annual)ly|every|each|whenever|once|twice"
    r"|never|(?:mon|tues|wednes|thurs|fri|satur|sun)days?)\b|[毎每]"
)
_REASON = (
    r"\b(?:because|since|so|as (?:it|they|we|this|the)|due|reasons?|why|therefore|thus|hence"
    r"|caus\w+|in order to|to (?:be|make|protect)|lets|helps?|allows?|avoids?|prevents?|keeps?"
    r"|means|ensures?|otherwise)\b|ため|ので|から|理由|により|因|由于|为了|所以|以免|以便"
)
_PERSON = (
    r"\b(?:by|we|you|team|lead|head|staff|admins?|anyone|everyone|nobody|on-?call|people|legal"
    r"|\w{2,}(?:er|or|ist|ant|ent|ee|ian)s?)\b|@\w|[^ -~]"
    r"|(?-i:[ :][A-Z]|^[A-Z]\w+(?<!ing)(?<!s) \w+(?:s|ed)\b)"
)
_WHAT = r"^(?:[^,]*, )?\W*(?:what|which)\b"
# A question has the first type that it matches.
_TYPES = {
    "reason": _Type(r"^\W*(why|how come)\b|(なぜ|どうして|为什么|為什麼|为何)", _REASON),
    "frequency": _Type(
        r"\b(how (?:often|frequently))\b|(頻度|多久(?=.{0,20}一次))", f"{_DURATION}|{_FREQUENCY}"
    ),
    "duration": _Type(r"\b(how (?:long|soon|quickly))\b|(期間|多久|多长时间)", rf"{_DURATION}|\d"),
    "number": _Type(
        rf"\b(how (?:many(?: times)?|much|old|far|fast|large|big))\b|{_WHAT}.*"
        r"\b(?:(number(?= of)|length|size|amount)|max|maximum|minimum|limit|port|version)\b"
        r"|(いくつ|いくら|多少钱?|番号|何[日人回個件歳]|几[个天次])",
        _NUMBER,
    ),
    "time": _Type(
        r"\b((?:what|which) (?:time|day|date|year)s?)\b(?! zone)"
        r"|(いつ|何時(?!代)|何年|什么时候|何时|几点|哪一?年)",
        rf"{_DURATION}|{_FREQUENCY}|\d|[曜前後后時时周]|星期|場合",
    ),
    "person": _Type(r"^\W*(who)\b", _PERSON),
}


def of_question(text: str) -> tuple[str, str]:
    """Return the type, or "", and the question without the words that only ask for it."""
    for name, kind in _TYPES.items():
        if match := re.search(kind.asked, text, re.IGNORECASE):
            start, end = match.span(match.lastindex) if match.lastindex else (0, 0)
            return name, f"{text[:start]} {text[end:]}".strip()
    return "", text


def is_met(kind: str, text: str) -> bool:
    return not kind or bool(re.search(_TYPES[kind].given, text, re.IGNORECASE))
