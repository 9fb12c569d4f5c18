"""Find personal data: payment cards, bank accounts, national ids and lists of people."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from truelore.refresh.quarantine import pii_contact_lists

_NEARBY = 200
_DIGITS = bytes(48 if byte in b"0123456789" else 32 for byte in range(256))
_CARD_ISSUERS = re.compile(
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
    r"|DE89370400440532013000|GB29NWBK60161331926819|NL91ABNA0417164300"
)
_CARD, _ID = "a payment card number", "a national id number"
_LABELLED = re.compile(
    r"(?:passport (?:no|number)|national id(?:entity)?(?: card)?(?: number)?|aadhaar(?: number)?"
    r"|driver.?s licen[sc]e(?: number)?|マイナンバー)[*.]{0,2}(?: ?[:#] ?| is | )[* ]{0,3}"
    r"([a-z]{0,3}\d[\d -]{5,16}\d)"
)


class NumberFormat(NamedTuple):
    description: str
    pattern: str
    is_valid: Callable[[str], bool]  # It gets the number without separators.
    label: str = ""  # One random number in ten passes a check digit, so some need this nearby.


@cache
def _formats() -> tuple[NumberFormat, ...]:
    from stdnum import iban, luhn, numdb
    from stdnum.br import cpf
    from stdnum.cn import ric
    from stdnum.es import dni
    from stdnum.se import personnummer
    from stdnum.us import ssn

    def is_card(number: str) -> bool:
        return bool(_CARD_ISSUERS.fullmatch(number)) and luhn.is_valid(number)

    def is_iban(code: str) -> bool:
        # The match may include a following word, so it is cut to the country's length.
        layout = numdb.get("iban").info(code[:2])[0][1].get("bban", "")
        length = 4 + sum(map(int, re.findall(r"\d+", layout)))
        return iban.is_valid(code[:length], check_country=False)

    def is_chinese_id(code: str) -> bool:
        # `ric.is_valid` would miss people whose county is newer than their birth.
        return ric.calc_check_digit(code) == code[-1]

    card_label = r"card|visa|amex|\bcc|\bpan\b|\bcv[vc]|karte|tarjeta|paid"
    account = r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?"
    sin_label, nino_label = r"social insurance|(?-i:\bSIN\b)", r"insurance|\bni(?:no)?\b"
    return (
        NumberFormat(_CARD, r"\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5}", is_card),
        NumberFormat(_CARD, r"\d{13,19}", is_card, card_label),
        NumberFormat("a bank account number", account, is_iban),
        NumberFormat(_ID, r"\d{3}-\d\d-\d{4}", ssn.is_valid),
        NumberFormat(_ID, r"\d{3} ?\d\d ?\d{4}", ssn.is_valid, r"\bssn|social security n"),
        NumberFormat(_ID, r"\d{3}[ -]?\d{3}[ -]?\d{3}", luhn.is_valid, sin_label),
        NumberFormat(_ID, r"[A-CEGHJ-PR-TW-Z]{2}(?: ?\d\d){3} ?[A-D]", bool, nino_label),
        NumberFormat(_ID, r"\d{3}\.\d{3}\.\d{3}-\d\d", cpf.is_valid),
        NumberFormat(_ID, r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]", is_chinese_id),
        NumberFormat(_ID, r"\d{8}-?[A-Z]", dni.is_valid, r"\bdni\b|\bnif\b"),
        NumberFormat(_ID, r"\d\d[01]\d[0-3]\d-\d{4}", personnummer.is_valid, "personnummer"),
    )


def find(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and description of each piece of personal data."""
    # One byte for each character. Searching it is far quicker than trying every format everywhere.
    digits = text.encode("ascii", "replace").translate(_DIGITS)
    digit_runs = [run.span() for run in re.finditer(rb"00(?: {0,2}0){4,}+", digits)]
    for start, end in digit_runs:
        yield from _numbers(text, start, end)
    yield from pii_contact_lists.find(text, digit_runs)


def _numbers(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    first = max(0, start - 12)
    around = text[first : end + 24]
    if _standalone("|".join(each.pattern for each in _formats())).search(around):
        for each in _formats():
            for match in _standalone(each.pattern).finditer(around):
                at = first + match.start()
                whole = _standalone(each.pattern).match(text, at)  # The slice may cut a number.
                if whole and whole[0] == match[0] and _is_personal(each, whole):
                    yield at, f"it holds {each.description}"
    labelled = _LABELLED.search(text[max(0, start - 40) : end].lower())
    if labelled and not _is_example(re.sub(r"\D", "", labelled[1]), text, start):
        yield start, f"it holds {_ID}"


@cache
def _standalone(pattern: str) -> re.Pattern[str]:
    """Compile it so that it does not match inside an id, a path, a decimal or a longer number."""
    before, after = r"(?<![\w/+-])(?<!\d[. ])", r"(?![\w/]|[.-]\w| \d{4}\b)"
    return re.compile(f"{before}(?:{pattern}){after}", re.ASCII)


def _is_personal(number_format: NumberFormat, match: re.Match[str]) -> bool:
    text, at, value = match.string, match.start(), re.sub(r"[ .-]", "", match[0])
    if not number_format.is_valid(value) or _is_example(value, text, at):
        return False
    nearby = text[max(0, at - _NEARBY) : at + _NEARBY // 2]
    return bool(re.search(number_format.label, nearby, re.IGNORECASE))


def _is_example(value: str, text: str, at: int) -> bool:
    introduction = f"{text[:_NEARBY]} {text[max(0, at - 5 * _NEARBY) : at + _NEARBY]}"
    return bool(_WELL_KNOWN.fullmatch(value) and _SHOWN_AS_EXAMPLE.search(introduction))
