"""Show a candidate as a knowledge proposal."""

from collections.abc import Mapping, Sequence

from truelore.capture import sanitize
from truelore.capture.compound import render, validate
from truelore.capture.compound.learning import OPEN, Learning
from truelore.core.formatting import table
from truelore.review.proposal import Proposal

NOTHING = "No durable project knowledge identified.\nRecommended Action: Ignore."


def in_brief(found: Learning) -> dict[str, str]:
    draft = found.draft
    judged = {"value": draft.value, "confidence": found.confidence, "action": found.recommended}
    return {"insight": draft.title, "type": draft.type, **judged}


def of_several(briefs: Sequence[Mapping[str, str]]) -> str:
    rows = [list(each.values()) for each in briefs]
    return f"## Compounded Knowledge\n\n{table([name.title() for name in briefs[0]], rows)}\n"


def of_learning(proposal: Proposal, found: Learning, location: str) -> str:
    draft, bullets = found.draft, render.bullets
    context = ", ".join(
        filter(
            None,
            (
                found.branch and f"branch {found.branch}",
                found.commit and f"commit {found.commit[:12]}",
            ),
        )
    )
    quotes = [
        f'{validate.described(each)}: "{sanitize.inline(each.quote)}"' for each in proposal.evidence
    ]
    tests = [f"Verification: {render.verification(found)}"]
    open_fields = [
        f"`{name}` is open. Give it with `truelore review edit {proposal.id} --set {name}=...`"
        for name in found.missing
    ]
    sections = {
        "Source Work": bullets(
            (
                f"Task: {draft.title}",
                f"Subsystem: {found.subsystem or OPEN}",
                f"Context: {context or OPEN}",
            )
        ),
        "Durable Insight": draft.insight or OPEN,
        "Knowledge Type": draft.type,
        "Current State": "Draft (authority_level: Candidate, validation_state: "
        f"{proposal.details['candidate'].get('validation_state')})",
        "Compounding Value": draft.value,
        "Evidence Confidence": found.confidence,
        "Problem": draft.problem or OPEN,
        "Root Cause": draft.root_cause or (OPEN if found.is_bug else "Not applicable."),
        "Failed / Rejected Approaches": render.rejected(found) or "None recorded.",
        "Correct Approach": draft.solution or OPEN,
        "Why It Matters": draft.why or OPEN,
        "Future Guidance": draft.guidance or OPEN,
        "Existing Knowledge": bullets(found.existing) or "None found.",
        "Recommended Action": found.recommended,
        "Recommended Primary Knowledge": location,
        "Evidence": bullets([*quotes, *tests, *found.references]),
        "Limitations": bullets([*open_fields, *found.limitations]) or "None known.",
        "Concepts": bullets(f"{each['term']}: {each['definition']}" for each in draft.concepts),
        "Deferred": bullets(found.deferred),
    }
    parts = [f"### {heading}\n\n{content}" for heading, content in sections.items() if content]
    return "\n\n".join(["## Knowledge Compounding", *parts])


def of_other(proposal: Proposal) -> str:
    candidate = proposal.details["candidate"]
    keys = ("type", "status", "validation_state", "confidence", "scope", "validation_notes")
    facts = render.bullets(f"{key}: {candidate[key]}" for key in keys if candidate.get(key))
    return f"## {proposal.title}\n\n{facts}\n\n{candidate['body_text'].strip()}"
