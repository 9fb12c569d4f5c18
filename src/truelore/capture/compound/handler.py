"""Review of candidates: what stops one, what a reviewer may change, and its promotion."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from truelore.capture.compound import candidates, learning, presentation, promotion, validate
from truelore.capture.compound.existing_learnings import Corpus, folded
from truelore.capture.compound.learning import KIND, Learning
from truelore.capture.grounding import Grounds
from truelore.judge import base
from truelore.project.project import Project
from truelore.review.changeset import Changeset
from truelore.review.handler import Handler, Refusal
from truelore.review.proposal import Evidence, Proposal
from truelore.text import secrets, words

_BARRED = ("invalid", "quarantined")
_PROSE = (
    "title",
    "insight",
    "problem",
    "root_cause",
    "solution",
    "why",
    "guidance",
    "verification",
)
_LISTS = ("symptoms", "applies_when")
_CHOICES = {
    "type": base.TYPES,
    "problem_type": (*base.BUG_TRACK, *base.KNOWLEDGE_TRACK),
    "resolution_type": base.RESOLUTIONS,
    "value": base.VALUES[:3],
    "action": (
        learning.CREATE,
        learning.UPDATE,
        learning.STRENGTHEN,
        learning.CONSOLIDATE,
        learning.LINK,
    ),
}


class LearningHandler(Handler):
    kind = KIND

    def __init__(self, grounds: Grounds) -> None:
        self._grounds = grounds

    def _corpus(self) -> Corpus:
        with Project(
            self._grounds.project.root
        ) as project:  # An earlier accept may have added to it.
            return Corpus(project)

    def discover(self, problems: list[str]) -> list[Proposal]:
        return candidates.load_all(self._grounds.project.root, problems)

    def reload(self, stored: Proposal, shown: Proposal) -> Proposal:
        if latest := candidates.load(self._grounds.project.root, shown.details["file"]):
            return latest
        raise Refusal(f"{shown.details['file']} is gone")

    def describe(self, proposal: Proposal) -> str:
        found = candidates.learning_of(proposal)
        if not found or candidates.is_rewritten(proposal, found):
            return presentation.of_other(proposal)
        return presentation.of_learning(proposal, found, promotion.location(found, self._corpus()))

    def _claims(self, proposal: Proposal) -> tuple[str, str]:
        found = candidates.learning_of(proposal)
        gone = " ".join(found.gone) if found else ""
        if found and not candidates.is_rewritten(proposal, found):
            return "\n\n".join(learning.statements(found.draft)), gone
        named = [
            f"`{unquote(value)}()`" if kind == "sym" else ""
            for _, _, _, kind, value in candidates.anchors(proposal)
        ]
        return "\n\n".join([proposal.title, *named, candidates.body_of(proposal)]), gone

    def verdict(self, proposal: Proposal) -> str:
        return self._grounds.verdict(*self._claims(proposal))

    def objections(self, proposal: Proposal) -> list[str]:
        candidate, found = proposal.details["candidate"], candidates.learning_of(proposal)
        reasons = self._grounds.discrepancies(*self._claims(proposal))
        if folded(candidate.get("validation_state")) in _BARRED:
            reasons.append(f"it is marked {folded(candidate['validation_state'])}")
        if secrets.spans(f"{proposal.title}\n{candidates.body_of(proposal)}"):
            reasons.append("it holds what looks like a secret")
        if not (proposal.title.strip() and candidates.body_of(proposal).strip()):
            reasons.append("it has no title or no text")
        if found and found.missing:
            reasons.append(
                f"it needs more evidence: give {', '.join(found.missing)} with `review edit`"
            )
        anchors = [] if found else candidates.anchors(proposal)
        repositories = {repository for repository, *_ in anchors}
        if folded(candidate.get("scope")) == "global" and len(repositories) < 2:
            reasons.append("a global candidate needs evidence from two repositories")
        paths = [unquote(path) for _, _, path, _, _ in anchors if len(repositories) == 1]
        return reasons + [
            f"its evidence, {path}, is not in this checkout"
            for path in paths
            if not self._grounds.checkout.exists(path)
        ]

    def apply(self, proposal: Proposal, workspace: Changeset) -> None:
        planned = promotion.Promotion(workspace, self._corpus(), self._grounds)
        if found := candidates.learning_of(proposal):
            planned.of_ours(proposal, found)
        else:
            planned.of_theirs(proposal)
        self.discard(proposal, workspace)

    def discard(self, proposal: Proposal, workspace: Changeset) -> None:
        workspace.write(proposal.details["file"], None)

    def fields(self, proposal: Proposal) -> dict[str, str]:
        found = candidates.learning_of(proposal)
        if not found or candidates.is_rewritten(proposal, found):
            candidate = proposal.details["candidate"]
            keys = ("title", "type", "validation_state", "body_text")
            return {key: str(candidate.get(key) or "") for key in keys}
        values = found.draft._asdict() | {"action": found.action}
        values |= {name: "\n".join(values[name]) for name in _LISTS}
        return {name: values[name] for name in (*_PROSE, *_LISTS, *_CHOICES)}

    def choices(self, proposal: Proposal) -> dict[str, dict[str, str]]:
        is_ours = "action" in self.fields(proposal)
        return {name: {c: c for c in values} for name, values in _CHOICES.items() if is_ours}

    def edit(self, proposal: Proposal, fields: Mapping[str, str], workspace: Changeset) -> Proposal:
        found = candidates.learning_of(proposal)
        if not found or candidates.is_rewritten(proposal, found):
            edited = candidates.with_fields(proposal, dict(fields))
        else:
            found = _edited(found, fields)
            said = " ".join(map(str, found.draft._replace(quotes=())))
            quotes = [
                e
                for e in proposal.evidence
                if e.kind == "commit" or words.coverage(e.quote, said) > 0.5
            ]
            quotes += [Evidence("person", "review", 1, fields[n]) for n in _PROSE if fields.get(n)]
            found = found._replace(confidence=validate.confidence(found, quotes))
            edited = candidates.with_learning(
                proposal.details["file"],
                proposal.details["candidate"] | {"edited": True},
                found,
                quotes,
            )
        candidates.save(edited, workspace)
        return edited


def _edited(found: Learning, fields: Mapping[str, str]) -> Learning:
    changes: dict[str, Any] = {n: v.splitlines() if n in _LISTS else v for n, v in fields.items()}
    for name in _CHOICES.keys() & fields.keys():
        changes[name] = next((c for c in _CHOICES[name] if folded(c) == folded(fields[name])), None)
        if not changes[name]:
            raise Refusal(f"`{name}` must be one of: {', '.join(_CHOICES[name])}")
    if action := changes.pop("action", None):
        known = [*found.targets, *found.related]
        count = {learning.CREATE: 0, learning.CONSOLIDATE: max(2, len(found.targets))}.get(
            action, 1
        )
        if len(known) < count:
            raise Refusal(f"there are too few related learnings for {action}")
        found = found._replace(
            action=action, targets=known[:count], related=known[count:], supersedes=False
        )
    draft = found.draft
    if changes.get("root_cause") and draft.insight in (draft.title, draft.root_cause):
        changes.setdefault("insight", changes["root_cause"])
    return found._replace(draft=validate.cleaned(draft._replace(**changes)))
