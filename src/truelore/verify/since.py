"""Select the findings that a change introduced, whether it touched the code or the document."""

import re
from collections import Counter
from contextlib import closing, suppress
from itertools import groupby

from truelore.core.errors import TrueloreError
from truelore.core.findings import Finding
from truelore.git import staging
from truelore.git.process import GitError
from truelore.git.runner import Git
from truelore.project.project import Project
from truelore.verify.agents import scripts
from truelore.verify.baseline import identity
from truelore.verify.check_documents import DocumentCheck
from truelore.verify.code.checkout import Checkout
from truelore.verify.history import causes


def base_commit(project: Project, revision: str) -> str | None:
    """Return the merge base with `revision`, whose later commits are not part of this change.

    Before the first commit, everything is new since HEAD, and the result is None.
    """
    git, head = project.git, project.head
    if git and not head.commit and revision == "HEAD":
        return None
    if not git or not head.commit:
        raise TrueloreError(
            f"cannot compare with {revision}: this folder has no git history. Run without --since."
        )
    commit = git.commit_id(revision)
    base = git.run("merge-base", commit, head.commit).strip() if commit else ""
    if base:
        return base
    if head.is_shallow:
        raise TrueloreError(
            f"cannot compare with {revision}: this shallow clone does not reach it.\n"
            "Nothing was changed. Run `git fetch --unshallow`, then try again."
        )
    cause = (
        "it shares no history with HEAD" if commit else "git knows no such branch, tag or commit"
    )
    raise TrueloreError(f"cannot compare with {revision}: {cause}. Check the name, or fetch it.")


def introduced_since(
    project: Project, findings: list[Finding], base: str, strict: bool
) -> list[Finding]:
    """Return the findings that a check of the commit `base` would not have given."""
    if not findings or not project.git:
        return findings
    with closing(Checkout(project, base)) as checkout:
        versions = project.files.versions
        edited = {f.file for f in findings if checkout.versions.get(f.file) != versions.get(f.file)}
        # In a document that is as it was, a finding is as new as the change that it names.
        dated = [f for f in findings if f.file not in edited and causes.is_traced(f)]
        others = [f for f in findings if f.file in edited or not causes.is_traced(f)]
        new = {*caused_since(project.git, dated, base), *_absent_at(checkout, others, strict)}
    return [finding for finding in findings if finding in new]


def _commits_since(git: Git, base: str) -> set[str]:
    return set(git.run("rev-list", "HEAD", f"^{base}", "--").split())


def caused_since(git: Git, traced: list[Finding], base: str) -> list[Finding]:
    """Return the findings whose cause is a commit after `base`, or uncommitted work."""
    is_committed = any(finding.commit for finding in traced)
    later = _commits_since(git, base) if is_committed else set()
    return [finding for finding in traced if not finding.commit or finding.commit in later]


def lines_written_since(
    git: Git, places: list[tuple[str, int]], base: str
) -> dict[tuple[str, int], str]:
    """Return the commit after `base` that wrote each line of a file, where one did."""
    later, written = _commits_since(git, base), dict[tuple[str, int], str]()
    for file, group in groupby(sorted(places), key=lambda place: place[0]):
        lines = [f"-L{line},{line}" for _, line in group]
        with suppress(GitError):  # The file may not be committed.
            blamed = git.run("blame", "--porcelain", *lines, f"^{base}", "--", file)
            headers = re.findall(r"(?m)^([0-9a-f]{40,}) \d+ (\d+)", blamed)
            written |= {(file, int(line)): commit for commit, line in headers if commit in later}
    return written


def not_merged_in(project: Project, findings: list[Finding], strict: bool) -> list[Finding]:
    """Leave out the findings that a merge in progress only takes over from its other side."""
    for commit in staging.merge_heads(project.root) if findings else ():
        with closing(Checkout(project, commit)) as checkout:
            findings = _absent_at(checkout, findings, strict)
    return findings


def _absent_at(checkout: Checkout, findings: list[Finding], strict: bool) -> list[Finding]:
    git, base = checkout.project.git, checkout.commit
    if not (findings and git and base):
        return findings
    files = {finding.file for finding in findings}
    has_new, is_staged = files - checkout.versions.keys(), checkout.project.files.is_staged
    earlier_names = _renamed_since(git, base, is_staged) if has_new else {}
    names = {earlier_names.get(file, file): file for file in files}
    run = DocumentCheck(checkout, strict, only={finding.text for finding in findings})
    run.add_documents([path for path in checkout.documents if path in names])
    for path in names.keys() & scripts.settings_files(checkout):
        run.add_settings(path)
    old = (finding._replace(file=names[finding.file]) for finding in run.findings)
    known, new = Counter((identity(finding), finding.verdict) for finding in old), []
    for finding in findings:  # One more copy of a known finding is new.
        known[key := (identity(finding), finding.verdict)] -= 1
        if known[key] < 0:
            new.append(finding)
    return new


def _renamed_since(git: Git, base: str, is_staged: bool) -> dict[str, str]:
    arguments = ("-z", "-M", "--name-status", "--diff-filter=R", base, "--")
    fields = git.run("diff-index", *(["--cached"] if is_staged else []), *arguments).split("\0")
    return dict(zip(fields[2::3], fields[1::3], strict=True))
