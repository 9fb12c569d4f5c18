"""Turn verified insights into proposals, leaving out what is already known or was rejected."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from truelore.capture.distill import notes
from truelore.capture.distill.decisions.retirement import left_with_its_record
from truelore.capture.distill.decisions.sources import RecordSources
from truelore.capture.distill.duplicates import DuplicateIndex, Known, Relation
from truelore.capture.distill.entries import KnowledgeEntry
from truelore.capture.distill.handler import ADD, KIND, MERGE, UPDATE, proposal_details
from truelore.capture.distill.knowledgebase import KnowledgeBase
from truelore.core.errors import DocumentError
from truelore.documents.decision_records.records import Record
from truelore.judge import agent, duplicates
from truelore.judge.base import Insight
from truelore.judge.embeddings import Embeddings
from truelore.project.distill_config import DistillConfig
from truelore.review import evidence
from truelore.review.accept_and_undo import ReviewService
from truelore.review.changeset import Changeset
from truelore.review.inbox import ACCEPTED, PENDING, REJECTED, InboxItem
from truelore.review.proposal import Evidence, Proposal, content_id
from truelore.text import sentences, words

# Only the instruction files that a team shares: a private one must not hide a proposal.
_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md")
_REJECTED = "a rejected proposal"
_TELLING_WORDS = 6


class Extracted(NamedTuple):
    note: str
    date: str
    insight: Insight
    record: Record | None
    decided: str = ""  # The digest of the record's decision.


class Proposer:
    def __init__(
        self,
        review: ReviewService,
        config: DistillConfig,
        judge: str,
        embeddings: Embeddings,
        sources: RecordSources,
    ) -> None:
        self.duplicates = 0
        self.reworded: list[Proposal] = []  # Pending ones, whose record has a new proposal.
        self.unreflected: list[Extracted] = []  # Decisions that changed outside their entries.
        self._sources = sources
        self._project, self._inbox = review.project, review.inbox
        self._config, self._judge = config, judge
        self._items = from_notes(review.items(), config)
        self._changeset = Changeset(review.project.root)
        self._entries = KnowledgeBase.load(self._changeset, config).entries
        self._archived = KnowledgeBase(self._changeset.document(config.archive), config).entries
        self._known = DuplicateIndex(self._already_known(), embeddings)

    def _already_known(self) -> Iterator[Known]:
        config, root = self._config, self._inbox.root
        for e in self._entries:
            yield Known(e.text, config.knowledge_base, True, e.is_by_hand, e.category, e.key)
        for entry in self._archived:
            yield Known(entry.text, config.archive)
        for name in dict.fromkeys((config.claude_md, *_INSTRUCTIONS)):
            with suppress(DocumentError):
                document = notes.load(root, name)
                yield from (Known(each.text, name) for each in sentences.of_document(document))
        for item in self._items:
            if item.state == REJECTED:
                yield Known(item.proposal.details["text"], _REJECTED)
            elif item.state == PENDING:
                yield _pending(item.proposal)

    def proposals(self, found: Sequence[Extracted]) -> list[Proposal]:
        """Return the new proposals, the strongest first."""
        made: dict[str, Proposal] = {}
        for each in sorted(found, key=_priority):
            proposal = self._for_record(each) if each.record else self._proposal(each)
            if proposal and proposal.id not in made:
                made[proposal.id] = proposal
                self._known.add(_pending(proposal))
            else:
                self.duplicates += 1
        return sorted(made.values(), key=lambda proposal: -proposal.score)

    def _was_corrected(self, known: Known, note: str) -> bool:
        """Say whether an entry came from this note, which no longer says it."""
        return known.place == self._config.knowledge_base and any(
            cited.source == note and evidence.why_invalid(self._project, cited)
            for item in self._items
            if item.state == ACCEPTED and item.proposal.details["text"] == known.text
            for cited in item.proposal.evidence
        )

    def _for_record(self, found: Extracted) -> Proposal | None:
        """A record has one entry, so a new wording takes the place of the earlier one."""

        def is_from_it(source: str, text: str, quote: str = "") -> bool:
            return (
                source == found.note and self._sources.behind(source, text, quote) == found.record
            )

        entry = next((e for e in self._entries if is_from_it(e.source, e.text)), None)
        waiting = [
            proposal
            for proposal in (item.proposal for item in self._items if item.state == PENDING)
            if is_from_it(proposal.evidence[0].source, proposal.title, proposal.evidence[0].quote)
        ]
        insight, remarks = found.insight, []
        details = proposal_details(
            self._config, insight.key, insight.text, insight.category, found.date
        )
        if not (entry or waiting):
            last = next((e for e in self._archived[::-1] if is_from_it(e.source, e.text)), None)
            if last and left_with_its_record(last):
                return self._new(found, ADD, details, ["its record stands again"], last.id)
            return self._proposal(found)
        accepted = [i.proposal for i in self._items if entry and i.proposal.id == entry.id]
        earlier = waiting or accepted
        is_changed = self._is_changed(found, earlier, entry)
        if insight.text in (*(each.title for each in waiting), entry and entry.text):
            self.unreflected += [found] if is_changed else []
            return None
        action = UPDATE if entry else ADD
        is_edited = any(each.details.get("is_edited") for each in waiting)
        if is_edited or (entry and entry.is_by_hand):  # A person's wording is theirs to replace.
            if is_edited or not is_changed:
                return None
            action, remarks = MERGE, ["its record's decision has changed since you edited it"]
        elif not (is_changed or self._may_reword(earlier)):
            return None
        if entry:
            details["replaces"] = entry.text
            details["category"] = entry.category if self._judge == "local" else insight.category
        proposal = self._new(
            found, action, details, remarks, insight.text, entry.id if entry else ""
        )
        self.reworded += waiting if proposal else []
        return proposal

    def _is_changed(
        self, found: Extracted, earlier: Sequence[Proposal], entry: KnowledgeEntry | None
    ) -> bool:
        """A teammate's entry comes without its proposal, so its text is checked instead."""
        if entry and found.record and not earlier:
            return not self._sources.supports(
                found.note, found.record, entry.text, found.insight.quote
            )
        return any(
            each.details.get("decided", found.decided) != found.decided
            or any(evidence.why_invalid(self._project, cited) for cited in each.evidence)
            for each in earlier
        )

    def _may_reword(self, earlier: Sequence[Proposal]) -> bool:
        """A model's wording stays while the decision does."""
        is_local = all(each.judge == "local" for each in earlier)
        return bool(earlier) and (is_local or self._judge == agent.NAME)

    def _proposal(self, found: Extracted) -> Proposal | None:
        insight, action, remarks = found.insight, ADD, []
        details = proposal_details(
            self._config, insight.key, insight.text, insight.category, found.date
        )
        if related := self._known.relate(insight.text):
            relation, known = related
            was_rejected = relation is Relation.LIKELY and known.place == _REJECTED
            if relation is Relation.SAME or was_rejected:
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
                    advice = "set its action to add to keep both"
                    remarks.append(f"it may repeat {known.place}; {advice}")
        # Records of one template may decide in the same words, as in "Chosen option: 1".
        return self._new(found, action, details, remarks, *filter(None, [_subject(found)]))

    def _new(
        self, found: Extracted, action: str, details: dict[str, Any], remarks: list[str], *seed: str
    ) -> Proposal | None:
        """Return the proposal, unless it was made before. `seed` goes into its id."""
        insight = found.insight
        proposal = Proposal(
            content_id(KIND, words.normal(sentences.one_line(insight.quote)), *seed),
            KIND,
            action,
            insight.text,
            self._judge,
            [Evidence("note", found.note, insight.line, insight.quote)],
            details | ({"decided": found.decided} if found.decided else {}),
            remarks,
            round(insight.score, 4),
            self._config.is_personal,
        )
        has_base = self._changeset.read(self._config.knowledge_base) is not None
        while (state := self._inbox.state_of(proposal)) == ACCEPTED and not has_base:
            proposal = proposal._replace(id=content_id(proposal.id))  # The file was deleted.
        return None if state else proposal


def _subject(found: Extracted) -> str:
    is_vague = found.record and len(words.content(found.insight.quote)) < _TELLING_WORDS
    return found.record.title if found.record and is_vague else ""


def _priority(found: Extracted) -> tuple[bool, float]:
    """One that gives its reason goes first, so that the bare statement counts as its duplicate."""
    is_bare = duplicates.claim_of(found.insight.text) == found.insight.text
    return is_bare, -found.insight.score


def _pending(proposal: Proposal) -> Known:
    text, category, key = (proposal.details[name] for name in ("text", "category", "key"))
    return Known(text, "the inbox", is_replaceable=True, category=category, key=key)


def from_notes(items: Sequence[InboxItem], config: DistillConfig) -> list[InboxItem]:
    """Return the items that were drawn from notes for this knowledge base."""
    return [
        item
        for item in items
        if item.proposal.kind == KIND
        and item.proposal.evidence
        and item.proposal.details["settings"]["knowledge_base"] == config.knowledge_base
    ]
