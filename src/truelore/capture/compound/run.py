"""One run of `compound`, from the evidence to at most one candidate."""

import errno
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from truelore.capture.compound import (
    agent_memory,
    candidates,
    choose_action,
    confidence,
    other_documents,
    presentation,
    promotion,
    validate,
)
from truelore.capture.compound.commits import FinishedWork
from truelore.capture.compound.existing_learnings import LearningStore
from truelore.capture.compound.learning import KIND, Action, Learning
from truelore.capture.reference_checker import ReferenceChecker
from truelore.core.findings import Verdict
from truelore.documents.parsers import is_document
from truelore.judge.base import Draft, Drafts, Excerpt, Work
from truelore.judge.embeddings import Embeddings
from truelore.judge.local import commit_types
from truelore.project.access_classes import Reader
from truelore.review import patches
from truelore.review.changeset import Changeset
from truelore.review.handler import Refusal
from truelore.review.inbox import ACCEPTED, REJECTED, Inbox, InboxItem
from truelore.review.patches import Patch
from truelore.review.proposal import Evidence, Proposal, content_id
from truelore.text import words
from truelore.verify.code.filetypes import is_test

_SHARED_WORDS = 2
_RECURRING = 3  # A problem that this many agent sessions met is of high value.
_NOT_CODE = re.compile(
    r"(?i)^(?:docs?|\.changes\w*|changelogs?(?:\.d)?|news(?:fragments)?|release-?notes)/"
    r"|(?:^|/)(?:change(?:s|log)|history|news|readme|release[-_]?notes)(?:\.txt)?$"
)
_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)


class CompoundRun:
    def __init__(
        self,
        checker: ReferenceChecker,
        reader: Reader,
        finished: FinishedWork,
        note: str,
        description: str,
        embeddings: Embeddings,
    ) -> None:
        self._checker, self._finished, self._embeddings = checker, finished, embeddings
        self._note = note
        self._root = checker.project.root
        self._inbox, self._store = Inbox(checker.project), LearningStore(checker.project, reader)
        wanted = agent_memory.keywords(finished, f"{note} {description[:400]}")
        self._memories, context = agent_memory.memories(self._root, wanted, reader.restrictions)
        context += agent_memory.conversations(self._root, finished.branch, wanted)
        # What was said of code that has gone since is no longer current.
        context = [p for p in context if not checker.discrepancies(p.text, finished.diff)]
        paths, tests = finished.paths, list(filter(is_test, finished.paths))
        given = [
            Excerpt("description", validate.PULL_REQUEST, description, 1, paths, tests),
            Excerpt("person", "--note", note, 1, paths, tests),
        ]
        passages = [*finished.commits, *(each for each in given if each.text.strip()), *context]
        self.work = Work(passages, paths, tests, finished.diff)

    def run(
        self, judge: str, drafts: Drafts, limits: Sequence[str], dry_run: bool
    ) -> dict[str, Any]:
        stopped, reasons, ready, told = [], [], [], []
        for draft in drafts.ranked:
            try:
                learning, quotes = self._verified(draft, judge)
            except Refusal as refusal:
                stopped.append({"title": validate.excerpt(draft.title), "reason": str(refusal)})
                continue
            learning, places = self._with_other_documents(learning, quotes)
            reason = self._reason_to_skip(learning) or self._said_in_code(learning, judge)
            if places and not reason:
                reason = f"{places[0]} already says so"
                told += places
            if reason:
                reasons.append(f'"{learning.draft.title}": {reason}')
            else:
                ready.append((learning, quotes))
        ready.sort(key=lambda pair: bool(pair[0].missing))
        deferred = [learning.draft.title for learning, _ in ready[1:]]
        outdated = choose_action.outdated(self._store, self._finished.removed_lines, self._checker)
        proposals = []
        if ready:
            learning, quotes = ready[0]
            existing = [*learning.existing, *outdated, *self._memories]
            caveats = [*learning.limitations, *(f"Judge {judge}: {limit}" for limit in limits)]
            learning = learning._replace(existing=existing, limitations=caveats, deferred=deferred)
            proposal = candidates.new(_id_of(learning), judge, learning, quotes)
            if dry_run or self._save(proposal, learning):
                proposals.append(self._as_json(proposal, learning, dry_run))
        # Of two drafts of one thing, one may be new and the other not.
        drafted = tuple(f'"{each["title"]}":' for each in proposals)
        action, why = presentation.outcome(drafts, self.work)
        reasons = [*(each for each in reasons if not each.startswith(drafted)), *why]
        return {
            "proposals": proposals,
            "action": proposals[0]["action"] if proposals else action,
            "judge": judge,
            "reasons": list(filter(None, reasons)),
            "stopped": stopped,
            "deferred": deferred,
            "undecided": list(map(validate.excerpt, drafts.undecided)),
            "existing": told,
            "learnings": [presentation.summary(learning) for learning, _ in ready],
            "superseded": outdated,
            "evidence": dict(Counter(passage.kind for passage in self.work.passages)),
            "problems": [*self._store.problems, *self._inbox.problems],
        }

    def _verified(self, draft: Draft, judge: str) -> tuple[Learning, list[Evidence]]:
        finished, limitations = self._finished, list[str]()
        quotes = validate.locate_quotes(draft, self.work)
        sources = {each.source for each in quotes}
        quoted = [each for each in self.work.passages if each.source in sources]
        commit = next((each for each in quoted if each.kind == "commit"), None)
        revision = commit.source if commit else finished.head
        draft = validate.cleaned(draft)
        groundings, outside = validate.names(draft, self.work, self._checker, judge, revision)
        if judge != "local":
            draft, limitations = validate.without_unsupported(
                draft, self.work, quoted, self._embeddings
            )
        draft = validate.without_filler(draft, judge)
        is_whole = not commit or validate.PULL_REQUEST in sources
        paths = list(commit.paths if commit and not is_whole else self.work.paths)
        if not commit and validate.PULL_REQUEST not in sources and self._is_about_other_work():
            paths = list(finished.uncommitted)
        tests = confidence.regression_tests(draft, paths, finished.diff)
        tests = list(filter(self._checker.checkout.exists, tests))[:10]
        given = [each for each in self.work.passages if each.kind in ("description", "person")]
        check = confidence.stated_check([*quoted, *given])
        # The note is the latest word. And a test that was added may have failed.
        noted = [each for each in given if each.kind == "person"]
        if confidence.is_check_denied(noted if check else [*quoted, *given]):
            check, tests = "", []
        # A judge's own word that something was verified is no evidence.
        draft = draft._replace(verification=check or (draft.verification if tests else ""))
        groundings += [g for g in self._checker.check(check, finished.diff) if not g.place]
        learning = Learning(
            validate.cleaned(draft),
            finished.branch,
            revision,
            _subsystem(paths),
            paths[:50],
            tests,
            [each.text for each in groundings if each.verdict is not Verdict.HOLDS],
            references=[f"`{g.text}` is in {g.place}" for g in groundings if g.place][:10],
        )
        limitations += [
            f"`{each.text}` is taken for a library's name, and was not checked."
            for each in groundings
            if each.is_external
        ]
        limitations += [
            f"`{each.text}` is the author's word, and is not in this checkout." for each in outside
        ]
        if any(each.kind in ("transcript", "memory") for each in quotes):
            advice = "Read it before you share it."
            limitations.append(f"It quotes an agent's session or memory. {advice}")
        if learning.is_bug and not (draft.resolution_type or paths):
            limitations.append("No changed file shows the kind of fix, so it is filed as code_fix.")
        learning = self._with_defaults(learning)._replace(limitations=limitations)
        learning = learning._replace(confidence=confidence.of(learning, quotes))
        return choose_action.choose(learning, self._store, self._embeddings), quotes

    def _is_about_other_work(self) -> bool:
        """A note may have nothing to do with the commit that happens to be the last."""
        finished = self._finished
        if not (self._note and finished.is_guess):
            return False
        work = " ".join([*(each.text for each in finished.commits), finished.diff])
        return len(set(words.content(self._note)) & set(words.content(work))) < _SHARED_WORDS

    def _with_other_documents(
        self, learning: Learning, quotes: Sequence[Evidence]
    ) -> tuple[Learning, list[str]]:
        """Also return the places that tell it already, if it would be a new document."""
        sources = {each.source for each in quotes}  # A memory that it quotes is no second copy.
        paths = [path for path in self._store.other_documents if path not in sources]
        changed = self.work.paths
        found = other_documents.find(learning.draft, self._root, paths, changed, self._embeddings)
        remarks = [
            f"{each.path}:{each.line} {'says the same' if each.tells_it else 'is related'}"
            for each in found
        ]
        places = [f"{each.path}:{each.line}" for each in found if each.tells_it]
        is_new = learning.action == Action.CREATE and not learning.missing
        return learning._replace(existing=[*learning.existing, *remarks]), places if is_new else []

    def _said_in_code(self, learning: Learning, judge: str) -> str | None:
        """Any other judge has weighed the diff's comments, and so has the author of a note."""
        core = learning.draft.root_cause or learning.draft.why
        comments = self._finished.added_comments if judge == "local" and not self._note else []
        paths = (path for path, comment in comments if words.coverage(core, comment) >= 0.85)
        return next((f"a comment in the code already says so, in {path}" for path in paths), None)

    def _with_defaults(self, learning: Learning) -> Learning:
        """Add what the diff and the sessions show, where the judge said nothing."""
        draft = learning.draft
        if not (learning.is_bug or draft.applies_when) and learning.subsystem:
            draft = draft._replace(applies_when=[f"Working on {learning.subsystem}"])
        if learning.is_bug and not draft.resolution_type:
            tests = list(filter(is_test, learning.paths))
            resolution = commit_types.resolution_type(learning.paths, tests)
            otherwise = "documentation_update" if learning.paths else "code_fix"
            draft = draft._replace(resolution_type=resolution or otherwise)
        if len({p.source for p in self.work.passages if p.kind == "transcript"}) >= _RECURRING:
            is_general = draft.type == "Solution" and draft.guidance
            draft = draft._replace(value="High", type="Lesson" if is_general else draft.type)
        return learning._replace(draft=draft)

    def _reason_to_skip(self, learning: Learning) -> str | None:
        proposal = Proposal(_id_of(learning), KIND, "", "", "", [], {})
        if (state := self._inbox.state_of(proposal)) in (ACCEPTED, REJECTED):
            return f"it was already {state}"
        pending = self._pending()
        if any(each.id == proposal.id for each in pending):
            return "it already waits for review"
        draft = learning.draft
        is_from_note = words.coverage(draft.insight, self._note) > 0.6  # A note may redo a draft.
        complete = {(old.commit, old.draft.title) for old in _learnings(pending) if not old.missing}
        if (learning.commit, draft.title) in complete and not is_from_note:
            return "another draft of it waits for review"
        rejected = _learnings(i.proposal for i in self._inbox.items() if i.state == REJECTED)
        if any(words.coverage(draft.insight, old.draft.insight) >= 0.8 for old in rejected):
            return "one like it was rejected"
        if learning.action == Action.IGNORE:
            return f"{learning.targets[0]} already says so"
        return None

    def _pending(self) -> list[Proposal]:
        return candidates.load_all(self._root, self._inbox.problems)

    def _save(self, proposal: Proposal, learning: Learning) -> bool:
        try:
            return self._save_in_inbox(proposal, learning)
        except OSError as error:
            if error.errno not in _READ_ONLY:
                raise
        # An agent's sandbox may make `.git`, and so the inbox, read-only. The candidate's file has
        # a new name, so it needs no lock, and the inbox discovers it later.
        changeset = Changeset(self._root)
        candidates.save(proposal, changeset)
        for change in changeset.changes():
            patches.write(self._root, Patch.between(*change))
        return True

    def _save_in_inbox(self, proposal: Proposal, learning: Learning) -> bool:
        with self._inbox.locked(False):
            if self._reason_to_skip(learning):  # Another process got there first.
                return False
            changeset = Changeset(self._root)
            candidates.save(proposal, changeset)
            others = {commit.source for commit in self._finished.commits} - {learning.commit}
            for each in self._pending():
                if _is_replaced(each, learning, others):
                    changeset.write(each.details["file"], None)
            self._inbox.put(
                InboxItem(proposal), [Patch.between(*each) for each in changeset.changes()]
            )
        return True

    def _as_json(self, proposal: Proposal, learning: Learning, dry_run: bool) -> dict[str, Any]:
        location = promotion.location(learning, self._store)
        fields = learning.draft._asdict().items()
        draft = {key: None if value == "" else value for key, value in fields if key != "quotes"}
        return {
            "id": proposal.id,
            **draft,
            "track": "bug" if learning.is_bug else "knowledge",
            "action": learning.recommended,
            "confidence": learning.confidence,
            "open": learning.missing,
            "branch": learning.branch or None,
            "commit": learning.commit or None,
            "evidence": [each._asdict() for each in proposal.evidence],
            "existing": list(learning.existing),
            "limitations": list(learning.limitations),
            "location": location,
            "candidate": None if dry_run else proposal.details["file"],
            "markdown": presentation.of_learning(proposal, learning, location, not dry_run),
        }


def _learnings(proposals: Iterable[Proposal]) -> Iterator[Learning]:
    return filter(None, (candidates.learning_of(each) for each in proposals if each.kind == KIND))


def _is_replaced(pending: Proposal, new: Learning, others: set[str]) -> bool:
    """A new draft of the same work takes the place of one that no reviewer has worked on."""
    if new.missing or not (old := candidates.structured(pending)):
        return False
    is_same_work = old.draft.title == new.draft.title and old.commit not in others
    is_answered = bool(old.missing) and old.commit == new.commit
    return (is_same_work or is_answered) and not pending.details["candidate"].get("edited")


def _id_of(learning: Learning) -> str:
    """It follows the words and not the commit, so a rebase brings back nothing that was decided."""
    return content_id(
        KIND, words.normal(learning.draft.title), words.normal(learning.draft.insight)
    )


def _subsystem(paths: Sequence[str]) -> str:
    changed = [path for path in paths if not (is_document(path) or _NOT_CODE.search(path))]
    own = [path for path in changed if not is_test(path)]
    own = list(filter(commit_types.is_code, own)) or own or changed or list(paths)
    places = Counter(posixpath.dirname(path) or path for path in own)
    return places.most_common(1)[0][0] if places else ""
