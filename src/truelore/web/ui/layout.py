"""The frame around the views: for the live page, and for the report in one file."""

import os
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files

from truelore.web.ui import components
from truelore.web.ui.html import Child, Html, join, tag
from truelore.web.ui.request import PageRequest, link_to
from truelore.web.ui.views import findings, health

_MODULES = ("main", "actions", "keys", "messages", "server", "views")
_REPORT_STYLES = ("base", "health")
_PAGE_STYLES = (*_REPORT_STYLES, "controls", "inbox", "reading", "findings")
_TABS = {
    "health": "Health",
    "inbox": "Inbox",
    "findings": "Findings",
    "search": "Search",
    "releases": "Releases",
    "sync": "Sync",
}
_KEYS = {
    "j k": "Next or previous proposal, finding or hit",
    "Space": "Scroll the proposal",
    "a": "Accept the proposal",
    "e": "Edit it",
    "r": "Reject it",
    "R": "Reject it, with a reason",
    "1 2 3": "Take one of its choices",
    "u": "Undo the last thing done",
    "U": "Under Decided, undo the decision that is shown",
    "Esc": "Close the message",
    "/": "Search",
    "g": "Then h, i, f, r or s: Health, Inbox, Findings, Releases or Sync",
    "?": "Show these keys",
}


def _static_file(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def _style(names: Iterable[str]) -> str:
    return "".join(_static_file(f"{name}.css") for name in names)


def assets() -> dict[str, tuple[str, str]]:
    """Return the type and text of each file that the page loads. No other is ever served."""
    return {
        "/static/icon.svg": ("image/svg+xml", _static_file("icon.svg")),
        "/static/page.css": ("text/css", _style(_PAGE_STYLES)),
        **{
            f"/static/{name}.js": ("text/javascript", _static_file(f"{name}.js"))
            for name in _MODULES
        },
    }


def _project_name(request: PageRequest) -> str:
    return request.company or request.view.folder or os.path.basename(request.project.root)


def _document(request: PageRequest, head: Child, bar: Child, *body: Child) -> Html:
    brand = tag(
        "p.brand", tag("span.strong", "truelore"), " ", tag("span.quiet", _project_name(request))
    )
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{_project_name(request)} · truelore"),
        head,
    )
    content = tag("body", tag("header.bar", brand, bar), body)
    return join(Html("<!doctype html>\n"), tag("html", head, content, lang="en"))


def page(request: PageRequest) -> Html:
    head = [
        tag("link", rel="icon", href="/static/icon.svg"),
        tag("link", rel="stylesheet", href="/static/page.css"),
        *(tag("link", rel="modulepreload", href=f"/static/{name}.js") for name in _MODULES),
        tag("script", type="module", src="/static/main.js"),
    ]
    tabs = (tag("a", label, href=link_to(name), data_view=name) for name, label in _TABS.items())
    bar = [
        tag("a.skip", "Skip to the content", href="#content"),
        tag("nav.tabs", tabs, aria_label="Views"),
        components.button("Keys", "?", "plain", type="button", data_opens="keys"),
    ]
    needs_script = tag("noscript", "This page needs JavaScript.")
    content = tag("main", needs_script, id="content")
    return _document(request, head, bar, tag("div.message-row", _messages()), content, _keys())


def _messages() -> Html:
    return tag(
        "section.toast",
        tag("p", id="said", role="status"),
        components.button(tag("span"), "u", id="undo", hidden=True),
        components.button("Close", style="plain", id="close", aria_label="Close the message"),
        tag("p.unseen", id="heard", aria_live="polite"),
        aria_label="Messages",
    )


def _keys() -> Html:
    rows = (
        tag("div", tag("dt", (tag("kbd", key) for key in keys.split())), tag("dd", effect))
        for keys, effect in _KEYS.items()
    )
    choice = tag("input", type="checkbox", id="use-keys", checked=True)
    return tag(
        "dialog",
        tag("h2", "Keys"),
        tag("dl.keys", rows),
        tag("label.check", choice, "Use these keys"),
        tag("div.buttons", components.button("Close", type="button", data_closes=True)),
        id="keys",
        aria_label="Keys",
    )


def report(request: PageRequest) -> Html:
    """Return health and findings as one file, which runs no script and fetches nothing."""
    style = _style(_REPORT_STYLES)
    checksum = b64encode(sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{checksum}'; base-uri 'none'"
    head = (
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("style", Html(style)),
    )
    content = (
        health.view(request, is_live=False),
        components.section("Findings", findings.checked(request, is_live=False)),
    )
    return _document(request, head, None, tag("main", content))
