"""One proposal: what it says, what it would change, and why. Every kind is shown alike."""

from collections.abc import Iterator, Mapping
from itertools import count

from truelore.app.desk import open_desk
from truelore.app.sight import Sight
from truelore.core import knowledge, places
from truelore.review.desk import Preview
from truelore.review.inbox import DECISIONS, PENDING, Item
from truelore.review.proposal import Evidence
from truelore.review.workspace import Workspace
from truelore.web.page import parts, prose
from truelore.web.page.markup import Child, Html, join, tag
from truelore.web.page.views import diffs
from truelore.web.page.views.inbox import FIELD, named, state, version
from truelore.web.page.visit import Visit

_LONG_DESCRIPTION = 900
_MAX_DESCRIPTION = 100_000
_MAX_QUOTES = 20
_MAX_KEYED_CHOICES = 9

Choices = Mapping[str, Mapping[str, str]]


def view(visit: Visit) -> Html:
    with open_desk(visit.project) as desk:
        item, sight = named(visit, desk), visit.sight
        proposal, workspace = item.proposal, Workspace(visit.project.root)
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
        parts.verdict(preview.verdict),
        tag("span.quiet", f"{proposal.kind}, {proposal.action} · judge: {proposal.judge}"),
        tag("code", proposal.id),
    )
    description = _description(sight.text(preview.description), title)
    is_long = len(preview.description) > _LONG_DESCRIPTION
    # Where choosing is all there is to edit, it is done in place.
    is_choice = bool(fields) and fields.keys() <= choices.keys()
    body = tag(
        "div.body",
        tag("h2", parts.sentence(title), tabindex=-1),
        about,
        parts.notices(
            (f"Cannot be accepted: {sight.text(each)}." for each in preview.objections), "bad"
        ),
        parts.notices(f"Note: {each}." for each in remarks if each),
        not is_long and description,
        is_pending and is_choice and _choices(fields, choices, given),
        _evidence(list(proposal.evidence), "" if is_long else preview.description, sight),
        _changes(item, workspace, preview, sight),
        is_long and tag("details", tag("summary", "The whole proposal"), description),
        tabindex=0,
        role="group",
        aria_label="The proposal's text",
    )
    buttons = _buttons(given, preview, fields, choices) if is_pending else _undo(item)
    return tag("article", body, tag("div.actions", buttons), aria_label="Proposal")


def _description(text: str, title: str) -> Child:
    if text.strip() in ("", title):
        return None
    shown = text[:_MAX_DESCRIPTION] + "…" * (len(text) > _MAX_DESCRIPTION)
    return tag("div.prose", prose.render(shown, top_level=3, keep_lines=True))


def _changes(item: Item, workspace: Workspace, preview: Preview, sight: Sight) -> Child:
    if item.state == PENDING:
        files = [diffs.of_file(*change, sight) for change in workspace.changes()]
        if not files and not preview.objections:
            files = [tag("p.quiet", "Accepting it as it stands changes no document.")]
    else:
        made = (patch for patch in item.patches if not patch.name.startswith(DECISIONS))
        files = [diffs.of_patch(patch, sight) for patch in made]
    return bool(files) and join(tag("h3", "Changes"), files)


def _evidence(quotes: list[Evidence], said: str, sight: Sight) -> Child:
    """A quote that the reader has just seen is only cited."""
    shown = (
        tag("p.quiet", "Word for word from ", source(each))
        if each.quote in said
        else tag(
            "figure.quote",
            tag("blockquote", sight.text(each.quote)),
            tag("figcaption", source(each)),
        )
        for each in quotes[:_MAX_QUOTES]
    )
    rest = len(quotes) - _MAX_QUOTES
    more = rest > 0 and tag(
        "p.quiet", f"And {rest:,} more; ", tag("code", "truelore review show"), " lists all."
    )
    return bool(quotes) and join(tag("h3", "Evidence"), shown, more)


def source(evidence: Evidence) -> Html:
    name = evidence.source
    if evidence.kind == "commit":
        return join("commit ", tag("code", name[:7]))
    if evidence.kind == "person":
        return join("a person")
    return parts.place(
        name, evidence.line, knowledge.is_document(name) and not places.is_outside(name)
    )


def _label(field: str) -> str:
    return field.replace("_", " ").capitalize()


def _choices(
    fields: Mapping[str, str], choices: Choices, given: Mapping[str, str]
) -> Iterator[Html]:
    keys = (str(number) if number <= _MAX_KEYED_CHOICES else "" for number in count(1))
    for name, current in fields.items():
        buttons = [
            parts.button(
                label,
                next(keys),
                name=FIELD + name,
                value=value,
                aria_pressed=str(value == current).lower(),
            )
            for value, label in choices[name].items()
        ]
        group = tag("fieldset.choices", tag("legend", _label(name)), buttons)
        yield parts.form("edit", given, group)


def _buttons(
    given: Mapping[str, str], preview: Preview, fields: Mapping[str, str], choices: Choices
) -> Html:
    reason = tag("label", "Why? Only this clone keeps the reason.", tag("input", name="reason"))
    inputs = (_field(name, text, choices.get(name)) for name, text in fields.items())
    accept = parts.button("Accept", "a", "primary", disabled=bool(preview.objections))
    return join(
        parts.form("accept", given, accept),
        bool(fields) and parts.button("Edit", "e", data_opens="edit"),
        parts.form("reject", given, parts.button("Reject", "r")),
        parts.button(
            "With a reason", "R", "plain", data_opens="reject", aria_label="Reject with a reason"
        ),
        bool(fields) and parts.dialog("edit", "Save the edit", "edit", given, inputs),
        parts.dialog("reject", "Reject", "reject", given, reason),
    )


def _field(name: str, text: str, options: Mapping[str, str] | None) -> Html:
    if options:
        offered = (
            tag("option", label, value=value, selected=value == text)
            for value, label in {text: text, **options}.items()
        )
        return tag("label", _label(name), tag("select", offered, name=FIELD + name))
    rows = min(1 + len(text) // 70 + text.count("\n"), 12)
    # A browser drops a line break that follows the opening tag.
    return tag("label", _label(name), tag("textarea", "\n", text, name=FIELD + name, rows=rows))


def _undo(item: Item) -> Html:
    if not item.patches and not item.proposal.is_personal:
        return tag("p.quiet", "This was decided in another clone, and can be undone only there.")
    return parts.form("undo", {"id": item.proposal.id}, parts.button("Undo", "u"))
