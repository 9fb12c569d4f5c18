"""The buttons and forms with which a proposal is decided."""

from collections.abc import Iterator, Mapping
from itertools import count

from truelore.review.accept_and_undo import Preview
from truelore.review.inbox import ACCEPTED, InboxItem
from truelore.web.ui import components
from truelore.web.ui.html import Html, join, tag
from truelore.web.ui.views.inbox import FIELD

_MAX_KEYED_CHOICES = 9

Choices = Mapping[str, Mapping[str, str]]


def _label(field: str) -> str:
    return field.replace("_", " ").capitalize()


def choice_buttons(
    fields: Mapping[str, str], choices: Choices, hidden: Mapping[str, str]
) -> Iterator[Html]:
    keys = (str(number) if number <= _MAX_KEYED_CHOICES else "" for number in count(1))
    for name, current in fields.items():
        buttons = [
            components.button(
                label,
                next(keys),
                name=FIELD + name,
                value=value,
                aria_pressed=str(value == current).lower(),
            )
            for value, label in choices[name].items()
        ]
        group = tag("fieldset.choices", tag("legend", _label(name)), buttons)
        yield components.form("edit", hidden, group)


def accept(hidden: Mapping[str, str], preview: Preview, is_final: bool) -> Html:
    opens = "accept" if is_final else None
    button = components.button(
        "Accept", "a", "primary", disabled=bool(preview.objections), data_opens=opens
    )
    if not is_final:
        return components.form("accept", hidden, button)
    warning = tag("p", "Its text is removed from everywhere it went. This cannot be undone.")
    return join(button, components.dialog("accept", "Accept for good?", "accept", hidden, warning))


def edit_and_reject(hidden: Mapping[str, str], fields: Mapping[str, str], choices: Choices) -> Html:
    reason = tag("label", "Why? Only this clone keeps the reason.", tag("input", name="reason"))
    inputs = (_field(name, text, choices.get(name)) for name, text in fields.items())
    return join(
        bool(fields) and components.button("Edit", "e", data_opens="edit"),
        components.form("reject", hidden, components.button("Reject", "r")),
        components.button(
            "With a reason", "R", "plain", data_opens="reject", aria_label="Reject with a reason"
        ),
        bool(fields) and components.dialog("edit", "Edit the proposal", "edit", hidden, inputs),
        components.dialog("reject", "Reject the proposal", "reject", hidden, reason),
    )


def _field(name: str, text: str, options: Mapping[str, str] | None) -> Html:
    if options:
        offered = (
            tag("option", label, value=value, selected=value == text)
            for value, label in {text: text, **options}.items()
        )
        return tag("label", _label(name), tag("select", offered, name=FIELD + name))
    return tag("label", _label(name), components.text_box(FIELD + name, text))


def undo(item: InboxItem, is_final: bool) -> Html:
    if is_final and item.state == ACCEPTED:
        return tag("p.quiet", "This cannot be undone.")
    if not item.patches and not item.proposal.is_personal:
        return tag("p.quiet", "This was decided in another clone, and can be undone only there.")
    return components.form("undo", {"id": item.proposal.id}, components.button("Undo this", "U"))
