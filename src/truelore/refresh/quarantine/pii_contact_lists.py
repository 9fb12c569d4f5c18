"""Find lists of people with their phones, addresses or birth dates. A single contact passes."""

import re
from collections.abc import Iterator
from itertools import chain

_MIN_PEOPLE = 3

Details = Iterator[re.Match[str]]

_NAME_DISTANCE = 160  # How far before a detail its owner's name may be.
_HEADING_DISTANCE = 640  # The same for the heading of its column.
_PHONE = re.compile(
    r"(?<![\w.:/+-])(?:\+\d{1,3}(?:[ .-]?\(?\d{1,5}\)?){2,5}(?<=\d{2})"
    r"|\(\d{2,4}\) ?\d{3,4}[ -]\d{4}"
    r"|(?:1-)?\d{3}[.-]\d{3}[.-]\d{4}|\d{3} \d{3} \d{4}|555-\d{4}"
    r"|0[1-9]\d{0,3}[ -]\d{3,4}[ -]?\d{3,4}|0[1-9](?:[ .]\d\d){4})(?![\w:/-]|\.\d)"
)
_STREET_WORD = re.compile(
    r" (?:St|Street|Ave|Avenue|Rd|Road|Lane|Ln|Drive|Dr|Blvd|Boulevard|Way|Court|Ct|Place|Close"
    r"|Terrace|rue)\b"
)
_STREET = rf"\b\d{{1,5}}[A-Za-z,]?(?: [A-Z\d][\w.]{{0,20}}){{0,3}}{_STREET_WORD.pattern}"
_STREET_ENDS = ("straße ", "strasse ", "str. ", "weg ", "gasse ", "straat ", "gatan ")
_STREET_FIRST = rf"\b\w{{2,30}}(?:{'|'.join(map(re.escape, _STREET_ENDS))})\d{{1,4}}\b"
_DATE = (
    r"(?<!\d)(?:(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d"
    r"|(?:\d\d? [A-Z][a-z]{2,8}|[A-Z][a-z]{2,8} \d\d?,) (?:19|20)\d\d)(?!\d)"
)
_EMAIL = r"(?<![\w.+-])[\w.+-]{1,40}+@(?!example\.)[\w-]{1,40}+\.[a-z]{2}"
_BIRTH_WORDS = "birth born dob d.o.b geburtsdatum naissance nacimiento 生年月日".split()
_BIRTH = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(_BIRTH_WORDS)})")
_BIRTH_FIELD = re.compile(rf"(?i:date of birth|birth ?date|\bdob)\W{{1,6}}{_DATE}")
_PRIVATE_PEOPLE = re.compile(r"(?im)^(?=.{0,200}e-?mail).{0,200}\b(?:customer|patient|salary)\b")
_HEADER = re.compile(
    r"(?im)(?:^|[|,;\t])[ \"*]*(?:(?:first|last|full)[ _]?name"
    r"|surname|employee|patient|氏名)[ \"*]*[|,;\t]"
)
_WORD = r"[A-ZÀ-ÞĀ-ſА-Я](?:['’][A-Z])?[a-zß-ÿĀ-ſа-я]{1,20}+(?:-?[A-Z][a-z]{1,20}+)?"
_NAME = re.compile(rf"(?<!\w){_WORD} (?:[A-Z]\. |(?:van|von|de|da|del|der|al|bin) )?{_WORD}(?!\w)")
# Offices, desks and services also have two capitalised words and a phone number.
_NOT_IN_NAMES = frozenset(
    """
    the our your for new san los las north south east west united hong saudi sri costa puerto
    office offices branch store shop centre center headquarters head main desk help support sales
    service services customer team department line hotline emergency security billing technical
    general human resources front toll free phone number mobile address contact name date birth
    street avenue road lane drive inc ltd corp company group bank hospital clinic university
    school library police fire city county region asia europe america africa pacific call fax
    home work email tel amazon google microsoft warehouse campus hotel airport station
    """.split()
)


def find(text: str, digit_runs: list[tuple[int, int]]) -> Iterator[tuple[int, str]]:
    """Yield an offset and a description. `digit_runs` spans each run of six or more digits."""
    for description, details in _details(text, digit_runs):
        if (start := _list_start(text, details)) is not None:
            yield start, f"it lists people with their {description}"
            return
    may_have_field = any(word in text for word in ("irth", "IRTH", "DOB", "dob"))
    field = _BIRTH_FIELD.search(text) if may_have_field else None
    if field and _owner(text, 0, field.start()):
        yield field.start(), "it gives a person's date of birth"


def _details(text: str, digit_runs: list[tuple[int, int]]) -> Iterator[tuple[str, Details]]:
    def under(heading: re.Pattern[str], pattern: str) -> Details:
        found = re.finditer(pattern, text)
        return (
            m
            for m in found
            if heading.search(text[max(0, m.start() - _HEADING_DISTANCE) : m.start()])
        )

    lowered = text.lower()
    if sum(end - start for start, end in digit_runs) >= 8 * _MIN_PEOPLE:
        near = (_PHONE.finditer(text, max(0, start - 6), end + 2) for start, end in digit_runs)
        yield "phone numbers", chain.from_iterable(near)
    if len(_STREET_WORD.findall(text)) >= _MIN_PEOPLE:
        yield "addresses", re.finditer(_STREET, text)
    if sum(map(lowered.count, _STREET_ENDS)) >= _MIN_PEOPLE:
        yield "addresses", re.finditer(_STREET_FIRST, text)
    if any(word in lowered for word in _BIRTH_WORDS):
        yield "birth dates", under(_BIRTH, _DATE)
    if text.count("@") >= _MIN_PEOPLE:
        yield "email addresses", under(_PRIVATE_PEOPLE, _EMAIL)


def _list_start(text: str, details: Details) -> int | None:
    """Return the offset of a list in which enough people each have a different detail."""
    people: dict[str, int] = {}
    values, previous_end = set(), 0
    for detail in details:
        if detail[0] not in values and (owner := _owner(text, previous_end, detail.start())):
            values.add(detail[0])
            people.setdefault(owner, detail.start())
            if len(people) == _MIN_PEOPLE:
                return min(people.values())
        previous_end = detail.end()
    return None


def _owner(text: str, since: int, at: int) -> str | None:
    """Return the name, or the table row, that the detail at `at` belongs to."""
    before = text[max(since, at - _NAME_DISTANCE) : at]
    row = before.rpartition("\n")[2]
    if len(row) > 2 and _HEADER.search(text[max(0, at - _HEADING_DISTANCE) : at]):
        return row
    # A name counts only at the start of a row, cell or field.
    for name in reversed(list(_NAME.finditer(before))):
        opens = re.search(r"(?:^|[\n|,;:\t\"*#.)-]|\band) *$", before[: name.start()])
        is_town = re.search(r"\d [A-Z][\w .]{2,30},\s*$", before[: name.start()])
        if opens and not is_town and _NOT_IN_NAMES.isdisjoint(name[0].lower().split()):
            return name[0]
    return None
