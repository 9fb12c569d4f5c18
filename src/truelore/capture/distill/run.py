"""One run of `distill`, from the notes to the report."""

import os
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from truelore.capture.distill import headings, health, maintenance, notes
from truelore.capture.distill import proposals as proposing
from truelore.capture.distill.already_documented import Inferable
from truelore.capture.distill.extract import Reader
from truelore.capture.distill.handler import ADD, MERGE, UPDATE, EntryHandler, open_base
from truelore.capture.distill.read_log import Ledger
from truelore.capture.grounding import Grounds
from truelore.judge.base import Insight, Judge
from truelore.judge.embeddings import Meaning
from truelore.project import discovery, paths
from truelore.project.distill_config import DistillConfig
from truelore.retrieval import usage_stats
from truelore.review import evidence
from truelore.review.changeset import Changeset
from truelore.review.handler import Refusal
from truelore.review.inbox import ACCEPTED, PENDING, Item
from truelore.review.proposal import Proposal
from truelore.review.service import ReviewService


class Options(NamedTuple):
    dry_run: bool = False
    accept: bool = False
    read_all: bool = False


class Distillation:
    """Call one of `of_notes`, `of_handed_in` and `of_the_base`, for a report."""

    def __init__(
        self, grounds: Grounds, loop: DistillConfig, meaning: Meaning, options: Options
    ) -> None:
        self._grounds, self._loop, self._meaning, self._options = grounds, loop, meaning, options
        self._project, self._root = grounds.project, grounds.project.root
        self._archived: list[str] = []
        handler = EntryHandler(grounds)
        handler.on_archive = lambda entry: self._archived.append(entry.label)
        self._desk = ReviewService(grounds.project, [handler])
        self._accepted: list[Proposal] = []
        self._duplicates = 0

    def _begin(self, judge: str, names: list[str]) -> None:
        loop = self._loop
        self._judge, self._names = judge, names
        self._ledger = Ledger(self._desk.inbox, loop, judge)
        own = {*names, loop.knowledge_base, loop.archive}
        self._inferable = Inferable(self._grounds, own, loop.is_personal)
        self._reader = Reader(loop, self._grounds, self._inferable)
        base = open_base(Changeset(self._root), loop)
        for entry in base.entries:  # Before this run moves `last_updated`.
            self._ledger.age_of(entry, base.last_updated)

    def _notes_if_any(self) -> list[str]:
        has_notes = os.path.exists(paths.path_of(self._root, self._loop.directory))
        return notes.find(self._root, self._loop) if has_notes else []

    def of_notes(self, judge: Judge, progress: Callable[[int, int], None]) -> dict[str, Any]:
        self._begin(judge.name, notes.find(self._root, self._loop))
        ledger = None if self._options.read_all else self._ledger
        self._reader.read_notes(self._names, judge, ledger, progress)
        return self._finish(self._propose(), judge.limits)

    def of_handed_in(self, judge: str, cited: list[tuple[str, Insight]]) -> dict[str, Any]:
        self._begin(judge, self._notes_if_any())
        self._reader.read_handed_in(cited, self._source_named)
        return self._finish(self._propose(), [])

    def _source_named(self, file: str) -> str | None:
        loop, project = self._loop, self._grounds.project
        folders = (self._root, paths.path_of(self._root, loop.directory))
        names = [
            paths.name_of(self._root, os.path.join(f, os.path.expanduser(file))) for f in folders
        ]
        if note := next((name for name in names if name in self._names), None):
            return note
        is_own = names[0] in (loop.knowledge_base, loop.archive)
        return names[0] if not is_own and names[0] in discovery.documents(project) else None

    def of_the_base(self) -> dict[str, Any]:
        self._begin("local", self._notes_if_any())
        base = open_base(Changeset(self._root), self._loop)
        found = maintenance.review(
            self._loop, base, self._ledger, self._inferable, self._grounds, self._meaning
        )
        return self._finish(self._store(list(found)), [])

    def _propose(self) -> list[Proposal]:
        reader, made = self._reader, []
        if reader.read and not self._options.dry_run:
            self._drop_outdated()
        if reader.found:
            proposer = proposing.Proposer(self._desk, self._loop, self._judge, self._meaning)
            made = self._store(proposer.proposals(reader.found))
            self._duplicates = proposer.duplicates
        for name, data in reader.read.items():
            self._ledger.note_read(name, data)
        if self._options.accept and not self._options.dry_run:
            # An agent's `--yes` is for what it handed in, not for all that waits.
            waiting = self._waiting() if self._judge != "agent" else made
            # The weakest go first, so that the strongest are the ones left within the limit.
            for proposal in sorted(waiting, key=lambda each: (each.action != ADD, each.score)):
                if proposal.action != MERGE:
                    self._accept(proposal)
        everything = {proposal.id: proposal for proposal in (*made, *self._accepted)}
        return sorted(everything.values(), key=lambda proposal: -proposal.score)

    def _waiting(self) -> list[Proposal]:
        items = proposing.from_notes(self._desk.items(), self._loop)
        return [item.proposal for item in items if item.state == PENDING]

    def _drop_outdated(self) -> None:
        """A proposal follows its line to another note, and goes when its note stops saying it."""
        inbox, places_now = self._desk.inbox, {f.insight.quote: f for f in self._reader.found}
        with inbox.locked(self._loop.is_personal):
            for proposal in self._waiting():
                cited = proposal.evidence[0]
                moved = places_now.get(cited.quote)
                is_reread = cited.source in self._reader.read
                if not (moved or is_reread) or not evidence.doubt(self._grounds.project, cited):
                    continue
                if moved:
                    cited = cited._replace(source=moved.note, line=moved.insight.line)
                    inbox.put(Item(proposal._replace(evidence=[cited])))
                elif not proposal.details.get("is_edited"):  # A reviewer's work is not thrown away.
                    inbox.remove(proposal)

    def _store(self, proposals: list[Proposal]) -> list[Proposal]:
        return self._desk.inbox.offer(proposals, self._options.dry_run)

    def _accept(self, proposal: Proposal) -> None:
        try:
            self._desk.accept(proposal)
            self._accepted.append(proposal)
        except Refusal as refusal:
            if self._desk.inbox.state_of(proposal) == PENDING:
                self._reader.problems.append(f"{proposal.id} still waits: {refusal}")

    def _health(self) -> tuple[health.Health, Proposal]:
        workspace, loop = Changeset(self._root), self._loop
        base, instructions = open_base(workspace, loop), workspace.document(loop.claude_md)
        served = usage_stats.load(self._project, loop.is_personal)
        found = health.check(loop, base, instructions, self._ledger, self._inferable, served)
        return found, maintenance.tidying(loop, base, instructions)

    def _finish(self, proposals: list[Proposal], limits: list[str]) -> dict[str, Any]:
        options, reader = self._options, self._reader
        found, tidying = self._health()
        if found.is_untidy and not any(each.evidence for each in self._waiting()):
            proposals += self._store([tidying])
        if found.is_untidy and options.accept and not options.dry_run:
            self._store([tidying])
            self._accept(tidying)
            found = self._health()[0]
        if not options.dry_run:
            self._ledger.save()
        if not headings.is_known(self._loop.language):
            limits = [*limits, f"Headings are in English, for want of `{self._loop.language}`."]
        accepted = {proposal.id for proposal in self._accepted}
        added = Counter(p.details["category"] for p in self._accepted if p.action == ADD)
        waits = "dry-run" if options.dry_run else PENDING
        return {
            "proposals": [_as_json(p, ACCEPTED if p.id in accepted else waits) for p in proposals],
            "judge": self._judge,
            "limits": limits,
            "knowledge_base": self._loop.knowledge_base,
            "notes": len(self._names),
            "scanned": len(reader.read),
            "added": dict(added),
            "updated": sum(proposal.action == UPDATE for proposal in self._accepted),
            "duplicates": self._duplicates,
            "inferable": reader.inferable,
            "archived": self._archived,
            "refused": reader.refused,
            "bad_answers": reader.bad_answers,
            "problems": [*reader.problems, *self._desk.inbox.problems],
            "stopped": reader.stopped or None,
            "health": {key: value for key, value in found._asdict().items() if key != "is_untidy"},
        }


def _as_json(proposal: Proposal, state: str) -> dict[str, Any]:
    cited = proposal.evidence[0] if proposal.evidence else None
    base = proposal.details["settings"]["knowledge_base"]
    return {
        "id": proposal.id,
        **{name: proposal.details[name] for name in ("text", "key", "category")},
        "action": proposal.action,
        "source": {"file": cited.source, "line": cited.line}
        if cited
        else {"file": base, "line": 1},
        "quote": cited.quote if cited else None,
        "replaces": proposal.details["replaces"] or None,
        "score": proposal.score,
        "remarks": list(proposal.remarks),
        "state": state,
    }
