"""What `check` finds, by document, each with the commit that broke it."""

from collections.abc import Mapping
from itertools import groupby

from truelore.core.errors import TrueloreError
from truelore.core.findings import Finding
from truelore.core.formatting import pluralize
from truelore.services import health, provenance
from truelore.services.provenance import CommitSummary
from truelore.text import secrets
from truelore.verify import autofix
from truelore.verify.check import CheckReport
from truelore.web.ui import components
from truelore.web.ui.components import PAGE_SIZE
from truelore.web.ui.html import Child, Html, join, tag
from truelore.web.ui.request import ActionResult, PageRequest, link_to, view_url

_MAX_IN_REPORT = 1000


def view(request: PageRequest) -> Html:
    strict = request.number("strict")
    options = (
        ("Broken", link_to("findings"), not strict),
        ("Doubtful too", link_to("findings", strict=1), bool(strict)),
    )
    listing = view_url("checked", strict=strict, at=request.number("at"))
    return join(
        components.heading("Findings", None, components.switch("Which findings", options)),
        components.deferred(listing, "Checking the documents against the code and its history…"),
    )


def checked(request: PageRequest, is_live: bool = True) -> Html:
    strict = request.number("strict")
    report = health.findings(request.project, request.view, bool(strict))
    found, notices = report.findings, components.notices(report.notices)
    if not found:
        title = "Nothing is broken" if report.documents else "There is nothing to check"
        return join(notices, components.empty_state(title, _summary(report, request)))
    at = min(request.number("at"), len(found) - 1)
    first = at - at % PAGE_SIZE
    shown = found[first : first + (PAGE_SIZE if is_live else _MAX_IN_REPORT)]
    commits = provenance.changes(request.project, (each.commit for each in shown if each.commit))
    files = (
        tag(
            "section.card.findings",
            tag("h2" if is_live else "h3", path),
            tag("ul", (_finding(each, commits, is_live) for each in group)),
        )
        for path, group in groupby(shown, lambda finding: finding.file)
    )
    if is_live:
        rest = components.pager(
            first, len(found), lambda n: link_to("findings", strict=strict, at=n)
        )
    else:
        more = f"And {len(found) - len(shown):,} more, which `truelore check` lists."
        rest = len(shown) < len(found) and components.notices([more])
    summary = tag(
        "div.heading",
        tag("p", _summary(report, request), data_say=is_live),
        is_live and _fix_all(found),
    )
    return join(notices, summary, files, rest)


def _summary(report: CheckReport, request: PageRequest) -> str:
    broken = len(report.broken)
    if not report.documents and not report.skipped:
        return "There are no Markdown documents here."
    others = len(report.findings) - broken
    sentences = []
    if broken:
        sentences.append(f"{pluralize(broken, 'broken reference')}.")
    if others:
        sentences.append(f"{pluralize(others, 'other finding' if broken else 'finding')}.")
    sentences.append(f"Checked {pluralize(report.documents, 'document')}.")
    if report.skipped:
        sentences.append(f"Skipped {report.skipped:,} as records or templates.")
    if health.has_baseline(request.project):
        sentences.append("What the baseline accepts is left out.")
    return " ".join(sentences)


def _finding(finding: Finding, commits: Mapping[str, CommitSummary], is_live: bool) -> Html:
    commit, evidence = commits.get(finding.commit or ""), finding.evidence
    if commit:  # It is shown on a line of its own.
        evidence = evidence.partition(f" in {commit.id[:7]} (")[0]
    line = f"line {finding.line}"
    href = link_to("document", path=finding.file, line=finding.line)
    what = tag(
        "p.about",
        components.badge("warning", "warn")
        if finding.is_about_the_file
        else components.verdict_badge(finding.verdict),
        finding.text and tag("code.strong", secrets.redact(finding.text)),
        tag("span.quiet", finding.kind),
        tag("a", line, href=href, data_step=True) if is_live else tag("span.quiet", line),
    )
    if finding.suggestion and finding.suggestion not in evidence:
        evidence += f". {'It is now' if finding.fixable else 'Perhaps'} `{finding.suggestion}`"
    why = tag("p", components.message(evidence))
    given = {"file": finding.file, "line": str(finding.line), "text": finding.text}
    label = f"Fix {finding.text} on {line}"
    repair = (
        is_live
        and finding.fixable
        and components.form("fix", given, components.button("Fix", aria_label=label))
    )
    return tag(
        "li",
        tag("div", what, why, commit and tag("p", "Since ", components.commit_summary(commit))),
        repair,
    )


def _fix_all(found: list[Finding]) -> Child:
    fixable = [finding for finding in found if finding.fixable]
    if len(fixable) < 2:
        return None
    title = f"Fix {pluralize(len(fixable), 'reference')}"
    files = pluralize(len({finding.file for finding in fixable}), "document")
    warning = f"This writes the new names into {files}, as `truelore check --fix` does."
    return join(
        components.button(f"{title}…", data_opens="fix"),
        components.dialog("fix", title, "fix", {}, tag("p", components.message(warning))),
    )


def fix(request: PageRequest) -> ActionResult:
    """Repair one finding, or all. The new names come from a fresh check, never from the request."""
    found = health.findings(request.project, request.view).findings
    wanted = request.text("file"), request.number("line"), request.text("text")
    chosen = [f for f in found if not wanted[0] or (f.file, f.line, f.text) == wanted]
    fixed, _, failures = autofix.apply(request.project, chosen, write=True)
    failed = "".join(f" Not fixed: {failure}." for failure in failures[:3])
    if not fixed:
        raise TrueloreError(failed.strip() or "That no longer needs this fix. Nothing was changed.")
    return ActionResult(f"Fixed {pluralize(len(fixed), 'reference')}.{failed}")
