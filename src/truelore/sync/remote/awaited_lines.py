"""Lines that a deleted exchange branch had, and that only their author may send again.

Until then a commit leaves them out, and its note gives the place and hash of each. A clone that
had the old branch knows their text, and so reads every commit as if the files were whole.
"""

import re
from collections.abc import Iterable, Sequence, Set
from copy import copy
from itertools import chain

from truelore.git.plumbing import Change, is_regular
from truelore.git.sync_trailer import SHORT
from truelore.sync.merge import ancestry, diff3, nesting
from truelore.sync.merge.foreign import line_key, line_keys, rebuilt, select, without_lines
from truelore.sync.merge.formats import structure
from truelore.sync.remote.history import CommitRange, History, HistoryEntry
from truelore.sync.repo.objects import ObjectStore
from truelore.system.cache import digest

_WORD = re.compile(rb"[^\W_]|[\x80-\xff]")
_MARK = re.compile(r"(\d{1,9}):(\w+)")  # A bare hash is that of a line that has been removed.


def _hash(line: bytes) -> str:
    return digest(line_key(line))[:SHORT]


def leave_out(
    objects: ObjectStore, path: str, version: str, keys: Set[bytes]
) -> tuple[str, list[str]] | None:
    """Return a version without some lines, and their marks. None if the rest would not parse.

    A heading or key stays if anything under it does. A bracket or a fence goes with its opening.
    """
    if keys.isdisjoint(line_keys(objects, version)):
        return version, []
    lines = structure.nested(path, objects.lines(version))
    shown = (line for line in lines if _WORD.search(line) and line_key(line) not in keys)
    kept = {id(each) for line in shown for each in (line, *nesting.ancestors(line))}
    for line in lines:
        parent = nesting.parent(line)
        if kept and not _WORD.search(line) and (parent is None or id(parent) in kept):
            kept.add(id(line))
    # Equal lines can be one object, so `select` is given a copy of each.
    copies = [nesting.Line(line) for line in lines]
    wanted = {id(each) for each, line in zip(copies, lines, strict=True) if id(line) in kept}
    rest = select(copies, lambda line: id(line) in wanted)
    part, stay = rebuilt(objects, path, version, rest), set(map(id, rest))
    marks = [f"{at}:{_hash(line)}" for at, line in enumerate(copies) if id(line) not in stay]
    return (part, marks) if not part or structure.parses(path, objects.read(part) or b"") else None


def removal_marks(keys: Iterable[bytes]) -> list[str]:
    return sorted(map(_hash, keys))


def placed(marks: Iterable[str]) -> list[str]:
    """Return the marks of the lines that are still awaited."""
    return list(filter(_MARK.fullmatch, marks))


class _Reader:
    def __init__(self, objects: ObjectStore, past: History) -> None:
        self._objects, self._lineage = objects, ancestry.Lineage(past.everything)
        self._texts = {_hash(b""): (b"\n", "")}  # By hash, a line and a version that has it.
        self._loaded: set[str] = set()

    def _load(self, paths: Iterable[str]) -> None:
        names = {name for path in paths for name in (path, *self._lineage.former_names(path))}
        for name in sorted(names - self._loaded):
            for version in dict.fromkeys(chain(*self._lineage.changes.get(name, ()))):
                lines = self._objects.lines(version) if is_regular(version) else ()
                self._texts |= {_hash(line): (line, version) for line in lines if line.strip()}
        self._loaded |= names

    def _put_back(self, path: str, part: str, marks: Sequence[str]) -> str:
        objects, like = self._objects, part
        lines, present = list(objects.lines(part)), line_keys(objects, part)
        places = (found for mark in marks if (found := _MARK.fullmatch(mark)))
        for place in places:
            line, version = self._texts.get(place[2], (b"\0", ""))
            is_doubled = _WORD.search(line) and line_key(line) in present
            lines.insert(int(place[1]), b"\0" if is_doubled else line)
            like = like or version
        known = select(lines, b"\0".__ne__)
        if not (like and any(map(_WORD.search, known))):
            return part
        whole = rebuilt(objects, path, like, known)
        return whole if structure.parses(path, objects.read(whole) or b"") else part

    def _carry(self, path: str, before: Change, version: str, marks: Sequence[str]) -> str:
        """Add the lines that were awaited before a commit, and that its author did not know."""
        objects, (part, whole), named = self._objects, before, set(marks)
        awaited = line_keys(objects, whole) - line_keys(objects, part) - line_keys(objects, version)
        if not (unknown := {key for key in awaited if _hash(key) not in named}):
            return version
        base = without_lines(objects, path, whole, unknown)
        return ancestry.merge(objects, path, (base, whole, version), diff3.BOTH) or version

    def read(self, line: CommitRange) -> CommitRange:
        files: dict[str, Change] = {}  # As it was pushed, and whole, where the two differ.
        return CommitRange(line.base, [self._read_entry(each, files) for each in line.entries])

    def _read_entry(self, entry: HistoryEntry, files: dict[str, Change]) -> HistoryEntry:
        note = entry.note
        paths = [p for p in entry.paths if p in note.awaited or (p in files and p in entry.changes)]
        if not paths:
            return entry
        renames, changes, sent = entry.renames, dict(entry.changes), dict(note.sent)
        before = {path: files.pop(path) for path in paths if path in files}
        earlier = {new: before[old] for old, new in renames.items() if old in before} | before
        self._load(entry.paths)
        for path in dict.fromkeys((*paths, *(p for p in renames.values() if p in changes))):
            if path not in changes and sent[path]:
                *sent[path], unchanged = sent[path]
                changes[path] = unchanged, unchanged
            old, part = changes.get(path, ("", ""))
            marks = note.awaited.get(path, ())
            whole = self._put_back(path, part, marks) if is_regular(part) else part
            if path in earlier and path not in renames:
                whole = self._carry(path, earlier[path], whole, marks)
            changes[path] = before.get(path, (old, old))[1], whole
            if whole != part:
                files[path] = part, whole
        moved = {old: [new] for old, new in renames.items()}
        unknown = {
            path: [m for m in placed(marks) if m.partition(":")[2] not in self._texts]
            for path, marks in note.awaited.items()
        }
        note = note._replace(sent=sent, moved=moved, awaited=unknown)
        return entry._replace(changes=changes, note=note)


def whole_history(objects: ObjectStore, past: History) -> History:
    """Return the history with the awaited lines that this clone knows in their places.

    Its notes keep the marks of the others.
    """
    if not any(entry.note.awaited for entry in past.everything):
        return past
    reader, whole = _Reader(objects, past), copy(past)
    whole.former, whole.current = list(map(reader.read, past.former)), reader.read(past.current)
    del whole.everything
    return whole
