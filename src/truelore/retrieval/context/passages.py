"""Passages for a reader who did not ask: quickly, never in an old form, and with their verdicts.

Each function yields better and better answers, so that its caller can stop waiting at any time.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from truelore.core.encoding import decode_loosely
from truelore.core.findings import Claim
from truelore.project import paths, tombstones
from truelore.project.project import Project
from truelore.retrieval.context.verdict_cache import VerdictCache
from truelore.retrieval.verdicts import UNCHECKED, Judged, Verdicts
from truelore.search.store import PROJECT, Entry, Passage

if TYPE_CHECKING:
    from truelore.project.worktree_snapshot import WorktreeSnapshot

_MAX_BYTES = 8 * 1024 * 1024
_FRONT_MATTER_BYTES = 8192
_CUT_WITHIN_A_LINE = 1000  # A passage starts or ends inside a line only in a block this long.


class Offer(NamedTuple):
    entry: Entry
    passage: Passage
    origin: str = ""  # Where a release's passage is from, and how old it is.
    in_lesson: bool = False  # It is shown as one with the others of its document.
    judged: Judged = UNCHECKED

    def packed(self) -> tuple[Any, ...]:
        """Return plain values, for a cache. The verdict is left behind."""
        claims = list(map(tuple, self.passage.claims))
        return tuple(self.entry), (*self.passage[:-1], claims), self.origin, self.in_lesson


def unpacked(project: Project, rows: Sequence[Any]) -> list[Offer]:
    """Return those that may still be served."""
    offers, retracted = [], tombstones.load(project)
    for entry, (*fields, claims), origin, in_lesson in rows:
        passage = Passage._make([*fields, list(map(Claim._make, claims))])
        if not retracted.covers(f"{passage.context}\n\n{passage.text}"):
            offers.append(Offer(Entry._make(entry), passage, origin, in_lesson))
    return [offer for offer in offers if is_current(project, offer)]


def completed(offer: Offer, passages: Sequence[Passage]) -> list[Offer]:
    """Return the offer, with more of its document's passages if that is a lesson."""
    from truelore.retrieval.context import expand_learning

    parts = expand_learning.around(offer.passage, passages)
    return [offer._replace(passage=part, in_lesson=True) for part in parts] or [offer]


def is_superseded(project: Project, name: str) -> bool:
    """Say whether its front matter has withdrawn it. The YAML parser would take too long."""
    path, head = paths.path_of(project.root, name), ""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                head = decode_loosely(file.read(_FRONT_MATTER_BYTES))
    lines = head.partition("\n---")[0].lower().splitlines() if head.startswith("---") else []
    fields = {key: rest.strip(" \"'") for key, _, rest in (line.partition(":") for line in lines)}
    has_successor = fields.get("superseded_by", "") not in ("", "null", "~", "[]")
    return has_successor or fields.get("status", "").startswith(("superseded", "deprecated"))


def is_current(project: Project, offer: Offer) -> bool:
    """Say whether the file still has this text on these lines."""
    entry, passage = offer.entry, offer.passage
    if offer.origin:
        return True
    path = paths.path_of(project.root, entry.path)
    if not os.path.isfile(path) or (entry.source == PROJECT and os.path.islink(path)):
        return False
    try:
        with open(path, "rb") as file:
            text = decode_loosely(file.read(_MAX_BYTES))
    except OSError:
        return False
    if _stands_in(text, passage):
        return True
    from truelore.text import secrets

    return _stands_in(secrets.redact(tombstones.load(project).cleared(text)), passage)


def _stands_in(text: str, passage: Passage) -> bool:
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n", passage.end_line)
    place = "\n".join(lines[passage.line - 1 : passage.end_line])
    before, found, after = place.partition(passage.text.strip() or "\n")
    is_whole = not any(map(str.isalpha, before + after))
    return bool(found) and (is_whole or len(place) > _CUT_WITHIN_A_LINE)


def with_verdicts(
    project: Project, offers: list[Offer], look: Callable[[], "WorktreeSnapshot"]
) -> Iterator[list[Offer]]:
    """Yield the passages as `unchecked`, then with the verdicts at hand, then with all."""
    yield offers
    witnesses = VerdictCache(project, cache(lambda: look().key()))
    known = [(offer, witnesses.recall(offer.entry, offer.passage)) for offer in offers]
    yield [offer._replace(judged=found.judged) if found else offer for offer, found in known]
    if pending := [(offer.entry, offer.passage) for offer, found in known if not found]:
        with closing(Verdicts(project)) as verdicts:
            fresh = iter(witnesses.judge(verdicts, pending))
        yield [offer._replace(judged=(found or next(fresh)).judged) for offer, found in known]
