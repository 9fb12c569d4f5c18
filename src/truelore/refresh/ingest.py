"""Turn what arrives from a source, or fails to, into saved items and versions."""

import time
from collections.abc import Sequence

from truelore.project.source_registry import Source
from truelore.refresh import convert
from truelore.refresh.context import Run
from truelore.refresh.convert import RETRACTED, UNAVAILABLE, Task, Trouble
from truelore.releases.store import Content, Item, Job, SourceStatus, Version
from truelore.system.parallel import map_in_order

# Work is saved this often, which bounds both the memory and what a kill can cost.
_SAVE_SECONDS, _SAVE_BYTES = 5, 32 << 20


class Intake:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.standings = run.corpus.standings()
        self.items = {name: run.corpus.items(name) for name in run.sources}
        self._settled: list[tuple[Item, Content | None]] = []
        self._tasks: list[tuple[Item, Task, Sequence[bytes]]] = []
        self._gone: list[Item] = []
        self._bytes, self._saved = 0, time.monotonic()

    def standing(self, source: Source) -> SourceStatus:
        return self.standings.get(source.id) or SourceStatus(source.access)

    def item(self, source: Source, name: str) -> Item:
        """Return it with its age written out, since the next listing may not vouch for it."""
        item = self.items[source.id].get(name) or Item(source.id, name)
        item = item._replace(checked=item.confirmed(self.standing(source).listed))
        if item.rules == (rules := convert.rules_for(source, name)):
            return item
        is_moved = item.rules and item.rules[:8] != rules[:8]
        return Item(
            source.id,
            name,
            rules=rules,
            checked=item.checked,
            document=None if is_moved else item.document,
        )

    def reload(self, jobs: Sequence[Job]) -> None:
        """Another worker may have saved these items since they were read."""
        for source in {job.source for job in jobs}:
            names = [job.name for job in jobs if job.source == source]
            self.items[source] |= self._run.corpus.items(source, names)

    def gone(self, item: Item) -> None:
        self._gone.append(item)

    def failed(self, item: Item, reason: str) -> None:
        if item.trouble not in ("", UNAVAILABLE):  # Only a full fetch can find that out again.
            item = item._replace(validator="", checksum="")
        self._settled.append((_troubled(item, Trouble(UNAVAILABLE, reason)), None))

    def unchanged(self, item: Item, now: float) -> None:
        if item.trouble in ("", UNAVAILABLE):
            item = item._replace(checked=now, trouble="", reason="")
        self._settled.append((item, None))

    def received(
        self, item: Item, version: Version, data: bytes, media: str, vectors: Sequence[bytes] = ()
    ) -> None:
        run = self._run
        if version.checksum == item.checksum:
            return self.unchanged(item, max(version.checked, item.checked))
        previous = run.corpus.text(item.document) if item.document else None
        is_allowed = convert.is_allowed(run.sources[item.source], item.name)
        version = version._replace(tombstones=run.retracted.fingerprint)
        task = Task(version, data, media, previous, is_allowed, run.retracted.files)
        self._tasks.append((item._replace(checksum=version.checksum), task, vectors))
        self._bytes += len(data)
        if self._bytes > _SAVE_BYTES or time.monotonic() - self._saved > _SAVE_SECONDS:
            self.save()
        return None

    def blank(self, source: Source, name: str, checksum: str, now: float) -> Version:
        origin = source.address(name), self.standing(source).access, source.place
        return Version(0, source.id, name, *origin, checksum, "", now, now, "", b"", "")

    def save(self) -> None:
        outcomes = map_in_order(convert.prepare, [task for _, task, _ in self._tasks])
        for (item, task, vectors), outcome in zip(self._tasks, outcomes, strict=True):
            if isinstance(outcome, Trouble):
                item = item._replace(document=None) if outcome.kind == RETRACTED else item
                self._settled.append((_troubled(item, outcome), None))
            else:
                is_whole = bool(vectors) and outcome.text.encode() == task.data
                item = item._replace(checked=task.version.checked, trouble="", reason="")
                self._settled.append((item, outcome._replace(vectors=vectors if is_whole else ())))
        if self._settled or self._gone:
            self._run.corpus.save(self._settled, self._gone)
        self._run.counts["parsed"] += len(self._tasks)
        self._settled, self._tasks, self._gone = [], [], []
        self._bytes, self._saved = 0, time.monotonic()


def _troubled(item: Item, trouble: Trouble) -> Item:
    reason = trouble.reason.encode(errors="replace").decode().rstrip(".")
    return item._replace(trouble=trouble.kind, reason=reason)
