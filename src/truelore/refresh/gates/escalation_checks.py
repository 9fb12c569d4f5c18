"""Find what must be escalated, apart from what the retrieval gate finds."""

from collections import Counter
from collections.abc import Iterator

from truelore.refresh import convert
from truelore.refresh.candidate import Candidate
from truelore.refresh.context import Run
from truelore.refresh.gates.escalations import ACCESS, COVERAGE, QUALITY, SENSITIVE, Concern

_DAMAGED_SHARE, _CERTAIN_SHARE = 0.1, 0.2
_MANY_REMOVED = 10


def access(run: Run) -> Iterator[Concern]:
    live = run.corpus.live()
    for name, standing in run.corpus.standings().items():
        if name in run.sources and (wanted := run.sources[name].access) != standing.access:
            line = f"{name} is served as `{standing.access}`, and the registry says `{wanted}`"
            yield Concern(ACCESS, name, f"{standing.access} {wanted} {live}", line)


def sensitive(run: Run, candidate: Candidate) -> Iterator[Concern]:
    for item in candidate.items:
        if item.trouble in convert.SENSITIVE:
            line = f"{run.sources[item.source].address(item.name)}, {item.reason}"
            yield Concern(SENSITIVE, item.source, f"{item.trouble} {item.name}", line)


def coverage(run: Run, candidate: Candidate) -> Iterator[Concern]:
    """One bad file stops nothing. A share of a source that cannot be read is a broken pipeline."""
    sizes = Counter(item.source for item in candidate.items)
    for name, size in sizes.items():
        corrupt = [i for i in candidate.items if i.source == name and i.trouble == convert.CORRUPT]
        spoilt = sum(item.document is not None for item in corrupt)
        if (
            spoilt >= max(2, _DAMAGED_SHARE * size)
            or spoilt >= _CERTAIN_SHARE * size
            or len(corrupt) >= max(3, _CERTAIN_SHARE * size)
        ):
            for item in corrupt:
                line = f"{run.sources[name].address(item.name)}: {item.reason}"
                yield Concern(COVERAGE, name, item.name, line)


def removals(run: Run, candidate: Candidate) -> Iterator[Concern]:
    """A listing that shrank by half is more often a broken export than a spring cleaning."""
    before = Counter(source for source, _ in candidate.before if source in run.sources)
    after = Counter(item.source for item in candidate.items)
    for name, size in before.items():
        if size - after[name] >= max(_MANY_REMOVED, size / 2):
            line = f"{name} had {size:,} documents, and now lists {after[name]:,}"
            yield Concern(QUALITY, name, f"{size} {after[name]}", line)
