"""Verdicts on a server's passages, of whose documents the checkout has any version, or none."""

import re
from collections.abc import Sequence
from functools import cached_property

from truelore.core.encoding import decode_loosely
from truelore.core.errors import TrueloreError
from truelore.core.findings import Claim, Finding, Verdict
from truelore.project.project import Project
from truelore.retrieval.remote.protocol import About
from truelore.retrieval.remote.repositories import Clone
from truelore.verify.code.checkout import Checkout
from truelore.verify.filters.document_type import DocumentType, by_path
from truelore.verify.history.blame import Authorship
from truelore.verify.history.history import History
from truelore.verify.kinds.base import Resolution
from truelore.verify.verifier import Statement, Verifier

_MAX_VERSIONS = 50
_NEVER = -1  # The step of a line that the checkout's history does not have.


class _Checkout(Checkout):
    """What excuses a claim is read in the version of the document that makes it."""

    borrowed = "", ""  # A path, and its text.

    def text(self, path: str) -> str:
        return self.borrowed[1] if path == self.borrowed[0] else super().text(path)


class _Unseen(Authorship):
    """A line that never reached this checkout can only have been broken since the two parted."""

    def __init__(self, history: History, path: str, fork: str | None) -> None:
        super().__init__(history, path, _NEVER)
        commits = history.timeline.commits
        self._steps = [commits.index(fork)] if fork and fork in commits else []

    def moments(self, claim: Claim) -> list[int]:
        return self._steps


class _Verifier(Verifier):
    written: Authorship | None = None  # Of the statements at hand.

    def _authorship(self, past: History, document: str) -> Authorship:
        assert self.written
        return self.written

    def _never_held(self, statement: Statement, now: Resolution, thorough: bool) -> Finding | None:
        finding = super()._never_held(statement, now, thorough)
        if finding and finding.verdict is not Verdict.ELSEWHERE and type(self.written) is _Unseen:
            cause = "not found, but this checkout may be older than the passage"
            return statement.finding(Verdict.UNCHECKED, cause)
        return finding


class Judging:
    """Close it after use."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._texts: dict[str, str] = {}

    @cached_property
    def _clone(self) -> Clone | None:
        return Clone(self._project.git) if self._project.git else None

    @cached_property
    def _checkout(self) -> _Checkout:
        return _Checkout(self._project)

    @cached_property
    def _verifier(self) -> _Verifier:
        return _Verifier(self._checkout)

    @cached_property
    def _fork(self) -> str | None:
        return self._clone.fork_point() if self._clone else None

    def assess(self, about: About, first: int, text: str, claims: Sequence[Claim]) -> list[Finding]:
        """Judge the `text` that starts at line `first`, if it speaks of this repository."""
        home = about.home
        claims = [claim for claim in claims if not claim.name.startswith("#")]  # Within itself.
        if not (home and claims and self._clone and any(map(self._clone.is_at, home.locations))):
            return []
        if not (past := self._verifier.history):
            return []
        genre = by_path(home.path, self._project.config) or DocumentType(about.genre)
        lines, groups = dict(enumerate(text.split("\n"), first)), dict[int, dict[Claim, Claim]]()
        for claim in claims:
            step, line = self._last_seen(past, home.path, lines.get(claim.line) or claim.text)
            groups.setdefault(step, {})[claim] = claim._replace(line=line or claim.line)
        findings: list[Finding] = []
        for step, group in groups.items():
            if step == _NEVER:
                self._verifier.written = _Unseen(past, home.path, self._fork)
                self._checkout.borrowed = home.path, text
            else:
                self._verifier.written = Authorship(past, home.path, step)
                self._checkout.borrowed = home.path, self._text(past, home.path, step)
            statements = [Statement(home.path, c, genre, about.verified) for c in group.values()]
            try:
                assessed = self._verifier.assess(statements)
            except (ValueError, LookupError, OSError, re.error, TrueloreError):
                return []  # No document makes such claims.
            findings += [
                finding._replace(file=about.path, line=claim.line, fixable=False)
                for claim, finding in zip(group, assessed, strict=True)
            ]
        return sorted(findings, key=lambda finding: (finding.line, finding.column))

    def _last_seen(self, past: History, path: str, line: str) -> tuple[int, int]:
        """Return the last step whose version of the document has this line, and its number."""
        for step in past.life(path)[0][: -_MAX_VERSIONS - 1 : -1]:
            text = self._text(past, path, step)
            if (start := text.find(line.strip())) >= 0 and line.strip():
                return step, text.count("\n", 0, start) + 1
        return _NEVER, 0

    def _text(self, past: History, path: str, step: int) -> str:
        if not (version := past.version(path, step)):
            return ""
        if (key := f"{path} {version}") not in self._texts:
            text = decode_loosely(self._checkout.contents.read_once(path, version))
            self._texts[key] = text.replace("\r\n", "\n").replace("\r", "\n")
        return self._texts[key]

    def close(self) -> None:
        if "_checkout" in self.__dict__:
            self._checkout.close()
