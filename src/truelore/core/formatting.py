"""Format counts and Markdown tables."""

import re
from collections.abc import Iterable, Sequence


def pluralize(number: int, noun: str, plural: str = "") -> str:
    """Return "1 file" or "2,000 files"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {plural or noun + 's'}"


def cell(value: object) -> str:
    """Escape a value for a Markdown table cell: one line, with no HTML, image or column break."""
    return re.sub(r"[|<]|!(?=\[)", r"\\\g<0>", " ".join(str(value).split()))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a Markdown table, or nothing if it has no rows."""
    lines = [f"| {' | '.join(map(cell, row))} |" for row in rows]
    head = [f"| {' | '.join(header)} |", "|" + "---|" * len(header)]
    return "\n".join([*head, *lines]) if lines else ""
