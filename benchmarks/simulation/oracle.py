"""What the team's knowledge must be at the end, from what people did and meant.

Only a person's edit changes what is expected. Git, a stale buffer and sync itself never do. An
outcome is left open only where sync could not have known it, or where a person chose it in the
inbox. Each such excuse has a name, and its uses are counted.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations

from simulation import documents
from simulation.documents import Files, Section, files_of, is_repeated, phrases_in, unique
from simulation.journal import Journal

UNSEEN = "no round saw the edit"
TYPED_AGAIN = "typed again"
CLASH = "kept in a clash"
COPY = "in a clash's second file"
TWO_COPIES = "removed from one of two copies"
HALF_RENAMED = "git made an unseen rename a copy"
REJECTED = "kept by a rejected removal"


@dataclass
class Removal:
    phrase: str
    person: str
    replacement: str
    excuse: str = ""  # Why the line may be present all the same.


@dataclass
class Line:
    """A unique phrase. Its removals are those since it was last typed."""

    note: str
    heading: str
    author: str
    replaced: str = ""
    removals: list[Removal] = field(default_factory=list)
    is_seen: bool = False  # A round has had it in front of it.
    is_destroyed: bool = False  # Git took it away before that.
    is_retyped: bool = False
    is_open: bool = False  # It was typed again and removed, in no known order.


@dataclass
class Arrangement:
    """A section's count of repeated lines, and its last deliberate order."""

    note: str
    latest: list[str]
    least: int
    most: float
    order: list[tuple[str, str]] = field(default_factory=list)
    earlier: list[tuple[str, list[str]]] = field(default_factory=list)  # Who changed which view.
    removers: set[str] = field(default_factory=set)  # Who has removed a repeated line.
    is_forked: bool = False  # Two changes did not see each other, so `latest` is only one side.

    def is_followed_by(self, person: str, items: list[str]) -> bool:
        """Tell whether someone who sees `items` has certainly seen every earlier change."""
        is_alone = all(editor == person for editor, _ in self.earlier)
        is_ambiguous = not is_alone and any(agree(view, items) for _, view in self.earlier)
        return not self.is_forked and not is_ambiguous and agree(self.latest, items)

    def loosen(self, change: int) -> None:
        """Allow for a change of the count that may not take effect."""
        self.least -= max(change, 0)
        self.most -= min(change, 0)
        self.is_forked = True


@dataclass
class Edit:
    """An edit that no round has seen yet."""

    note: str
    written: list[str] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    arrangements: list[tuple[Arrangement, int]] = field(default_factory=list)
    renamed_from: str = ""


def agree(first: list[str], second: list[str]) -> bool:
    """Compare two versions of a section by their repeated lines and the lines that both have."""
    common = set(first) & set(second)
    one, other = ([x for x in items if x in common or is_repeated(x)] for items in (first, second))
    return one == other


def repeats(items: list[str]) -> int:
    return len(items) - len(unique(items))


class Oracle:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.lines: dict[str, Line] = {}
        self.arrangements: dict[str, Arrangement] = {}
        self.paths: set[str] = set()  # Those that people made. Any other is a clash's second file.
        self._copied: set[str] = set()  # Notes whose old name came back before a round saw it go.
        self._unseen: dict[str, list[Edit]] = defaultdict(list)

    # What people do.

    def begin_edit(self, person: str, note: str) -> None:
        self._unseen[person].append(Edit(note))

    def write(self, person: str, phrase: str, heading: str, replaced: str = "") -> None:
        edit = self._unseen[person][-1]
        edit.written.append(phrase)
        if not (line := self.lines.get(phrase)):
            self.lines[phrase] = Line(edit.note, heading, person, replaced)
            return
        # Typing it again undoes only the removal that this person knows of.
        line.is_open |= [removal.replacement for removal in line.removals] != [replaced]
        line.author, line.heading, line.replaced = person, heading, replaced
        line.removals, line.is_retyped = [], True

    def write_section(self, person: str, section: Section) -> None:
        for phrase in filter(None, [section.heading, *unique(section.items)]):
            self.write(person, phrase, section.heading)
        if section.heading:
            edit, count = self._unseen[person][-1], repeats(section.items)
            arrangement = Arrangement(edit.note, list(section.items), count, count)
            self.arrangements[section.heading] = arrangement

    def remove(self, person: str, phrase: str, replacement: str = "", excuse: str = "") -> None:
        if not (line := self.lines.get(phrase)):
            return  # It is reported as garbled.
        if not line.is_seen:
            excuse = UNSEEN
        # Someone else may be looking at the first typing, and not at the second.
        line.is_open |= line.is_retyped and line.author != person
        line.removals.append(removal := Removal(phrase, person, replacement, excuse))
        self._unseen[person][-1].removals.append(removal)

    def remove_section(self, person: str, heading: str) -> None:
        if arrangement := self.arrangements.get(heading):
            arrangement.least, arrangement.is_forked = 0, True
            arrangement.removers.add(person)

    def rename(self, person: str, path: str) -> None:
        self._unseen[person][-1].renamed_from = path

    def rearrange(self, person: str, before: list[str], section: Section, is_hidden: bool) -> None:
        """Record a move, or a change of repeated lines. If it `is_hidden`, no round can see it."""
        if not (arrangement := self.arrangements.get(section.heading)):
            return
        change = repeats(section.items) - repeats(before)
        is_determined = arrangement.is_followed_by(person, before) and not is_hidden
        arrangement.least += change
        arrangement.most += change
        if change < 0:
            arrangement.removers.add(person)
        if not change:
            pairs = combinations(unique(section.items), 2) if is_determined else ()
            arrangement.order = [(a, b) for a, b in pairs if before.index(a) > before.index(b)]
        if is_determined:
            self._unseen[person][-1].arrangements.append((arrangement, change))
        else:
            arrangement.loosen(change)
        arrangement.earlier.append((person, before))
        arrangement.latest = list(section.items)

    # What rounds see, and what git destroys before they do.

    def see(self, files: Files) -> None:
        for line in filter(None, map(self.lines.get, phrases_in(files))):
            line.is_seen, line.is_destroyed = True, False

    def see_edits(self, person: str, files: Files) -> None:
        self.see(files)
        subjects = defaultdict(list)
        for edit in self._unseen.pop(person, []):
            for phrase in (*edit.written, *(removal.phrase for removal in edit.removals)):
                subjects[edit.note].append(phrase)
        for note, phrases in subjects.items():
            self.journal.say(f"  {person}'s edit of {note} is seen", note, *phrases)

    def after_git(self, person: str, before: Files, after: Files) -> None:
        present = phrases_in(after)
        for edit in self._unseen[person]:
            if files_of(edit.note, before) == files_of(edit.note, after):
                continue
            if edit.renamed_from in after and len(files_of(edit.note, after)) > 1:
                self._copied.add(edit.note)
            for phrase in edit.written:
                line = self.lines[phrase]
                line.is_open |= line.is_retyped
                line.is_destroyed = phrase not in present and not line.is_seen
            for removal in edit.removals:
                removal.excuse = UNSEEN
            while edit.arrangements:
                arrangement, change = edit.arrangements.pop()
                arrangement.loosen(change)
                arrangement.order = []

    # What people choose in the inbox.

    def has_removed(self, person: str, phrase: str) -> bool:
        line = self.lines.get(phrase)
        return bool(line) and any(removal.person == person for removal in line.removals)

    def excuse(self, phrase: str, excuse: str, people: tuple[str, ...] | None = None) -> None:
        """Let a line outlive the removals so far: everyone's, or those of `people`."""
        for removal in self.lines[phrase].removals if phrase in self.lines else ():
            if people is None or removal.person in people:
                removal.excuse = removal.excuse or excuse

    # The verdict.

    def judge(self, files: Files) -> None:
        originals = {path: data for path, data in files.items() if path in self.paths}
        self._judge_lines(files, originals)
        self._judge_headings(files)
        sections = documents.sections_in(originals)
        occurrences = Counter(section.heading for section in sections)
        for section in sections:
            expected = self.arrangements.get(section.heading)
            if expected and expected.note not in self._copied and occurrences[section.heading] == 1:
                self._judge_arrangement(section, expected)

    def _judge_lines(self, files: Files, originals: Files) -> None:
        counts, fail = self.journal.counts, self.journal.fail
        anywhere = phrases_in(files)
        places = defaultdict(list)
        for path, data in originals.items():
            for phrase in documents.phrases(data):
                places[phrase].append(path)
        for phrase in sorted(anywhere - set(self.lines)):
            if not is_repeated(phrase):
                fail("garbled", f"nobody wrote `{phrase}`")
        for phrase, line in self.lines.items():
            counts["lines written"] += 1
            if len(places[phrase]) > 1:
                counts["lines doubled"] += 1
            if line.removals:
                counts["lines removed"] += 1
            if not line.removals and phrase not in anywhere:
                if line.is_destroyed or line.is_open:
                    counts[f"absent, {UNSEEN if line.is_destroyed else TYPED_AGAIN}"] += 1
                else:
                    fail("lost", f"`{phrase}` of {line.note}", line.note, phrase)
            elif line.removals and phrase in anywhere:
                if line.is_open:
                    counts[f"present, {TYPED_AGAIN}"] += 1
                elif not places[phrase]:
                    counts[f"present, {COPY}"] += 1
                elif line.note in self._copied:
                    counts[f"present, {HALF_RENAMED}"] += 1
                elif all(removal.excuse for removal in line.removals):
                    counts[f"present, {line.removals[-1].excuse}"] += 1
                else:
                    fail("revived", f"`{phrase}` in {places[phrase][0]}", line.note, phrase)

    def _judge_headings(self, files: Files) -> None:
        for path, data in files.items():
            for section in documents.sections_in({path: data}):
                for item in section.items:
                    if (line := self.lines.get(item)) and line.heading != section.heading:
                        text = f"`{item}` in {path} is under `{section.heading}`"
                        self.journal.fail("misplaced", f"{text}, not `{line.heading}`", line.note)

    def _judge_arrangement(self, section: Section, expected: Arrangement) -> None:
        counts, fail, count = self.journal.counts, self.journal.fail, repeats(section.items)
        counts["counts exact" if expected.least == expected.most else "counts bounded"] += 1
        if not expected.least <= count <= expected.most:
            text = f"`{section.heading}` of {expected.note} has {count} repeated lines"
            text += f", not {expected.least} to {expected.most}"
            fail("miscounted", text, expected.note, documents.repeated_line(expected.note))
        for pair in expected.order:
            lines = [self.lines[item] for item in pair if section.items.count(item) == 1]
            if len(lines) == 2 and not any(line.removals or line.is_retyped for line in lines):
                counts["orders checked"] += 1
                if section.items.index(pair[0]) > section.items.index(pair[1]):
                    text = f"`{pair[0]}` of {expected.note} is after `{pair[1]}`"
                    fail("misordered", text, expected.note)
