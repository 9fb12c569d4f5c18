"""Everything that verification needs from one document, as plain data that can be cached."""

import calendar
import re
from typing import Any, NamedTuple

from truelore.core.document import Document
from truelore.core.errors import DocumentError
from truelore.core.findings import Claim
from truelore.verify import anchors
from truelore.verify.tree import Tree


class Reading(NamedTuple):
    genre: str = "living"
    verified: float = 0.0  # The end of the day in `last_verified`, or 0.
    claims: list[Claim] = []  # noqa: RUF012 - never mutated
    problem: tuple[str, int, str] | None = None  # Its kind, line and cause.


def of_document(document: Document) -> Reading:
    from truelore.verify import extract, genre

    front, problem = document.front_matter, None
    # Cursor writes bare globs, which are not YAML, and reads them back.
    if front.error and not document.path.endswith(".mdc"):
        advice = "Quote the value, or correct the line; until then its fields are not read"
        problem = "front-matter", front.error_line, f"invalid YAML front matter: {front.error}. {advice}"
    verified = _end_of_day(front.get("last_verified"))
    return Reading(str(genre.by_content(document)), verified, extract.claims_of(document), problem)


def of_file(tree: Tree, path: str) -> Reading:
    def compute(data: bytes) -> tuple[Any, ...]:
        try:
            document = Document(path, data) if data else Document.load(tree.contents.project.root, path)
        except DocumentError as error:
            return tuple(Reading(problem=("unreadable", 1, error.cause)))
        tree.derive("anchors", path, lambda _: anchors.collect(document))
        reading = of_document(document)
        return reading.genre, reading.verified, list(map(tuple, reading.claims)), reading.problem

    genre, verified, claims, problem = tree.derive(f"reading {path}", path, compute)
    return Reading(genre, verified, list(map(Claim._make, claims)), problem)


def _end_of_day(value: object) -> float:
    """Read a date that starts with its year, or names its month. Others are ambiguous."""
    text = str(value or "").lower()
    if numeric := re.match(r"(\d{4})[-/.年]?(\d\d?)[-/.月]?(\d\d?)", text):
        year, month, day = map(int, numeric.groups())
    else:
        names = "jan feb mar apr may jun jul aug sep oct nov dec".split()
        month = next((number for number, name in enumerate(names, 1) if name in text), 0)
        numbers = sorted(map(int, re.findall(r"\d{1,4}", text)))
        day, year = numbers if len(numbers) == 2 else (0, 0)
    return calendar.timegm((year, month, day, 23, 59, 59)) if 1 <= month <= 12 and year else 0.0
