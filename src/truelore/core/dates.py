"""Parse dates in the spellings that people use."""

import re
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def parse(value: object) -> date | None:
    """Read a date that starts with its year, or names its month. Others are ambiguous."""
    text = str(value or "").lower()
    if numeric := re.match(r"(\d{4})[-/.年]?(\d\d?)[-/.月]?(\d\d?)", text):
        return valid(*map(int, numeric.groups()))
    month = next((number for number, name in enumerate(_MONTHS, 1) if name in text), 0)
    numbers = sorted(map(int, re.findall(r"\d{1,4}", text)))
    return valid(numbers[1], month, numbers[0]) if len(numbers) == 2 else None


def valid(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
