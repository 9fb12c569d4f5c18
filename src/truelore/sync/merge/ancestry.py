"""The versions that each file has had, and merging in the light of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from truelore.git.plumbing import Change
from truelore.sync.merge import diff3, files
from truelore.sync.merge.diff3 import Lines
from truelore.sync.merge.files import Handled, Text
from truelore.sync.remote.history import Entry
from truelore.sync.repo.objects import Contents

_CANDIDATE_BASES = 20
_UNKNOWN = "?"  # What a file was before a commit that names it, and does not change it.

Sizes = Callable[[], Mapping[bytes, int]] | None


class Lineage:
    def __init__(self, contents: Contents, entries: Iterable[Entry]) -> None:
        self._contents = contents
        self.versions: dict[str, list[str]] = {}  # Oldest first, with those that were merged in.
        self.changes: dict[str, list[Change]] = {}
        self._origins: dict[str, str] = {}
        for entry in entries:
            self._origins |= {new: old for old, new in entry.renames.items()}
            for path in entry.paths:
                self.record(path, entry.changes.get(path), entry.note.sent.get(path, ()))

    def record(self, path: str, change: Change | None, sent: Sequence[str]) -> None:
        versions = self.versions.setdefault(path, [change[0] if change else _UNKNOWN])
        versions += [*sent, *(change or ())[1:]]
        self.changes.setdefault(path, []).extend([change] if change else [])

    def knows(self, path: str, version: str) -> bool:
        befores = (old for old, _ in self.changes.get(path, ()))
        return version in self.versions.get(path, ()) or version in befores

    def deleted(self, path: str) -> str:
        """Return the last version of a file that is gone now, or else nothing."""
        if any(new for _, new in self.changes.get(path, [])[-1:]):
            return ""
        latest_first = self.versions.get(path, [])[::-1]
        return next((each for each in latest_first if each not in ("", _UNKNOWN)), "")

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

    def _lines(self, version: str) -> set[bytes]:
        text = self._contents.text(version)
        return set(text.lines) if text else set()

    def handled(self, path: str, others: Sequence[Change] = ()) -> Handled:
        found, names = Handled(set(), set()), [path, *self.former_names(path)]
        for change in (*(each for name in names for each in self.changes.get(name, ())), *others):
            old, new = map(self._lines, change)
            found.added.update(new - old)
            found.removed.update(old - new if change[1] else ())
        return found

    def replay(
        self, path: str, change: Change, current: str, deletes: bool, others: Sequence[Change] = ()
    ) -> str | None:
        """Make on `current` that part of a change which has not travelled. None is a clash."""
        old, new = change
        base, changed, present = map(self._contents.text, (old, new, current))
        if not (base and changed and present and new):
            return merge(self._contents, old, new, current) if new or deletes else current
        handled = self.handled(path, others)
        if files.news(base.lines, changed.lines, present.lines, handled, deletes) == base.lines:
            return current
        start = self._closest(path, base, changed.lines, is_new=not old)
        if not current:
            return None if old or start is not base else new
        # A file that seems new lacks the lines that came later, so it may reword and not delete.
        sides = start.lines, changed.lines, present.lines
        fresh = files.news(*sides, handled, deletes=deletes and bool(old), rewords=deletes)
        data = files.merge((start, changed._replace(lines=fresh), present))
        return None if data is None else self._contents.add(data, current)

    def _closest(self, path: str, base: Text, new: Lines, is_new: bool) -> Text:
        """A pull request may have a shared version with a reviewer's change on top. Find it."""
        best, least, ancient = base, diff3.distance(base.lines, new), set(base.lines)
        for _, version in self.changes.get(path, [])[-_CANDIDATE_BASES:]:
            if not (text := self._contents.text(version)) or not version:
                continue
            drops_lines = any(
                hunk.end - hunk.start > len(hunk.lines)
                and not ancient.issuperset(text.lines[hunk.start : hunk.end])
                for hunk in diff3.hunks(text.lines, new)
            )
            if (is_new or not drops_lines) and (far := diff3.distance(text.lines, new)) < least:
                best, least = text, far
        return best


def merge(
    contents: Contents, base: str, mine: str, theirs: str, keep: str = "", sizes: Sizes = None
) -> str | None:
    """Merge three versions. None is a clash, which `keep` settles if it can."""
    if mine in (base, theirs) or theirs == base:
        return theirs if mine == base else mine
    chosen = {diff3.MINE: mine, diff3.THEIRS: theirs}.get(keep)
    if not (mine and theirs):
        return mine or theirs if keep == diff3.BOTH else chosen
    (was, old), (a, ours), (b, others) = (each.partition(" ")[::2] for each in (base, mine, theirs))
    mode = b if a == was else a
    if ours in (old, others) or others == old:
        return f"{mode} {others if ours == old else ours}"
    texts = [text for text in map(contents.text, (base, mine, theirs)) if text]
    data = files.merge(texts, keep, sizes) if len(texts) == 3 else None
    return chosen if data is None else contents.add(data, f"{mode} {ours}")
