"""Escalations: concerns that wait in the inbox for a person, while the live release stays."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from truelore.project.source_registry import Source
from truelore.review.changeset import Changeset
from truelore.review.handler import Handler
from truelore.review.inbox import ACCEPTED, PENDING, Inbox
from truelore.review.proposal import Proposal, content_id

KIND = "escalation"
CONFLICT, ACCESS, SENSITIVE = "conflict", "access", "sensitive"
COVERAGE, QUALITY = "coverage", "quality"
_LINES_SHOWN = 50
# For each: its title, and what accepting it means.
_DESCRIPTIONS = {
    CONFLICT: ("Authoritative sources disagree", "release both statements; `ask` shows both sides"),
    ACCESS: (
        "The access class changed",
        "serve its documents under the new class, in every release",
    ),
    SENSITIVE: (
        "Sensitive data was found",
        "release the rest. These documents stay out; if they are harmless, name them with "
        "`truelore source add LOCATION --allow PATTERN`",
    ),
    COVERAGE: ("Many documents cannot be read", "release the rest; their last good versions stay"),
    QUALITY: ("The fresher release answers worse", "release it all the same"),
}


class Concern(NamedTuple):
    """It names documents and never quotes them, since the inbox has no access control."""

    reason: str
    source: str  # Empty if it is about several.
    subject: str  # What makes it the same concern in the next run.
    line: str

    @property
    def key(self) -> str:
        return content_id(self.reason, self.source, self.subject)


class Escalations:
    def __init__(self, inbox: Inbox, known: Collection[str]) -> None:
        """`known` has the keys of the concerns that the live release went out with."""
        self._inbox = inbox
        filed = [item for item in inbox.items() if item.proposal.kind == KIND]
        self._pending = [item.proposal for item in filed if item.state == PENDING]
        accepted = (i.proposal for i in filed if inbox.state_of(i.proposal) == ACCEPTED)
        self._accepted = {*known, *(key for each in accepted for key in each.details["keys"])}

    def open(self, concerns: Iterable[Concern]) -> list[Concern]:
        """Return those that nobody has accepted, here or in a teammate's clone."""
        groups = _grouped(each for each in concerns if each.key not in self._accepted)
        waiting = [g for g in groups if self._inbox.state_of(_proposal(g, "")) != ACCEPTED]
        return [concern for group in waiting for concern in group]

    def file(
        self,
        concerns: Sequence[Concern],
        sources: Iterable[Source],
        also_current: Iterable[str] = (),
    ) -> list[dict[str, Any]]:
        """File the open concerns, withdraw outdated ones, and return rows for the receipt."""
        owners = {source.id: source.owner for source in sources}
        groups = _grouped(self.open(concerns))
        proposals = [_proposal(group, owners.get(group[0].source, "")) for group in groups]
        current = {*also_current, *(concern.key for concern in concerns)}
        renewed = {key for proposal in proposals for key in proposal.details["keys"]}
        for old in self._pending:
            keys = set(old.details["keys"])
            is_outdated = keys & renewed or not keys & current
            if is_outdated and all(old.id != new.id for new in proposals):
                self._inbox.remove(old)
        self._inbox.offer(proposals)
        return [
            {"id": p.id, "reason": p.action, "title": p.title, "state": self._inbox.state_of(p)}
            for p in proposals
        ]


def _grouped(concerns: Iterable[Concern]) -> list[list[Concern]]:
    groups: dict[tuple[str, str], list[Concern]] = {}
    for concern in sorted(set(concerns)):
        groups.setdefault((concern.reason, concern.source), []).append(concern)
    return list(groups.values())


def _proposal(group: Sequence[Concern], owner: str) -> Proposal:
    reason, source, *_ = group[0]
    keys, lines = [each.key for each in group], [each.line for each in group[:_LINES_SHOWN]]
    if len(group) > _LINES_SHOWN:
        lines.append(f"and {len(group) - _LINES_SHOWN:,} more")
    title = _DESCRIPTIONS[reason][0] + (f" in {source}" if source else "")
    details = {"keys": keys, "lines": lines, "owner": owner}
    return Proposal(content_id(KIND, *keys), KIND, reason, title, "rules", [], details, score=1.0)


class EscalationHandler(Handler):
    kind = KIND

    def describe(self, proposal: Proposal) -> str:
        owner = proposal.details["owner"]
        advice = (
            f"Accept, and the next `truelore refresh` will {_DESCRIPTIONS[proposal.action][1]}. "
            "Reject to keep the live release until the source is corrected."
        )
        lines = [f"- {line}" for line in proposal.details["lines"]]
        heading = f"{proposal.title} (owner: {owner}):" if owner else f"{proposal.title}:"
        return "\n".join([heading, *lines, "", advice])

    def apply(self, proposal: Proposal, changeset: Changeset) -> None:
        """The decision itself is the change: the next refresh reads it."""
