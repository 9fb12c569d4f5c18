"""Format a candidate as Markdown for its reviewer."""

from collections.abc import Mapping, Sequence

from truelore.capture import sanitize
from truelore.capture.compound import render, validate
from truelore.capture.compound.learning import OPEN, Action, Learning
from truelore.core.formatting import table
from truelore.judge.base import Drafts, Work
from truelore.judge.local import commit_types
from truelore.review.proposal import Proposal

HEADLINES = {
    Action.IGNORE: "No durable project knowledge identified.",
    Action.NEEDS_EVIDENCE: "No learning was drafted.",
}
NOTE_ADVICE = 'Give your account with --note "Symptom: ... Cause: ... Fix: ..."'
_LABEL_ADVICE = 'Label all three, as in --note "Symptom: ... Cause: ... Fix: ..."'
_MODEL_ADVICE = "ask a model with --judge claude or --tasks FILE"
_NOTE_LABELS = {"symptoms": "Symptom", "root_cause": "Cause", "solution": "Fix"}


def outcome(drafts: Drafts, work: Work) -> tuple[str, list[str]]:
    """Return the action if nothing is proposed, and why some work gave no draft."""
    if drafts.undecided and drafts.reason:
        return Action.NEEDS_EVIDENCE, [f"{drafts.reason}. {_LABEL_ADVICE}, or {_MODEL_ADVICE}"]
    if drafts.undecided:
        titles = ", ".join(f'"{validate.excerpt(each)}"' for each in drafts.undecided[:3])
        more = f" and {len(drafts.undecided) - 3} more" if len(drafts.undecided) > 3 else ""
        return Action.NEEDS_EVIDENCE, [
            f"the local judge cannot tell symptom, cause and remedy apart in {titles}{more}. "
            f"{NOTE_ADVICE}, or {_MODEL_ADVICE}"
        ]
    if drafts.ranked:
        return Action.IGNORE, []
    told = [each for each in work.passages if each.is_first_hand]
    fixes = [each for each in told if commit_types.is_fix(each.subject)]
    fixes = [each for each in fixes if not commit_types.is_routine(each.subject, each.paths)]
    advice = f"{NOTE_ADVICE}, or a pull request's description with --pr FILE"
    if any(each.body for each in told if each in fixes or not fixes or each.kind != "commit"):
        return Action.IGNORE, [drafts.reason]
    action = Action.NEEDS_EVIDENCE if fixes else Action.IGNORE
    return action, [f"there is no explanation to read, only subject lines. {advice}"]


def summary(learning: Learning) -> dict[str, str]:
    draft = learning.draft
    judged = {
        "value": draft.value,
        "confidence": learning.confidence,
        "action": learning.recommended,
    }
    return {"insight": draft.title, "type": draft.type, **judged}


def summary_table(briefs: Sequence[Mapping[str, str]]) -> str:
    rows = [list(each.values()) for each in briefs]
    return f"## Compounded Knowledge\n\n{table([name.title() for name in briefs[0]], rows)}\n"


def _how_to_give(name: str, stored_id: str) -> str:
    ways = [f"with `truelore review edit {stored_id} --set {name}=...`"] if stored_id else []
    if label := _NOTE_LABELS.get(name):
        ways.append(f'by running `truelore compound` again with "{label}: ..." in `--note`')
    advice = " or ".join(ways) or "in review, after a run without `--dry-run`"
    return f"`{name}` is open. Give it {advice}."


def of_learning(
    proposal: Proposal, learning: Learning, location: str, is_stored: bool = True
) -> str:
    draft, bullets = learning.draft, render.bullets
    revision = {"branch": learning.branch, "commit": learning.commit[:12]}
    context = ", ".join(f"{name} {value}" for name, value in revision.items() if value)
    source = {
        "Task": draft.title,
        "Subsystem": learning.subsystem or OPEN,
        "Context": context or OPEN,
    }
    evidence = [
        f'{validate.describe_source(e)}: "{sanitize.inline(e.quote)}"' for e in proposal.evidence
    ]
    evidence += [f"Verification: {render.verification(learning)}", *learning.references]
    open_fields = [_how_to_give(n, proposal.id if is_stored else "") for n in learning.missing]
    is_cause = draft.insight and draft.insight == draft.root_cause
    sections = {
        "Source Work": bullets(f"{name}: {value}" for name, value in source.items()),
        "Durable Insight": "The root cause, below." if is_cause else draft.insight or OPEN,
        "Knowledge Type": draft.type,
        "Current State": "Draft (authority_level: Candidate, validation_state: "
        f"{proposal.details['candidate'].get('validation_state')})",
        "Compounding Value": draft.value,
        "Evidence Confidence": learning.confidence,
        "Problem": draft.problem or ("See the symptoms." if draft.symptoms else OPEN),
        "Symptoms": render.further_symptoms(draft),
        "Root Cause": draft.root_cause or (OPEN if learning.is_bug else "Not applicable."),
        "Failed / Rejected Approaches": render.rejected(learning) or "None recorded.",
        "Correct Approach": draft.solution or OPEN,
        "Why It Matters": draft.why or OPEN,
        "Future Guidance": draft.guidance or OPEN,
        "Existing Knowledge": bullets(learning.existing) or "None found.",
        "Recommended Action": learning.recommended,
        "Recommended Primary Knowledge": location,
        "Evidence": bullets(evidence),
        "Limitations": bullets([*open_fields, *learning.limitations]) or "None known.",
        "Concepts": bullets(f"{each['term']}: {each['definition']}" for each in draft.concepts),
        "Deferred": bullets(learning.deferred),
    }
    return render.outline(2, "Knowledge Compounding", sections)


def of_plain_candidate(proposal: Proposal) -> str:
    """Format another tool's candidate, or one whose text was rewritten in its file."""
    candidate = proposal.details["candidate"]
    keys = ("type", "status", "validation_state", "confidence", "scope", "validation_notes")
    facts = render.bullets(f"{key}: {candidate[key]}" for key in keys if candidate.get(key))
    return f"## {proposal.title}\n\n{facts}\n\n{candidate['body_text'].strip()}"
