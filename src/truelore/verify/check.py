"""Find what a project's documents say that is no longer true."""

import marshal
import os
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

from truelore.core import knowledge
from truelore.core.cache import digest
from truelore.core.files import stamp
from truelore.core.findings import Finding, Verdict
from truelore.core.project import Project
from truelore.verify.checkout import Checkout


class Report(NamedTuple):
    findings: list[Finding]
    documents: int  # How many were checked,
    skipped: int  # and how many were passed over as records, fixtures or templates.
    notices: list[str]

    @property
    def broken(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict is Verdict.BROKEN]


def check(project: Project, scopes: Sequence[str] = ("",), strict: bool = False) -> Report:
    """Return what is broken under `scopes`; if `strict`, also whatever else does not hold."""
    git = project.git
    branches = (
        git.start("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes")
        if git
        else None
    )
    with closing(Checkout(project)) as checkout:
        refs = git.finish(branches) if git and branches else ""
        key, tag = f"report {strict} {list(scopes)}", _fingerprint(checkout, refs)
        stored = project.memo.get(key, tag)
        if stored and all(
            os.path.exists(f"{project.root}/{path}") is was for path, was in stored[1].items()
        ):
            findings, documents, skipped = stored[0]
            findings = [Finding._make((*row[:5], Verdict(row[5]), *row[6:])) for row in findings]
        else:
            from truelore.verify.survey import survey

            paths = [path for path in checkout.documents if knowledge.within(path, scopes)]
            findings, documents = survey(checkout, paths, strict)
            skipped = len(paths) - documents
            rows = [(*finding[:5], str(finding.verdict), *finding[6:]) for finding in findings]
            project.memo.put(key, ((rows, documents, skipped), checkout.disk_probes), tag)
        return Report(findings, documents, skipped, _limits(checkout))


def _fingerprint(checkout: Checkout, refs: str) -> str:
    """Return a hash of all that a report depends on."""
    project, head = checkout.project, checkout.project.head
    git_folder = os.path.dirname(head.shallow_file)
    stamps = (
        [stamp(f"{git_folder}/{name}") for name in ("shallow", "info/exclude", "config")]
        if project.git
        else []
    )
    files = checkout.versions, checkout.submodule_files, sorted(checkout.files.submodules)
    state: tuple[Any, ...] = (*files, tuple(project.config), head.commit, refs, stamps)
    return digest(marshal.dumps(state, 2))  # Later versions depend on object identity.


def _limits(checkout: Checkout) -> list[str]:
    """Say what this run could not know."""
    project, notices = checkout.project, []
    if not project.git:
        notices.append(
            "This folder has no git history, so only plain errors, such as dead links, can be found."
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
    absent = sorted(
        folder for folder in checkout.files.submodules if not checkout.is_checked_out(folder)
    )
    if absent:
        notices.append(
            f"References into {', '.join(absent[:5])} are left unchecked. "
            "Run `git submodule update --init` to check them."
        )
    return notices
