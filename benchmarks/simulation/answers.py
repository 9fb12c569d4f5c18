"""People answer the inbox as they really meant, from what `review show` tells them."""

import math
import re
import subprocess
from collections import Counter
from typing import Any

from simulation import documents
from simulation.documents import files_of, is_repeated, note_of, phrases_in, unique
from simulation.oracle import CLASH, REJECTED, Arrangement
from simulation.people import HOST, Teammate

_BINARY = re.compile(r"is from (?:`git show (\w+)`|no file) to (?:`git show (\w+)`|no file)")


class Question:
    def __init__(self, person: Teammate, item: dict[str, Any], shown: str) -> None:
        self.person, self.item, self.oracle = person, item, person.world.oracle
        self.note = note_of(item["title"])
        self.mine = files_of(self.note, person.files())
        self.theirs = files_of(self.note, person.world.team_copy())
        self.old, self.new = _side(shown, "-"), _side(shown, "+")
        if found := _BINARY.search(shown):
            self.old, self.new = (_open(person, blob) for blob in found.groups())
        self.removed = list(Counter(self.old) - Counter(self.new))
        self.added = list(Counter(self.new) - Counter(self.old))

    def answer(self) -> bool:
        """Return whether the answer was taken."""
        person, kind, journal = self.person, self.item["kind"], self.person.world.journal
        action = "reject" if kind == "sync-removal" and not self._is_meant() else "accept"
        diff = [f"-{each.split()[0]}" for each in self.removed]
        diff += [f"+{each.split()[0]}" for each in self.added]
        text = f"  {person.name} {action}s {kind}: {self.item['title']} [{' '.join(diff)}]"
        journal.say(text, self.note)
        with person.changing(f"answer to a {kind}"):
            code, _, errors = person.driver.run("review", action, self.item["id"], "--json")
        if code:
            journal.say(f"  the answer is refused: {errors.strip()}", self.note)
            journal.counts["answers refused"] += 1
            return False
        journal.counts[f"{kind} {action}ed"] += 1
        after = files_of(self.note, person.files())
        written = {path: data for path, data in after.items() if data != self.mine.get(path)}
        person.world.check_files(written, f"after {person.name}'s answer")
        person.last_round = person.files()
        if kind == "clash":
            self._keep_both()
        elif kind == "sync-removal":
            self._settle_removal(action)
        person.world.watch_remote()
        return True

    def _arrangements(self) -> dict[str, Arrangement]:
        arrangements = self.oracle.arrangements.items()
        return {heading: each for heading, each in arrangements if each.note == self.note}

    def _is_meant(self) -> bool:
        """Tell whether this person did on purpose all that accepting would do."""
        name, title, lines = self.person.name, self.item["title"], self.oracle.lines
        moved = set()
        if not self.new and any(path in title for path in self.person.renamed):
            moved = phrases_in({p: data for p, data in self.mine.items() if p not in title})
        has_removed_repeat = any(name in each.removers for each in self._arrangements().values())

        def is_removed_on_purpose(phrase: str) -> bool:
            if is_repeated(phrase):
                return has_removed_repeat
            return self.oracle.has_removed(name, phrase)

        if any(phrase in lines and lines[phrase].removals for phrase in self.added):
            return False
        if not self.removed:
            own = [
                a for a in self._arrangements().values() if a.earlier and a.earlier[-1][0] == name
            ]
            return any(_breaks(self.old, a) and not _breaks(self.new, a) for a in own)
        return all(phrase in moved or is_removed_on_purpose(phrase) for phrase in self.removed)

    def _settle_removal(self, action: str) -> None:
        name, is_accepted = self.person.name, action == "accept"
        change = sum(map(is_repeated, self.new)) - sum(map(is_repeated, self.old))
        for each in self._arrangements().values():
            # The diff does not say which repeated line it means, so the person may be mistaken.
            if change < 0 and name in each.removers:
                each.loosen(-change if is_accepted else change)
            elif change > 0 and is_accepted:
                each.loosen(-change)
            elif change > 0 and any(editor == name for editor, _ in each.earlier):
                each.loosen(change)
            if _breaks(self.new if is_accepted else self.old, each):
                each.order, each.is_forked = [], True
        if not is_accepted:
            # A question that mixes a deliberate removal with an accident has no right answer.
            # Nor can anyone answer for the host.
            for phrase in unique(self.removed):
                self.oracle.excuse(phrase, REJECTED, (name, HOST))
            for line in filter(None, map(self.oracle.lines.get, self.added)):
                line.is_open |= line.is_retyped and line.author == name

    def _keep_both(self) -> None:
        """Excuse only lines that one side had and the other had not, and that the answer kept.

        Sync may carry the answer out in a later round, and the person's side may not be on disk.
        """
        person = self.person
        person.turn()
        person.prompt()
        results = [files_of(self.note, each) for each in (person.files(), person.world.team_copy())]
        mine, theirs = phrases_in(self.mine), phrases_in(self.theirs)
        kept = phrases_in(results[0]) | phrases_in(results[1])
        disputed = (mine ^ theirs) | {*self.removed, *self.added} | (kept - mine)
        for phrase in disputed if person.is_offline else disputed & kept:
            self.oracle.excuse(phrase, CLASH)
        for phrase in theirs & kept:  # Removals of this side that never reached the team.
            self.oracle.excuse(phrase, CLASH, (person.name, HOST))
        sides = [documents.sections_in(files) for files in (self.mine, self.theirs, *results)]
        may_save_second_file = ".md" not in self.item["title"]
        for heading, arrangement in self._arrangements().items():
            first, *others = ([s.items for s in side if s.heading == heading] for side in sides)
            is_own = person.name in {*arrangement.removers, *dict(arrangement.earlier)}
            if is_own or person.is_offline or any(other != first for other in others):
                arrangement.most, arrangement.order, arrangement.is_forked = math.inf, [], True
                if may_save_second_file:
                    arrangement.least = 0


def review(person: Teammate) -> int:
    """Answer all that waits, and return how many answers were taken."""
    person.turn()
    taken = 0
    for item in person.inbox():
        code, shown, _ = person.driver.run("review", "show", item["id"])
        if not code and Question(person, item, shown).answer():  # An answer may settle the next.
            taken += 1
    return taken


def _open(person: Teammate, blob: str | None) -> list[str]:
    command = ["git", "-C", person.folder, "show", blob]
    return list(documents.phrases(subprocess.check_output(command))) if blob else []


def _side(shown: str, sign: str) -> list[str]:
    rows = (row for row in shown.splitlines() if row.startswith((f"    {sign}", "     ")))
    return list(documents.phrases("\n".join(rows).encode()))


def _breaks(phrases: list[str], arrangement: Arrangement) -> bool:
    shown = (pair for pair in arrangement.order if set(pair) <= set(phrases))
    return any(phrases.index(first) > phrases.index(second) for first, second in shown)
