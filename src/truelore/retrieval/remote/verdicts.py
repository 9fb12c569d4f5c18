"""Check a server's passages against a checkout that may have any version of them, or none."""

import re
from collections.abc import Sequence
from functools import cached_property

from truelore.core.encoding import decode_loosely
from truelore.core.errors import TrueloreError
from truelore.core.findings import Claim, Finding, Verdict
from truelore.project.project import Project
from truelore.retrieval.remote.protocol import RemoteDocument
from truelore.retrieval.remote.repositories import LocalClone
from truelore.verify.code.checkout import Checkout
from truelore.verify.filters.document_type import DocumentType, by_path
from truelore.verify.history.blame import Blame
from truelore.verify.history.history import History
from truelore.verify.kinds.base import Resolution
from truelore.verify.kinds.registry import NAMES
from truelore.verify.verifier import DocumentClaim, Verifier

_MAX_VERSIONS = 50
_NOT_IN_HISTORY = -1  # The step of a line that the checkout's history does not have.


class _Checkout(Checkout):
    """Reads one document in the version that made the claims, whose wording may excuse them."""

    override = "", ""  # A path, and its text.

    def text(self, path: str) -> str:
        return self.override[1] if path == self.override[0] else super().text(path)


class _UnseenAuthorship(Blame):
    """A line that never reached this checkout can only have been broken since the fork point."""

    def __init__(self, history: History, path: str, fork: str | None) -> None:
        super().__init__(history, path, _NOT_IN_HISTORY)
        commits = history.timeline.commits
        self._steps = [commits.index(fork)] if fork and fork in commits else []

    def edit_steps(self, claim: Claim) -> list[int]:
        return self._steps


class _Verifier(Verifier):
    authorship: Blame | None = None  # Of the claims that are being checked.

    def _blame(self, history: History, document: str) -> Blame:
        assert self.authorship
        return self.authorship

    def _never_held(
        self, statement: DocumentClaim, now: Resolution, thorough: bool
    ) -> Finding | None:
        finding = super()._never_held(statement, now, thorough)
        if (
            finding
            and finding.verdict is not Verdict.ELSEWHERE
            and type(self.authorship) is _UnseenAuthorship
        ):
            cause = "not found, but this checkout may be older than the passage"
            return statement.finding(Verdict.UNCHECKED, cause)
        return finding


class RemoteVerifier:
    """Gives findings on the claims that a server sent. Close it after use."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._texts: dict[str, str] = {}

    @cached_property
    def _clone(self) -> LocalClone | None:
        return LocalClone(self._project.git) if self._project.git else None

    @cached_property
    def _checkout(self) -> _Checkout:
        return _Checkout(self._project)

    @cached_property
    def _verifier(self) -> _Verifier:
        return _Verifier(self._checkout)

    @cached_property
    def _fork(self) -> str | None:
        return self._clone.fork_point() if self._clone else None

    def assess(
        self, about: RemoteDocument, first: int, text: str, claims: Sequence[Claim]
    ) -> list[Finding]:
        """Check the `text` that starts at line `first`, if it is about this repository.

        A claim of an unknown kind always gives a finding, so that its passage cannot hold.
        """
        # A link to one of the document's own anchors says nothing about the checkout.
        known = [each for each in claims if each.kind in NAMES and not each.name.startswith("#")]
        findings = self._assess_known(about, first, text, known)
        findings += [
            _unknown_kind(about.path, claim) for claim in claims if claim.kind not in NAMES
        ]
        return sorted(findings, key=lambda finding: (finding.line, finding.column))

    def _assess_known(
        self, about: RemoteDocument, first: int, text: str, claims: Sequence[Claim]
    ) -> list[Finding]:
        if not (claims and about.repository and self._clone):
            return []
        locations, path = about.repository
        if not any(map(self._clone.is_at, locations)) or not (history := self._verifier.history):
            return []
        genre = by_path(path, self._project.config) or DocumentType(about.genre)
        lines = dict(enumerate(text.split("\n"), first))
        # By step in history: each claim as it was sent, and with its line number at that step.
        groups: dict[int, dict[Claim, Claim]] = {}
        for claim in claims:
            step, line = self._last_seen(history, path, lines.get(claim.line) or claim.text)
            groups.setdefault(step, {})[claim] = claim._replace(line=line or claim.line)
        findings: list[Finding] = []
        for step, group in groups.items():
            if step == _NOT_IN_HISTORY:
                self._verifier.authorship = _UnseenAuthorship(history, path, self._fork)
                self._checkout.override = path, text
            else:
                self._verifier.authorship = Blame(history, path, step)
                self._checkout.override = path, self._text(history, path, step)
            statements = [DocumentClaim(path, c, genre, about.verified) for c in group.values()]
            try:
                assessed = self._verifier.assess(statements)
            except (ValueError, LookupError, OSError, re.error, TrueloreError):
                return []  # The server sent claims that no real document could make.
            findings += [
                finding._replace(file=about.path, line=claim.line, fixable=False)
                for claim, finding in zip(group, assessed, strict=True)
            ]
        return findings

    def _last_seen(self, history: History, path: str, line: str) -> tuple[int, int]:
        """Return the last step whose version of the document has this line, and its number."""
        for step in history.file_log(path)[0][: -_MAX_VERSIONS - 1 : -1]:
            text = self._text(history, path, step)
            if (start := text.find(line.strip())) >= 0 and line.strip():
                return step, text.count("\n", 0, start) + 1
        return _NOT_IN_HISTORY, 0

    def _text(self, history: History, path: str, step: int) -> str:
        if not (version := history.version(path, step)):
            return ""
        if (key := f"{path} {version}") not in self._texts:
            text = decode_loosely(self._checkout.contents.read_once(path, version))
            self._texts[key] = text.replace("\r\n", "\n").replace("\r", "\n")
        return self._texts[key]

    def close(self) -> None:
        if "_checkout" in self.__dict__:
            self._checkout.close()


def _unknown_kind(path: str, claim: Claim) -> Finding:
    cause = (
        f"this version of truelore does not know claims of the kind {claim.kind[:40]!r}; "
        "upgrade truelore to check it"
    )
    return Finding(path, claim.line, claim.column, claim.kind, claim.text, Verdict.UNCHECKED, cause)
