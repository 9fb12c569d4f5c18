"""The five gates. Each looks at the stored candidate afresh, and trusts no earlier step."""

from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import Any, NamedTuple

from truelore.project import source_registry, tombstones
from truelore.refresh import convert, registry
from truelore.refresh.candidate import Candidate
from truelore.refresh.context import Run
from truelore.refresh.sources import factory as choice
from truelore.releases.store import Release, SourceStatus
from truelore.retrieval.hits import how_long
from truelore.system.cache import digest
from truelore.system.parallel import map_in_order

_FAULTS_KEPT = 20
_BATCH = 2000


class Gate(NamedTuple):
    name: str
    passed: bool
    detail: str
    faults: Sequence[str] = ()

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"faults": list(self.faults)}


def verdict(name: str, faults: Iterable[str], if_passed: str) -> Gate:
    if not (found := list(dict.fromkeys(faults))):
        return Gate(name, True, if_passed)
    more = f" (and {len(found) - 1:,} more)" if found[1:] else ""
    return Gate(name, False, found[0] + more, found[:_FAULTS_KEPT])


def provenance(run: Run, candidate: Candidate) -> Gate:
    known = source_registry.load(run.project.root)  # It may have changed while the run fetched.
    places = {name: registry.place_of(run.project, source) for name, source in known.items()}
    marks = {name: source.place for name, source in known.items()}

    def faults() -> Iterator[str]:
        for version in candidate.after.values():
            if version.source in run.others:  # It passed the gates of a repository that lists it.
                continue
            if marks.get(version.source) != version.place:
                yield (
                    f"documents of `{version.source}` come from a place that is not in the registry"
                )
            elif not choice.contains(places[version.source], version.name):
                yield f"{version.path} lies outside its source's approved scope"
            elif not (version.checksum and version.parser and version.fetched):
                yield f"{version.path} lacks its checksum, parser or fetch time"
        for version in candidate.new:
            if digest(run.corpus.text(version.number).encode()) != version.digest:
                yield f"the stored text of {version.path} is not what was fetched"

    return verdict("provenance", faults(), f"all {len(candidate.after):,} from approved sources")


def freshness(run: Run, candidate: Candidate) -> Gate:
    approved = {source.id for source in source_registry.approved(run.project, run.sources.values())}
    required = {name: source for name, source in run.sources.items() if source.required}
    limits = {name: source_registry.seconds(source.max_age) for name, source in required.items()}
    retracted = run.latest_tombstones()

    def faults() -> Iterator[str]:
        yield from retracted.problems
        if retracted.fingerprint != run.retracted.fingerprint:
            yield "a tombstone arrived during the run; run it again"
        for name, source in required.items():
            standing = candidate.standings.get(name, SourceStatus())
            why = f": {standing.problem}" if standing.problem else ""
            if not standing.listed and name in approved and not run.request.file:
                yield f"{name} has never been read{why}"
            elif standing.listed and (age := run.started - standing.listed) > limits[name]:
                yield f"{name} was last read {how_long(age)} ago, past its {source.max_age}{why}"
        for item in candidate.items:
            is_unseen = item.document and item.trouble == convert.UNAVAILABLE
            if is_unseen and (age := run.started - item.checked) > limits.get(item.source, inf):
                path = run.sources[item.source].address(item.name)
                yield f"{path} was last seen {how_long(age)} ago: {item.reason}"

    detail = f"required sources are within their maximum age; tombstones: {len(retracted.ids):,}"
    return verdict("freshness", faults(), detail)


def leakage(run: Run, candidate: Candidate) -> Gate:
    known, retracted = source_registry.load(run.project.root), tombstones.load(run.project)
    fresh = set(candidate.new)
    unseen = [
        version
        for version in candidate.after.values()
        if version in fresh or (retracted and version.tombstones != retracted.fingerprint)
    ]

    def faults() -> Iterator[str]:
        for version in candidate.after.values():
            source = known.get(version.source)
            if source and version.access != source.access:
                yield f"{source.id} would be served as `{version.access}`, not `{source.access}`"
        for first in range(0, len(unseen), _BATCH):
            run.keep_to_budget()
            batch = [v for v in unseen[first : first + _BATCH] if v.source in known]
            jobs = [
                (
                    run.corpus.text(v.number),
                    convert.is_allowed(known[v.source], v.name),
                    retracted.files,
                )
                for v in batch
            ]
            leaks = zip(batch, map_in_order(_leak, jobs), strict=True)
            yield from [f"{version.path}, {leak}" for version, leak in leaks if leak]

    return verdict("leakage", faults(), "no secret, personal data or retracted text")


def _leak(job: tuple[str, bool, tuple[str, ...]]) -> str:
    text, is_allowed, retracted = job
    if tombstones.of_files(retracted).covers(text):
        return "it holds retracted text"
    trouble = None if is_allowed else convert.screened(text)
    return trouble.reason if trouble and trouble.kind in convert.SENSITIVE else ""


def promotion(run: Run, candidate: Candidate, staged: Release) -> Gate:
    live = candidate.live.number if candidate.live else None

    def faults() -> Iterator[str]:
        if run.corpus.members(staged.number) != {v.number for v in candidate.after.values()}:
            yield "the candidate is not stored whole; run it again"
        if live and all(each.number != live for each in run.corpus.releases()):
            yield f"release {live} is gone, so there would be no way back"
        if not run.corpus.switch(staged.number, live, None):
            yield "the live release changed during the run; run it again"

    way_back = f"release {live} stays for a rollback" if live else "it is the first release"
    return verdict("promotion", faults(), f"the switch was rehearsed; {way_back}")
