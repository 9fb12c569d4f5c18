"""Give claims their verdicts, from the checkout, its history, the sentence and other branches.

Most missing names in real documents are examples, or belong to a library or the reader's project.
So one is broken only if the project had it, and nothing shows it to be past or someone else's.
"""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from truelore.core.findings import Claim, Finding, Verdict
from truelore.core.formatting import pluralize
from truelore.git.sync_trailer import claim_id
from truelore.project.discovery import matcher
from truelore.system import progress
from truelore.verify.code import ignored_paths
from truelore.verify.code.checkout import Checkout, index_words
from truelore.verify.code.declarations import last_part
from truelore.verify.code.filetypes import is_source
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import NEVER_FOUND, UNCOMMITTED, Removal
from truelore.verify.filters import external_names, kept_names, removal_notices, told_renames
from truelore.verify.filters.document_type import DocumentType, is_translation
from truelore.verify.filters.sentence_context import is_placeholder
from truelore.verify.history import (
    breaking_commit,
    code_churn,
    deprecations,
    history,
    origin_branch,
    other_branches,
    word_search,
)
from truelore.verify.history.blame import Blame
from truelore.verify.history.history import History
from truelore.verify.kinds.base import UNKNOWN, Kind, Resolution, Status
from truelore.verify.kinds.registry import kind_named
from truelore.verify.model import source_files

_FRESH = 14 * 86_400
_YEAR = 365 * 86_400
_MANY_REVISIONS = 5


class DocumentClaim(NamedTuple):
    """A claim, and the document that makes it."""

    document: str
    claim: Claim
    document_type: DocumentType = DocumentType.CURRENT
    verified: float = 0.0

    @property
    def kind(self) -> Kind:
        return kind_named(self.claim.kind)

    def finding(self, verdict: Verdict, evidence: str = "") -> Finding:
        claim = self.claim
        place = self.document, claim.line, claim.column
        return Finding(*place, claim.kind, claim.text, verdict, evidence)


class Verifier:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.project = checkout.project
        self._authorships: dict[str, Blame] = {}

    def warm_up(self) -> None:
        """Start reading the code and its history on other cores, while documents are parsed."""
        from truelore.verify.code import word_index

        if self.project.git and not history.is_cached(self.project):
            self.checkout.start_worker(history.read_timeline)
        if not os.path.exists(word_index.location(self.project)):
            self.checkout.start_worker(index_words)

    @cached_property
    def history(self) -> History | None:
        return history.load(self.checkout)

    @cached_property
    def _branches(self) -> dict[str, Tree]:
        git, head = self.project.git, self.project.head.commit
        return other_branches.unmerged(git, head, self.checkout.contents) if git and head else {}

    @cached_property
    def _origin_branches(self) -> dict[str, str]:
        return origin_branch.branches(self.project)

    @cached_property
    def _has_source(self) -> bool:
        return any(map(is_source, self.checkout.versions))

    def assess(self, statements: Sequence[DocumentClaim], thorough: bool = True) -> list[Finding]:
        """Return a verdict on each statement.

        Unless `thorough`, only `broken` is certain: the work that tells the rest apart is skipped.
        """
        return without_repeats(self.verdicts(statements, thorough))

    def verdicts(self, statements: Sequence[DocumentClaim], thorough: bool) -> list[Finding]:
        """As `assess`, but claims on the same words may each be reported."""
        resolutions = [
            self._resolve(statement) for statement in progress.each("Checking claims", statements)
        ]
        doubtful = {
            index: statements[index]
            for index, (status, _) in enumerate(resolutions)
            if status in (Status.MISSING, Status.LOOSE)
        }
        missing = {i: s for i, s in doubtful.items() if resolutions[i].status is Status.MISSING}
        places = {i: s.kind.places(s.document, s.claim) for i, s in missing.items()}
        for index in ignored_paths.unknowable(self.checkout, places):
            del doubtful[index]
        edits = {
            i: self._edit_steps(s, resolutions[i])
            for i, s in progress.each("Dating claims", doubtful.items())
        }
        self._search_old_files([(doubtful[index], steps) for index, steps in edits.items()])

        findings = []
        traced = progress.each("Tracing changes", statements)
        for index, (statement, now) in enumerate(zip(traced, resolutions, strict=True)):
            finding = self._removed(statement, now, edits[index]) if edits.get(index) else None
            if finding is None and now.status in (Status.FOUND, Status.LOOSE):
                finding = self._held(statement, now, thorough)
            elif finding is None and index in doubtful:
                finding = self._never_held(statement, now, thorough)
            findings.append(finding or statement.finding(Verdict.UNCHECKED))
        return findings

    def _resolve(self, statement: DocumentClaim) -> Resolution:
        claim = statement.claim
        is_current = statement.document_type in (DocumentType.CURRENT, DocumentType.DATED)
        if not is_current or matcher(self.project.config.ignore)(claim.name):
            return UNKNOWN
        if external_names.is_third_party(self.checkout, statement.document):
            return UNKNOWN
        return statement.kind.resolve(self.checkout, statement.document, claim)

    def _blame(self, past: History, document: str) -> Blame:
        if document not in self._authorships:
            self._authorships[document] = Blame(past, document)
        return self._authorships[document]

    def _edit_steps(self, statement: DocumentClaim, now: Resolution) -> list[int]:
        """Return the steps at which the claim's line was last edited, and the claim first made."""
        document, claim, kind = statement.document, statement.claim, statement.kind
        past = self.history
        if not past or not kind.may_have_held(past, document, claim, now):
            return []
        if not kind.is_link and kind.context(claim).is_history:
            return []
        return self._blame(past, document).edit_steps(claim)

    def _search_old_files(self, edits: list[tuple[DocumentClaim, list[int]]]) -> None:
        """Search for all the words in one pass, before any claim is proved."""
        if edits and (past := self.history):
            requests = [
                (word, scope, step)
                for each, steps in edits
                for word, scope in (
                    each.kind.search_words(self.checkout, each.claim) if steps else ()
                )
                for step in steps
                if step < past.now
            ]
            with progress.step("Searching old files"):
                word_search.look_for(past, requests)

    def _removed(
        self, statement: DocumentClaim, now: Resolution, edits: list[int]
    ) -> Finding | None:
        """Return the verdict on a claim that was true when it was written, and no longer is."""
        document, claim, kind = statement.document, statement.claim, statement.kind
        past, is_loose = self.history, now.status is Status.LOOSE
        if not past or not (
            removal := breaking_commit.find(past, kind, document, claim, edits, now.place)
        ):
            return None
        was_edited_since = removal.step <= edits[0]
        # Someone who edited the line after the removal, and hedged, probably knew of it.
        if (
            (not kind.is_link and was_edited_since and kind.context(claim).is_doubtful)
            or (removal.proof.kind == "symbol" and _is_unread(self.checkout, claim, removal))
            or (not kind.is_link and removal_notices.covers(self.checkout, document, claim.start))
            or kind.is_excused(past, document, claim, removal)
            or (not kind.is_link and external_names.is_unrelated_package(past, document, removal))
        ):
            return None if is_loose else statement.finding(Verdict.UNCHECKED)
        if is_loose and not kind.is_displaced(past, document, claim, removal, now):
            return None
        finding = self._describe(past, statement, removal)
        if kind.renames_every_use or (kind.names_file and not kind.is_link):
            rename = told_renames.Renaming(past, claim, removal, finding.suggestion)
            if rename.is_told_in(claim.block.split("\n")[claim.block.count("\n", 0, claim.at)]):
                return statement.finding(Verdict.UNCHECKED)
            # A document that announced the rename is its plan, and speaks of the time before it.
            if rename.is_told_in(past.tree(removal.step - 1).text(document)):
                return finding._replace(verdict=Verdict.CHANGED, fixable=False)
        if kind.is_only_a_hint(claim) and _age(past, removal) > _FRESH:
            return finding._replace(verdict=Verdict.CHANGED, fixable=False)
        years = None if finding.fixable else kind.years_believed(document, claim, removal.proof)
        if years and (revisions := _outlived(past, document, removal, years * _YEAR)):
            evidence = f"{finding.evidence}; {pluralize(revisions, 'later revision')} kept it here"
            return finding._replace(verdict=Verdict.CHANGED, evidence=evidence)
        may_be_intended = was_edited_since and finding.commit
        if may_be_intended and kind.is_intended(self.checkout, finding, removal.step == edits[0]):
            return statement.finding(Verdict.UNCHECKED)
        if not finding.suggestion and kept_names.is_still_documented(past, claim, removal):
            return statement.finding(Verdict.UNCHECKED)
        return finding

    def _describe(self, past: History, statement: DocumentClaim, removal: Removal) -> Finding:
        document, claim, kind = statement.document, statement.claim, statement.kind
        proof, rename = removal.proof, kind.find_rename(past, document, claim, removal)
        commit = breaking_commit.removing_commit(past, kind, document, claim, removal)
        if rename:
            change = rename.change
        elif proof.change:
            change = proof.change
        elif not proof.whole_file:
            change = f"removed from {proof.place}"
        elif proof.place == claim.name.strip("/"):
            change = "removed"
        else:
            change = f"{proof.place} was removed"
        is_dated = statement.document_type is DocumentType.DATED and not kind.is_link
        return statement.finding(Verdict.CHANGED if is_dated else Verdict.BROKEN)._replace(
            kind=proof.kind,
            evidence=f"{change} in {commit or UNCOMMITTED}",
            suggestion=(rename.text or None) if rename else None,
            commit=commit.id if commit else None,
            fixable=bool(rename and rename.certain and not is_dated),
        )

    def _held(self, statement: DocumentClaim, now: Resolution, thorough: bool) -> Finding:
        claim, kind, verified = statement.claim, statement.kind, statement.verified
        if thorough and (past := self.history):
            authorship = self._blame(past, statement.document)
            if deprecation := deprecations.since_edit(past, authorship, kind, claim):
                return statement.finding(Verdict.CHANGED, deprecation)
        # Code can be rewritten under the same name.
        names_code = kind.names_definition or (kind.names_file and is_source(now.place))
        if thorough and names_code and (past := self.history):
            authorship = self._blame(past, statement.document)
            file = now.place if kind.names_file else None
            if rewrite := code_churn.rewrite_since_edit(past, authorship, claim, file, verified):
                return statement.finding(Verdict.CHANGED, rewrite)
        return statement.finding(Verdict.HOLDS)

    def _never_held(
        self, statement: DocumentClaim, now: Resolution, thorough: bool
    ) -> Finding | None:
        """Return the verdict on a missing claim that history does not show to have been true."""
        document, claim, kind = statement.document, statement.claim, statement.kind
        context, error = kind.context(claim), None
        must_hold = kind.is_link or statement.document_type is DocumentType.CURRENT
        if must_hold and not is_translation(document):
            error = kind.static_error(self.checkout, document, claim)
        if not (error or thorough) or (not kind.is_link and context.is_about_the_past):
            return None
        if (error or kind.may_be_on_a_branch(claim)) and (branch := self._branch_with(statement)):
            evidence = f"not in this checkout; it is on the branch {branch}"
            return statement.finding(Verdict.ELSEWHERE, evidence)
        if error:
            finding = statement.finding(Verdict.BROKEN, error.evidence)
            return finding._replace(kind=error.kind or claim.kind, suggestion=error.suggestion)
        if not kind.is_expected(self.checkout, claim) or is_placeholder(claim.name):
            return None
        if context.is_about_something_else or context.says("denied"):
            return None
        if kind.needs_source and not self._has_source:
            return None
        if self.project.head.is_shallow:
            evidence = "not found, and a shallow clone cannot show whether it was ever here"
            return statement.finding(Verdict.UNCHECKED, evidence)
        return statement.finding(Verdict.UNRESOLVED, NEVER_FOUND)

    def _branch_with(self, statement: DocumentClaim) -> str | None:
        document, claim = statement.document, statement.claim
        for name, tree in self._branches.items():
            proof = statement.kind.prove(self.checkout, tree, document, claim)
            # A stale branch still has what this one has removed on purpose.
            past = self.history if proof and proof.whole_file else None
            if proof and not (past and past.ever_had(proof.place)):
                return name
        shared = (self._origin_branches.get(claim_id(document, text)) for text in (claim.text, ""))
        return next(filter(None, shared), None)


def _is_unread(checkout: Checkout, claim: Claim, removal: Removal) -> bool:
    return source_files.is_unread(checkout, removal.proof.place, last_part(claim))


def _age(history: History, removal: Removal) -> int:
    """Return the seconds from the removal to the latest commit. No verdict needs a clock."""
    times = history.timeline.times
    return times[-1] - times[removal.step] if removal.step < history.now else 0


def _outlived(history: History, document: str, removal: Removal, long_ago: int) -> int:
    """Return how often the document was revised since the removal, if that was long ago and often.

    Errors in a maintained document get repaired, and false alarms do not. So what has lasted for
    years mostly means something else: a library's name, or the reader's.
    """
    if (age := _age(history, removal)) < long_ago:
        return 0
    revisions = sum(step > removal.step for step in history.file_log(document)[0])
    return revisions if revisions >= _MANY_REVISIONS or age > 2 * long_ago else 0


def without_repeats(findings: list[Finding]) -> list[Finding]:
    """Several kinds may read the same words. Of their findings, keep the one that says most."""
    ranks = list(Verdict)

    def rank(index: int) -> tuple[int, bool, bool]:
        finding = findings[index]
        return ranks.index(finding.verdict), not finding.fixable, finding.kind != "value"

    listed = (index for index, finding in enumerate(findings) if finding.evidence)
    kept: dict[tuple[str, int], list[range]] = {}
    for index in sorted(listed, key=rank):
        finding = findings[index]
        columns = range(finding.column, finding.column + len(finding.text))
        taken = kept.setdefault(finding[:2], [])
        if any(each.start < columns.stop and columns.start < each.stop for each in taken):
            findings[index] = finding._replace(
                verdict=Verdict.UNCHECKED, evidence="", fixable=False
            )
        else:
            taken.append(columns)
    return findings
