"""What history says of a document: how often it was edited together with the changed files."""

from bisect import bisect_left
from collections.abc import Iterable
from math import log1p

from truelore.verify.history.timeline import Timeline

_RECENT = 2000  # Commits.
_MAX_FILES = 40  # A commit that touches more says nothing of any two.
FEATURES = ("together", "together at most", "together in all", "edits", "commits since an edit")


class CoChange:
    def __init__(self, past: Timeline, now: int, paths: Iterable[str]) -> None:
        """Only the steps before `now` are read."""
        self._past, self._now = past, now
        self._changed = [steps for path in paths if (steps := self._steps(path))]
        self._any = set[int]().union(*self._changed)

    def _steps(self, path: str) -> set[int]:
        steps, changed = self._past.steps.get(path, []), self._past.changed
        recent = steps[bisect_left(steps, self._now - _RECENT) : bisect_left(steps, self._now)]
        return {step for step in recent if changed[step].count("\0") < _MAX_FILES}

    def features(self, document: str) -> tuple[float, ...]:
        steps = self._steps(document)
        shares = [len(steps & each) / (len(each) + 2) for each in self._changed] or [0.0]
        idle = self._now - max(steps, default=self._now - _RECENT)
        together = len(steps & self._any)
        return sum(shares) / len(shares), max(shares), *map(log1p, (together, len(steps), idle))
