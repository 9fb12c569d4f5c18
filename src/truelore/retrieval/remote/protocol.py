"""A released document and its claims, as they travel from the server to a reader."""

import calendar
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from truelore.core.findings import Claim
from truelore.project.source_registry import NAME
from truelore.releases.store import Age
from truelore.retrieval.hits import SERVER
from truelore.retrieval.remote import repositories
from truelore.retrieval.remote.fields import Fields, Malformed
from truelore.retrieval.remote.repositories import Home
from truelore.search.store import PROJECT, Frequencies

MAX_PATH = 4096
MAX_CLAIMS = 2000
MAX_CLAIM_CHARACTERS = 20_000  # In any one field.
_KINDS = ("path", "link", "anchor", "symbol", "env", "config", "command", "dependency", "route")
_GENRES = ("living", "dated", "record", "sample")


class About(NamedTuple):
    """What the server says of one document."""

    path: str
    source: str
    release: int
    age: Age
    home: Home | None
    genre: str
    verified: float


def document_json(home: Home | None, genre: str, verified: float) -> dict[str, Any]:
    return {"repository": home and home._asdict(), "genre": genre, "verified": verified}


def about(fields: Fields) -> About:
    path, source = fields.text("path", MAX_PATH), fields.text("source", 64)
    if not NAME.fullmatch(source) or source in (PROJECT, "personal"):
        raise Malformed("`source` is no source's id")
    age = Age(_moment(fields, "fetched"), _moment(fields, "checked"), fields.text("trouble", 5000))
    genre, home = fields.text("genre", 64), None
    if fields.has("repository") and genre in _GENRES:
        given = fields.inner("repository")
        home = Home(tuple(given.texts("locations", 8, MAX_PATH)), given.text("path", MAX_PATH))
        if not repositories.is_inside(home.path):
            raise Malformed("a document's `path` leads out of its repository")
    release, verified = fields.whole("release", 1), fields.number("verified", -(10**12))
    return About(SERVER + path, source, release, age, home, genre, verified)


def _moment(fields: Fields, name: str) -> float:
    try:
        return calendar.timegm(time.strptime(fields.text(name, 20), "%Y-%m-%dT%H:%M:%SZ"))
    except ValueError:
        raise Malformed(f"`{name}` must be a time in UTC") from None


def claims_json(claims: Sequence[Claim], room: int) -> list[dict[str, Any]]:
    """Return all or, past `room` characters, none: a part could make a broken passage hold."""
    sizes = [len(value) for claim in claims for value in claim if isinstance(value, str)]
    if (
        len(claims) > MAX_CLAIMS
        or sum(sizes) > room
        or max(sizes, default=0) > MAX_CLAIM_CHARACTERS
    ):
        return []
    return [claim._asdict() for claim in claims]


def claims(fields: Fields) -> list[Claim]:
    """A kind that only a later version knows is passed over."""
    found = [_claim(each) for each in fields.each("claims", MAX_CLAIMS)]
    return [claim for claim in found if claim.kind in _KINDS and claim.name and claim.text]


def _claim(fields: Fields) -> Claim:
    values: dict[str, Any] = {"weak": fields.flag("weak")}
    for name in ("line", "column", "start", "used_at", "at"):
        values[name] = fields.whole(name, -1, 10**8)
    for name in ("kind", "text", "name", "detail", "folder", "block", "lead", "headings"):
        values[name] = fields.text(name, MAX_CLAIM_CHARACTERS)
    return Claim(**values)


def frequencies_json(both: Sequence[Frequencies]) -> dict[str, Any]:
    return {"documents": both[0]._asdict(), "passages": both[1]._asdict()}


def frequencies(fields: Fields) -> list[Frequencies]:
    """Return those of documents, and those of passages."""
    both = [fields.inner("frequencies").inner(name) for name in ("documents", "passages")]
    return [Frequencies(n := each.whole("total"), each.counts("counts", n)) for each in both]
