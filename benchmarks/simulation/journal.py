"""What happened at each step, and the checks that failed, each with the steps that explain it."""

import sys
from collections import Counter, defaultdict

from simulation.documents import Files, changed_paths, note_of, phrases

FAILURES = (
    "lost", "revived", "miscounted", "misordered", "misplaced", "garbled", "unparsable", "markers",
    "diverged", "default branch touched", "code pushed", "stash pop failed",
    "pull requests in conflict", "faults",
)  # fmt: skip
_EVERY_NOTE = "*"


class Journal:
    def __init__(self, trace: bool) -> None:
        self.trace, self.step = trace, 0
        self.counts: Counter[str] = Counter(killed=0)
        self.failures: dict[str, list[str]] = {kind: [] for kind in FAILURES}
        self.explanations: list[str] = []
        self._events: list[tuple[str, str, set[str]]] = []
        self._explained: dict[str, set[str]] = defaultdict(set)

    def say(self, text: str, note: str = "", *subjects: str) -> None:
        """Record an event of a note. One with `subjects` concerns only those phrases."""
        self._events.append((note, f"{self.step:>4} {text}", set(subjects)))
        if self.trace:
            print(self._events[-1][1], file=sys.stderr)

    def announce(self, text: str) -> None:
        """Record an event that concerns every note."""
        self.say(text, _EVERY_NOTE)

    def compare(self, cause: str, before: Files, after: Files) -> None:
        """Record the phrases that each file gained and lost."""
        for path in changed_paths(before, after):
            old, new = (Counter(phrases(files.get(path, b""))) for files in (before, after))
            verb = "created" if path not in before else "changed" if path in after else "deleted"
            changes = [f"-{phrase.split()[0]}" for phrase in (old - new).elements()]
            changes += [f"+{phrase.split()[0]}" for phrase in (new - old).elements()]
            text = f"  {cause} {verb} {path}: {' '.join(changes) or 'order or spacing'}"
            self.say(text, note_of(path), *(old - new), *(new - old))

    def fail(self, kind: str, text: str, note: str = "", phrase: str = "") -> None:
        """Report a failure once. A note's history explains only its first failure of a kind."""
        if text in self.failures[kind]:
            return
        self.failures[kind].append(text)
        self.explanations.append(f"{kind}, at step {self.step}: {text}")
        if note and note not in self._explained[kind]:
            self._explained[kind].add(note)
            self.explanations += [
                f"  {event}"
                for of_note, event, subjects in self._events
                if of_note in (note, _EVERY_NOTE)
                and (not phrase or not subjects or phrase in subjects)
            ]
