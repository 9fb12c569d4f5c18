"""One run of `compound`, from the evidence to at most one candidate."""

import errno
import posixpath
from collections import Counter
from collections.abc import Sequence
from typing import Any

from truelore.capture.compound import (
    agent_memory,
    candidates,
    choose_action,
    learning,
    presentation,
    promotion,
    validate,
)
from truelore.capture.compound.commits import Finished
from truelore.capture.compound.existing_learnings import Corpus
from truelore.capture.compound.learning import Learning
from truelore.capture.grounding import Grounds, unresolved
from truelore.core.findings import Verdict
from truelore.judge.base import Draft, Drafts, Passage, Work
from truelore.judge.embeddings import Meaning
from truelore.judge.local import commit_types
from truelore.review import patches
from truelore.review.changeset import Changeset
from truelore.review.handler import Refusal
from truelore.review.inbox import ACCEPTED, REJECTED, Inbox, Item
from truelore.review.patches import Patch
from truelore.review.proposal import Evidence, Proposal, identify
from truelore.text import words
from truelore.verify.code.filetypes import is_test

_RECURRING = 3  # Sessions.
_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)


class Compounding:
    def __init__(self, grounds: Grounds, finished: Finished, note: str, meaning: Meaning) -> None:
        self._grounds, self._finished, self._meaning = grounds, finished, meaning
        self._note = note
        self._root = grounds.project.root
        self._inbox, self._corpus = Inbox(grounds.project), Corpus(grounds.project)
        wanted = agent_memory.keywords(finished, note)
        self._memories, remembered = agent_memory.memories(self._root, wanted)
        remembered += agent_memory.conversations(self._root, finished.branch, wanted)
        # What was said of code that has gone since is no longer current.
        remembered = [p for p in remembered if not grounds.discrepancies(p.text, finished.diff)]
        paths, tests = finished.paths, list(filter(is_test, finished.paths))
        account = [Passage("person", "--note", note, 1, paths, tests)] if note.strip() else []
        self.work = Work([*finished.commits, *account, *remembered], paths, tests, finished.diff)

    def run(
        self, judge: str, drafts: Drafts, limits: Sequence[str], dry_run: bool
    ) -> dict[str, Any]:
        stopped, reasons, ready = [], [drafts.reason], []
        for draft in drafts.ranked:
            try:
                found, quotes = self._verified(draft, judge)
            except Refusal as refusal:
                stopped.append({"title": validate.shown(draft.title), "reason": str(refusal)})
                continue
            if reason := self._why_not(found):
                reasons.append(f'"{found.draft.title}": {reason}')
            else:
                ready.append((found, quotes))
        ready.sort(key=lambda pair: bool(pair[0].missing))
        deferred = [found.draft.title for found, _ in ready[1:]]
        decayed = choose_action.outdated(self._corpus, self._finished.removed_lines, self._grounds)
        proposals = []
        for found, quotes in ready[:1]:
            found = found._replace(
                existing=[*found.existing, *decayed, *map(str, self._memories)],
                limitations=[*found.limitations, *(f"Judge {judge}: {limit}" for limit in limits)],
                deferred=deferred,
            )
            proposal = candidates.new(_id_of(found), judge, found, quotes)
            if dry_run or self._store(proposal, found):
                proposals.append(self._as_json(proposal, found, dry_run))
        return {
            "proposals": proposals,
            "action": proposals[0]["action"] if proposals else learning.IGNORE,
            "judge": judge,
            "reasons": list(filter(None, reasons)),
            "stopped": stopped,
            "deferred": deferred,
            "learnings": [presentation.in_brief(found) for found, _ in ready],
            "superseded": decayed,
            "evidence": dict(Counter(passage.kind for passage in self.work.passages)),
            "problems": [*self._corpus.problems, *self._inbox.problems],
        }

    def _verified(self, draft: Draft, judge: str) -> tuple[Learning, list[Evidence]]:
        finished, limitations = self._finished, list[str]()
        quotes = validate.cited(draft, self.work.passages)
        draft = validate.cleaned(draft)
        claims = "\n\n".join(learning.statements(draft))
        groundings = self._grounds.of(claims, finished.diff)
        if discrepancies := unresolved(groundings):
            raise Refusal("; ".join(discrepancies))
        if judge != "local":
            draft, limitations = validate.held_to_evidence(draft, self.work, quotes)
        sources = [each.source for each in quotes]
        commit = next((each for each in finished.commits if each.source in sources), None)
        paths = list(commit.paths if commit else self.work.paths)
        found = Learning(
            draft,
            finished.branch,
            commit.source if commit else finished.head,
            _subsystem(paths),
            paths[:50],
            [path for path in paths if is_test(path) and self._grounds.checkout.exists(path)][:10],
            [each.text for each in groundings if each.verdict is not Verdict.HOLDS],
            references=[f"`{g.text}` is in {g.place}" for g in groundings if g.place][:10],
        )
        limitations += [
            f"`{each.text}` is taken for a library's name, and was not checked."
            for each in groundings
            if each.is_foreign
        ]
        if any(each.kind in ("transcript", "memory") for each in quotes):
            limitations.append(
                "It quotes an agent's session or memory. Read it before you share it."
            )
        found = self._filled_in(found)._replace(limitations=limitations)
        found = found._replace(confidence=validate.confidence(found, quotes))
        return choose_action.place(found, self._corpus, self._meaning), quotes

    def _filled_in(self, found: Learning) -> Learning:
        """Add what the diff and the sessions show, where the judge said nothing."""
        draft = found.draft
        if not (found.is_bug or draft.applies_when) and found.subsystem:
            draft = draft._replace(applies_when=[f"Working on {found.subsystem}"])
        if found.is_bug and not draft.resolution_type:
            draft = draft._replace(
                resolution_type=commit_types.resolution_type(found.paths, found.tests)
            )
        if len({p.source for p in self.work.passages if p.kind == "transcript"}) >= _RECURRING:
            is_general = draft.type == "Solution" and draft.guidance
            draft = draft._replace(value="High", type="Lesson" if is_general else draft.type)
        return found._replace(draft=draft)

    def _why_not(self, found: Learning) -> str | None:
        proposal = Proposal(_id_of(found), learning.KIND, "", "", "", [], {})
        if (state := self._inbox.state_of(proposal)) in (ACCEPTED, REJECTED):
            return f"it was already {state}"
        waiting = self._waiting()
        if any(each.id == proposal.id for each in waiting):
            return "it already waits for review"
        is_the_persons = self._note and words.coverage(found.draft.insight, self._note) > 0.6
        for each in () if is_the_persons else waiting:
            old = candidates.learning_of(each)
            if (
                old
                and not old.missing
                and (old.commit, old.draft.title) == (found.commit, found.draft.title)
            ):
                return "another draft of it waits for review"
        for item in self._inbox.items():
            old = (
                candidates.learning_of(item.proposal)
                if item.proposal.kind == learning.KIND
                else None
            )
            if (
                old
                and item.state == REJECTED
                and words.coverage(found.draft.insight, old.draft.insight) >= 0.8
            ):
                return "one like it was rejected"
        if found.action == learning.IGNORE:
            return f"{found.targets[0]} already says so"
        core = found.draft.root_cause or found.draft.why
        if any(words.coverage(core, comment) >= 0.85 for comment in self._finished.added_comments):
            return "a comment in the code already says so"
        return None

    def _waiting(self) -> list[Proposal]:
        return candidates.load_all(self._root, self._inbox.problems)

    def _store(self, proposal: Proposal, found: Learning) -> bool:
        try:
            return self._store_in_inbox(proposal, found)
        except OSError as error:
            if error.errno not in _READ_ONLY:
                raise
        # An agent's sandbox may close git's folder. The inbox finds a candidate by its file alone.
        workspace = Changeset(self._root)
        candidates.save(proposal, workspace)
        for change in workspace.changes():
            patches.write(self._root, Patch.between(*change))
        return True

    def _store_in_inbox(self, proposal: Proposal, found: Learning) -> bool:
        with self._inbox.locked(False):
            if self._why_not(found):  # Another process got there first.
                return False
            workspace = Changeset(self._root)
            candidates.save(proposal, workspace)
            others = {commit.source for commit in self._finished.commits} - {found.commit}
            for each in self._waiting():
                if _is_replaced(each, found, others):
                    workspace.write(each.details["file"], None)
            self._inbox.put(Item(proposal), [Patch.between(*each) for each in workspace.changes()])
        return True

    def _as_json(self, proposal: Proposal, found: Learning, dry_run: bool) -> dict[str, Any]:
        location = promotion.location(found, self._corpus)
        draft = {
            key: value or None if isinstance(value, str) else value
            for key, value in found.draft._asdict().items()
            if key != "quotes"
        }
        return {
            "id": proposal.id,
            **draft,
            "track": "bug" if found.is_bug else "knowledge",
            "action": found.recommended,
            "confidence": found.confidence,
            "open": found.missing,
            "branch": found.branch or None,
            "commit": found.commit or None,
            "evidence": [each._asdict() for each in proposal.evidence],
            "existing": list(found.existing),
            "limitations": list(found.limitations),
            "location": location,
            "candidate": None if dry_run else proposal.details["file"],
            "markdown": presentation.of_learning(proposal, found, location),
        }


def _is_replaced(waiting: Proposal, new: Learning, others: set[str]) -> bool:
    """A new draft of the same work takes the place of one that no reviewer has worked on."""
    old = candidates.learning_of(waiting)
    if not old or new.missing or candidates.is_rewritten(waiting, old):
        return False
    is_same_work = old.draft.title == new.draft.title and old.commit not in others
    is_answered = bool(old.missing) and old.commit == new.commit
    return (is_same_work or is_answered) and not waiting.details["candidate"].get("edited")


def _id_of(found: Learning) -> str:
    """It follows the words and not the commit, so a rebase brings back nothing that was decided."""
    return identify(
        learning.KIND, words.normal(found.draft.title), words.normal(found.draft.insight)
    )


def _subsystem(paths: Sequence[str]) -> str:
    own = [path for path in paths if not is_test(path)] or paths
    places = Counter(posixpath.dirname(path) or path for path in own)
    return places.most_common(1)[0][0] if places else ""
