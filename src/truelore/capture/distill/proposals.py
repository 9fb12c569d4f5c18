"""Turn verified insights into proposals, less what is known, rejected or plain from the code."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from truelore.capture.distill.duplicates import Duplicates, Known, Relation
from truelore.capture.distill.handler import ADD, KIND, MERGE, UPDATE, open_base
from truelore.capture.distill.knowledgebase import KnowledgeBase
from truelore.core.errors import DocumentError
from truelore.documents.document import Document, read_bytes
from truelore.judge import duplicates
from truelore.judge.base import Insight
from truelore.judge.embeddings import Meaning
from truelore.project import paths
from truelore.project.distill_config import DistillConfig
from truelore.review import evidence
from truelore.review.changeset import Changeset
from truelore.review.inbox import ACCEPTED, PENDING, REJECTED, Item
from truelore.review.proposal import Evidence, Proposal, identify
from truelore.review.service import ReviewService
from truelore.text import sentences, words

_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md")
_REJECTED = "a rejected proposal"


class Found(NamedTuple):
    note: str
    date: str
    insight: Insight


class Proposer:
    def __init__(
        self, desk: ReviewService, loop: DistillConfig, judge: str, meaning: Meaning
    ) -> None:
        self.duplicates = 0
        self._project, self._inbox, self._loop, self._judge = desk.project, desk.inbox, loop, judge
        self._items = from_notes(desk.items(), loop)
        self._workspace = Changeset(desk.project.root)
        self._known = Duplicates(self._already_known(), meaning)

    def _already_known(self) -> Iterator[Known]:
        loop, root = self._loop, self._inbox.root
        for entry in open_base(self._workspace, loop).entries:
            yield Known(
                entry.text, loop.knowledge_base, True, entry.is_by_hand, entry.category, entry.key
            )
        for entry in KnowledgeBase(self._workspace.document(loop.archive), loop).entries:
            yield Known(entry.text, loop.archive)
        for name in dict.fromkeys((loop.claude_md, *_INSTRUCTIONS)):
            with suppress(DocumentError):
                document = Document(name, read_bytes(root, paths.path_of(root, name)))
                yield from (Known(each.text, name) for each in sentences.of_document(document))
        for item in self._items:
            details = item.proposal.details
            if item.state == REJECTED:
                yield Known(details["text"], _REJECTED)
            elif item.state == PENDING:
                yield Known(
                    details["text"], "the inbox", True, False, details["category"], details["key"]
                )

    def proposals(self, found: Sequence[Found]) -> list[Proposal]:
        """Return the new proposals, the strongest first."""
        made: dict[str, Proposal] = {}
        # One that gives its reason goes first, so that the bare statement counts as its duplicate.
        for each in sorted(
            found,
            key=lambda f: (duplicates.claim_of(f.insight.text) == f.insight.text, -f.insight.score),
        ):
            proposal = self._proposal(each)
            if proposal and proposal.id not in made:
                made[proposal.id] = proposal
                details = proposal.details
                self._known.add(
                    Known(
                        details["text"],
                        "the inbox",
                        True,
                        False,
                        details["category"],
                        details["key"],
                    )
                )
            else:
                self.duplicates += 1
        return sorted(made.values(), key=lambda proposal: -proposal.score)

    def _was_corrected(self, known: Known, note: str) -> bool:
        """Say whether an entry came from this note, which no longer says it."""
        return known.place == self._loop.knowledge_base and any(
            cited.source == note and evidence.doubt(self._project, cited)
            for item in self._items
            if item.state == ACCEPTED and item.proposal.details["text"] == known.text
            for cited in item.proposal.evidence
        )

    def _proposal(self, found: Found) -> Proposal | None:
        insight, action, remarks = found.insight, ADD, []
        details = {"key": insight.key, "text": insight.text, "category": insight.category}
        details |= {"date": found.date, "replaces": ""}
        if related := self._known.relate(insight.text):
            relation, known = related
            if relation is Relation.SAME or (
                relation is Relation.LIKELY and known.place == _REJECTED
            ):
                return None
            if relation is not Relation.REFINES and self._was_corrected(known, found.note):
                relation = Relation.REFINES
            if relation is Relation.DIFFERS:
                remarks.append(f"it is close to, but differs from, {known.place}: {known.text}")
            else:
                action = UPDATE if relation is Relation.REFINES and not known.is_by_hand else MERGE
                details["replaces"] = known.text
                if known.is_replaceable:
                    details |= {"category": known.category, "key": known.key or insight.key}
                if action == MERGE:
                    remarks.append(
                        f"it may repeat {known.place}; set its action to add to keep both"
                    )
        proposal = Proposal(
            identify(KIND, words.normal(sentences.one_line(insight.quote))),
            KIND,
            action,
            insight.text,
            self._judge,
            [Evidence("note", found.note, insight.line, insight.quote)],
            {**details, "settings": self._loop._asdict()},
            remarks,
            round(insight.score, 4),
            self._loop.is_personal,
        )
        has_base = self._workspace.read(self._loop.knowledge_base) is not None
        while (state := self._inbox.state_of(proposal)) == ACCEPTED and not has_base:
            proposal = proposal._replace(id=identify(proposal.id))  # The base is being made anew.
        return None if state else proposal


def from_notes(items: Sequence[Item], loop: DistillConfig) -> list[Item]:
    """Return the items that were drawn from notes for this knowledge base."""
    return [
        item
        for item in items
        if item.proposal.kind == KIND
        and item.proposal.evidence
        and item.proposal.details["settings"]["knowledge_base"] == loop.knowledge_base
    ]
