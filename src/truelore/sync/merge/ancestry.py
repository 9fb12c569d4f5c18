"""The versions that each file has had, and the three-way merge of versions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from truelore.git.plumbing import Change
from truelore.sync.merge import diff3, files
from truelore.sync.remote.history import HistoryEntry
from truelore.sync.repo.objects import ObjectStore

_UNKNOWN = "?"  # What a file was before a commit that names it, and does not change it.

Sizes = Callable[[], Mapping[bytes, int]] | None


class AuthoredChange(NamedTuple):
    old: str
    new: str
    authors_version: str  # What its author's file held, before the merge with the team's.


class Lineage:
    def __init__(self, entries: Iterable[HistoryEntry]) -> None:
        self.versions: dict[str, list[str]] = {}  # Oldest first, with those that were merged in.
        self.changes: dict[str, list[Change]] = {}
        self.authored: dict[str, list[AuthoredChange]] = {}  # Not copies of the default branch's.
        self._origins: dict[str, str] = {}
        for entry in entries:
            self._origins |= {new: old for old, new in entry.renames.items()}
            for path in entry.paths:
                sent = entry.note.sent.get(path, ())
                change, note = entry.changes.get(path), entry.note
                if change and note.restores:  # It tells of changes that this clone never saw.
                    known = [new for _, new in self.changes.get(path, [])[-1:]]
                    unseen = [AuthoredChange(old, change[1], "") for old in (change[0], *known)]
                    self.authored.setdefault(path, [])[:0] = unseen
                self.record(path, change, sent, not (note.is_catching_up or note.restores))

    def record(
        self, path: str, change: Change | None, sent: Sequence[str], is_authored: bool
    ) -> None:
        versions = self.versions.setdefault(path, [change[0] if change else _UNKNOWN])
        changes = self.changes.setdefault(path, [])
        versions += sent
        if change:
            old, new = change
            versions.append(new)
            changes.append(change)
            if is_authored:
                written = sent[-1] if sent else new
                self.authored.setdefault(path, []).append(AuthoredChange(old, new, written))

    def knows(self, path: str, version: str) -> bool:
        befores = (old for old, _ in self.changes.get(path, ()))
        return version in self.versions.get(path, ()) or version in befores

    def former_names(self, path: str) -> list[str]:
        names = [path]
        while (earlier := self._origins.get(names[-1])) and earlier not in names:
            names.append(earlier)
        return names[1:]

    def ever_followed(self, path: str, old: str, new: str) -> bool:
        versions = self.versions.get(path, [])
        return new in versions[versions.index(old) + 1 if old in versions else 1 :]

    def followed(self, path: str, old: str, new: str) -> bool:
        """Say whether `new` came after the last time that the file was `old`."""
        latest_first = self.versions.get(path, [])[::-1]
        return new in latest_first[: latest_first.index(old) if old in latest_first else -1]


def merge(
    objects: ObjectStore, path: str, sides: Sequence[str], keep: str = "", sizes: Sizes = None
) -> str | None:
    """Merge a base, mine and theirs. None is a conflict, which `keep` resolves if it can."""
    base, mine, theirs = sides
    if mine in (base, theirs) or theirs == base:
        return theirs if mine == base else mine
    chosen = {diff3.MINE: mine, diff3.THEIRS: theirs}.get(keep)
    if not (mine and theirs):
        return (mine or theirs) if keep == diff3.BOTH else chosen
    base_mode, _, old = base.partition(" ")
    (my_mode, ours), (their_mode, others) = mine.split(" ", 1), theirs.split(" ", 1)
    mode = their_mode if my_mode == base_mode else my_mode
    if ours in (old, others) or others == old:
        return f"{mode} {others if ours == old else ours}"
    texts = [text for text in map(objects.text, (base, mine, theirs)) if text]
    data = files.merge(texts, keep, sizes, path) if len(texts) == 3 else None
    return chosen if data is None else objects.add(data, f"{mode} {ours}")
