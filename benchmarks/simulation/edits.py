"""What people type. An edit that is not possible in the chosen file is tried in another.

In ordinary work, nobody changes a line that someone else has changed out of their sight.
"""

from collections.abc import Callable

from simulation import documents
from simulation.documents import WIKI, Section, is_repeated, note_of, unique
from simulation.oracle import TWO_COPIES, UNSEEN, agree
from simulation.people import Person
from simulation.world import World

_WORDS = (
    "alert backup batch branch build cache check client cluster deploy disk draft export flag "
    "gateway image import index invoice job label limit log metric mirror node order page plan "
    "queue quota region release replica report retry review route schema server shard stage table"
).split()
_TRIES = 6


class Draft:
    """One file in an editor. Each edit returns whether it was possible."""

    def __init__(self, person: Person, path: str, data: bytes) -> None:
        self.person, self.path, self.note = person, path, note_of(path)
        self.world, self.oracle, self.random = (
            person.world,
            person.world.oracle,
            person.world.random,
        )
        self.sections = documents.parse(path, data)
        self.section = self.random.choice(self.sections) if self.sections else Section("", [])
        self.is_deleted = False

    def add(self) -> bool:
        if not self._may_add():
            return False
        items = self.section.items
        at = len(items) if self.world.chance(0.5) else self.random.randint(0, len(items))
        items[at:at] = new = [_phrase(self.world) for _ in range(self.random.randint(1, 2))]
        for phrase in new:
            self.oracle.write(self.person.name, phrase, self.section.heading)
        return True

    def add_section(self) -> bool:
        if not self._may_add():
            return False
        count = len(self.sections)
        at = count if self.world.chance(0.6) else self.random.randint(1, count)
        self.sections.insert(at, _new_section(self.person, self.path))
        return True

    def reword(self) -> bool:
        if not (old := self._pick(self._changeable())):
            return False
        words = old.split()[1:]
        words[self.random.randrange(len(words))] = self.random.choice(_WORDS)
        self._replace(old, _phrase(self.world, words if self.world.chance(0.6) else None))
        return True

    def edit_back(self) -> bool:
        if self.path.endswith(".bin"):
            return False
        present = documents.phrases_in(self.person.files()) | self._phrases()
        for section in self.random.sample(self.sections, len(self.sections)):
            self.section = section
            for old in self._changeable():
                line = self.oracle.lines[old]
                knows_wording = not line.is_retyped or line.author == self.person.name
                if line.replaced and line.replaced not in present and knows_wording:
                    self._replace(old, line.replaced)
                    if line.replaced in documents.phrases_in(self.person.last_round):
                        self.oracle.lines[line.replaced].is_open = True  # No round sees a change.
                    return True
        return False

    def remove(self) -> bool:
        if self.path.endswith(".bin") or not (old := self._pick(self._changeable())):
            return False
        self.section.items.remove(old)
        self._record_removals([old])
        return True

    def remove_section(self) -> bool:
        if len(self.sections) < 2 or self.section is self.sections[0]:
            return False
        return self._remove_sections([self.section])

    def delete(self) -> bool:
        is_stale = self.path in self.person.buffers
        if is_stale or not self._is_latest_file():
            return False
        self.is_deleted = self._remove_sections(list(self.sections))
        return self.is_deleted

    def repeat(self) -> bool:
        items = list(self.section.items)
        items.insert(self.random.randint(0, len(items)), documents.repeated_line(self.note))
        return self._rearrange(items)

    def remove_repeat(self) -> bool:
        items = list(self.section.items)
        if not (places := [at for at, item in enumerate(items) if is_repeated(item)]):
            return False
        del items[self.random.choice(places)]
        return self._rearrange(items)

    def reorder(self) -> bool:
        items = list(self.section.items)
        if not (moved := self._pick(unique(items))):
            return False
        items.remove(moved)
        items.insert(self.random.randint(0, len(items)), moved)
        return unique(items) != unique(self.section.items) and self._rearrange(items)

    def rename(self) -> bool:
        if self.path in self.person.buffers or not self._is_latest_file():
            return False
        old = self.person.folder / self.path
        self.person.renamed.add(self.path)
        self.oracle.rename(self.person.name, self.path)
        self.path = _new_path(self.world, self.note, old.suffix[1:])
        self.person.write(self.path, old.read_bytes())
        old.unlink()
        return True

    def save(self) -> None:
        if self.is_deleted:
            (self.person.folder / self.path).unlink()
        else:
            self.person.write(self.path, documents.render(self.path, self.sections))

    def _pick(self, items: list[str]) -> str:
        return self.random.choice(items) if items else ""

    def _phrases(self) -> set[str]:
        return {phrase for each in self.sections for phrase in (each.heading, *each.items)}

    def _replace(self, old: str, new: str) -> None:
        self.section.items[self.section.items.index(old)] = new
        self._record_removals([old], new)
        self.oracle.write(self.person.name, new, self.section.heading, old)

    def _record_removals(self, removed: list[str], replacement: str = "") -> None:
        others = {
            path: data
            for path, data in self.person.files().items()
            if path != self.path and path in self.oracle.paths
        }
        remaining = documents.phrases_in(others) | self._phrases()
        for phrase in removed:
            if phrase in remaining:
                excuse = TWO_COPIES
            else:
                excuse = "" if self.person.is_visible(phrase) else UNSEEN
            self.oracle.remove(self.person.name, phrase, replacement, excuse)

    def _remove_sections(self, sections: list[Section]) -> bool:
        if not all(map(self._is_current, sections)):
            return False
        for section in sections:
            self.sections.remove(section)
            self.oracle.remove_section(self.person.name, section.heading)
            self._record_removals([section.heading, *unique(section.items)])
        return True

    def _rearrange(self, items: list[str]) -> bool:
        if not self.section.heading or not self._is_current(self.section):
            return False
        before, self.section.items = self.section.items, items
        last_round = documents.sections_in(documents.files_of(self.note, self.person.last_round))
        is_hidden = self.section in last_round
        self.oracle.rearrange(self.person.name, before, self.section, is_hidden)
        return True

    # In ordinary work, these rule out true conflicts.

    def _may_add(self) -> bool:
        heading = self.section.heading
        return bool(heading) and self._may_change(heading)

    def _may_change(self, phrase: str) -> bool:
        if not (line := self.oracle.lines.get(phrase)):
            return False
        is_known = not line.is_retyped or line.author == self.person.name
        return not self.world.is_ordinary or (is_known and not line.removals)

    def _changeable(self) -> list[str]:
        arrangement = self.oracle.arrangements.get(self.section.heading)
        items = self.section.items
        if self.world.is_ordinary and arrangement and not agree(arrangement.latest, items):
            return []
        return [item for item in unique(items) if self._may_change(item)]

    def _is_current(self, section: Section) -> bool:
        if not self.world.is_ordinary:
            return True
        shown = {section.heading, *unique(section.items)} - {""}
        arrangement = self.oracle.arrangements.get(section.heading)
        return (
            shown == {p for p in self._live() if self.oracle.lines[p].heading == section.heading}
            and all(map(self._may_change, shown))
            and (not arrangement or arrangement.is_followed_by(self.person.name, section.items))
        )

    def _is_latest_file(self) -> bool:
        if not self.world.is_ordinary:
            return True
        live = self._live()
        is_whole = bool(live) and live <= self._phrases()
        return is_whole and self.world.latest_paths[self.note] == self.path

    def _live(self) -> set[str]:
        lines = self.oracle.lines.items()
        return {text for text, line in lines if line.note == self.note and not line.removals}


def edit(person: Person, change: Callable[[Draft], bool], path: str = "") -> None:
    """Change one file. If it is open in the editor, the change is made to the text in there."""
    world, name = person.world, change.__name__
    with person.changing(name) as files:
        for _ in range(_TRIES):
            if not (target := path or pick(person, files)):
                return
            data = person.buffers.get(target) or files[target]
            world.oracle.begin_edit(person.name, note_of(target))
            if not change(draft := Draft(person, target, data)):
                continue
            if data != files.get(target):
                world.journal.counts["stale buffers saved"] += 1
                world.journal.say(f"  {person.name} saves a stale buffer of {target}", draft.note)
            if draft.path == target:
                draft.save()
            person.touch([target])
            world.journal.counts["edits"] += 1
            return


def pick(person: Person, files: documents.Files) -> str:
    """Half of the edits crowd into the oldest notes, so that they meet."""
    paths = [p for p in files if person.may_edit(p) and not documents.defect(p, files[p])]
    paths.sort(key=lambda path: int(note_of(path)[1:]))
    crowded = paths[:3] if person.world.chance(0.5) else paths
    return person.world.random.choice(crowded) if paths else ""


def create(person: Person, suffix: str = "") -> None:
    world = person.world
    suffix = suffix or world.random.choices(("md", "json", "yaml", "bin"), (12, 2, 2, 1))[0]
    note = f"n{world.number()}"
    path = _new_path(world, note, suffix)
    world.oracle.begin_edit(person.name, note)
    if suffix == "bin":
        sections = [Section("", [_phrase(world)])]
        world.oracle.write_section(person.name, sections[0])
    else:
        sections = [_new_section(person, path) for _ in range(world.random.randint(1, 3))]
    with person.changing("create"):
        person.write(path, documents.render(path, sections))
    world.journal.counts["edits"] += 1


def open_buffer(person: Person) -> None:
    files = person.files()
    if (path := pick(person, files)) and not path.endswith(".bin") and path not in person.buffers:
        person.buffers[path] = files[path]
        person.world.journal.say(f"  {person.name} opens {path} in an editor", note_of(path))


def _phrase(world: World, words: list[str] | None = None) -> str:
    return " ".join([f"L{world.number()}", *(words or world.random.sample(_WORDS, 6))])


def _new_section(person: Person, path: str) -> Section:
    world = person.world
    heading = f"H{world.number()} {world.random.choice(('list', 'steps', 'prose'))}"
    items = [_phrase(world) for _ in range(world.random.randint(2, 4))]
    for _ in range(world.random.randint(0, 2)):
        items.insert(world.random.randint(0, len(items)), documents.repeated_line(note_of(path)))
    world.oracle.write_section(person.name, section := Section(heading, items))
    return section


def _new_path(world: World, note: str, suffix: str) -> str:
    folder = world.random.choice(("", "deep/", "with space/"))
    world.latest_paths[note] = path = f"{WIKI}/{folder}{note}-{world.number()}.{suffix}"
    world.oracle.paths.add(path)
    return path
