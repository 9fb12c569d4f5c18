"""Find what a project's documents say that is no longer true."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from truelore.core import knowledge
from truelore.core.findings import Finding, Verdict
from truelore.verify import genre, reading
from truelore.verify.genre import Genre
from truelore.verify.verifier import Statement, Verifier

_LISTED_WHEN_STRICT = (Verdict.UNRESOLVED, Verdict.ELSEWHERE, Verdict.CHANGED)


def examine(verifier: Verifier, documents: Sequence[str], strict: bool):
    verifier.warm_up()
    statements = []
    for path in documents:
        kind = genre.by_path(path, verifier.project.config)
        if kind in (Genre.RECORD, Genre.SAMPLE):
            continue
        read = reading.of_file(verifier.checkout, path)
        kind = kind or Genre(read.genre)
        if kind is not Genre.RECORD:
            statements += [Statement(path, claim, kind, read.verified) for claim in read.claims]
    return statements, verifier.assess(statements, strict)
