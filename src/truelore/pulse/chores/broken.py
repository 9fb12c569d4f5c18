"""Chores from `check`: one for each cause, however many lines it broke."""

from collections import defaultdict

from truelore.core.findings import Finding
from truelore.core.formatting import pluralize
from truelore.pulse.chores.chore import Chore, Chores, Kind, command, path_argument
from truelore.verify.check import CheckReport
from truelore.verify.filters import document_type

_MAX_PATHS = 3


def chores(report: CheckReport) -> Chores:
    causes: dict[object, list[Finding]] = defaultdict(list)
    for finding in report.broken:
        causes[report.group_of(finding) or finding].append(finding)
    repairs: dict[object, list[Finding]] = defaultdict(list)
    for group in causes.values():  # All that one commit broke in one place is one piece of work.
        first = min(group, key=_audience)
        repairs[(first.commit or first, first.file, first.fixable)] += group
    groups = [sorted(group, key=_audience) for group in repairs.values()]
    # A commit that broke it is stronger evidence than a name that was never found.
    groups.sort(key=lambda group: (_audience(group[0]), not group[0].commit, -len(group)))
    unchecked = report.coverage.unchecked_claims
    left = [f"{unchecked:,} references that the code can neither confirm nor refute."]
    left = left if unchecked > 1 else []
    if unread := len(report.coverage.unread_documents):
        left.append(f"{pluralize(unread, 'document')} in formats that truelore does not read.")
    if faulty := {each.file for each in report.findings if each.is_about_the_file}:
        left.append(f"Parts of {pluralize(len(faulty), 'faulty file')}. See `truelore check`.")
    return Chores(list(map(_chore, groups)), [*left, *report.notices])


def _audience(finding: Finding) -> int:
    """Every agent believes an instruction file, and every newcomer the first README."""
    if document_type.is_agent_file(finding.file):
        return 0
    return 1 if "/" not in finding.file and document_type.is_readme(finding.file) else 2


def _chore(group: list[Finding]) -> Chore:
    first, files = group[0], list(dict.fromkeys(each.file for each in group))
    named = files if len(files) <= _MAX_PATHS else []
    evidence = first.evidence
    if first.suggestion and first.suggestion not in evidence:
        evidence += f"; perhaps {first.suggestion}"
    return Chore(
        Kind.BROKEN,
        f"Repair the broken {first.kind} `{first.text}`",
        first.file,
        first.line,
        evidence,
        command("check", *(["--fix"] if first.fixable else []), *map(path_argument, named)),
        len(group),
        first.commit,
        mentions=named,
        references=list(dict.fromkeys(each.text for each in group)),
    )
