"""Run one refresh: fetch, build a candidate, run the gates, and promote it or not.

The order of writes makes a crash harmless at any point: versions, then the candidate that names
them, then the pointer together with the receipt, and only then is anything pruned.
"""

from collections.abc import Callable, Sequence
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.models import embedding
from truelore.models.download import ModelError
from truelore.project import access_classes, source_registry, tombstones
from truelore.project.project import Project
from truelore.refresh import export, fetch, purge, receipts, releases, subscriptions
from truelore.refresh.candidate import Candidate
from truelore.refresh.context import OutOfTime, Progress, RefreshRequest, RefreshRun
from truelore.refresh.gates import escalation_checks, probe_queries, retrieval, source_conflicts
from truelore.refresh.gates import run as gates
from truelore.refresh.gates.escalations import Concern, Escalations
from truelore.refresh.gates.run import GateResult
from truelore.refresh.receipts import Receipt
from truelore.releases import factory
from truelore.releases.store import Release
from truelore.review.inbox import Inbox

_OUT_OF_TIME = "the budget of {:g} minutes is spent; the next run goes on from here"


class _StepFailed(Exception):
    """The message becomes the reason in a `failed` receipt."""


def refresh(
    project: Project,
    request: RefreshRequest,
    notify: Callable[[str], None] = lambda _: None,
    progress: Callable[[str], Progress] = lambda _: lambda *_: None,
) -> Receipt:
    if request.file:
        export.check(project, request.file, request.approve)
    if request.drop and not factory.is_shared():
        raise TrueloreError("--drop is for a shared database. Use `truelore source remove`.")
    if not (source_registry.load(project.root) or factory.exists(project) or request.file):
        raise TrueloreError(
            "there are no approved sources. Add one: truelore source add PATH_OR_URL"
        )
    with factory.opened(project) as corpus:
        run = RefreshRun(project, corpus, request, notify, progress)
        questions = probe_queries.load_questions(run)
        if unknown := set(request.drop) - {each.source for each in corpus.listings()}:
            raise TrueloreError(f"no repository lists `{min(unknown)}`. See `truelore database`.")
        with corpus.lock(run.deadline) as is_locked:
            try:
                if not is_locked:
                    raise OutOfTime
                receipt = _refresh(run, questions)
            except OutOfTime:
                receipt = receipts.of_run(run, receipts.STOPPED, _OUT_OF_TIME.format(run.minutes))
            except _StepFailed as failure:
                receipt = receipts.of_run(run, receipts.FAILED, str(failure))
            if receipt["decision"] != receipts.PROMOTED:
                corpus.add_receipt(receipt)
            if is_locked:
                _clean_up(run)
        return receipt


def _refresh(run: RefreshRun, questions: Sequence[probe_queries.Probe]) -> Receipt:
    corpus = run.corpus
    tombstones.remember_all(run.project)
    subscriptions.update(run)
    _apply_access(run)
    if run.request.file:
        export.import_release(run, run.request.file)
    else:
        fetch.update(run)
    if run.import_faults:
        results = [gates.result("provenance", run.import_faults, "")]
        return receipts.of_run(run, *_decision(results, []), None, results)
    if _awaits_approval(run):
        return receipts.of_run(run, receipts.REFUSED, "no source is approved in this clone yet")
    if factory.is_shared():
        _embed_unlocked(run)
    for name in corpus.source_statuses().keys() - run.authorities.keys():  # Removed sources.
        corpus.save([], corpus.items(name).values())
    _purge(run)
    candidate = Candidate(run)
    live = candidate.live
    concerns = [*escalation_checks.access(run), *escalation_checks.sensitive(run, candidate)]
    same = [r for r in candidate.releases if r.promoted and r.details["inputs"] == candidate.inputs]
    if live and live.details["inputs"] == candidate.inputs:
        return _unchanged(run, candidate, live, concerns, "no document changed")
    if live and same and run.request.unattended:
        reason = f"the sources are as in release {same[-1].number}, which was rolled back"
        return _unchanged(run, candidate, live, concerns, reason)
    escalations = Escalations(Inbox(run.project), live.details["known"] if live else ())
    if not factory.is_shared() or run.counts["purged"]:
        _embed(run)
    disputed = source_conflicts.find(run, candidate)
    staged = corpus.stage([version.number for version in candidate.after.values()])
    report = retrieval.evaluate(run, candidate, staged.number, questions)
    concerns += [*disputed, *report.concerns]
    # With no live release to protect, concerns are filed but do not block the first one.
    objections = [each.line for each in escalations.open(report.concerns)] if live else []
    results = [
        gates.provenance(run, candidate),
        gates.freshness(run, candidate),
        gates.result("retrieval", [*report.faults, *objections], report.detail),
        gates.leakage(run, candidate),
        gates.promotion(run, candidate, staged),
    ]
    filed = escalations.file(concerns, run.sources.values())
    decision, reason = _decision(results, filed if live else [])
    receipt = receipts.of_run(run, decision, reason, candidate, results, filed)
    receipt |= {
        "changes": corpus.difference(candidate.live_number or 0, staged.number),
        "documents": [receipts.manifest_row(version) for version in candidate.new],
        "unconverted": receipts.unconverted(run, candidate.new),
        "folded": [
            {"path": candidate.versions[copy].path, "into": candidate.versions[original].path}
            for copy, original in candidate.folded.items()
        ],
    }
    if decision != receipts.PROMOTED:
        return receipt
    known = {each.key for each in concerns}
    if live and run.other_sources:  # It cannot tell which of their concerns are resolved.
        known.update(live.details["known"])
    details = {
        "inputs": candidate.inputs,
        "known": sorted(known),
        "folded": sorted(candidate.folded),
        "disputed": [each.key for each in disputed],
    }
    promoted = receipt | {"release": staged.number, "previous": receipt["release"]}
    if corpus.switch(staged.number, candidate.live_number, promoted, details):
        return promoted
    results[-1] = gates.promotion(run, candidate, staged)
    reason = "another switch came first"
    refused = receipts.of_run(run, receipts.REFUSED, reason, candidate, results, filed)
    return receipt | refused | {"changes": receipt["changes"]}


def _awaits_approval(run: RefreshRun) -> bool:
    """A teammate's first refresh has nothing to read, which is no failure of a gate."""
    sources = list(run.sources.values())
    if run.request.file or not sources or source_registry.approved(run.project, sources):
        return False
    return not run.corpus.versions()


def _unchanged(
    run: RefreshRun, candidate: Candidate, live: Release, concerns: list[Concern], why: str
) -> Receipt:
    """Decide a run with nothing to release. Stale or unreadable sources can still fail it."""
    escalations = Escalations(Inbox(run.project), live.details["known"])
    damage = list(escalation_checks.coverage(run, candidate))
    results = [gates.freshness(run, candidate)]
    if objections := [each.line for each in escalations.open(damage)]:
        results.append(gates.result("retrieval", objections, ""))
    filed = escalations.file([*concerns, *damage], run.sources.values(), live.details["disputed"])
    decision, reason = _decision(results, filed)
    if decision == receipts.PROMOTED:
        decision, reason = receipts.UNCHANGED, why
    return receipts.of_run(run, decision, reason, candidate, results, filed)


def _decision(results: Sequence[GateResult], filed: Sequence[dict[str, Any]]) -> tuple[str, str]:
    if failed := [gate.name for gate in results if not gate.passed]:
        noun = "gates" if len(failed) > 1 else "gate"
        return receipts.REFUSED, f"it failed the {' and '.join(failed)} {noun}"
    if filed:
        return receipts.HELD, "a person must decide"
    return receipts.PROMOTED, "it passed all five gates"


def _apply_access(run: RefreshRun) -> None:
    """Apply a source's new access class once it is accepted, or if nothing is live yet."""
    if changed := list(escalation_checks.access(run)):
        waiting = Escalations(Inbox(run.project), ()).open(changed) if run.corpus.live() else []
        statuses = run.corpus.source_statuses()
        for name in {each.source for each in changed} - {each.source for each in waiting}:
            run.corpus.set_source_status(
                name, statuses[name]._replace(access=run.sources[name].access)
            )
            if run.corpus.live():  # So a person has accepted it.
                access_classes.lift(run.project, name)


def _purge(run: RefreshRun) -> None:
    purged = purge.retracted(run.corpus, run.retracted) + purge.expired(run.corpus, run.sources)
    if purged:
        run.counts["purged"] += len(purged)
        purge.erase(run.project, run.corpus)


def _embed_unlocked(run: RefreshRun) -> None:
    with run.corpus.unlocked(run.deadline):
        _embed(run)
    run.check_deadline()
    # Other workers have held the lock meanwhile.
    subscriptions.update(run)
    run.retracted = run.latest_tombstones()


def _embed(run: RefreshRun) -> None:
    done, total = run.corpus.coverage()
    if done == total or run.request.keywords or not run.project.config.embeddings:
        return
    from truelore.retrieval import background_embedding

    show = run.progress("Embedded {:,} of {:,} passages.")

    def on_progress(done: int, total: int) -> None:
        run.check_deadline()
        show(done, total)

    try:
        background_embedding.embed_store(run.corpus, run.notify, on_progress)
    except (OutOfTime, OSError):
        raise
    except Exception as error:  # The model's runtime has no common class for its errors.
        if not isinstance(error, ModelError) or embedding.MODEL.is_installed():
            raise _StepFailed(f"embedding failed: {error}") from None
        run.notify(f"The release will be searched by keywords alone: {error}.")


def _clean_up(run: RefreshRun) -> None:
    releases.prune(run.corpus, run.settings.keep)
    latest = run.latest_tombstones()
    if latest.ids != run.retracted.ids:
        run.retracted = latest  # A retraction during the run missed what was saved after it.
        _purge(run)
