"""Gather the chores from the present state: the documents, the history and the inbox."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.project import discovery
from truelore.project.access_classes import PUBLIC, Reader
from truelore.project.presets import hq
from truelore.project.project import Project
from truelore.pulse import conflict_proposals, state
from truelore.pulse.chores import broken, outdated, policies, waiting
from truelore.pulse.chores.chore import Chore, Chores, Kind, command
from truelore.pulse.result import PulseResult
from truelore.pulse.target import REPOSITORY, SYMLINK, PulseRequest, PulseTarget
from truelore.review.changeset import Changeset
from truelore.review.inbox import REJECTED, Inbox, decision_name, decision_record
from truelore.review.proposal import Proposal
from truelore.search.store import View
from truelore.services import health
from truelore.services.corrections import record
from truelore.services.review_handlers import open_review_service
from truelore.verify import baseline

_MAX_CHECKED_IN_A_VAULT = 1000  # Documents.


def in_inbox(project: Project, reader: Reader) -> list[Proposal]:
    with open_review_service(project, reader) as service:
        return [item.proposal for item in service.pending()]


def concerns(target: PulseTarget, proposal: Proposal) -> bool:
    """Every proposal does, but for the conflicts of other companies and folders."""
    scopes = [target.scope, hq.company_folder(target.slug)]
    return proposal.kind != conflict_proposals.KIND or any(
        discovery.within(each.source, scopes) for each in proposal.evidence
    )


def pending(target: PulseTarget, reader: Reader) -> list[Proposal]:
    return [each for each in in_inbox(target.project, reader) if concerns(target, each)]


def dismiss(project: Project, chore: Chore) -> str:
    """Record for the team that its passage still holds. Return the id with which to undo that."""
    refused = Proposal(str(chore.dismissal), chore.kind, "", "", "", [], {})
    made = record.proposal("confirm", f"{chore.file}:{chore.line} still holds", [chore.file])
    changeset = Changeset(project.root)
    changeset.write(decision_name(refused, REJECTED), decision_record(refused, REJECTED))
    return record.commit(project, made, changeset)


def now(target: PulseTarget, reader: Reader) -> Chores:
    callers = (str(line.get("caller")) for line in state.health_lines(target))
    has_compared = any(PulseRequest(caller=caller).is_thorough for caller in callers)
    return _gathered(target, reader, has_compared, may_check=True)


def after_pulse(
    target: PulseTarget, request: PulseRequest, reader: Reader, result: PulseResult
) -> Chores:
    """In a vault the pulse runs no git command, and in a large one it leaves `check` out."""
    is_costly = target.project.is_repository or result.documents > _MAX_CHECKED_IN_A_VAULT
    may_check = not (target.is_vault and is_costly)
    arguments = reader, request.is_thorough, may_check, result.contradictions
    if not result.changed or result.diff:
        return _gathered(target, *arguments)
    target.project.memo.save()
    with Project(target.project.folder, target.project.config) as edited:
        return _gathered(target._replace(project=edited), *arguments)


def _gathered(
    target: PulseTarget,
    reader: Reader,
    has_compared: bool,
    may_check: bool,
    conflicts: Sequence[Mapping[str, Any]] = (),
) -> Chores:
    if target.storage == SYMLINK:
        what, cause = "Replace the link with a real folder", "the knowledge is behind a symlink"
        again = command("pulse", "--company", target.slug, "--force")
        return Chores([Chore(Kind.SYMLINK, what, target.scope, 1, cause, again)], ["Its contents."])
    parts = [
        _or_not_examined("References", lambda: _broken(target, reader, may_check)),
        _or_not_examined("Policies", lambda: policies.chores(target)),
        _or_not_examined("Recent commits", lambda: _outdated(target, reader)),
        _or_not_examined("The inbox", lambda: _waiting(target, reader, conflicts)),
    ]
    if not (has_compared or conflict_proposals.was_searched(target.project, target.scope)):
        parts.append(Chores([], ["Contradictions. `truelore conflicts` looks for them."]))
    return Chores.ranked(part.readable(reader.may_read) for part in parts)


def _or_not_examined(subject: str, gather: Callable[[], Chores]) -> Chores:
    try:
        return gather()
    except (TrueloreError, OSError) as error:
        return Chores([], [f"{subject}: {error}"])


def _broken(target: PulseTarget, reader: Reader, may_check: bool) -> Chores:
    if not may_check:
        return Chores([], ["References in the documents. `truelore status` checks them."])
    view = View(tuple(sorted({PUBLIC, *reader.classes})), target.scope)
    found = broken.chores(health.findings(target.project, view))
    listed = baseline.entries(os.path.join(target.project.root, baseline.DEFAULT_PATH))
    if any(not each.reason and discovery.within(each.file, [target.scope]) for each in listed):
        accepted = "What the baseline accepts. `truelore check --no-baseline` lists it."
        found = found._replace(not_examined=[*found.not_examined, accepted])
    if not target.is_vault:
        return found
    elsewhere = re.compile(rf"\b{hq.COMPANIES}/(?!{re.escape(target.slug)}/)")
    own = (  # A guess at where a file went must not name another company's.
        chore._replace(evidence="no such file") if elsewhere.search(chore.evidence) else chore
        for chore in found.found
    )
    return found._replace(found=list(own))


def _outdated(target: PulseTarget, reader: Reader) -> Chores:
    if target.storage != REPOSITORY:
        return Chores()
    found = outdated.chores(target.project, target.scope)
    dismissed = Inbox(target.project).decided_ids()
    open_ones = [
        each
        for each in found.found
        if each.dismissal not in dismissed and not _was_audited(target.project, reader, each)
    ]
    return found._replace(found=open_ones)


def _was_audited(project: Project, reader: Reader, chore: Chore) -> bool:
    """Say whether the chore's command has had a judge decide on its passage."""
    from truelore.audit import changed_code, judged
    from truelore.impact import ranking

    if not (keys := set(judged.load(project))):
        return False
    public = Reader(reader.restrictions, [PUBLIC])
    impact = ranking.of_change(project, public, f"{chore.commit}^", scopes=[chore.file])
    return any(
        section.line <= chore.line <= section.end_line and keys.issuperset(section.keys)
        for section in changed_code.sections(impact)
    )


def _waiting(target: PulseTarget, reader: Reader, conflicts: Sequence[Mapping[str, Any]]) -> Chores:
    stored = {item.proposal.id for item in Inbox(target.project).items()} if conflicts else set()
    unstored = waiting.of_conflicts(each for each in conflicts if each["id"] not in stored)
    return Chores([*waiting.chores(pending(target, reader)).found, *unstored.found])
