"""Select the findings that a change introduced, whether it touched the code or the document."""

from collections import Counter
from collections.abc import Hashable
from contextlib import closing

from truelore.core.errors import TrueloreError
from truelore.core.findings import Finding
from truelore.git.runner import Git
from truelore.project.project import Project
from truelore.verify.baseline import identity, without
from truelore.verify.check_documents import check_documents
from truelore.verify.code.checkout import Checkout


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
    files = {finding.file for finding in findings}
    earlier_names = _renamed_since(project.git, base)
    names = {earlier_names.get(file, file): file for file in files}
    with closing(Checkout(project, base)) as checkout:
        old, _ = check_documents(
            checkout, [path for path in checkout.documents if path in names], strict
        )
    known = Counter[Hashable]((identity(f._replace(file=names[f.file])), f.verdict) for f in old)
    return without(findings, known, lambda finding: (identity(finding), finding.verdict))


def _renamed_since(git: Git, base: str) -> dict[str, str]:
    arguments = ("-z", "-M", "--name-status", "--diff-filter=R", base, "--")
    fields = git.run("diff-index", *arguments).split("\0")
    return dict(zip(fields[2::3], fields[1::3], strict=True))
