"""Results in the tools' shapes, cut to a size that no host truncates or warns of."""

import json
from collections.abc import Sequence
from typing import Any

from truelore.core.findings import Finding
from truelore.retrieval import snippets
from truelore.retrieval.hits import Hit
from truelore.retrieval.read import Page
from truelore.review.proposal import Proposal
from truelore.text import secrets

Reply = dict[str, Any]

MAX_TOKENS = 8_000
_SEARCH_TOKENS = 5_000
_PAGE_TOKENS = 4_500
_MAX_FINDINGS = 5  # Beside one passage.
_MAX_CHARACTERS = 300  # In any text but a passage.
_MAX_NOTICES = 5


def as_text(value: Any) -> str:
    """Half a surrogate pair, as an odd file name gives, cannot be sent."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace").decode()


def _tokens(value: Any) -> int:
    return snippets.estimate_tokens(as_text(value))


def _short(text: str) -> str:
    text = secrets.redact(text)  # Such as one in a commit's subject.
    return text[:_MAX_CHARACTERS] + "…" * (len(text) > _MAX_CHARACTERS)


def _brief(fields: dict[str, Any]) -> Reply:
    return {
        name: _short(value) if isinstance(value, str) and name not in ("file", "path") else value
        for name, value in fields.items()
        if value is not None
    }


def _finding(finding: Finding) -> Reply:
    names = ("file", "line", "kind", "text", "verdict", "evidence", "suggestion")
    return _brief({name: getattr(finding, name) for name in names})


def _passage(found: Hit | Page) -> Reply:
    worst_first = sorted(found.findings, key=lambda each: each.verdict is not found.verdict)
    findings = list(map(_finding, worst_first[:_MAX_FINDINGS]))
    return _brief(found.as_json() | {"text": ""}) | {"text": found.text, "findings": findings}


def item(proposal: Proposal) -> Reply:
    return {name: getattr(proposal, name) for name in ("id", "kind", "action", "title", "judge")}


def listing(name: str, rows: Sequence[Reply], notices: Sequence[str], **more: Any) -> Reply:
    """Return a reply with as many of the first rows as fit."""
    kept: list[Reply] = []
    reply = {name: kept, **more, "notices": list(map(_short, notices[:_MAX_NOTICES]))}
    room = MAX_TOKENS - _tokens(reply) - 50
    for row in map(_brief, rows):
        if (room := room - _tokens(row) - 1) < 0:
            reply["notices"].append(f"Only the first {len(kept)} of {len(rows):,} {name} fit.")
            break
        kept.append(row)
    return reply


def of_search(hits: list[Hit], query: str, mode: str, notices: Sequence[str]) -> Reply:
    fitted = snippets.fit(hits, query, _SEARCH_TOKENS, lambda h: as_text(list(map(_passage, h))))
    cut = ["Some hits were shortened or left out. `read` gives the rest."] * (fitted != hits)
    return listing("hits", [], [*cut, *notices], mode=mode) | {"hits": list(map(_passage, fitted))}


def lines_that_fit(page: Page) -> int:
    room, lines = _PAGE_TOKENS, page.text.split("\n")
    for count, line in enumerate(lines):
        if (room := room - _tokens(line)) < 0:
            return max(count, 1)
    return len(lines)


def of_page(page: Page, is_cut: bool) -> Reply:
    notices, text = [f"It goes on at line {page.end_line + 1}."] * is_cut, page.text
    while _tokens(text) > _PAGE_TOKENS:
        text = text[: len(text) * 3 // 4]
    notices += [f"Line {page.line} is too long, and was cut short."] * (text != page.text)
    fields = _passage(page._replace(text=text))
    del fields["links"]
    return listing("links", [link._asdict() for link in page.links], notices, **fields)


def of_check(findings: Sequence[Finding], documents: int, notices: Sequence[str]) -> Reply:
    rows = list(map(_finding, findings))
    return listing("findings", rows, notices, total=len(rows), documents=documents)


def of_outcome(proposals: Sequence[Reply], refused: Sequence[str], notices: Sequence[str]) -> Reply:
    rest = [f"{len(refused) - 10} more were refused."] * (len(refused) > 10)
    return listing("proposals", proposals, [*rest, *notices], refused=[*map(_short, refused[:10])])
