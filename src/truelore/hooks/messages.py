"""The text for a model. It states facts, since a model may take an order for an injection."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from truelore.core.formatting import pluralize
from truelore.retrieval import snippets

if TYPE_CHECKING:
    from truelore.core.findings import Finding
    from truelore.impact.ranking import AffectedPassage
    from truelore.policies.cache import CachedPolicy
    from truelore.retrieval.context.passages import Excerpt

PASSAGES_HEADER = "From the project's documents, checked against this checkout:"
POLICIES_HEADER = "Project policies that apply (hard ones are binding):"
_MAX_FINDINGS = 5
_MIN_SNIPPET_CHARACTERS = 60
_WARNINGS = {
    "broken": "Warning, out of date",
    "changed": "Caution, the code has changed",
    "elsewhere": "Caution, true on another branch",
    "unresolved": "Caution",
}


def tokens(text: str) -> int:
    """Estimate on the high side: tables and code have far more tokens per character than prose."""
    return max(snippets.estimate_tokens(text), len(re.findall(r"[A-Za-z]{1,7}|\d\d?|\S", text)))


def _one_line(text: str, limit: int = 1_000_000) -> str:
    flat = " ".join(text.split())
    flat = flat if flat.isprintable() else "".join(filter(str.isprintable, flat))
    return flat if len(flat) <= limit else flat[: limit - 1] + "…"


def shortened(text: str, budget: int) -> str:
    text = text[: budget * 3 + 1]
    while text and (count := tokens(text)) > budget:
        text = text[: max(0, len(text) * budget // count - 2)].rstrip()
        text = f"{text}…" if text else ""
    return text


def findings(opening: str, found: Sequence["Finding"]) -> str:
    lines = [f"{opening} {pluralize(len(found), 'reference')}:"]
    for finding in found[:_MAX_FINDINGS]:
        lines.append(_one_line(f"{finding.file}:{finding.line} [broken] {_reason(finding)}", 300))
    more = f"{len(found) - _MAX_FINDINGS} more. " if len(found) > _MAX_FINDINGS else ""
    advice = "`truelore check` lists all."
    if any(finding.fixable for finding in found):
        advice = "`truelore check --fix` repairs those whose new name or value is certain."
    return "\n".join([*lines, more + advice])


def at_risk(found: Sequence["AffectedPassage"]) -> str:
    lines = [f"This turn's code may have made {pluralize(len(found), 'passage')} false:"]
    for each in found:
        lines.append(_one_line(f"{each.file}:{each.line}-{each.end_line} {each.reason}", 350))
        lines.append(f"  line {each.closest_line}: {_one_line(each.closest_text, 200)}")
    return "\n".join(lines)


def _reason(finding: "Finding") -> str:
    from truelore.text.secrets import redact

    return redact(f"`{finding.text}`: {finding.evidence}")


def passage(excerpts: Sequence["Excerpt"], query: str, budget: int) -> str:
    """Format a passage, or those of a learning, as `search` prints a hit. Empty if none fits."""
    from truelore.core.findings import worst

    first, verdict = excerpts[0], worst(each.checked.verdict for each in excerpts)
    label = "references resolve" if verdict == "holds" else verdict
    title = first.entry.title if first.in_learning else first.passage.heading
    lines = [_one_line(f"{first.entry.path}:{first.passage.line} [{label}] {title[:100]}")]
    if verdict in _WARNINGS:
        found = [f for each in excerpts for f in each.checked.findings if f.verdict is verdict]
        for reason in list(dict.fromkeys(map(_reason, found)))[:2]:
            lines.append(f"! {_WARNINGS[verdict]}: {_one_line(reason, 220)}")
    if first.origin:
        lines.append(f"({_one_line(first.origin, 200)})")
    budget -= tokens("\n  ".join(lines)) + 2
    if first.in_learning:
        body = _learning(excerpts, query, budget)
    else:
        body = _snippet(first.passage.text, query, budget)
    return "\n  ".join([*lines, body]) if body else ""


def _learning(excerpts: Sequence["Excerpt"], query: str, budget: int) -> str:
    """The first three sections share the budget, the shortest first. Others get what is left."""
    headings: dict[str, str] = {}
    for excerpt in excerpts:
        headings.setdefault(_plain(excerpt.passage.text), excerpt.passage.heading)
    texts = list(headings)
    lines, main = dict.fromkeys(texts, ""), sorted(texts[:3], key=len)
    for index, text in enumerate([*main, *texts[3:]]):
        is_title = headings[text] == excerpts[0].entry.title
        label = "" if is_title else f"{_one_line(headings[text], 30)}: "
        if part := _snippet(text, query, budget // max(1, len(main) - index) - tokens(label) - 1):
            lines[text] = label + part
            budget -= tokens(lines[text]) + 1
    return "\n  ".join(filter(None, lines.values()))


def _snippet(markdown: str, query: str, budget: int) -> str:
    body, length = _plain(markdown), budget * 3
    while length >= max(1, min(_MIN_SNIPPET_CHARACTERS, len(body))):
        if (count := tokens(text := snippets.excerpt(body, query, length))) <= budget:
            return text
        length = min(length, len(body)) * budget // count - 1
    return ""


def _plain(markdown: str) -> str:
    """Leave out what costs tokens and says nothing: headings, comments, anchors and escapes."""
    while markdown.startswith("#") and "\n" in markdown:
        markdown = markdown.partition("\n")[2].lstrip()
    if "<" in markdown or "\\" in markdown:
        pieces = markdown.split("`")  # Every other one is code.
        clutter = r"<!--(?s:.*?)-->|<a name=[^<>]*></a>|\\(?=[-.()+#_*\[\]])"
        pieces[::2] = [re.sub(clutter, "", piece) for piece in pieces[::2]]
        markdown = "`".join(pieces)
    return _one_line(markdown)


def policy_forms(rule: "CachedPolicy") -> list[str]:
    """Return the ways to show a policy, the longest first."""
    head = _one_line(f"{rule.id} ({'hard' if rule.is_hard else 'soft'}, {rule.path})", 300)
    if not rule.is_hard:
        return [f"- {head}: {_one_line(rule.summary)}"]
    forms = (rule.body, ""), (rule.text, ", its rule alone"), (rule.summary, ", shortened")
    return [f"- {head}{note}:\n  " + text.replace("\n", "\n  ") for text, note in forms]
