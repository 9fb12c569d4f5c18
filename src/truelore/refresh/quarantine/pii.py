"""Personal data: payment cards, bank accounts, national ids and lists of people."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from truelore.refresh.quarantine import pii_contact_lists

_NEARBY = 200
_DIGITS = bytes(48 if byte in b"0123456789" else 32 for byte in range(256))
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}"
    r"|6(?:011|[245]\d\d)\d{12,15}"
)
_SHOWN_AS_EXAMPLE = re.compile(
    r"(?i)(?<![@.])\b(?:test(?:ing|s)?|examples?|samples?|sandbox|format|dummy"
    r"|such as|e\.g)\b(?!\.\w)"
)
# The numbers that manuals print. Even these pass only where the text calls them examples.
_WELL_KNOWN = re.compile(
    r".*(?:(\d)\1{4}|(\d\d)\2{3}|12345|56789).*|378282246310005|371449635398431|5105105105105100"
    r"|DE89370400440532013000|GB29NWBK60161331926819|NL91ABNA0417164300|078051120"
)
_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO",
        16: "BE",
        18: "DK FI FO GL NL",
        19: "MK SI",
        20: "AT BA EE KZ LT LU XK",
        21: "CH HR LI LV",
        22: "BG BH CR DE GB GE IE ME RS VA",
        23: "AE GI IL IQ",
        24: "AD CZ ES MD PK RO SA SE SK TN VG",
        25: "PT",
        26: "IS TR",
        27: "FR GR IT MC MR SM",
        28: "AL AZ BY CY DO GT HU LB PL",
        29: "BR EG PS QA UA",
        30: "JO KW MU",
        31: "MT",
    }.items()
    for country in countries.split()
}


def _passes_luhn(digits: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value - 9 * (value > 9) for value in doubled) % 10 == 0


def _is_card(number: str) -> bool:
    return bool(_ISSUED.fullmatch(number)) and _passes_luhn(number)


def _is_iban(code: str) -> bool:
    code = code[: _IBAN_LENGTHS.get(code[:2], 0)]
    turned = "".join(str(int(sign, 36)) for sign in code[4:] + code[:4])
    return len(code) == _IBAN_LENGTHS.get(code[:2]) and int(turned) % 97 == 1


def _is_ssn(number: str) -> bool:
    return not re.match(r"000|666|9|...00|.....0000", number)


def _is_cpf(number: str) -> bool:
    sums = (sum(int(d) * (size + 1 - i) for i, d in enumerate(number[:size])) for size in (9, 10))
    return "".join(str(total * 10 % 11 % 10) for total in sums) == number[9:]


def _is_chinese_id(code: str) -> bool:
    values = (10 if sign == "X" else int(sign) for sign in code)
    return sum(value << (17 - place) for place, value in enumerate(values)) % 11 == 1


def _is_dni(code: str) -> bool:
    return "TRWAGMYFPDXBNJZSQVHLCKE"[int(code[:8]) % 23] == code[8]


class Shape(NamedTuple):
    what: str
    pattern: str
    is_valid: Callable[[str], bool] = bool
    label: str = ""  # One random number in ten passes a check digit, so some need this nearby.


_CARD, _ID = "a payment card number", "a national id number"
_SHAPES = (
    Shape(_CARD, r"\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5}", _is_card),
    Shape(
        _CARD, r"\d{13,19}", _is_card, r"card|visa|amex|\bcc|\bpan\b|\bcv[vc]|karte|tarjeta|paid"
    ),
    Shape(
        "a bank account number", r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?", _is_iban
    ),
    Shape(_ID, r"\d{3}-\d\d-\d{4}", _is_ssn),
    Shape(_ID, r"\d{3} ?\d\d ?\d{4}", _is_ssn, r"\bssn|social security n"),
    Shape(_ID, r"\d{3}[ -]?\d{3}[ -]?\d{3}", _passes_luhn, r"social insurance|(?-i:\bSIN\b)"),
    Shape(_ID, r"[A-CEGHJ-PR-TW-Z]{2}(?: ?\d\d){3} ?[A-D]", bool, r"insurance|\bni(?:no)?\b"),
    Shape(_ID, r"\d{3}\.\d{3}\.\d{3}-\d\d", _is_cpf),
    Shape(_ID, r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]", _is_chinese_id),
    Shape(_ID, r"\d{8}-?[A-Z]", _is_dni, r"\bdni\b|\bnif\b"),
    Shape(_ID, r"\d\d[01]\d[0-3]\d-\d{4}", _passes_luhn, r"personnummer"),
)
_ANY_SHAPE = "|".join(shape.pattern for shape in _SHAPES)
_LABELLED = re.compile(
    r"(?:passport (?:no|number)|national id(?:entity)?(?: card)?(?: number)?|aadhaar(?: number)?"
    r"|driver.?s licen[sc]e(?: number)?|マイナンバー)[*.]{0,2}(?: ?[:#] ?| is | )[* ]{0,3}"
    r"([a-z]{0,3}\d[\d -]{5,16}\d)"
)


def find(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and description of each piece of personal data."""
    # One byte to a character. Searching it is far quicker than trying every shape everywhere.
    digits = text.encode("ascii", "replace").translate(_DIGITS)
    figures = [run.span() for run in re.finditer(rb"00(?: {0,2}0){4,}+", digits)]
    for start, end in figures:
        yield from _numbers(text, start, end)
    yield from pii_contact_lists.find(text, figures)


def _numbers(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    first = max(0, start - 12)
    around = text[first : end + 24]
    for shape in _SHAPES if _alone(_ANY_SHAPE).search(around) else ():
        for match in _alone(shape.pattern).finditer(around):
            at, value = first + match.start(), re.sub(r"[ .-]", "", match[0])
            is_whole = _alone(shape.pattern).match(text, at)  # The slice may have cut a number.
            if is_whole and is_whole[0] == match[0] and _counts(shape, value, text, at):
                yield at, f"it holds {shape.what}"
    labelled = _LABELLED.search(text[max(0, start - 40) : end].lower())
    if labelled and not _is_example(re.sub(r"\D", "", labelled[1]), text, start):
        yield start, f"it holds {_ID}"


@cache
def _alone(pattern: str) -> re.Pattern[str]:
    """A number inside an id, a path, a decimal or a longer row of figures is part of that."""
    before, after = r"(?<![\w/+-])(?<!\d[. ])", r"(?![\w/]|[.-]\w| \d{4}\b)"
    return re.compile(f"{before}(?:{pattern}){after}", re.ASCII)


def _counts(shape: Shape, value: str, text: str, at: int) -> bool:
    if not shape.is_valid(value) or _is_example(value, text, at):
        return False
    nearby = text[max(0, at - _NEARBY) : at + _NEARBY // 2]
    return bool(re.search(shape.label, nearby, re.IGNORECASE))


def _is_example(value: str, text: str, at: int) -> bool:
    introduction = f"{text[:_NEARBY]} {text[max(0, at - 5 * _NEARBY) : at + _NEARBY]}"
    return bool(_WELL_KNOWN.fullmatch(value) and _SHOWN_AS_EXAMPLE.search(introduction))
