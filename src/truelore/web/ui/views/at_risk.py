"""What `check` cannot decide: the passages that `impact` ranks, and the repairs from `audit`."""

from truelore.audit.handler import repair_of
from truelore.audit.repair import KIND
from truelore.capture.compound.commits import TRUNKS
from truelore.core.formatting import pluralize
from truelore.impact.ranking import AffectedPassage
from truelore.project import discovery
from truelore.project.project import Project
from truelore.review.accept_and_undo import ReviewService
from truelore.review.changeset import Changeset
from truelore.review.inbox import InboxItem
from truelore.services import impact
from truelore.services.review_handlers import open_review_service
from truelore.web.ui import components
from truelore.web.ui.components import PAGE_SIZE
from truelore.web.ui.html import Child, Html, join, tag
from truelore.web.ui.request import PageRequest, link_to, view_url
from truelore.web.ui.views import diffs, inbox, proposal

_PASSAGES = 10
_PERIODS = {
    "": "Uncommitted work",
    "commit": "With the last commit",
    "branch": "This branch",
    "week": "The last 7 days",
}


def _starts(project: Project) -> dict[str, str]:
    """Return the commit at which each period starts, for those that this clone can show."""
    git, head = project.git, project.head.commit
    if not (git and head):
        return {"": "HEAD"}
    trunk = next(filter(None, map(git.commit_id, TRUNKS)), None)
    earlier = {
        "commit": git.commit_id(f"{head}~"),
        "branch": trunk and git.run("merge-base", trunk, head).strip(),
        "week": git.run("rev-list", "-1", "--first-parent", "--before=7.days", head, "--").strip(),
    }
    return {"": head} | {name: start for name, start in earlier.items() if start and start != head}


def passages(request: PageRequest) -> Html:
    project = request.project
    if not project.git:
        advice = "This folder has no git history, so there is no change to follow."
        return components.empty_state("Nothing is at risk", advice)
    starts = _starts(project)
    since = request.text("since") if request.text("since") in starts else ""
    found = impact.run(
        project, request.view.access, starts[since], _PASSAGES, [request.view.folder]
    )
    periods = components.switch(
        "Which changes",
        ((_PERIODS[n], link_to("findings", show="risk", since=n), n == since) for n in starts),
    )
    changed = f"{pluralize(found.files, 'file')} of code changed."
    if found.passages:
        summary = f"{changed} These passages describe that code most closely. Most will still hold."
        rows = tag("ul", (_passage(each, request) for each in found.passages))
        content = join(tag("p.summary", summary, data_say=True), tag("div.card.findings", rows))
    else:
        advice = f"{changed} No passage describes that." if found.files else "No code changed."
        content = components.empty_state("Nothing is at risk", advice)
    notices = components.notices(found.notices)
    return join(tag("div.heading", periods), notices, content)


def _passage(passage: AffectedPassage, request: PageRequest) -> Html:
    path, redact = passage.file, request.redactor.text
    href = link_to("document", path=path, line=passage.closest_line)
    about = tag(
        "p.about",
        tag("a.place", f"{path}:{passage.line}-{passage.end_line}", href=href, data_step=True),
        tag("span.strong", redact(passage.heading, path)),
        passage.is_edited and components.badge("already edited"),
    )
    quote = tag("p.reason", components.with_code(redact(passage.closest_text, path)))
    why = tag("p.quiet", components.with_code(redact(f"It {passage.reason}.")))
    asks = view_url("lines", path=path, line=passage.line, end=passage.end_line)
    label = f"Edit: {path}, line {passage.line}"
    edit = components.button("Edit…", data_asks=asks, aria_label=label)
    return tag("li", tag("div", about, quote, why), tag("div.buttons", edit))


def _waiting(request: PageRequest, service: ReviewService) -> list[InboxItem]:
    repairs = (item for item in service.pending() if item.proposal.kind == KIND)
    folder = [request.view.folder]
    within = (item for item in repairs if discovery.within(repair_of(item.proposal).file, folder))
    return sorted(within, key=lambda item: repair_of(item.proposal)[:2])


def repairs_notice(request: PageRequest) -> Child:
    with open_review_service(request.project, request.redactor.reader) as service:
        count = len(_waiting(request, service))
    link = tag("a", f"See {pluralize(count, 'repair')}", href=link_to("findings", show="repairs"))
    return count > 0 and tag("p.notice", "An audit found sentences that may be false. ", link)


def repairs(request: PageRequest) -> Html:
    with open_review_service(request.project, request.redactor.reader) as service:
        if not (items := _waiting(request, service)):
            advice = (
                "In an audit, a language model reads passages beside the code, and offers new "
                "words for those that are false. Ask your coding agent to audit the documents."
            )
            return components.empty_state("No repair waits", advice)
        first = components.page_start(request.number("at"), len(items))
        rows = [_repair(item, service, request) for item in items[first : first + PAGE_SIZE]]
    summary = f"{pluralize(len(items), 'repair')} from a language model, which can be wrong."
    return join(
        tag("p.summary", summary, data_say=True),
        tag("div.card.findings.repairs", tag("ul", rows)),
        components.pager(first, len(items), lambda n: link_to("findings", show="repairs", at=n)),
    )


def _repair(item: InboxItem, service: ReviewService, request: PageRequest) -> Html:
    made, redactor = item.proposal, request.redactor
    repair, changeset = repair_of(made), Changeset(request.project.root)
    preview = service.preview(item, changeset)
    place, href = (
        f"{repair.file}:{repair.line}",
        link_to("document", path=repair.file, line=repair.line),
    )
    code = (
        tag(
            "p",
            tag("span.quiet", "Removed from " if each.kind == "removed" else "In "),
            proposal.source(each),
            ": ",
            tag("code", redactor.text(each.quote, each.source)),
        )
        for each in made.evidence
        if each.kind in ("code", "removed")
    )
    given = {"id": made.id, "version": inbox.version(made)}
    accept = components.button(
        "Accept", aria_label=f"Accept: {place}", disabled=bool(preview.objections)
    )
    reject = components.button("Reject", aria_label=f"Reject: {place}")
    return tag(
        "li",
        tag("p.about", tag("a.place", place, href=href, data_step=True), redactor.text(repair.why)),
        code,
        proposal.objections(preview, redactor),
        (diffs.of_file(*change, redactor) for change in changeset.changes()),
        tag(
            "div.buttons",
            components.form("accept", given, accept),
            components.form("reject", given, reject),
            tag("a", "Reword it in the inbox", href=link_to("inbox", kind=KIND, id=made.id)),
        ),
    )
