"""Find what a project's documents say that is no longer true, and cache the report."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

from truelore.core.findings import Finding, Verdict
from truelore.project import discovery
from truelore.project.project import Project
from truelore.verify.coverage import Coverage

if TYPE_CHECKING:
    from truelore.verify.change import Change
    from truelore.verify.check_documents import DocumentCheck
    from truelore.verify.code.checkout import Checkout
    from truelore.verify.last_check import LastCheck


class CheckReport(NamedTuple):
    findings: list[Finding]
    documents: int  # How many were checked,
    skipped: int  # and how many were skipped as records, fixtures or templates.
    notices: list[str]
    coverage: Coverage = Coverage()
    # For a finding's place: the thing or folder that went, and the change in which it did.
    causes: Mapping[tuple[str, int, int], tuple[str, str]] = {}
    unaffected: Set[tuple[str, int, int]] = frozenset()  # The places of findings known to be old.

    @property
    def broken(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict is Verdict.BROKEN]

    def group_of(self, finding: Finding) -> str | None:
        """Return a name that the findings with one cause share."""
        if cause := self.causes.get(finding[:3]):
            return f"{(finding.commit or 'uncommitted')[:12]}:{cause[0]}"
        page = finding.file if finding.text.startswith("#") else ""
        return None if finding.is_about_the_file else f"{page}{finding.text}: {finding.evidence}"

    def plus(self, other: "CheckReport") -> "CheckReport":
        """Return one report on the files of both."""
        return CheckReport(
            sorted([*self.findings, *other.findings], key=lambda finding: finding[:6]),
            self.documents + other.documents,
            self.skipped + other.skipped,
            [*self.notices, *other.notices],
            self.coverage.plus(other.coverage),
            {**self.causes, **other.causes},
        )

    def as_json(self) -> dict[str, Any]:
        groups = list(map(self.group_of, self.findings))
        sizes = Counter(filter(None, groups))
        findings = [
            finding.as_json() | ({"group": group} if sizes[group or ""] > 1 else {})
            for finding, group in zip(self.findings, groups, strict=True)
        ]
        counts = {"documents": self.documents, "skipped": self.skipped}
        return {"findings": findings, **counts, "notices": self.notices, **self.coverage.as_json()}


# The paths that were probed on disk, then a report without its notices, as plain data.
_Stored = tuple[Any, ...]


def check(
    project: Project, scopes: Sequence[str] = ("",), strict: bool = False, base: str | None = None
) -> CheckReport:
    """Return what is broken under `scopes`; if `strict`, also whatever else does not hold.

    Given the commit `base`, claims that no change since then can have affected may keep the
    verdicts of the last run.
    """
    key = f"{strict} {list(scopes)}"
    is_partial = base and not _fresh(project, f"report {key}")
    name = f"report {key} since {base}" if is_partial else f"report {key}"
    report = _cached(project, name, lambda: _check_documents(project, scopes, strict, base))
    return report._replace(notices=_notices(project))


def check_change(project: Project, base: str) -> CheckReport | None:
    """As `check` of everything, if the last check's verdicts can be reused. Else return None."""
    from truelore.verify.code.checkout import Checkout
    from truelore.verify.last_check import LastCheck

    with closing(Checkout(project)) as checkout:
        last = LastCheck(checkout, ("",), strict=False)
        change = last.change_since(base)
        return _report(_check_after(checkout, last, change, ("",), False)) if change else None


def check_settings(project: Project, scopes: Sequence[str], strict: bool) -> CheckReport:
    """As `check`, for the scripts that agents' settings run."""
    name = f"settings report {strict} {list(scopes)}"
    return _cached(project, name, lambda: _check_settings(project, scopes, strict))


def check_memory(project: Project, strict: bool) -> CheckReport:
    """As `check`, for agents' memory of this project. It is not cached."""
    from truelore.verify.agents import memory_check

    run = memory_check.run(project, strict)
    report = _report(_stored(run, run.coverage))
    if not (report.documents or report.skipped):
        report.notices.append("No agent keeps memory files for this project on this machine.")
    return report


def _fresh(project: Project, name: str) -> _Stored | None:
    stored: _Stored | None = project.memo.get(name, project.fingerprint)
    # What git ignores is outside the fingerprint, so the paths that were probed are stored too.
    probes = stored[0].items() if stored else ()
    return (
        None if any(os.path.exists(f"{project.root}/{p}") != was for p, was in probes) else stored
    )


def _cached(project: Project, name: str, compute: Callable[[], _Stored]) -> CheckReport:
    if not (stored := _fresh(project, name)):
        project.memo.put(name, stored := compute(), project.fingerprint)
    return _report(stored)


def _stored(run: "DocumentCheck", coverage: Coverage) -> _Stored:
    rows = [finding.as_row() for finding in run.findings]
    return run.checkout.disk_probes, rows, run.documents, tuple(coverage), run.causes, run.kept


def _report(stored: _Stored) -> CheckReport:
    _, rows, documents, counts, causes, kept = stored
    findings, coverage = list(map(Finding.from_row, rows)), Coverage(*counts)
    return CheckReport(
        findings, documents, len(coverage.skipped_documents), [], coverage, causes, kept
    )


def _check_documents(
    project: Project, scopes: Sequence[str], strict: bool, base: str | None = None
) -> _Stored:
    # Imported late, since a hook usually finds the report in the cache.
    from truelore.verify.code.checkout import Checkout
    from truelore.verify.last_check import LastCheck

    with closing(Checkout(project)) as checkout:
        last = LastCheck(checkout, scopes, strict)
        change = last.change_since(base) if base else None
        return _check_after(checkout, last, change, scopes, strict)


def _check_after(
    checkout: "Checkout",
    last: "LastCheck",
    change: "Change | None",
    scopes: Sequence[str],
    strict: bool,
) -> _Stored:
    from truelore.verify import unsupported
    from truelore.verify.check_documents import DocumentCheck

    run = DocumentCheck(checkout, strict)
    run.add_documents([p for p in checkout.documents if discovery.within(p, scopes)], change)
    last.complete(run, change)
    coverage = run.coverage._replace(
        unread_documents=unsupported.documents(checkout, scopes),
        unparsed_languages=unsupported.languages(checkout),
    )
    return _stored(run, coverage)


def _check_settings(project: Project, scopes: Sequence[str], strict: bool) -> _Stored:
    from truelore.verify.agents import scripts
    from truelore.verify.check_documents import DocumentCheck
    from truelore.verify.code.checkout import Checkout

    with closing(Checkout(project)) as checkout:
        run = DocumentCheck(checkout, strict)
        for path in scripts.settings_files(checkout):
            if discovery.within(path, scopes):
                run.add_settings(path)
    return _stored(run, run.coverage)


def _notices(project: Project) -> list[str]:
    """Say what this run could not know."""
    notices = []
    if not project.git:
        notices.append(
            "This folder has no git history, so only plain errors, "
            "such as dead links, can be found."
        )
    elif project.head.is_shallow:
        notices.append(
            "This is a shallow clone: names removed before its first commit cannot be told from "
            "examples, and are left unchecked. Run `git fetch --unshallow` to check them."
        )
    elif project.lacks_objects:
        notices.append(
            "This clone lacks some old files, so claims that need them are left unchecked. "
            "Clone without --filter to check them."
        )
    absent = sorted(f for f in project.files.submodules if not project.is_checked_out(f))
    if absent:
        notices.append(
            f"References into {', '.join(absent[:5])} are left unchecked. "
            "Run `git submodule update --init` to check them."
        )
    return notices
