"""One proposal: what it says, what it would change, and why. Every kind is shown alike."""

from truelore.documents.parsers import is_document
from truelore.project import paths
from truelore.review.changeset import Changeset
from truelore.review.inbox import DECISIONS, PENDING, Item
from truelore.review.proposal import Evidence
from truelore.review.service import Preview
from truelore.services.redaction import Redactor
from truelore.services.review import open_desk
from truelore.web.ui import components, render_markdown
from truelore.web.ui.html import Child, Html, join, tag
from truelore.web.ui.request import Visit
from truelore.web.ui.views import decisions, diffs
from truelore.web.ui.views.inbox import named, state, version

_LONG_DESCRIPTION = 900
_MAX_DESCRIPTION = 100_000
_MAX_QUOTES = 20


def view(visit: Visit) -> Html:
    with open_desk(visit.project) as desk:
        item, sight = named(visit, desk), visit.sight
        proposal, workspace = item.proposal, Changeset(visit.project.root)
        preview, handler = desk.preview(item, workspace), desk.handler(proposal)
        fields = {name: sight.text(text) for name, text in handler.fields(proposal).items()}
        choices = handler.choices(proposal)
    given = {"id": proposal.id, "version": version(proposal)}
    title = sight.text(proposal.title).strip() or proposal.id
    remarks = map(sight.text, (*proposal.remarks, item.reason))
    is_pending = item.state == PENDING
    about = tag(
        "p.about",
        state(item),
        components.verdict(preview.verdict),
        tag("span.quiet", f"{proposal.kind}, {proposal.action} · judge: {proposal.judge}"),
        tag("code", proposal.id),
    )
    changed = [name for name, _, _ in workspace.changes()]
    may_read = all(map(sight.reaches, changed))  # It may quote the files that it would change.
    description = may_read and _description(sight.text(preview.description), title)
    is_long = len(preview.description) > _LONG_DESCRIPTION
    # Where choosing is all there is to edit, it is done in place.
    is_choice = bool(fields) and fields.keys() <= choices.keys()
    body = tag(
        "div.body",
        tag("h2", components.sentence(title), tabindex=-1),
        about,
        components.notices(
            (f"Cannot be accepted: {sight.text(each)}." for each in preview.objections), "bad"
        ),
        components.notices(f"Note: {each}." for each in remarks if each),
        not is_long and description,
        _evidence(list(proposal.evidence), "" if is_long else preview.description, sight),
        is_pending and is_choice and decisions.choices_in_place(fields, choices, given),
        _changes(item, workspace, preview, sight),
        is_long
        and tag("details", tag("summary", "The whole proposal"), description, open=not changed),
        tabindex=0,
        role="group",
        aria_label="The proposal's text",
    )
    if is_pending:
        buttons = join(
            decisions.accept(given, preview, handler.is_final),
            decisions.others(given, fields, choices),
        )
    else:
        buttons = decisions.undo(item, handler.is_final)
    return tag("article", body, tag("div.actions", buttons), aria_label="Proposal")


def _description(text: str, title: str) -> Child:
    if text.strip() in ("", title):
        return None
    shown = text[:_MAX_DESCRIPTION] + "…" * (len(text) > _MAX_DESCRIPTION)
    return tag("div.prose", render_markdown.render(shown, top_level=3, keep_lines=True))


def _changes(item: Item, workspace: Changeset, preview: Preview, sight: Redactor) -> Child:
    if item.state == PENDING:
        files = [diffs.of_file(*change, sight) for change in workspace.changes()]
        if not files and not preview.objections:
            files = [tag("p.quiet", "Accepting it as it stands changes no document.")]
    else:
        made = (patch for patch in item.patches if not patch.name.startswith(DECISIONS))
        files = [diffs.of_patch(patch, sight) for patch in made]
    return bool(files) and join(tag("h3", "Changes"), files)


def _evidence(evidence: list[Evidence], said: str, sight: Redactor) -> Child:
    """Quotes that the reader has just seen are only cited."""
    shown, rest = evidence[:_MAX_QUOTES], len(evidence) - _MAX_QUOTES
    more = components.notices(
        [f"And {rest:,} more, which `truelore review show` lists."] * (rest > 0)
    )
    if all(each.quote in said for each in shown):
        cited = [join(", " * bool(index), source(each)) for index, each in enumerate(shown)]
        return bool(cited) and join(tag("p.quiet", "Evidence: word for word from ", cited), more)
    quotes = (
        tag(
            "figure.quote",
            tag("blockquote", sight.text(each.quote)),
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
    return components.place(name, evidence.line, is_document(name) and not paths.is_outside(name))
