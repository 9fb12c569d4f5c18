"""Build HTML. Every string is escaped, unless it is an `Html`."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

_VOID = frozenset({"br", "hr", "input", "link", "meta", "col"})


class Html(str):
    """Markup that is safe to send as it is."""


# None and False stand for nothing, so that a child can be conditional.
Child: TypeAlias = "str | bool | Iterable[Child] | None"
Value: TypeAlias = str | int | float | bool | None


def join(*children: Child) -> Html:
    parts: list[str] = []
    for child in children:
        if isinstance(child, str):
            parts.append(child if isinstance(child, Html) else escape(child, quote=False))
        elif child is not None and not isinstance(child, bool):
            parts.append(join(*child))
    return Html("".join(parts))


def opening(selector: str, **attributes: Value) -> Html:
    """`selector` is a tag with its classes, as in CSS. `aria_label` is written `aria-label`."""
    name, *classes = selector.split(".")
    written = [name]
    for key, value in {"class": " ".join(filter(None, classes)) or None, **attributes}.items():
        if value is not None and value is not False:
            content = "" if value is True else f'="{escape(str(value))}"'
            written.append(key.rstrip("_").replace("_", "-") + content)
    return Html(f"<{' '.join(written)}>")


def closing(selector: str) -> Html:
    name = selector.partition(".")[0]
    return Html("" if name in _VOID else f"</{name}>")


def tag(selector: str, *children: Child, **attributes: Value) -> Html:
    return join(opening(selector, **attributes), children, closing(selector))
