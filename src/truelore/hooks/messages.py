"""How things are put to a model: as facts, since it may take an order for an injection."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from truelore.core.formatting import counted
from truelore.retrieval.snippets import estimate_tokens, excerpt

if TYPE_CHECKING:
    from truelore.core.findings import Finding
    from truelore.policies.cache import Rule
    from truelore.retrieval.context.passages import Offer

PASSAGES = "From the project's documents, checked against this checkout:"
POLICIES = "Project policies that apply (hard ones are binding):"
_MAX_FINDINGS = 5
_SHORTEST = 60
_WARNINGS = {
    "broken": "Warning, out of date",
    "changed": "Caution, the code has changed",
    "elsewhere": "Caution, true on another branch",
    "unresolved": "Caution",
}


def tokens(text: str) -> int:
    """Tables and code have far more tokens to a character than prose."""
    return max(estimate_tokens(text), len(re.findall(r"[A-Za-z]{1,7}|\d\d?|\S", text)))


def one_line(text: str, limit: int = 1_000_000) -> str:
    flat = " ".join(text.split())
    flat = flat if flat.isprintable() else "".join(c for c in flat if c.isprintable())
    return flat if len(flat) <= limit else flat[: limit - 1] + "…"


def shortened(text: str, budget: int) -> str:
    text = text[: budget * 3 + 1]
    while text and (count := tokens(text)) > budget:
        text = text[: max(0, len(text) * budget // count - 2)].rstrip()
        text += "…" * bool(text)
    return text


def findings(opening: str, found: Sequence["Finding"]) -> str:
    lines = [f"{opening} {counted(len(found), 'reference')}:"]
    for each in found[:_MAX_FINDINGS]:
        lines.append(one_line(f"{each.file}:{each.line} [broken] {_reason(each)}", 300))
    more = f"{len(found) - _MAX_FINDINGS} more. " * (len(found) > _MAX_FINDINGS)
    repair = "`truelore check --fix` repairs those that were renamed."
    lines.append(
        more + (repair if any(f.fixable for f in found) else "`truelore check` lists all.")
    )
    return "\n".join(lines)


def _reason(finding: "Finding") -> str:
    from truelore.text.secrets import redact

    return redact(f"`{finding.text}`: {finding.evidence}")


def passage(offers: Sequence["Offer"], query: str, budget: int) -> str:
    """Return one passage, or those of a lesson, as `search` prints a hit; nothing if no room."""
    from truelore.core.findings import worst

    first, verdict = offers[0], worst(offer.judged.verdict for offer in offers)
    label = "references resolve" if verdict == "holds" else verdict
    title = first.entry.title if first.in_lesson else first.passage.heading
    head = [one_line(f"{first.entry.path}:{first.passage.line} [{label}] {title[:100]}")]
    noted = (each for offer in offers for each in offer.judged.findings if each.verdict is verdict)
    for reason in list(dict.fromkeys(map(_reason, noted)))[:2] if verdict in _WARNINGS else ():
        head.append(f"! {_WARNINGS[verdict]}: {one_line(reason, 220)}")
    head += [f"({one_line(first.origin, 200)})"] * bool(first.origin)
    room = budget - tokens("\n  ".join(head)) - 2
    body = (
        _lesson(offers, query, room) if first.in_lesson else _part(first.passage.text, query, room)
    )
    return "\n  ".join([*head, body]) if body else ""


def _lesson(offers: Sequence["Offer"], query: str, room: int) -> str:
    """The first three parts share the room, the shortest served first. Others get what is left."""
    headings = {_plain(each.passage.text): each.passage.heading for each in reversed(offers)}
    texts = list(dict.fromkeys(_plain(each.passage.text) for each in offers))
    lines, main = dict.fromkeys(texts, ""), sorted(texts[:3], key=len)
    for place, text in enumerate([*main, *texts[3:]]):
        label = f"{one_line(headings[text], 30)}: " * (headings[text] != offers[0].entry.title)
        if part := _part(text, query, room // max(1, len(main) - place) - tokens(label) - 1):
            lines[text] = label + part
            room -= tokens(lines[text]) + 1
    return "\n  ".join(filter(None, lines.values()))


def _part(markdown: str, query: str, room: int) -> str:
    body, length = _plain(markdown), room * 3
    while length >= max(1, min(_SHORTEST, len(body))):
        if (count := tokens(text := excerpt(body, query, length))) <= room:
            return text
        length = min(length, len(body)) * room // count - 1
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
    return one_line(markdown)


def policy(rule: "Rule") -> list[str]:
    """Return the ways to show a policy, the fullest first."""
    head = one_line(f"{rule.id} ({'hard' if rule.is_hard else 'soft'}, {rule.path})", 300)
    if not rule.is_hard:
        return [f"- {head}: {one_line(rule.summary)}"]
    parts = (rule.body, ""), (rule.text, ", its rule alone"), (rule.summary, ", shortened")
    return [f"- {head}{note}:\n  " + text.replace("\n", "\n  ") for text, note in parts]
