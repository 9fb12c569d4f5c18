"""The small pieces that several views share."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from itertools import islice

from truelore.core.findings import Finding, Verdict
from truelore.retrieval.hits import Disagreement
from truelore.services.provenance import CommitSummary
from truelore.text import secrets
from truelore.web.ui import wording
from truelore.web.ui.html import Child, Html, join, tag
from truelore.web.ui.request import link_to

PAGE_SIZE = 100
_MAX_ROWS = 12
TONES: dict[str, str] = {
    Verdict.BROKEN: "bad",
    Verdict.ELSEWHERE: "warn",
    Verdict.CHANGED: "warn",
    Verdict.UNRESOLVED: "warn",
    Verdict.HOLDS: "good",
}


def local_time(when: float | str) -> str:
    """Show seconds since 1970, or a time in ISO form, in this machine's zone."""
    at = datetime.fromisoformat(when) if isinstance(when, str) else datetime.fromtimestamp(when)
    return f"{at.astimezone():%Y-%m-%d %H:%M}"


def message(text: str) -> Html:
    """Show one of truelore's own messages, without its advice for the command line."""
    return with_code(wording.for_page(text))


def with_code(text: str) -> Html:
    """Show a text in which backticks mark code."""
    pieces = re.split(r"`([^`\n]+)`", secrets.redact(text))
    return join(tag("code", each) if index % 2 else each for index, each in enumerate(pieces))


def badge(text: str, tone: str = "") -> Html:
    return tag(f"span.badge.{tone}", text)


def verdict_badge(name: str) -> Html:
    # That its references resolve does not make a passage true, so never say more than that.
    label = "references resolve" if name == Verdict.HOLDS else str(name)
    return badge(label, TONES.get(name, ""))


def heading(title: str, summary: Child = None, *beside: Child) -> Html:
    text = tag("div", tag("h1", title, tabindex=-1), tag("p.quiet", summary) if summary else None)
    return tag("div.heading", text, beside)


def section(title: str, *content: Child) -> Html:
    return tag("section.section", tag("h2", title), content)


def list_section(title: str, rows: Iterable[Child]) -> Child:
    """A section that lists the first rows, or nothing if there is none."""
    rows = iter(rows)
    shown = [tag("li", row) for row in islice(rows, PAGE_SIZE)]
    rest = sum(1 for _ in rows)
    more = rest > 0 and tag("li.quiet", f"And {rest:,} more.")
    return bool(shown) and section(title, tag("ul.entries.card.panel", shown, more))


def empty_state(title: str, advice: str) -> Html:
    return tag("div.empty", tag("p.strong", title), tag("p.quiet", message(advice)))


def notices(messages: Iterable[str], tone: str = "") -> Html:
    return join(tag(f"p.notice.{tone}", message(text)) for text in messages)


def deferred(url: str, placeholder: str) -> Html:
    """A part that may be slow, which the page fetches once the rest is shown."""
    return tag("div", tag("p.waiting", placeholder), data_load=url)


def location(path: str, line: int = 0, is_link: bool = True) -> Html:
    name = f"{path}:{line}" if line else path
    if not is_link:
        return tag("span.place", name)
    return tag("a.place", name, href=link_to("document", path=path, line=line))


def line_link(path: str, line: int, is_step: bool = False) -> Html:
    """A link to a line of the document that is shown."""
    href = link_to("document", path=path, line=line)
    return tag("a", f"line {line}", href=href, data_jump=line, data_step=is_step)


def disagreement(side: Disagreement) -> Html:
    """Complete a sentence about a statement, and lead to where that is settled."""
    where = location(side.other_file, side.other_line) if side.other_file else "a reported fact"
    settle = tag("a", "Settle it", href=link_to("inbox", id=side.id))
    return join(" disagrees with ", where, ": ", tag("q", side.other_text), " ", settle)


def commit_summary(commit: CommitSummary) -> Html:
    when = tag("span.quiet", tag("time", commit.date), f", {commit.author}")
    return join(tag("code", commit.id[:7]), " ", secrets.redact(commit.subject), " ", when)


def finding_reason(finding: Finding) -> Html:
    return join(tag("code", secrets.redact(finding.text)), ": ", message(finding.evidence))


def definitions(rows: Mapping[str, Child]) -> Html:
    pairs = (tag("div", tag("dt", name), tag("dd", value)) for name, value in rows.items() if value)
    return tag("dl.facts", pairs)


def switch(label: str, options: Iterable[tuple[Child, str, bool]]) -> Html:
    """A row of links with one selected. Each option is (label, URL, whether it is selected)."""
    links = (
        tag("a", name, href=href, aria_current=is_chosen and "true")
        for name, href, is_chosen in options
    )
    return tag("nav.switch", links, aria_label=label)


def page_start(at: int, total: int) -> int:
    """Return where the page that has the row `at` starts, or else the last page."""
    return min(at, total - 1) // PAGE_SIZE * PAGE_SIZE


def pager(first: int, total: int, link: Callable[[int], str]) -> Child:
    if total <= PAGE_SIZE:
        return None
    last = min(first + PAGE_SIZE, total)
    return tag(
        "nav.pager",
        tag("span.quiet", f"{first + 1:,} to {last:,} of {total:,}"),
        first > 0 and tag("a", "Previous", href=link(first - 1), rel="prev"),
        last < total and tag("a", "Next", href=link(last), rel="next"),
        aria_label="Pages",
    )


def button(label: str, key: str = "", style: str = "", **attributes: str | bool | None) -> Html:
    """A button, with an optional keyboard shortcut."""
    hint = key and tag("kbd", key, aria_hidden="true")
    shortcut = f"Shift+{key}" if key.isupper() else key or None
    return tag(
        f"button.{style}",
        label,
        hint,
        data_key=key or None,
        aria_keyshortcuts=shortcut,
        **attributes,
    )


def text_box(name: str, text: str, style: str = "", **attributes: str) -> Html:
    rows = min(1 + len(text) // 70 + text.count("\n"), _MAX_ROWS)
    # A browser drops a line break that follows the opening tag.
    return tag(f"textarea.{style}", "\n", text, name=name, rows=rows, **attributes)


def form(action: str, hidden: Mapping[str, str], *content: Child) -> Html:
    inputs = (tag("input", type="hidden", name=name, value=value) for name, value in hidden.items())
    return tag("form", inputs, content, data_action=action)


def dialog(
    name: str, title: str, action: str, hidden: Mapping[str, str], *content: Child, verb: str = ""
) -> Html:
    """A form that a button with `data_opens=name` opens. Its button says `verb`, or the action."""
    buttons = tag(
        "div.buttons",
        button(verb or ("Save" if action == "edit" else action.capitalize()), style="primary"),
        button("Cancel", type="button", data_closes=True),
    )
    body = form(
        action, hidden, content, tag("div.foot", tag("p.notice.bad", role="alert"), buttons)
    )
    return tag("dialog", tag("h2", title), body, id=name, aria_label=title)
