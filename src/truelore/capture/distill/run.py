"""One run of `distill`, from the notes to the report."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from truelore.capture.distill import headings, health, maintenance, notes
from truelore.capture.distill.already_documented import DocumentedFacts
from truelore.capture.distill.backlog.admission import Backlog
from truelore.capture.distill.backlog.read_log import ReadLog
from truelore.capture.distill.backlog.room import Room
from truelore.capture.distill.decisions.retirement import Retirements
from truelore.capture.distill.decisions.sources import RecordSources
from truelore.capture.distill.extract import Extractor
from truelore.capture.distill.handler import (
    ADD,
    KIND,
    MERGE,
    RETIRE,
    UPDATE,
    EntryHandler,
    config_of,
)
from truelore.capture.distill.knowledgebase import KnowledgeBase
from truelore.capture.distill.proposals import Proposer, from_notes
from truelore.capture.reference_checker import ReferenceChecker
from truelore.core.errors import TrueloreError
from truelore.core.formatting import pluralize
from truelore.documents.document import Document
from truelore.judge.base import Insight, Judge
from truelore.judge.embeddings import Embeddings
from truelore.judge.local import labels
from truelore.project import discovery, paths
from truelore.project.access_classes import Reader, left_out
from truelore.project.distill_config import DistillConfig
from truelore.retrieval import usage_stats
from truelore.review import evidence
from truelore.review.accept_and_undo import ReviewService
from truelore.review.changeset import Changeset
from truelore.review.handler import Refusal
from truelore.review.inbox import ACCEPTED, PENDING, InboxItem
from truelore.review.proposal import Proposal


class DistillOptions(NamedTuple):
    dry_run: bool = False
    accept: bool = False
    read_all: bool = False


class DistillRun:
    """Use it once: each public method does a whole run, and returns the report."""

    def __init__(
        self,
        checker: ReferenceChecker,
        reader: Reader,
        config: DistillConfig,
        embeddings: Embeddings,
        options: DistillOptions,
    ) -> None:
        self._checker, self._embeddings = checker, embeddings
        self._config, self._options = config, options
        self._project, self._root = checker.project, checker.project.root
        self._handler = EntryHandler(checker)
        self._review = ReviewService(checker.project, [self._handler], reader)
        self._reader = reader
        self._accepted: list[Proposal] = []
        self._duplicates = 0
        self._sources = RecordSources(self._root)
        self._held_back = 0
        self._unreflected: list[dict[str, Any]] = []
        self._withdrawn: list[dict[str, str]] = []

    def _begin(self, judge: str, names: list[str]) -> KnowledgeBase:
        config = self._config
        for output in (config.knowledge_base, config.archive):
            if not self._may_read(output):
                raise TrueloreError(
                    f"{output} is of an access class that you lack. Give it with `--access CLASS`."
                )
        self._judge, self._names = judge, list(filter(self._may_read, names))
        self._log = ReadLog(self._review.inbox, config, judge)
        self._retirements = Retirements(self._root, self._sources, self._names, self._may_read)
        own = {*names, config.knowledge_base, config.archive}
        self._documented = DocumentedFacts(self._checker, self._reader, own, config.is_personal)
        self._extractor = Extractor(config, self._checker, self._documented, self._sources)
        if hidden := len(names) - len(self._names):
            self._extractor.problems.append(left_out(pluralize(hidden, "note")))
        base = self._base()
        for entry in base.entries:  # Record their ages before this run moves `last_updated`.
            self._log.days_unreviewed(entry, base.last_updated)
        return base

    def _base(self) -> KnowledgeBase:
        return KnowledgeBase.load(Changeset(self._root), self._config)

    def _may_read(self, name: str) -> bool:
        if self._reader.may_read_all:
            return True
        target = os.path.realpath(paths.path_of(self._root, name))  # It may be a link.
        return all(map(self._reader.may_read, (name, paths.name_of(self._root, target))))

    def _notes_if_any(self) -> list[str]:
        has_notes = os.path.exists(paths.path_of(self._root, self._config.directory))
        return notes.find(self._root, self._config) if has_notes else []

    def from_notes(
        self, judge: Judge, progress: Callable[[int, int], None], revise: Callable[[], bool]
    ) -> dict[str, Any]:
        """`revise` is asked after the open notes, whether the judge should read the others too."""
        self._begin(judge.name, notes.find(self._root, self._config))
        retired = self._follow_records()
        names = list(filter(judge.may_read, self._names))
        backlog, extractor = Backlog(self._log, names), self._extractor
        due = backlog.due(self._room()) if backlog else set()

        def is_settled(name: str, data: bytes) -> bool:
            return backlog.was_read(name, data) and not (self._options.read_all or name in due)

        extractor.read_notes(names, judge, is_settled, progress)
        if revise():
            extractor.read_notes(extractor.unchanged, judge, lambda *_: False, lambda *_: None)
        backlog.reopen({*extractor.read, *(each.note for each in extractor.found)})
        made = self._propose(backlog)
        for name, data in extractor.read.items():
            backlog.mark_read(name, data)
        for name in extractor.open:
            self._log.forget(name)
        self._held_back = len(backlog)
        return self._finish(self._conclude([*retired, *made]), judge.limits)

    def from_submission(self, judge: str, cited: list[tuple[str, Insight]]) -> dict[str, Any]:
        """Nothing is held back for want of room, since no later run could offer it again."""
        self._begin(judge, self._notes_if_any())
        self._extractor.read_submitted(cited, self._resolve_source)
        return self._finish(self._conclude(self._propose(None)), [])

    def _resolve_source(self, file: str) -> str | None:
        """Return the name of a cited file, if it is a note or one of the project's documents."""
        root, config, file = self._root, self._config, os.path.expanduser(file)
        name = paths.name_of(root, os.path.join(root, file))
        in_notes = paths.name_of(root, os.path.join(paths.path_of(root, config.directory), file))
        if note := next((each for each in (name, in_notes) if each in self._names), None):
            return note
        is_output = name in (config.knowledge_base, config.archive)
        is_document = name in discovery.documents(self._project) and self._may_read(name)
        return name if is_document and not is_output else None

    def review_entries(self) -> dict[str, Any]:
        base = self._begin("local", self._notes_if_any())
        retired = list(self._retirements.of_entries(base))
        found = maintenance.review(
            base, self._log, self._documented, self._checker, self._embeddings
        )
        gone = {proposal.title for proposal in retired}
        return self._finish(self._store([*retired, *(p for p in found if p.title not in gone)]), [])

    def _propose(self, backlog: Backlog | None) -> list[Proposal]:
        found, dry_run = self._extractor.found, self._options.dry_run
        if self._extractor.read and not dry_run:
            self._drop_outdated()
        if not found:
            return []
        review, config = self._review, self._config
        proposer = Proposer(review, config, self._judge, self._embeddings, self._sources)
        made, self._duplicates = proposer.proposals(found), proposer.duplicates
        self._unreflected = [
            {"file": each.note, "line": each.insight.line} for each in proposer.unreflected
        ]
        if backlog is not None:
            decisions = {
                each.text: labels.fit(each, config.categories, self._embeddings)
                for each in (each.insight for each in found if each.record)
            }
            made = backlog.admit(made, decisions, self._room(proposer.reworded))
        for proposal in [] if dry_run else proposer.reworded:
            review.inbox.remove(proposal)
        return self._store(made)

    def _room(self, leaving: Sequence[Proposal] = ()) -> Room:
        """A proposal that can no longer be accepted takes up none."""
        waiting = [each for each in self._pending() if each.action == ADD and each not in leaving]
        waiting = [p for p in waiting if not evidence.why_invalid(self._project, p.evidence[0])]
        waiting = [each for each in waiting if not self._retirements.why_withdrawn(each)]
        return Room(self._base(), (each.details["category"] for each in waiting))

    def _follow_records(self) -> list[Proposal]:
        """Withdraw what waits from records that no longer stand, and propose to retire the rest."""
        base = self._base()
        retirements = list(self._retirements.of_entries(base))
        made = self._store(retirements)
        for each in retirements:  # If the record comes back, so must its entry.
            self._log.forget(each.details["record"][0])
        for each in self._pending():
            reason = self._retirements.why_withdrawn(each)
            if reason and not each.details.get("is_edited"):
                self._log.forget(each.evidence[0].source)
                self._withdraw(each, reason)
        due = {each.id for each in retirements}
        for item in self._review.items():
            each = item.proposal
            is_ours = "record" in each.details and each.kind == KIND and item.state == PENDING
            is_ours = is_ours and config_of(each).knowledge_base == self._config.knowledge_base
            if is_ours and each.id not in due and each.details["record"][0] in self._names:
                self._withdraw(each, "its record is no longer retired, or its entry has changed")
        # First, so that the room is there for what replaces them.
        if self._options.accept and not self._options.dry_run:
            for each in retirements:
                if (entry := base.find(each.title)) and not entry.is_by_hand:
                    self._accept(each)
        return made

    def _withdraw(self, proposal: Proposal, reason: str) -> None:
        self._withdrawn.append({"id": proposal.id, "text": proposal.title, "reason": reason})
        if not self._options.dry_run:
            self._review.inbox.remove(proposal)

    def _conclude(self, made: list[Proposal]) -> list[Proposal]:
        if self._options.accept and not self._options.dry_run:
            # An agent's `--yes` is for what it submitted, not for all that is pending.
            pending = self._pending() if self._judge != "agent" else made
            # The weakest go first, so that the strongest are the ones left within the limit.
            for proposal in sorted(pending, key=lambda each: (each.action != ADD, each.score)):
                if proposal.action != MERGE:
                    self._accept(proposal)
        everything = {proposal.id: proposal for proposal in (*made, *self._accepted)}
        return sorted(everything.values(), key=lambda proposal: -proposal.score)

    def _pending(self) -> list[Proposal]:
        items = from_notes(self._review.items(), self._config)
        return [item.proposal for item in items if item.state == PENDING]

    def _drop_outdated(self) -> None:
        """A proposal follows its line to another note, and goes when its note stops saying it."""
        inbox, by_quote = self._review.inbox, {f.insight.quote: f for f in self._extractor.found}
        with inbox.locked(self._config.is_personal):
            for proposal in self._pending():
                cited = proposal.evidence[0]
                moved = by_quote.get(cited.quote)
                is_reread = cited.source in self._extractor.read
                if not (moved or is_reread) or not evidence.why_invalid(self._project, cited):
                    continue
                if moved:
                    cited = cited._replace(source=moved.note, line=moved.insight.line)
                    inbox.put(InboxItem(proposal._replace(evidence=[cited])))
                elif not proposal.details.get("is_edited"):  # A reviewer's work is not thrown away.
                    self._withdraw(proposal, f"{cited.source} no longer says it")

    def _store(self, proposals: list[Proposal]) -> list[Proposal]:
        return self._review.inbox.offer(proposals, self._options.dry_run)

    def _accept(self, proposal: Proposal) -> None:
        may_quote, config = self._reader.restrictions.may_quote, self._config
        outputs = config.knowledge_base, config.claude_md
        try:
            if not all(may_quote(e.source, name) for e in proposal.evidence for name in outputs):
                raise Refusal("it would leave its access class, which a person must decide")
            self._review.accept(proposal)
            self._accepted.append(proposal)
        except Refusal as refusal:
            if self._review.inbox.state_of(proposal) == PENDING:
                self._extractor.problems.append(f"{proposal.id} still waits: {refusal}")

    def _outputs(self) -> tuple[KnowledgeBase, Document]:
        """Read the knowledge base and the instruction file as they are now."""
        changeset, config = Changeset(self._root), self._config
        return KnowledgeBase.load(changeset, config), changeset.document(config.claude_md)

    def _finish(self, proposals: list[Proposal], limits: list[str]) -> dict[str, Any]:
        options, extractor, outputs = self._options, self._extractor, self._outputs()
        if health.exceeded_limits(*outputs):
            tidy = maintenance.tidy_proposal(*outputs)
            if not self._pending():
                proposals += self._store([tidy])
            if options.accept and not options.dry_run:
                self._store([tidy])
                self._accept(tidy)
                outputs = self._outputs()
        usage = usage_stats.load(self._project, self._config.is_personal)
        report = health.report(*outputs, self._log, self._documented, usage)
        if not options.dry_run:
            self._log.save()
        if not headings.is_known(self._config.language):
            limits = [*limits, f"Headings are in English, for want of `{self._config.language}`."]
        accepted = {proposal.id for proposal in self._accepted}
        added = Counter(p.details["category"] for p in self._accepted if p.action == ADD)
        state = "dry-run" if options.dry_run else PENDING
        return {
            "proposals": [_as_json(p, ACCEPTED if p.id in accepted else state) for p in proposals],
            "judge": self._judge,
            "limits": limits,
            "knowledge_base": self._config.knowledge_base,
            "notes": len(self._names),
            "scanned": len(extractor.read),
            "added": dict(added),
            "updated": [proposal.action for proposal in self._accepted].count(UPDATE),
            "retired": [proposal.action for proposal in self._accepted].count(RETIRE),
            "duplicates": self._duplicates,
            "inferable": extractor.inferable,
            "held_back": self._held_back,
            "not_in_force": extractor.not_in_force,
            "left_out": extractor.left_out,
            "changed_elsewhere": self._unreflected,
            "withdrawn": self._withdrawn,
            "still_pending": len({p.id for p in self._pending()} - {p.id for p in proposals}),
            "archived": self._handler.archived,
            "refused": extractor.refused,
            "bad_answers": extractor.bad_answers,
            "problems": [*extractor.problems, *self._review.inbox.problems],
            "stopped": extractor.stopped or None,
            "health": report,
        }


def _as_json(proposal: Proposal, state: str) -> dict[str, Any]:
    cited = proposal.evidence[0] if proposal.evidence else None
    place = proposal.details.get("record") or (config_of(proposal).knowledge_base, 1)
    file, line = (cited.source, cited.line) if cited else place
    return {
        "id": proposal.id,
        **{name: proposal.details[name] for name in ("text", "key", "category")},
        "action": proposal.action,
        "source": {"file": file, "line": line},
        "quote": cited.quote if cited else None,
        "replaces": proposal.details["replaces"] or None,
        "score": proposal.score,
        "remarks": list(proposal.remarks),
        "state": state,
    }
