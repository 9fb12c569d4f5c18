"""The versions that one working file has had, and which of them an edit started from.

An edit normally starts from the file's latest version. Two things can put an earlier one in its
place unseen: git, which restores the committed version, and an editor, which saves a buffer that
it loaded before a teammate's text came. Both leave the same sign: nothing remains of what the
later versions added. The edit is then merged from the earlier version, which takes nothing away,
and the person is asked about the rest.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from itertools import groupby, pairwise
from typing import NamedTuple

from truelore.sync.merge import ancestry, diff3
from truelore.sync.merge.diff3 import Lines
from truelore.sync.merge.foreign import changed_lines, line_key, text_lines
from truelore.sync.repo.objects import ObjectStore
from truelore.sync.state import GIT, PERSON

_MAX_STEPS = 16
_WORD = re.compile(rb"[\w\x80-\xff]+")
_LONG_LINE, _MOST_WORDS = 8, 0.8
_MAX_COMPARED = 200


class Step(NamedTuple):
    version: str
    source: str  # PERSON, GIT or SYNC.


def extended(steps: Sequence[Sequence[str]], step: Step) -> list[Step]:
    """Add a step. A visit to another branch that ends where it began leaves none."""
    found = [Step(*each) for each in steps]
    for index in reversed(range(len(found))):
        is_last = index == len(found) - 1
        if found[index].version == step.version and (is_last or step.source == GIT):
            return found[: index + 1]
        if found[index].source != GIT:
            break
    found.append(step)
    return found if len(found) <= _MAX_STEPS else [found[0], *found[1 - _MAX_STEPS :]]


def _surviving(saved: Lines, known: Set[bytes]) -> set[bytes]:
    """Return the known lines in a saved file, less those that may have been typed afresh.

    Those are fences and rules, and any line in the midst of new text.
    """
    lines = [line for line, _ in groupby(filter(_WORD.search, saved))]
    triples = zip(lines, lines[1:], lines[2:], strict=False)
    kept = (line for before, line, after in triples if before in known or after in known)
    return {line for line in (*lines[:1], *kept, *lines[-1:]) if line in known}


class Timeline:
    def __init__(
        self, objects: ObjectStore, path: str, steps: Sequence[Sequence[str]], committed: str
    ) -> None:
        self._objects, self._path = objects, path
        self.steps = [Step(*each) for each in steps]
        self.committed = committed

    @property
    def latest(self) -> str:
        return self.steps[-1].version

    def add(self, version: str, source: str) -> None:
        self.steps = extended(self.steps, Step(version, source))

    def had(self, version: str) -> bool:
        return any(step.version == version for step in self.steps)

    def is_gits(self, version: str) -> bool:
        """Say whether git once put this version there, and so could do that again."""
        return bool(version) and Step(version, GIT) in self.steps

    def merged(self, base: str, mine: str, keep: str = "") -> str | None:
        """Merge a change into the latest version."""
        return ancestry.merge(self._objects, self._path, (base, mine, self.latest), keep)

    def base_after_git(self, new: str) -> str | None:
        """Return the committed version, if git may have restored it before `new` was written."""
        committed = self.committed
        if committed == self.latest or not self.undoes(committed, self.latest, new):
            return None
        if new == committed:
            return committed
        versions = [step.version for step in self.steps]
        since = (
            self.steps[len(versions) - versions[::-1].index(committed) :]
            if self.had(committed)
            else []
        )
        is_all_own = since and all(step.source == PERSON for step in since)
        # Whoever rewords a line twice means the second wording, wherever they started.
        is_reworded = is_all_own and text_lines(self._lines(new)) - set(self._lines(committed))
        if not committed or (is_reworded and self.merged(committed, new, diff3.MINE) == new):
            return None
        return committed

    def bases_of_buffer(self, new: str) -> list[str]:
        """Return the earlier versions that a stale buffer may have held, if that matters."""
        if all(step.source == PERSON for step in self.steps[1:]):
            return []
        bases, has_unseen, later_lines = list[str](), False, set[bytes]()
        saved = self._lines(new)
        for earlier, later in reversed(list(pairwise(self.steps if new else ()))):
            has_unseen |= later.source != PERSON
            later_lines.update(self._lines(later.version))
            had = set(self._lines(earlier.version))
            is_possible = _surviving(saved, later_lines | had) <= had
            if not (earlier.version and has_unseen and is_possible):
                continue
            if new == earlier.version:
                return [new]
            is_touched = self._touches(earlier.version, later.version, new)
            if is_touched and not self._shows(earlier.version, self.latest, new):
                bases.insert(0, earlier.version)
        return bases

    def likeliest(self, bases: Iterable[str], new: str) -> str:
        """Return the base from which an edit removes least, and then changes least.

        The latest version is taken only if it is the better one, and the edit just adds to it.
        """
        best = min(bases, key=lambda base: self._distance(base, new))
        removed, changed = self._distance(best, new)
        is_plain = removed and self._distance(self.latest, new) <= (0, changed - removed)
        return self.latest if is_plain else best

    def _distance(self, base: str, new: str) -> tuple[int, int]:
        old, saved = (list(filter(None, self._lines(each))) for each in (base, new))
        changed = sum(hunk.end - hunk.start + len(hunk.lines) for hunk in diff3.hunks(old, saved))
        return (Counter(old) - Counter(saved)).total(), changed

    def undoes(self, before: str, after: str, new: str) -> bool:
        """Say whether `new` lacks the change from `before` to `after`."""
        if new == before:
            return True
        if not new or self._shows(before, after, new):
            return False
        return self._touches(before, after, new, start=after)

    def _lines(self, version: str) -> list[bytes]:
        return list(map(line_key, self._objects.lines(version)))

    def _shows(self, before: str, after: str, new: str) -> bool:
        """Say whether `new` has a line that only `after` had, or a plain rewording of one."""
        old, changed, saved = (text_lines(self._lines(v)) for v in (before, after, new))
        if _surviving(self._lines(new), changed | old) & (added := changed - old):
            return True
        typed = [set(_WORD.findall(line)) for line in sorted(saved - changed - old)[:_MAX_COMPARED]]
        replaced = set(_WORD.findall(b" ".join(old - changed)))
        for line in sorted(added)[:_MAX_COMPARED]:
            words = set(_WORD.findall(line)) - replaced
            needed = len(words) * _MOST_WORDS if len(words) >= _LONG_LINE else len(words)
            if words and any(len(words & each) >= needed for each in typed):
                return True
        return False

    def _touches(self, before: str, after: str, new: str, start: str | None = None) -> bool:
        """Say whether the edit to `new` changes a line that `before` and `after` differ in."""
        lines = self._lines
        differing = set.union(*changed_lines(lines(after), lines(before)))
        edited = changed_lines(lines(self.latest if start is None else start), lines(new))
        return any(differing & each for each in edited)
