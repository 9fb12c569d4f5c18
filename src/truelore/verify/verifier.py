"""Weigh the evidence on claims: the checkout, then history, the wording and other branches."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from truelore.core.findings import Claim, Finding, Verdict
from truelore.git.sync_trailer import claim_id
from truelore.project.discovery import matcher
from truelore.verify.code import ignored_paths
from truelore.verify.code.checkout import Checkout, index_words
from truelore.verify.code.filetypes import is_source
from truelore.verify.code.tree import Tree
from truelore.verify.filters import external_names
from truelore.verify.filters.document_type import DocumentType, is_translation
from truelore.verify.filters.sentence_context import Wording, is_placeholder
from truelore.verify.history import (
    breaking_commit,
    code_churn,
    history,
    origin_branch,
    other_branches,
    word_search,
)
from truelore.verify.history.blame import Authorship
from truelore.verify.history.history import History
from truelore.verify.kinds.base import UNKNOWN, Removal, Resolution, Status
from truelore.verify.kinds.registry import kind_named

_LINKS = ("link", "anchor")


class Statement(NamedTuple):
    """A claim, and the document that makes it."""

    document: str
    claim: Claim
    genre: DocumentType = DocumentType.LIVING
    verified: float = 0.0

    def finding(self, verdict: Verdict, evidence: str = "") -> Finding:
        claim = self.claim
        place = self.document, claim.line, claim.column
        return Finding(*place, claim.kind, claim.text, verdict, evidence)


class Verifier:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.project = checkout.project
        self._authorships: dict[str, Authorship] = {}

    def warm_up(self) -> None:
        """Start reading the code and its history on other cores, while documents are parsed."""
        from truelore.verify.code import word_index

        if self.project.git and not history.is_cached(self.project):
            self.checkout.delegate(history.read_timeline)
        if not os.path.exists(word_index.location(self.project)):
            self.checkout.delegate(index_words)

    @cached_property
    def history(self) -> History | None:
        return history.load(self.checkout)

    @cached_property
    def _branches(self) -> dict[str, Tree]:
        git, head = self.project.git, self.project.head.commit
        return other_branches.unmerged(git, head, self.checkout.contents) if git and head else {}

    @cached_property
    def _learned(self) -> dict[str, str]:
        return origin_branch.branches(self.project)

    @cached_property
    def _has_source(self) -> bool:
        return any(map(is_source, self.checkout.versions))

    def assess(self, statements: Sequence[Statement], thorough: bool = True) -> list[Finding]:
        """Return a verdict on each statement.

        Unless `thorough`, only `broken` is certain: the work that tells the rest apart is skipped.
        """
        resolutions = [self._resolve(statement) for statement in statements]
        doubted = {
            index: statements[index]
            for index, (status, _) in enumerate(resolutions)
            if status in (Status.MISSING, Status.LOOSE)
        }
        missing = {i: s for i, s in doubted.items() if resolutions[i].status is Status.MISSING}
        places = {
            i: kind_named(s.claim.kind).places(s.document, s.claim) for i, s in missing.items()
        }
        for index in ignored_paths.among(self.checkout, places):
            del doubted[index]
        moments = {
            index: self._moments(each, resolutions[index]) for index, each in doubted.items()
        }
        self._look_for_words([(doubted[index].claim, steps) for index, steps in moments.items()])

        findings = []
        for index, (statement, now) in enumerate(zip(statements, resolutions, strict=True)):
            finding = self._lost(statement, now, moments[index]) if moments.get(index) else None
            if finding is None and now.status in (Status.FOUND, Status.LOOSE):
                finding = self._held(statement, now, thorough)
            elif finding is None and index in doubted:
                finding = self._never_held(statement, now, thorough)
            findings.append(finding or statement.finding(Verdict.UNCHECKED))
        return findings

    def _resolve(self, statement: Statement) -> Resolution:
        claim = statement.claim
        is_current = statement.genre in (DocumentType.LIVING, DocumentType.DATED)
        if not is_current or matcher(self.project.config.ignore)(claim.name):
            return UNKNOWN
        if external_names.is_third_party(self.checkout, statement.document):
            return UNKNOWN
        return kind_named(claim.kind).resolve(self.checkout, statement.document, claim)

    def _authorship(self, past: History, document: str) -> Authorship:
        if document not in self._authorships:
            self._authorships[document] = Authorship(past, document)
        return self._authorships[document]

    def _moments(self, statement: Statement, now: Resolution) -> list[int]:
        """Return the steps at which the claim's line was last edited, and the claim first made."""
        document, claim, past = statement.document, statement.claim, self.history
        if not past or not kind_named(claim.kind).may_have_held(past, document, claim, now):
            return []
        if claim.kind not in _LINKS and Wording(claim).tells_history:
            return []
        return self._authorship(past, document).moments(claim)

    def _look_for_words(self, claims: list[tuple[Claim, list[int]]]) -> None:
        if past := self.history if claims else None:
            words = ((kind_named(claim.kind).word(claim), steps) for claim, steps in claims)
            requests = [(*w, step) for w, steps in words if w for step in steps if step < past.now]
            word_search.look_for(past, requests)

    def _lost(self, statement: Statement, now: Resolution, moments: list[int]) -> Finding | None:
        """Return the verdict on a claim that was true when it was written, if it is lost."""
        document, claim, past = statement.document, statement.claim, self.history
        kind, wording = kind_named(claim.kind), Wording(claim)
        loss = breaking_commit.find(past, kind, document, claim, moments) if past else None
        if past is None or loss is None:
            return None
        # Someone who edited the line after the loss, and hedged, probably knew.
        knowing = loss.step <= moments[0] and claim.kind not in _LINKS and wording.is_doubtful
        if (
            knowing
            or kind.is_excused(past, document, claim, wording, loss)
            or (
                claim.kind not in _LINKS
                and external_names.is_unrelated_package(past, document, loss)
            )
        ):
            return None if now.status is Status.LOOSE else statement.finding(Verdict.UNCHECKED)
        if now.status is Status.LOOSE and not kind.is_displaced(past, document, claim, loss, now):
            return None
        finding = self._report(past, statement, loss)
        kept = self._was_kept_on_purpose(claim, finding, loss, edited=moments[0])
        return statement.finding(Verdict.UNCHECKED) if kept else finding

    def _was_kept_on_purpose(
        self, claim: Claim, finding: Finding, loss: Removal, edited: int
    ) -> bool:
        if claim.kind in _LINKS or edited < loss.step or not finding.commit:
            return False
        if claim.kind != "path":  # The commit that took the name away rewrote this very line.
            return edited == loss.step and not finding.suggestion
        # A bare old name, in a document that has the new one too.
        new = finding.suggestion
        return "/" not in claim.text and bool(new and new in self.checkout.text(finding.file))

    def _report(self, past: History, statement: Statement, loss: Removal) -> Finding:
        document, claim, proof = statement.document, statement.claim, loss.proof
        kind = kind_named(claim.kind)
        successor = kind.successor(past, document, claim, loss)
        commit = breaking_commit.culprit(past, kind, document, claim, loss)
        if successor:
            change = successor.change
        elif proof.whole_file:
            change = (
                "removed" if proof.place == claim.name.strip("/") else f"{proof.place} was removed"
            )
        else:
            change = f"removed from {proof.place}"
        is_story = statement.genre is DocumentType.DATED and claim.kind not in _LINKS
        return statement.finding(Verdict.CHANGED if is_story else Verdict.BROKEN)._replace(
            kind=proof.kind,
            evidence=f"{change} in {commit or 'the working tree (not committed)'}",
            suggestion=successor.text if successor else None,
            commit=commit.id if commit else None,
            fixable=bool(successor and successor.certain and not is_story),
        )

    def _held(self, statement: Statement, now: Resolution, thorough: bool) -> Finding:
        claim = statement.claim
        past = self.history if thorough and code_churn.concerns(claim, now.place) else None
        if past:
            authorship = self._authorship(past, statement.document)
            if evidence := code_churn.since_written(
                past, authorship, claim, now.place, statement.verified
            ):
                return statement.finding(Verdict.CHANGED, evidence)
        return statement.finding(Verdict.HOLDS)

    def _never_held(self, statement: Statement, now: Resolution, thorough: bool) -> Finding | None:
        document, claim = statement.document, statement.claim
        wording, is_link = Wording(claim), claim.kind in _LINKS
        mistake = None
        if not is_translation(document) and (is_link or statement.genre is DocumentType.LIVING):
            mistake = kind_named(claim.kind).mistake(self.checkout, document, claim, wording)
        if not (mistake or thorough) or (not is_link and wording.tells_history):
            return None
        if (mistake or not claim.weak or claim.kind == "path") and (
            branch := self._branch_with(statement)
        ):
            evidence = f"not in this checkout; it is on the branch {branch}"
            return statement.finding(Verdict.ELSEWHERE, evidence)
        if mistake:
            kind = "anchor" if is_link and now.place else claim.kind
            finding = statement.finding(Verdict.BROKEN, mistake.evidence)
            return finding._replace(kind=kind, suggestion=mistake.suggestion)
        if (
            claim.weak
            or is_placeholder(claim.name)
            or wording.is_about_something_else
            or wording.says("denied")
        ):
            return None
        if claim.kind in ("symbol", "env", "route") and not self._has_source:
            return None  # In a vault of notes, such names are some other project's.
        if self.project.head.is_shallow:
            evidence = "not found, and a shallow clone cannot show whether it was ever here"
            return statement.finding(Verdict.UNCHECKED, evidence)
        evidence = "not found, with no sign that it was here when this was written"
        return statement.finding(Verdict.UNRESOLVED, evidence)

    def _branch_with(self, statement: Statement) -> str | None:
        document, claim = statement.document, statement.claim
        for name, tree in self._branches.items():
            proof = kind_named(claim.kind).prove(tree, document, claim)
            # A stale branch keeps what this one has removed on purpose.
            if proof and not (
                proof.whole_file and self.history and self.history.ever_held(proof.place)
            ):
                return name
        shared = (self._learned.get(claim_id(document, text)) for text in (claim.text, ""))
        return next(filter(None, shared), None)
