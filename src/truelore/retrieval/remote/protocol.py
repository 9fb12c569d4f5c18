"""The replies that a shared server sends to truelore's own client, and what they decode to."""

import calendar
import time
from collections.abc import Sequence
from typing import NamedTuple

from truelore.core.findings import Claim
from truelore.documents.document import MAX_BYTES
from truelore.documents.parsers import is_document, is_rst
from truelore.project.source_registry import NAME
from truelore.releases.store import Age
from truelore.retrieval.hits import SERVER
from truelore.retrieval.remote.repositories import RepositoryPath, stays_inside
from truelore.retrieval.remote.schema import (
    BOOLEAN,
    LARGEST,
    Json,
    Malformed,
    array,
    integer,
    number,
    optional,
    record,
    text,
)
from truelore.search.store import PROJECT, Frequencies
from truelore.verify.filters.document_type import DocumentType
from truelore.verify.kinds.registry import NAMES

MAX_PATH = 4096
MAX_LINKS = 2000
MAX_PASSAGES = 2100  # In one reply.
MAX_CLAIMS = 2000
MAX_CLAIM_CHARACTERS = 20_000  # In any one field.
_MAX_POSITION = 10**8

_LINE = integer(1, _MAX_POSITION)
_COSINE = optional(number(-1.01, 1.01))
_CLAIM = record(
    **dict.fromkeys(("line", "column", "start", "used_at", "at"), integer(-1, _MAX_POSITION)),
    **dict.fromkeys(
        ("kind", "text", "name", "detail", "folder", "block", "lead", "headings"),
        text(MAX_CLAIM_CHARACTERS),
    ),
    weak=optional(BOOLEAN),
)
_REPOSITORY = optional(record(locations=array(text(MAX_PATH), 8), path=text(MAX_PATH)))
_DOCUMENT = {
    "path": text(MAX_PATH),
    "source": text(64),
    "release": integer(1),
    "fetched": text(20),
    "checked": text(20),
    "trouble": text(5000),
    "genre": text(64),
    "verified": number(-LARGEST),
    "repository": _REPOSITORY,
    # For a document that is not Markdown. Old clients reject a reply with one in `repository`.
    "other_repository": _REPOSITORY,
}
_PASSAGE = record(
    **dict.fromkeys(("heading", "text", "context"), text(1_000_000)),
    line=_LINE,
    end_line=_LINE,
    claims=array(_CLAIM, MAX_CLAIMS),
    keywords=number(),
    embeddings=_COSINE,
)
_COUNTS = record(total=integer(), counts=record())
FREQUENCIES = record(documents=_COUNTS, passages=_COUNTS)
CANDIDATES_REPLY = record(
    frequencies=FREQUENCIES,
    documents=array(
        record(
            **_DOCUMENT,
            passages=array(_PASSAGE, MAX_PASSAGES),
            keywords=number(),
            embeddings=_COSINE,
        ),
        MAX_PASSAGES,
    ),
)
READ_REPLY = record(
    **_DOCUMENT,
    line=_LINE,
    end_line=_LINE,
    total_lines=integer(1, MAX_BYTES + 1),
    text=text(MAX_BYTES),
    claims=array(_CLAIM, MAX_CLAIMS),
    links=array(record(line=_LINE, target=text(MAX_PATH)), MAX_LINKS),
)


class RemoteDocument(NamedTuple):
    """What the server says of one document."""

    path: str
    source: str
    release: int
    age: Age
    repository: RepositoryPath | None  # None if its claims cannot be checked anywhere.
    genre: str
    verified: float


def document_json(repository: RepositoryPath | None, genre: str, verified: float) -> Json:
    location = repository._asdict() if repository else None
    key = "other_repository" if repository and is_rst(repository.path) else "repository"
    return {"repository": None, key: location, "genre": genre, "verified": verified}


def document(fields: Json) -> RemoteDocument:
    source, genre, repository = fields["source"], fields["genre"], None
    if not NAME.fullmatch(source) or source in (PROJECT, "personal"):
        raise Malformed("`source` is no source's id")
    given = fields.get("repository") or fields.get("other_repository")
    if given and genre in list(DocumentType):
        if not stays_inside(given["path"]):
            raise Malformed("a document's `path` leads out of its repository")
        if is_document(given["path"]):  # A newer server may know more formats.
            repository = RepositoryPath(tuple(given["locations"]), given["path"])
    age = Age(_timestamp(fields, "fetched"), _timestamp(fields, "checked"), fields["trouble"])
    path, verified = SERVER + fields["path"], float(fields["verified"])
    return RemoteDocument(path, source, fields["release"], age, repository, genre, verified)


def _timestamp(fields: Json, name: str) -> float:
    try:
        return calendar.timegm(time.strptime(fields[name], "%Y-%m-%dT%H:%M:%SZ"))
    except ValueError:
        raise Malformed(f"`{name}` must be a time in UTC") from None


def claims_json(claims: Sequence[Claim], max_characters: int) -> list[Json]:
    """Return all claims or, past a limit, none: a subset could make a broken passage hold."""
    sizes = [len(value) for claim in claims for value in claim if isinstance(value, str)]
    if (
        len(claims) > MAX_CLAIMS
        or sum(sizes) > max_characters
        or max(sizes, default=0) > MAX_CLAIM_CHARACTERS
    ):
        return []
    return [claim._asdict() for claim in claims]


def claims(fields: Json) -> list[Claim]:
    """Claims of a kind that only a newer server knows are kept, to be reported as unchecked."""
    found = [
        Claim(**{name: each[name] for name in _CLAIM["required"]}, weak=bool(each.get("weak")))
        for each in fields["claims"]
    ]
    return [claim for claim in found if claim.kind not in NAMES or (claim.name and claim.text)]


def frequencies_json(both: Sequence[Frequencies]) -> Json:
    return {"documents": both[0]._asdict(), "passages": both[1]._asdict()}


def frequencies(message: Json) -> list[Frequencies]:
    """Return the word counts over documents, then those over passages."""
    given = [message["frequencies"][name] for name in ("documents", "passages")]
    both = [Frequencies(each["total"], each["counts"]) for each in given]
    for total, counts in both:  # A schema cannot bound one field by another.
        if not all(type(count) is int and 0 <= count <= total for count in counts.values()):
            raise Malformed(f"`counts` must be a whole number from 0 to {total:,}")
    return both
