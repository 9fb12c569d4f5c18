"""One refresh, from the listings to the decision.

The order of writes makes any kill harmless: versions, then the candidate that names them, then
the pointer together with the receipt, and only then is anything pruned.
"""

from collections.abc import Callable, Sequence
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.models import embedding
from truelore.models.download import ModelError
from truelore.project import source_registry, tombstones
from truelore.project.project import Project
from truelore.refresh import export, fetch, purge, receipts, releases, subscriptions
from truelore.refresh.candidate import Candidate
from truelore.refresh.context import OutOfTime, Progress, Request, Run
from truelore.refresh.gates import escalation_checks, probe_queries, retrieval, source_conflicts
from truelore.refresh.gates import run as gates
from truelore.refresh.gates.escalations import Concern, Escalations
from truelore.refresh.gates.run import Gate
from truelore.refresh.receipts import Receipt, receipt_of
from truelore.releases import factory as corpora
from truelore.review.inbox import Inbox


class _Failure(Exception):
    """A step broke, and the receipt says which."""


def refresh(
    project: Project,
    request: Request,
    notify: Callable[[str], None] = lambda _: None,
    progress: Callable[[str], Progress] = lambda _: lambda *_: None,
) -> Receipt:
    if request.file:
        export.check(project, request.file, request.approve)
    if request.drop and not corpora.is_shared():
        raise TrueloreError("--drop is for a shared database. Use `truelore source remove`.")
    if not (source_registry.load(project.root) or corpora.exists(project) or request.file):
        raise TrueloreError(
            "there are no approved sources. Add one: truelore source add PATH_OR_URL"
        )
    with corpora.opened(project) as corpus:
        run = Run(project, corpus, request, notify, progress)
        questions = probe_queries.load_questions(run)
        if unknown := set(request.drop) - {each.source for each in corpus.listings()}:
            raise TrueloreError(f"no repository lists `{min(unknown)}`. See `truelore database`.")
        with corpus.lock(run.deadline) as is_ours:
            try:
                if not is_ours:
                    raise OutOfTime
                receipt = _refresh(run, questions)
            except OutOfTime:
                reason = (
                    f"the budget of {run.minutes:g} minutes is "
                    f"spent; the next run goes on from here"
                )
                receipt = receipt_of(run, receipts.STOPPED, reason)
            except _Failure as failure:
                receipt = receipt_of(run, receipts.FAILED, str(failure))
            if receipt["decision"] != receipts.PROMOTED:
                corpus.add_receipt(receipt)
            if is_ours:
                _tidy(run)
        return receipt


def _refresh(run: Run, questions: Sequence[probe_queries.Question]) -> Receipt:
    corpus = run.corpus
    tombstones.remember_all(run.project)
    subscriptions.enter(run)
    _apply_access(run)
    if run.request.file:
        export.take_in(run, run.request.file)
    else:
        fetch.update(run)
    if run.foreign:
        results = [gates.verdict("provenance", run.foreign, "")]
        return receipt_of(run, *_decision(results, []), None, results)
    if corpora.is_shared():
        _embed_with_others(run)
    for name in corpus.standings().keys() - run.authorities.keys():
        corpus.save([], corpus.items(name).values())
    _purge(run)
    candidate = Candidate(run)
    live = candidate.live
    escalations = Escalations(Inbox(run.project), live.details["known"] if live else ())
    raised = [*escalation_checks.access(run), *escalation_checks.sensitive(run, candidate)]
    twin = next(
        (
            r
            for r in candidate.releases[::-1]
            if r.promoted and r.details["inputs"] == candidate.inputs
        ),
        None,
    )
    if live and twin and (live.details["inputs"] == candidate.inputs or run.request.unattended):
        return _unchanged(run, candidate, escalations, raised, twin.number)
    if not corpora.is_shared() or run.counts["purged"]:
        _embed(run)
    raised += (disputed := source_conflicts.find(run, candidate))
    staged = corpus.stage([version.number for version in candidate.after.values()])
    examined = retrieval.examine(run, candidate, staged.number, questions)
    raised += examined.concerns
    # The first release has no baseline to keep, so it goes out with its concerns on record.
    objections = [each.line for each in escalations.open(examined.concerns)] if live else []
    results = [
        gates.provenance(run, candidate),
        gates.freshness(run, candidate),
        gates.verdict("retrieval", [*examined.faults, *objections], examined.detail),
        gates.leakage(run, candidate),
        gates.promotion(run, candidate, staged),
    ]
    filed = escalations.file(raised, run.sources.values())
    decision, reason = _decision(results, filed if live else [])
    receipt = receipt_of(run, decision, reason, candidate, results, filed)
    receipt |= {
        "changes": corpus.difference(live.number if live else 0, staged.number),
        "documents": [receipts.manifest_row(version) for version in candidate.new],
        "folded": [
            {"path": candidate.versions[copy].path, "into": candidate.versions[original].path}
            for copy, original in candidate.folded.items()
        ],
    }
    if decision != receipts.PROMOTED:
        return receipt
    details = {
        "inputs": candidate.inputs,
        # This run cannot tell which concerns of other repositories are over.
        "known": sorted(
            {
                *(live.details["known"] if live and run.others else ()),
                *(each.key for each in raised),
            }
        ),
        "folded": sorted(candidate.folded),
        "disputed": [each.key for each in disputed],
    }
    promoted = receipt | {"release": staged.number, "previous": receipt["release"]}
    if corpus.switch(staged.number, live.number if live else None, promoted, details):
        return promoted
    results[-1] = gates.promotion(run, candidate, staged)
    lost = receipt_of(run, receipts.REFUSED, "another switch came first", candidate, results, filed)
    return receipt | lost | {"changes": receipt["changes"]}


def _unchanged(
    run: Run, candidate: Candidate, escalations: Escalations, raised: list[Concern], twin: int
) -> Receipt:
    damage = list(escalation_checks.coverage(run, candidate))
    results = [gates.freshness(run, candidate)]
    if objections := [each.line for each in escalations.open(damage)]:
        results.append(gates.verdict("retrieval", objections, ""))
    disputed = candidate.live.details["disputed"] if candidate.live else ()
    filed = escalations.file([*raised, *damage], run.sources.values(), disputed)
    decision, reason = _decision(results, filed)
    if decision == receipts.PROMOTED:
        is_live = candidate.live and candidate.live.details["inputs"] == candidate.inputs
        rolled_back = f"the sources are as in release {twin}, which was rolled back"
        decision, reason = receipts.UNCHANGED, "no document changed" if is_live else rolled_back
    return receipt_of(run, decision, reason, candidate, results, filed)


def _decision(results: Sequence[Gate], filed: Sequence[dict[str, Any]]) -> tuple[str, str]:
    if failed := [gate.name for gate in results if not gate.passed]:
        return (
            receipts.REFUSED,
            f"it failed the {' and '.join(failed)} gate{'s' * (len(failed) > 1)}",
        )
    if filed:
        return receipts.HELD, "a person must decide"
    return receipts.PROMOTED, "it passed all five gates"


def _apply_access(run: Run) -> None:
    """Change a class once a person has accepted that, or while nothing is served yet."""
    if changed := list(escalation_checks.access(run)):
        waiting = Escalations(Inbox(run.project), ()).open(changed) if run.corpus.live() else []
        standings = run.corpus.standings()
        for name in {each.source for each in changed} - {each.source for each in waiting}:
            run.corpus.set_standing(name, standings[name]._replace(access=run.sources[name].access))


def _purge(run: Run) -> None:
    purged = purge.retracted(run.corpus, run.retracted) + purge.expired(run.corpus, run.sources)
    if purged:
        run.counts["purged"] += len(purged)
        purge.erase(run.project, run.corpus)


def _embed_with_others(run: Run) -> None:
    with run.corpus.unlocked(run.deadline):
        _embed(run)
    run.keep_to_budget()
    # Others have had turns meanwhile.
    subscriptions.enter(run)
    run.retracted = run.latest_tombstones()


def _embed(run: Run) -> None:
    done, total = run.corpus.coverage()
    if done == total or run.request.keywords or not run.project.config.embeddings:
        return
    from truelore.retrieval import background_embedding

    show = run.progress("Embedded {:,} of {:,} passages.")

    def on_progress(done: int, total: int) -> None:
        run.keep_to_budget()
        show(done, total)

    try:
        background_embedding.complete(run.corpus, run.notify, on_progress)
    except (OutOfTime, OSError):
        raise
    except Exception as error:  # The model's runtime has no common class for its errors.
        if not isinstance(error, ModelError) or embedding.MODEL.is_installed():
            raise _Failure(f"embedding failed: {error}") from None
        run.notify(f"The release will be searched by keywords alone: {error}.")


def _tidy(run: Run) -> None:
    releases.prune(run.corpus, run.settings.keep)
    if (latest := run.latest_tombstones()).ids != run.retracted.ids:
        run.retracted = latest  # A retraction did not see what this run saved after it.
        _purge(run)
