"""Hits for a person or an agent: compact, with the verdict beside the place."""

import re

from truelore.cli.output import one_line, styled
from truelore.core.findings import Finding, Verdict
from truelore.retrieval.hits import Hit, origin
from truelore.retrieval.snippets import excerpt

_EXCERPT_CHARACTERS = 280
_MAX_FINDINGS = 3


def label(verdict: Verdict) -> str:
    # That its references resolve does not make a passage true, so never say more than that.
    return styled("[references resolve]" if verdict is Verdict.HOLDS else f"[{verdict}]", verdict)


def reason(finding: Finding) -> str:
    return one_line(f"{finding.verdict} `{finding.text}` (line {finding.line}): {finding.evidence}")


def render_hits(hits: list[Hit], query: str) -> str:
    entries = []
    for hit in hits:
        body = re.sub(r"\A(?:#{1,6} .*\n+)+", "", hit.text)
        place = styled(f"{one_line(hit.path)}:{hit.line}", "bold")
        lines = [f"{place} {label(hit.verdict)} {one_line(hit.heading)}".rstrip()]
        lines.append(excerpt(one_line(body), query, _EXCERPT_CHARACTERS))
        lines += [f"({one_line(origin(hit.source, hit.age))})"] if hit.age else []
        reasons = [finding for finding in hit.findings if finding.verdict is hit.verdict]
        lines += [f"! {reason(finding)}" for finding in reasons[:_MAX_FINDINGS]]
        if len(reasons) > _MAX_FINDINGS:
            lines.append(f"! and {len(reasons) - _MAX_FINDINGS} more")
        entries.append("\n  ".join(lines))
    return "\n".join(entries)
