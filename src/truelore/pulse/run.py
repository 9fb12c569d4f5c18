"""One pulse, step by step. A step that fails is reported, and the rest go on."""

import os
import posixpath
import re
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from truelore.core.errors import DocumentError, TrueloreError
from truelore.core.findings import Finding, Verdict
from truelore.policies import lint, loader
from truelore.policies.references import ReferenceResolver
from truelore.project import discovery
from truelore.pulse import conflict_proposals, document_cache, staleness, state
from truelore.pulse.edits import apply, index_files
from truelore.pulse.edits.index_descriptions import Descriptions
from truelore.pulse.edits.plan import COMPANY_INFO, EditPlanner
from truelore.pulse.last_modified import REVIEW_DAYS, Age, Ages
from truelore.pulse.result import Outcome
from truelore.pulse.target import REPOSITORY, SYMLINK, PulseTarget, Request

if TYPE_CHECKING:
    from truelore.conflicts.finder import Conflict, Finder


class Pulse:
    def __init__(
        self, garden: PulseTarget, request: Request, finder: Callable[[], "Finder"], dry_run: bool
    ) -> None:
        self._garden, self._request, self._dry_run = garden, request, dry_run
        self._project, self._make_finder = garden.project, finder
        self._outcome = Outcome()
        self._remembered: dict[str, Any] = {}
        self._may_remember = False
        self._pages: dict[str, document_cache.Page] = {}
        self._ages: dict[str, Age] = {}

    def run(self) -> Outcome:
        garden, outcome = self._garden, self._outcome
        if garden.storage == SYMLINK:
            cause = (
                "migration violation: the knowledge folder is behind a symlink, so nothing was "
                "read or written. Keep its contents safe, then replace the link with a real folder"
            )
            outcome.findings.append(
                Finding(garden.scope, 1, 1, "symlink", garden.scope, Verdict.BROKEN, cause)
            )
            return outcome
        if not self._request.is_thorough and self._request.caller != "startwork":
            outcome.notices.append(
                f"The caller {self._request.caller} gets no search for contradictions or orphans"
            )
        self._step("reading the last pulse's notes", self._recall)
        if self._step("reading the documents", self._read):
            tending = EditPlanner(garden, self._files, self._pages)
            self._step("tagging", tending.tag)
            if self._step("dating the documents", self._date):
                self._step("stale marks", lambda: tending.mark(self._ages))
                self._step("the stale list", self._list_stale)
            self._step("indexes", lambda: self._index(tending))
            # What was seen is noted before any edit, so that a killed run leaves no doubt.
            self._step("keeping notes", self._remember)
            self._step("writing", lambda: self._write(tending))
            if self._request.is_thorough:
                self._step("contradictions", self._contradictions)
        self._step("policies", self._policies)
        self._step("keeping notes", self._remember)
        return outcome

    def _step(self, name: str, action: Callable[[], None]) -> bool:
        try:
            action()
        except Exception as error:  # The report is owed whatever went wrong.
            is_expected = isinstance(error, TrueloreError | OSError)
            self._outcome.failures.append(f"{name} failed: {error if is_expected else repr(error)}")
            return False
        return True

    @cached_property
    def _finder(self) -> "Finder":
        return self._make_finder()

    def _note(self, error: DocumentError, kind: str, line: int = 1) -> None:
        self._outcome.findings.append(
            Finding(error.path, line, 1, kind, "", Verdict.UNCHECKED, error.cause)
        )

    def _recall(self) -> None:
        self._remembered = state.load(self._garden, "seen")
        self._may_remember = not self._dry_run  # Notes that could not be read are not overwritten.

    def _remember(self) -> None:
        if self._may_remember:
            state.save(self._garden, "seen", self._remembered)

    def _read(self) -> None:
        garden = self._garden
        if not os.path.isdir(os.path.join(self._project.root, garden.scope)):
            raise TrueloreError(f"{garden.scope} is not a folder; create it, or give --knowledge")
        self._files = garden.files()
        self._versions = garden.documents(self._files)
        self._pages = document_cache.read_all(
            self._project.root, self._versions, self._project.memo
        )
        self._outcome.documents = len(self._pages)
        for path, page in self._pages.items():
            if page.problem:
                self._note(DocumentError(path, page.problem[2]), *page.problem[:2])

    @cached_property
    def _clock(self) -> Ages:
        return Ages(
            self._project, self._garden.storage == REPOSITORY, self._remembered.get("pages", {})
        )

    def _date(self) -> None:
        if self._garden.storage == REPOSITORY and self._project.head.is_shallow:
            advice = "documents may be older than they seem. Run `git fetch --unshallow`"
            self._outcome.notices.append(f"This is a shallow clone, so {advice}")
        for path, page in self._pages.items():
            if page.essence and posixpath.basename(path) != index_files.NAME:
                with suppress(FileNotFoundError):
                    self._ages[path] = self._clock.of(path, page, self._versions[path])
        seen = {path: (self._pages[path].essence, age.edited) for path, age in self._ages.items()}
        self._remember_here("pages", seen)

    def _list_stale(self) -> None:
        outcome, info = self._outcome, posixpath.join(self._garden.scope, COMPANY_INFO)
        outcome.company_info_age = self._ages[info].days if info in self._ages else None
        old = {path: age for path, age in self._ages.items() if age.days > REVIEW_DAYS}
        outcome.stale = staleness.ranked(self._garden, old)
        outcome.findings += [each.as_finding() for each in outcome.stale]

    def _index(self, tending: EditPlanner) -> None:
        before = self._remembered.get("descriptions", {})
        descriptions = Descriptions(
            self._project.root, self._files, self._pages, self._clock, before
        )
        tending.index(self._ages, descriptions)
        self._remember_here("descriptions", descriptions.given)

    def _remember_here(self, name: str, by_path: Mapping[str, object]) -> None:
        """A run in one folder keeps what is known of the others."""
        known, here = self._remembered.get(name, {}), [self._garden.scope]
        others = {path: each for path, each in known.items() if not discovery.within(path, here)}
        self._remembered[name] = {**others, **by_path}

    def _write(self, tending: EditPlanner) -> None:
        outcome, refused = self._outcome, tending.refused
        if self._dry_run:
            outcome.diff = tending.workspace.diff()
            outcome.changed = [name for name, _, _ in tending.workspace.changes()]
        else:
            apply.sweep(self._project.root, self._files)
            outcome.changed, failed = apply.apply(self._garden, tending.workspace)
            refused += failed
        done = set(outcome.changed)
        outcome.tagged, outcome.marked, outcome.cleared, outcome.indexed = (
            [path for path in paths if path in done]
            for paths in (tending.tagged, tending.marked, tending.cleared, tending.indexed)
        )
        outcome.untagged = tending.untagged + len(tending.tagged) - len(outcome.tagged)
        outcome.rows = tending.rows_added, len(tending.rows_removed)
        outcome.notices += [f"{each}, whose file is gone" for each in tending.rows_removed[:100]]
        for error in refused:
            self._note(error, "left-alone")

    def _contradictions(self) -> None:
        from truelore.conflicts.index import Index

        garden, request, outcome = self._garden, self._request, self._outcome
        changed = outcome.changed and not self._dry_run
        versions = garden.documents(garden.files()) if changed else self._versions
        versions = {p: v for p, v in versions.items() if posixpath.basename(p) != index_files.NAME}
        named = set(re.findall(r"[^\s/\"'`(\[]+\.md", " ".join(request.search_results_summary)))
        hits = [path for path in versions if posixpath.basename(path) in named]
        scope = garden.scope
        with closing(Index(conflict_proposals.index_path(self._project, scope))) as index:
            found = self._finder.among(index, self._project.root, versions, hits)
            found = self._finder.with_facts(index, request.discovered_facts) + found
        outcome.judge = self._finder.name
        outcome.contradictions = conflict_proposals.filed(
            self._project,
            found,
            outcome.judge,
            self._clock,
            lambda p: discovery.within(p, [scope]),
            self._dry_run,
        )
        outcome.notices += self._finder.notices
        for each in outcome.contradictions:
            a, b = (each["b"], each["a"]) if each["a"]["date"] is None else (each["a"], each["b"])
            cause = f'contradicts {b["file"]}:{b["line"]}: "{b["text"]}"'
            outcome.findings.append(
                Finding(a["file"], a["line"], 1, "contradiction", a["text"], Verdict.BROKEN, cause)
            )

    def _policies(self) -> None:
        garden, outcome, problems = self._garden, self._outcome, list[DocumentError]()
        own = loader.load(self._project.root, garden.policies, problems)
        outcome.policies = {policy.path: lint.fields(policy) for policy in own}
        outcome.findings += [finding for policy in own for finding in lint.field_findings(policy)]
        for error in problems:
            self._note(error, "unreadable")
        if own:
            self._step("policy references", lambda: self._references(own))
        if self._request.is_thorough and any(policy.is_hard for policy in own):
            self._policy_conflicts(own)

    def _policy_conflicts(self, own: list[loader.Policy]) -> None:
        others = loader.load(self._project.root, self._garden.other_policies, [])
        found = list(lint.conflicts(own, others, self._finder))
        standing = (
            conflict_proposals.filed(
                self._project,
                [conflict for _, _, conflict in found],
                self._finder.name,
                self._clock,
                lambda _: False,
                self._dry_run,
            )
            if found
            else []
        )
        ids = {each["id"] for each in standing}
        self._outcome.findings += [
            _policy_conflict(policy, other, conflict)
            for policy, other, conflict in found
            if conflict_proposals.id_of(conflict) in ids
        ]

    def _references(self, own: list[loader.Policy]) -> None:
        garden, seen = self._garden, set(self._remembered.get("references", ()))
        world = ReferenceResolver(
            self._project.root, garden.home, garden.slug if garden.is_vault else None, seen
        )
        for policy in own:
            references = world.references(policy)
            seen.update(each.key for each in references if each.exists)
            self._outcome.findings += lint.stale_references(policy, references)
            if self._request.is_thorough:
                self._outcome.findings += lint.orphaned(policy, references, world)
        self._remembered["references"] = sorted(seen)


def _policy_conflict(policy: loader.Policy, other: loader.Policy, conflict: "Conflict") -> Finding:
    ours, theirs = sorted((conflict.a, conflict.b), key=lambda side: side.file != policy.path)
    cause = (
        f"potential conflict: {policy.scope} {policy.title} vs {other.scope} {other.title} "
        f'({theirs.file}:{theirs.line}: "{theirs.text}")'
    )
    return Finding(ours.file, ours.line, 1, "policy-conflict", ours.text, Verdict.BROKEN, cause)
