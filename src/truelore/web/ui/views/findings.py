"""What `check` finds, by document, each with the commit that broke it and its ways out."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import TypeVar

from truelore.core.errors import DocumentError
from truelore.core.findings import Finding
from truelore.core.formatting import pluralize
from truelore.documents.document import Document
from truelore.documents.parsers import is_document
from truelore.project import discovery
from truelore.services import health, provenance
from truelore.services.provenance import CommitSummary
from truelore.verify import baseline
from truelore.verify.check import CheckReport
from truelore.web.ui import components
from truelore.web.ui.components import PAGE_SIZE
from truelore.web.ui.html import Child, Html, join, tag
from truelore.web.ui.request import PageRequest, link_to, view_url
from truelore.web.ui.views import at_risk, corrections

_MAX_IN_REPORT = 1000
_QUOTED_CHARACTERS = 120  # On each side of a reference.
_CHECKING = "Checking the documents against the code and its history…"
# For each `show`: its label, the view that lists it, and what is said meanwhile.
_LISTS = {
    "risk": ("At risk", "risk", "Looking for the passages that describe what changed…"),
    "repairs": ("Repairs", "repairs", "Loading…"),
    "dismissed": ("Dismissed", "dismissed", "Loading…"),
}

_Row = TypeVar("_Row", Finding, baseline.Entry)


def view(request: PageRequest) -> Html:
    show, strict = request.text("show"), request.number("strict")
    _, source, waiting = _LISTS.get(show, ("", "checked", _CHECKING))
    options = (
        ("Broken", link_to("findings"), show not in _LISTS and not strict),
        ("Doubtful too", link_to("findings", strict=1), show not in _LISTS and bool(strict)),
        *((each[0], link_to("findings", show=name), name == show) for name, each in _LISTS.items()),
    )
    listing = view_url(
        source,
        strict=strict,
        at=request.number("at"),
        since=request.text("since"),
        only=request.text("only"),
    )
    return join(
        components.heading("Findings", None, components.switch("Which findings", options)),
        tag("div.rechecking", tag("p", "Rechecking…")),
        tag("div", tag("p.waiting", waiting), data_load=listing, data_rechecks=True),
    )


def link_to_those(references: Sequence[str]) -> str:
    """Lead to the findings about these references, if they fit on one page."""
    only = ",".join(map(corrections.tag_of, references)) if len(references) <= PAGE_SIZE else None
    return link_to("findings", only=only)


def _of_one_chore(request: PageRequest, found: list[Finding]) -> Html:
    back = tag("a", "Back to Health", href=link_to("health"))
    everything = tag("a", "All findings", href=link_to("findings"))
    said = (
        f"This chore has {pluralize(len(found), 'broken reference')}."
        if found
        else "That chore is done."
    )
    summary = tag("p", tag("span", said, data_say=True), " ", back, " · ", everything)
    heading = tag("div.heading", summary, _fix_all(request, found))
    return join(heading, _listed(request, found[:PAGE_SIZE]))


def _fix_all(request: PageRequest, found: list[Finding]) -> Child:
    fixable = sum(finding.fixable for finding in found)
    asks = view_url("fix", strict=request.number("strict"), only=request.text("only"))
    return fixable > 1 and components.button(f"Fix {fixable:,} references…", data_asks=asks)


def _quotes(request: PageRequest, found: Sequence[Finding]) -> dict[Finding, Html]:
    """Return each finding's line, by which a reader tells a false alarm from a real one."""
    quotes = {}
    in_text = (each for each in found if is_document(each.file) and not each.is_about_the_file)
    for path, group in groupby(in_text, lambda each: each.file):
        with suppress(DocumentError, IndexError):  # It has changed since it was checked.
            lines = corrections.shown_lines(request, Document.load(request.project.root, path))
            for finding in group:
                quotes[finding] = _quote(lines[finding.line - 1], finding)
    return quotes


def _quote(line: str, finding: Finding) -> Html:
    at = line.find(finding.text, finding.column - 1)
    start, end = (at, at + len(finding.text)) if at >= 0 else (0, 0)
    before, after = line[:start].lstrip(), line[end:].rstrip()
    return tag(
        "p.reason",
        len(before) > _QUOTED_CHARACTERS and "…",
        before[-_QUOTED_CHARACTERS:],
        at >= 0 and tag("mark", finding.text),
        after[:_QUOTED_CHARACTERS],
        len(after) > _QUOTED_CHARACTERS and "…",
    )


def _listed(request: PageRequest, shown: Sequence[Finding], is_live: bool = True) -> Html:
    commits = provenance.changes(request.project, (each.commit for each in shown if each.commit))
    quotes = _quotes(request, shown) if is_live else {}
    return _by_file(
        shown, lambda each: _finding(each, quotes.get(each), commits, request, is_live), is_live
    )


def checked(request: PageRequest, is_live: bool = True) -> Html:
    strict = request.number("strict")
    report = (
        corrections.report(request) if is_live else health.findings(request.project, request.view)
    )
    found = report.findings
    if request.text("only"):
        return _of_one_chore(request, found)
    notices = join(
        components.notices(report.notices),
        is_live and at_risk.repairs_notice(request),
    )
    if not found:
        title = "Nothing is broken" if report.documents else "There is nothing to check"
        return join(notices, components.empty_state(title, _summary(report, request)))
    first = components.page_start(request.number("at"), len(found))
    shown = found[first : first + (PAGE_SIZE if is_live else _MAX_IN_REPORT)]
    files = _listed(request, shown, is_live)
    if is_live:
        rest = components.pager(
            first, len(found), lambda n: link_to("findings", strict=strict, at=n)
        )
    else:
        more = f"And {len(found) - len(shown):,} more, which the review page lists."
        rest = len(shown) < len(found) and components.notices([more])
    summary = tag(
        "div.heading",
        tag("p", _summary(report, request), data_say=is_live),
        is_live and _fix_all(request, found),
    )
    return join(notices, summary, files, rest)


def _by_file(rows: Sequence[_Row], render: Callable[[_Row], Html], is_live: bool = True) -> Html:
    return join(
        tag(
            "section.card.findings",
            tag("h2" if is_live else "h3", path),
            tag("ul", map(render, group)),
        )
        for path, group in groupby(rows, lambda each: each.file)
    )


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
        sentences.append("What the team has accepted or dismissed is left out.")
    return " ".join(sentences)


def _finding(
    finding: Finding,
    quote: Child,
    commits: Mapping[str, CommitSummary],
    request: PageRequest,
    is_live: bool,
) -> Html:
    commit, evidence = commits.get(finding.commit or ""), finding.evidence
    if commit:  # It is shown on a line of its own.
        evidence = evidence.partition(f" in {commit.id[:7]} (")[0]
    line, text = f"line {finding.line}", request.redactor.text(finding.text)
    href = link_to("document", path=finding.file, line=finding.line)
    what = tag(
        "p.about",
        components.badge("warning", "warn")
        if finding.is_about_the_file
        else components.verdict_badge(finding.verdict),
        text and tag("code.strong", text),
        tag("span.quiet", finding.kind),
        tag("a", line, href=href, data_step=True) if is_live else tag("span.quiet", line),
    )
    if finding.suggestion and finding.suggestion not in evidence:
        evidence += f". {'It is now' if finding.fixable else 'Perhaps'} `{finding.suggestion}`"
    why = tag("p", components.with_code(evidence))
    since = commit and tag("p", "Since ", components.commit_summary(commit))
    return tag(
        "li",
        tag("div", what, quote, why, since),
        is_live and _ways_out(finding, request.number("strict"), f"{text} on {line}"),
    )


def _ways_out(finding: Finding, strict: int, name: str) -> Html:
    def button(label: str, dialog: str) -> Html:
        asks = view_url(dialog, finding=corrections.key(finding), strict=strict)
        return components.button(f"{label}…", data_asks=asks, aria_label=f"{label}: {name}")

    return tag(
        "div.buttons",
        finding.suggestion and button("Fix" if finding.fixable else "Use suggestion", "fix"),
        finding.kind != "unreadable" and button("Edit", "lines"),
        button("Dismiss", "dismiss"),
    )


def dismissed(request: PageRequest) -> Html:
    places = Counter(
        entry
        for entry in baseline.dismissed(request.project.root)
        if discovery.within(entry.file, [request.view.folder])
        and request.redactor.may_read(entry.file)
    )
    if not places:
        advice = "A finding that you dismiss as a false alarm is listed here, with your reason."
        return components.empty_state("Nothing is dismissed", advice)

    def row(entry: baseline.Entry) -> Html:
        text = request.redactor.text(entry.text)
        count: Child = places[entry] > 1 and tag("span.quiet", f"{places[entry]:,} places")
        what = tag("p.about", tag("code.strong", text or entry.file), count)
        button = components.button("Take back", aria_label=f"Take back: {text}", data_step=True)
        return tag(
            "li",
            tag("div", what, tag("p", request.redactor.text(entry.reason))),
            components.form("reopen", {"entry": corrections.key(entry)}, button),
        )

    first = components.page_start(request.number("at"), len(places))
    summary = (
        f"{pluralize(len(places), 'false alarm')}, kept in `{baseline.DEFAULT_PATH}`. "
        "Once that is committed, your team, its agents and CI leave them out too."
    )
    return join(
        tag("div.heading", tag("p", components.message(summary))),
        _by_file(sorted(places)[first : first + PAGE_SIZE], row),
        components.pager(first, len(places), lambda n: link_to("findings", show="dismissed", at=n)),
    )
