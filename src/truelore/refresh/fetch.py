"""List each approved source, and fetch only what changed or expired."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from hashlib import sha256

from truelore.project import source_registry
from truelore.project.source_registry import Source
from truelore.refresh import convert, registry
from truelore.refresh.context import Run
from truelore.refresh.ingest import Intake
from truelore.refresh.sources import factory as choice
from truelore.refresh.sources.base import Answer, Origin, Unavailable
from truelore.releases.store import Job

_BATCH = 1000
_LONGEST_WAIT = 300  # A source that asks for more is left to the next run.


def update(run: Run) -> None:
    intake, approved = Intake(run), source_registry.approved(run.project, run.sources.values())
    for source in run.sources.values():
        if source not in approved:
            run.notify(
                f"{source.location} is not read until you approve it: "
                f"truelore source approve {source.id}"
            )
    with ExitStack() as stack:
        origins: dict[str, Origin] = {}
        jobs: list[Job] = []
        for source in approved:
            run.keep_to_budget()
            try:
                place = registry.place_of(run.project, source)
                origin = stack.enter_context(closing(choice.open_origin(place, run.deadline)))
                jobs += _jobs(intake, source, _listing(run, origin), tuple(origin.unlisted))
                origins[source.id] = origin
            except Unavailable as error:
                problem = str(error).encode(errors="replace").decode().rstrip(".")
                run.corpus.set_standing(
                    source.id, intake.standing(source)._replace(problem=problem)
                )
        intake.save()
        show, done = run.progress("Fetched {:,} of {:,} documents."), 0
        for batch in run.corpus.claim_jobs(jobs, _BATCH, run.deadline):
            try:
                intake.reload(batch)
                _fetch_all(run, intake, origins, batch)
            finally:
                intake.save()
            if len(jobs) > _BATCH:
                show(done := done + len(batch), len(jobs))
    run.keep_to_budget()
    # Only now does the listing vouch for every item.
    intake.standings = run.corpus.standings()  # Other workers have had turns since.
    for name in origins:
        standing = intake.standing(run.sources[name])
        run.corpus.set_standing(
            name, standing._replace(listed=max(standing.listed, run.started), problem="")
        )


def _waited(run: Run, attempt: int, seconds: float | None) -> bool:
    """Wait for another attempt, if the budget has room for one."""
    room = min(_LONGEST_WAIT, run.deadline - time.monotonic())
    if attempt >= run.retries or seconds is None or seconds > room:
        return False
    time.sleep(seconds)
    run.counts["retried"] += 1
    return True


def _listing(run: Run, origin: Origin, attempt: int = 0) -> dict[str, str]:
    try:
        return origin.list()
    except Unavailable as error:
        if not _waited(run, attempt, error.retry_after):
            raise
    return _listing(run, origin, attempt + 1)


def _jobs(
    intake: Intake, source: Source, listing: Mapping[str, str], unlisted: tuple[str, ...]
) -> Iterator[Job]:
    known = intake.items[source.id]
    for name in known.keys() - listing.keys():
        if name.startswith(unlisted):
            intake.failed(intake.item(source, name), "its part of the source could not be listed")
        else:
            intake.gone(known[name])
    # A sitemap's dates are only its word, so its pages are asked for again before they expire.
    expired = (
        time.time() - source_registry.seconds(source.max_age) if source.kind == "sitemap" else 0
    )
    for name, mark in listing.items():
        item = known.get(name)
        if (
            not (item and mark and item.mark == mark)
            or item.rules != convert.rules_for(source, name)
            or item.trouble == convert.UNAVAILABLE
            or item.checked < expired
        ):
            yield Job(source.id, name, mark)


def _fetch_all(run: Run, intake: Intake, origins: Mapping[str, Origin], jobs: list[Job]) -> None:
    attempt = 0
    while jobs:
        failures: dict[Job, Unavailable] = {}
        for job in jobs:
            run.keep_to_budget()
            try:
                if job.source not in origins:  # Another worker could list it.
                    raise Unavailable("a worker could not reach its source")
                _fetch(run, intake, origins[job.source], job)
            except Unavailable as error:
                failures[job] = error
        run.keep_to_budget()
        waits = {job: e.retry_after for job, e in failures.items() if e.retry_after is not None}
        waits = {job: seconds for job, seconds in waits.items() if seconds <= _LONGEST_WAIT}
        jobs = list(waits) if waits and _waited(run, attempt, max(waits.values())) else []
        for job in failures.keys() - jobs:
            intake.failed(intake.item(run.sources[job.source], job.name), str(failures[job]))
        attempt += 1


def _fetch(run: Run, intake: Intake, origin: Origin, job: Job) -> None:
    source = run.sources[job.source]
    item = intake.item(source, job.name)
    answer, now = origin.fetch(job.name, item.validator), time.time()
    if answer is Answer.GONE:
        intake.gone(item)
    elif isinstance(answer, Answer):
        intake.unchanged(item._replace(mark=job.mark), now)
    else:
        run.counts["fetched"] += 1
        version = intake.blank(source, job.name, sha256(answer.data).hexdigest(), now)
        item = item._replace(mark=job.mark, validator=answer.validator)
        intake.received(item, version, answer.data, answer.media)
