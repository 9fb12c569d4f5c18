"""How things are put to a model: as facts, since it may take an order for an injection."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from truelore.answers.excerpts import estimate_tokens, excerpt

if TYPE_CHECKING:
    from truelore.answers.offering import Offer
    from truelore.core.findings import Finding
    from truelore.pulse.policies.catalogue import Rule

PASSAGES = "From the project's documents, checked against this checkout:"
POLICIES = "Project policies that apply (hard ones are binding):"
_MAX_FINDINGS = 5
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
    lines = [f"{opening} {len(found)} reference{'s' * (len(found) != 1)}:"]
    for each in found[:_MAX_FINDINGS]:
        lines.append(one_line(f"{each.file}:{each.line} [broken] {_reason(each)}", 300))
    more = f"{len(found) - _MAX_FINDINGS} more. " * (len(found) > _MAX_FINDINGS)
    repair = "`truelore check --fix` repairs those that were renamed."
    lines.append(
        more + (repair if any(f.fixable for f in found) else "`truelore check` lists all.")
    )
    return "\n".join(lines)


def _reason(finding: "Finding") -> str:
    from truelore.core.secrets import redact

    return redact(f"`{finding.text}`: {finding.evidence}")


def passage(offer: "Offer", query: str, budget: int) -> str:
    """Return a hit as `search` prints one, or nothing if the budget leaves too little of it."""
    entry, found, origin, (verdict, noted) = offer
    label = "references resolve" if verdict == "holds" else verdict
    head = [f"{one_line(entry.path)}:{found.line} [{label}] {one_line(found.heading, 80)}".rstrip()]
    for finding in [each for each in noted if each.verdict is verdict and verdict in _WARNINGS][:2]:
        head.append(f"! {_WARNINGS[verdict]}: {one_line(_reason(finding), 220)}")
    head += [f"({one_line(origin, 200)})"] * bool(origin)
    body, room = _plain(found.text), budget - tokens("\n  ".join(head)) - 2
    length = room * 3
    while length >= min(60, len(body)) and length > 0:
        if (count := tokens(text := excerpt(body, query, length))) <= room:
            return "\n  ".join([*head, text])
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
