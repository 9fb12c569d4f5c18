"""Checks for changed access classes, sensitive data, unreadable files and mass removals."""

from collections import Counter
from collections.abc import Iterator

from truelore.refresh import convert
from truelore.refresh.candidate import Candidate
from truelore.refresh.context import RefreshRun
from truelore.refresh.gates.escalations import ACCESS, COVERAGE, QUALITY, SENSITIVE, Concern

_DAMAGED_SHARE, _CERTAIN_SHARE = 0.1, 0.2
_MANY_REMOVED = 10


def access(run: RefreshRun) -> Iterator[Concern]:
    live = run.corpus.live()
    for name, status in run.corpus.source_statuses().items():
        if name in run.sources and (wanted := run.sources[name].access) != status.access:
            line = f"{name} is served as `{status.access}`, and the registry says `{wanted}`"
            yield Concern(ACCESS, name, f"{status.access} {wanted} {live}", line)


def sensitive(run: RefreshRun, candidate: Candidate) -> Iterator[Concern]:
    for item in candidate.items:
        if item.trouble in convert.SENSITIVE:
            line = f"{run.sources[item.source].display_path(item.name)}, {item.reason}"
            yield Concern(SENSITIVE, item.source, f"{item.trouble} {item.name}", line)


def coverage(run: RefreshRun, candidate: Candidate) -> Iterator[Concern]:
    """Report corrupt documents if they are enough of a source to suggest a broken pipeline."""
    sizes = Counter(item.source for item in candidate.items)
    for name, size in sizes.items():
        corrupt = [i for i in candidate.items if i.source == name and i.trouble == convert.CORRUPT]
        once_good = len([item for item in corrupt if item.document is not None])
        if (
            once_good >= max(2, _DAMAGED_SHARE * size)
            or once_good >= _CERTAIN_SHARE * size
            or len(corrupt) >= max(3, _CERTAIN_SHARE * size)
        ):
            for item in corrupt:
                line = f"{run.sources[name].display_path(item.name)}: {item.reason}"
                yield Concern(COVERAGE, name, item.name, line)


def removals(run: RefreshRun, candidate: Candidate) -> Iterator[Concern]:
    """A listing that shrank by half is more often a broken export than a real clean-up."""
    before = Counter(source for source, _ in candidate.before if source in run.sources)
    after = Counter(item.source for item in candidate.items)
    for name, size in before.items():
        if size - after[name] >= max(_MANY_REMOVED, size / 2):
            line = f"{name} had {size:,} documents, and now lists {after[name]:,}"
            yield Concern(QUALITY, name, f"{size} {after[name]}", line)
