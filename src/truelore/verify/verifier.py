"""Weigh the evidence on claims: the checkout, then history, the wording and other branches."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from truelore.core.files import stamp
from truelore.core.findings import Claim, Finding, Verdict
from truelore.core.knowledge import matcher
from truelore.core.project import Project
from truelore.verify import branches, losses, pastwords, rewrites, timeline
from truelore.verify.authorship import Authorship
from truelore.verify.checkout import Checkout
from truelore.verify.cues import Wording, is_placeholder
from truelore.verify.genre import Genre
from truelore.verify.history import History
from truelore.verify.kinds import kind_named
from truelore.verify.kinds.base import Proof, Resolution, Status
from truelore.verify.timeline import Timeline
from truelore.verify.tree import Tree


class Statement(NamedTuple):
    """A claim, and the document that makes it."""

    document: str
    claim: Claim
    genre: Genre = Genre.LIVING
    verified: float = 0.0
    passage: str = ""  # The text whose last edit `changed` counts from; by default, the block.

    def finding(self, verdict: Verdict, evidence: str = "") -> Finding:
        claim = self.claim
        return Finding(self.document, claim.line, claim.column, claim.kind, claim.text, verdict, evidence)


class Verifier:
    """Judges claims against the working tree, or against `commit`. Close it after use."""

    def __init__(self, project: Project, commit: str | None = None) -> None:
        self.project = project
        self.checkout = Checkout(project, commit)
        self._authorships: dict[str, Authorship] = {}

    @cached_property
    def history(self) -> History | None:
        git, memo = self.project.git, self.project.memo
        head = self.checkout.commit or self.project.head.commit
        if not git or not head:
            return None
        tag = str(stamp(self.project.head.shallow_file))  # Deepening a clone changes its past.
        stored = memo.get("timeline", tag)
        line = Timeline(*stored) if stored else None
        if line is None or line.commits[-1] != head:
            line = timeline.extend(git, head, line)
            if not self.checkout.commit:
                memo.put("timeline", tuple(line), tag)
        return History(self.checkout, git, line)

    @cached_property
    def _branches(self) -> dict[str, Tree]:
        git, head = self.project.git, self.project.head.commit
        return branches.unmerged(git, head, self.checkout.contents) if git and head else {}

    def assess(self, statements: Sequence[Statement], thorough: bool = True) -> list[Finding]:
        """Return a verdict on each statement.

        Unless `thorough`, only `broken` is certain: the work that tells the others apart is skipped.
        """
        resolutions = [self._resolve(statement) for statement in statements]
        doubted = {
            index: statements[index]
            for index, resolution in enumerate(resolutions)
            if resolution.status in (Status.MISSING, Status.LOOSE) and _may_alarm(statements[index])
        }
        excused = self._ignored_by_git([s for i, s in doubted.items() if resolutions[i].status is Status.MISSING])
        doubted = {index: each for index, each in doubted.items() if each not in excused}
        moments = {index: self._moments(each) for index, each in doubted.items()}
        if self.history:
            words = {index: kind_named(s.claim.kind).word(s.claim) for index, s in doubted.items()}
            steps = ((words[index], step) for index in doubted for step in moments[index])
            pastwords.look_for(self.history, [(word, step) for word, step in steps if word])
        findings = []
        for index, (statement, resolution) in enumerate(zip(statements, resolutions, strict=True)):
            finding = self._lost(statement, resolution, moments[index]) if index in doubted else None
            if finding is None and resolution.status in (Status.FOUND, Status.LOOSE):
                finding = self._held(statement, resolution, thorough)
            elif finding is None and index in doubted:
                finding = self._never_held(statement, resolution, thorough)
            findings.append(finding or statement.finding(Verdict.UNCHECKED))
        return findings

    def _resolve(self, statement: Statement) -> Resolution:
        claim = statement.claim
        if matcher(self.project.config.ignore)(claim.name):
            return Resolution(Status.UNKNOWN)
        return kind_named(claim.kind).resolve(self.checkout, statement.document, claim)

    def _ignored_by_git(self, statements: list[Statement]) -> set[Statement]:
        """Return those that name a generated or private file, or one in an absent submodule."""
        checkout, git = self.checkout, self.project.git
        places = {s: kind_named(s.claim.kind).places(s.document, s.claim) for s in statements}
        every = {place for each in places.values() for place in each if place not in checkout.versions}
        unknown = {p for p in every if (inner := checkout.submodule_of(p)) and not checkout.is_checked_out(inner)}
        unknown |= {p for p in every if not checkout.commit and not checkout.exists(p) and checkout.is_on_disk(p)}
        askable = [p for p in every if checkout.real_path(p) == p and not checkout.submodule_of(p) and "\0" not in p]
        if git and askable:
            folders = [place + "/" for place in askable if "." not in os.path.basename(place)[1:]]
            unknown |= {place.rstrip("/") for place in git.ignored(askable + folders)}
        return {statement for statement, each in places.items() if not unknown.isdisjoint(each)}

    def _authorship(self, history: History, document: str) -> Authorship:
        if document not in self._authorships:
            self._authorships[document] = Authorship(history, document)
        return self._authorships[document]

    def _moments(self, statement: Statement) -> list[int]:
        """Return the steps at which the claim's line was last edited, and it was first made."""
        document, claim, history = statement.document, statement.claim, self.history
        if not history or not kind_named(claim.kind).may_have_held(history, document, claim):
            return []

        def compute(_: bytes) -> list[int]:
            authorship = self._authorship(history, document)
            line = "".join(authorship.text().split("\n", claim.line)[claim.line - 1 : claim.line]).strip()
            return [authorship.since(lambda text, part=part: part in text) for part in (line, claim.text)]

        return list(dict.fromkeys(compute(b"")))

    def _lost(self, statement: Statement, now: Resolution, moments: list[int]) -> Finding | None:
        """Return the verdict on a claim that was true when it was written."""
        document, claim, history = statement.document, statement.claim, self.history
        if not history or not moments:
            return None
        kind, wording = kind_named(claim.kind), Wording(claim)
        proofs = ((kind.prove(history.tree(step), document, claim), step) for step in moments if step < history.now)
        proof, written = next((pair for pair in proofs if pair[0]), (None, 0))
        loss = losses.trace(history, kind, document, claim, proof, written) if proof else None
        if loss is None:
            return None
        edited_since = loss.step <= moments[0] and claim.kind not in ("link", "anchor")
        if kind.is_excused(document, claim, wording, loss.proof) or (edited_since and wording.is_doubtful):
            return None if now.status is Status.LOOSE else statement.finding(Verdict.UNCHECKED)
        if now.status is Status.LOOSE and not kind.is_displaced(history, document, claim, loss.proof, loss.step, now):
            return None
        successor = kind.successor(history, document, claim, loss.proof, loss.step)
        commit = losses.culprit(history, kind, document, claim, loss)
        return Finding(
            document, claim.line, claim.column, loss.proof.kind, claim.text, Verdict.BROKEN,
            evidence=f"{_what_happened(claim, loss.proof, successor and successor.name)} in {commit or 'the working tree (not committed)'}",
            suggestion=successor.text if successor else None,
            commit=commit.id if commit else None,
            fixable=bool(successor and successor.certain),
        )  # fmt: skip

    def _held(self, statement: Statement, now: Resolution, thorough: bool) -> Finding:
        claim = statement.claim
        if claim.weak and claim.kind in ("symbol", "config"):
            return statement.finding(Verdict.UNCHECKED)  # Finding a common word in code proves nothing.
        history = self.history if thorough and rewrites.concerns(claim, now.place) else None
        if history:
            authorship = self._authorship(history, statement.document)
            text = statement.passage or claim.block
            since = rewrites.last_attended(history, authorship, text, statement.verified)
            if evidence := rewrites.rewrite(history, claim, now.place, since):
                return statement.finding(Verdict.CHANGED, evidence)
        return statement.finding(Verdict.HOLDS)

    def _never_held(self, statement: Statement, now: Resolution, thorough: bool) -> Finding | None:
        document, claim = statement.document, statement.claim
        kind, wording = kind_named(claim.kind), Wording(claim)
        mistake = kind.mistake(self.checkout, document, claim, wording)
        if not mistake and (claim.weak or not thorough):
            return None
        if branch := self._branch_with(statement):
            return statement.finding(Verdict.ELSEWHERE, f"not in this checkout; it is on the branch {branch}")
        if mistake:
            finding = statement.finding(Verdict.BROKEN, mistake.evidence)
            kind_name = "anchor" if claim.kind == "link" and now.place else claim.kind
            return finding._replace(kind=kind_name, suggestion=mistake.suggestion)
        if wording.tells_history or is_placeholder(claim.name) or wording.says("conditional"):
            return None
        if self.project.head.is_shallow:
            return statement.finding(Verdict.UNCHECKED, "not found, and this shallow clone cannot show whether it was ever here")
        return statement.finding(Verdict.UNRESOLVED, "not found, and there is no sign that it was here when this was written")

    def _branch_with(self, statement: Statement) -> str | None:
        document, claim = statement.document, statement.claim
        kind = kind_named(claim.kind)
        for name, tree in self._branches.items():
            proof = kind.prove(tree, document, claim)
            # A stale branch keeps what this one has removed on purpose.
            if proof and not (proof.whole_file and self.history and self.history.ever_held(proof.place)):
                return name
        return None

    def __enter__(self) -> "Verifier":
        return self

    def __exit__(self, *_: object) -> None:
        self.checkout.close()


def _may_alarm(statement: Statement) -> bool:
    return statement.genre in (Genre.LIVING, Genre.DATED)


def _what_happened(claim: Claim, proof: Proof, successor: str | None) -> str:
    if proof.kind == "dependency" and successor:
        return f"{proof.place} now asks for {successor}; it changed"
    if successor:
        return f"renamed to {successor}"
    if proof.whole_file:
        return "removed" if proof.place == claim.name.strip("/") else f"{proof.place} was removed"
    return f"removed from {proof.place}"
