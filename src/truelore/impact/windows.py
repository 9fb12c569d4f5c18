"""Join likely passages that follow each other into runs that are short enough to read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from truelore.impact.features import Candidate

MAX_LINES = 60
MAX_CHARACTERS = 3200
_MIN_SHARE = 0.04  # Of a run's probability, which a further passage must add.


class Place(NamedTuple):
    path: str
    position: int  # Among the document's passages.
    line: int
    end_line: int
    characters: int

    @classmethod
    def of(cls, candidate: Candidate) -> "Place":
        passage = candidate.passage
        position, size = candidate.key[1], len(passage.text)
        return cls(candidate.path, position, passage.line, passage.end_line, size)


def best_runs(places: Sequence[Place], probabilities: Sequence[float]) -> Iterator[list[int]]:
    """Yield runs that do not overlap, the likeliest first, each as indexes into `places`."""
    order = sorted(range(len(places)), key=lambda index: places[index][:2])
    runs = []
    for first, start in enumerate(order):
        run: list[int] = []
        for index in order[first:]:
            if run and not _fits(places[start], places[index], [places[each] for each in run]):
                break
            run = [*run, index]
            total = sum(probabilities[each] for each in run)
            if min(probabilities[start], probabilities[index]) >= _MIN_SHARE * total:
                runs.append((total, run))
    taken: set[int] = set()
    lines: set[tuple[str, int, int]] = set()  # A very long line is several passages.
    for _, run in sorted(runs, key=lambda pair: -pair[0]):
        span = places[run[0]].path, places[run[0]].line, places[run[-1]].end_line
        if taken.isdisjoint(run) and span not in lines:
            taken.update(run)
            lines.add(span)
            yield run


def _fits(first: Place, last: Place, run: list[Place]) -> bool:
    """A passage between the two that is not on the shortlist counts as one of the same size."""
    size = sum(each.characters for each in (*run, last)) / (len(run) + 1)
    return (
        first.path == last.path
        and last.end_line - first.line < MAX_LINES
        and size * (last.position - first.position + 1) <= MAX_CHARACTERS
    )
