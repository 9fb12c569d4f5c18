"""One proposal: what it says, what it would change, and why. Every kind is shown alike."""

from truelore.documents.parsers import is_document
from truelore.project import paths
from truelore.review.accept_and_undo import Preview
from truelore.review.changeset import Changeset
from truelore.review.inbox import DECISIONS, PENDING, InboxItem
from truelore.review.proposal import Evidence
from truelore.services.redaction import Redactor
from truelore.services.review_handlers import open_review_service
from truelore.verify import baseline
from truelore.web.ui import components, render_markdown, wording
from truelore.web.ui.html import Child, Html, join, tag
from truelore.web.ui.request import PageRequest
from truelore.web.ui.views import decisions, diffs
from truelore.web.ui.views.inbox import requested_item, state_badge, version

_LONG_DESCRIPTION = 900
_MAX_DESCRIPTION = 100_000
_MAX_QUOTES = 20


def view(request: PageRequest) -> Html:
    with open_review_service(request.project, request.redactor.reader) as service:
        item, redactor = requested_item(request, service), request.redactor
        proposal, changeset = item.proposal, Changeset(request.project.root)
        preview, handler = service.preview(item, changeset), service.handler(proposal)
        fields = {name: redactor.text(text) for name, text in handler.fields(proposal).items()}
        choices = handler.choices(proposal)
    given = {"id": proposal.id, "version": version(proposal)}
    title = redactor.text(proposal.title).strip() or proposal.id
    remarks = map(redactor.text, (*proposal.remarks, item.reason))
    is_pending = item.state == PENDING
    about = tag(
        "p.about",
        state_badge(item),
        components.verdict_badge(preview.verdict),
        tag("span.quiet", f"{proposal.kind}, {proposal.action} · judge: {proposal.judge}"),
        tag("code", proposal.id),
    )
    changed = [name for name, _, _ in changeset.changes()]
    may_read = all(map(redactor.may_read, changed))  # It may quote the files that it would change.
    description = may_read and _description(redactor.text(preview.description), title)
    is_long = len(preview.description) > _LONG_DESCRIPTION
    # Where choosing is all there is to edit, it is done in place.
    is_choice = bool(fields) and fields.keys() <= choices.keys()
    body = tag(
        "div.body",
        tag("h2", components.with_code(title), tabindex=-1),
        about,
        objections(preview, redactor, "" if is_choice and not changed else "bad"),
        components.notices(f"Note: {each}." for each in remarks if each),
        not is_long and description,
        _evidence(list(proposal.evidence), "" if is_long else preview.description, redactor),
        is_pending and is_choice and decisions.choice_buttons(fields, choices, given),
        _changes(item, changeset, preview, redactor),
        is_long
        and tag("details", tag("summary", "The whole proposal"), description, open=not changed),
        tabindex=0,
        role="group",
        aria_label="The proposal's text",
    )
    if is_pending:
        buttons = join(
            decisions.accept(given, preview, handler.is_final),
            decisions.edit_and_reject(given, fields, choices),
        )
    else:
        buttons = decisions.undo(item, handler.is_final)
    return tag(
        "article", body, tag("div.actions", buttons), aria_label="Proposal", data_id=proposal.id
    )


def objections(preview: Preview, redactor: Redactor, tone: str = "bad") -> Html:
    said = (f"Cannot be accepted: {redactor.text(each)}." for each in preview.objections)
    return components.notices(said, tone)


def _description(text: str, title: str) -> Child:
    if text.strip() in ("", title):
        return None
    shown = f"{text[:_MAX_DESCRIPTION]}…" if len(text) > _MAX_DESCRIPTION else text
    return tag(
        "div.prose", render_markdown.render(wording.reworded(shown), top_level=3, keep_lines=True)
    )


def _changes(item: InboxItem, changeset: Changeset, preview: Preview, redactor: Redactor) -> Child:
    if item.state == PENDING:
        files = [diffs.of_file(*change, redactor) for change in changeset.changes()]
        if not files and not preview.objections:
            files = [tag("p.quiet", "Accepting it as it stands changes no document.")]
    else:
        records = DECISIONS, baseline.DEFAULT_PATH  # The baseline names other classes' files too.
        patches = (patch for patch in item.patches if not patch.name.startswith(records))
        files = [diffs.of_patch(patch, redactor) for patch in patches]
    return bool(files) and join(tag("h3", "Changes"), files)


def _evidence(evidence: list[Evidence], description: str, redactor: Redactor) -> Child:
    """If the `description` has every quote already, only their sources are given."""
    shown, rest = evidence[:_MAX_QUOTES], len(evidence) - _MAX_QUOTES
    more = rest > 0 and components.notices([f"And {rest:,} more."])
    if all(each.quote in description for each in shown):
        cited = [join(", " if index else "", source(each)) for index, each in enumerate(shown)]
        return bool(cited) and join(tag("p.quiet", "Evidence: word for word from ", cited), more)
    quotes = (
        tag(
            "figure.quote",
            tag("blockquote", redactor.text(each.quote)),
            tag("figcaption", source(each)),
        )
        for each in shown
    )
    return join(tag("h3", "Evidence"), quotes, more)


def source(evidence: Evidence) -> Html:
    name = evidence.source
    if evidence.kind == "commit":
        return join("commit ", tag("code", name[:7]))
    if evidence.kind == "person":
        return join("a person")
    return components.location(
        name, evidence.line, is_document(name) and not paths.is_outside(name)
    )
