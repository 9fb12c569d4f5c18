"""Select the findings that a change introduced, whether it touched the code or the document."""

from collections import Counter
from collections.abc import Hashable
from contextlib import closing

from truelore.core.errors import TrueloreError
from truelore.core.findings import Finding
from truelore.git.runner import Git
from truelore.project.project import Project
from truelore.verify.baseline import identity, without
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


def caused_since(git: Git, traced: list[Finding], base: str) -> list[Finding]:
    """Return the findings whose cause is a commit after `base`, or uncommitted work."""
    is_committed = any(finding.commit for finding in traced)
    later = set(git.run("rev-list", "HEAD", f"^{base}", "--").split() if is_committed else ())
    return [finding for finding in traced if not finding.commit or finding.commit in later]


def _absent_at(checkout: Checkout, findings: list[Finding], strict: bool) -> list[Finding]:
    git, base = checkout.project.git, checkout.commit
    if not (findings and git and base):
        return findings
    files = {finding.file for finding in findings}
    earlier_names = _renamed_since(git, base) if files - checkout.versions.keys() else {}
    names = {earlier_names.get(file, file): file for file in files}
    run = DocumentCheck(checkout, strict, only={finding.text for finding in findings})
    run.add_documents([path for path in checkout.documents if path in names])
    old = (finding._replace(file=names[finding.file]) for finding in run.findings)
    known = Counter[Hashable]((identity(finding), finding.verdict) for finding in old)
    return without(findings, known, lambda finding: (identity(finding), finding.verdict))


def _renamed_since(git: Git, base: str) -> dict[str, str]:
    arguments = ("-z", "-M", "--name-status", "--diff-filter=R", base, "--")
    fields = git.run("diff-index", *arguments).split("\0")
    return dict(zip(fields[2::3], fields[1::3], strict=True))
