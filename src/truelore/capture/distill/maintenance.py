"""Proposals about what is already in the knowledge base: the quarterly review, and tidying."""

from collections.abc import Iterator
from datetime import date

from truelore.capture.distill import health
from truelore.capture.distill.already_documented import DocumentedFacts
from truelore.capture.distill.backlog.read_log import ReadLog
from truelore.capture.distill.duplicates import DuplicateIndex, Known, Relation
from truelore.capture.distill.entries import KnowledgeEntry
from truelore.capture.distill.handler import CONFIRM, KIND, RETIRE, TIDY, proposal_details
from truelore.capture.distill.knowledgebase import KnowledgeBase
from truelore.capture.reference_checker import ReferenceChecker
from truelore.documents.document import Document
from truelore.judge.embeddings import Embeddings
from truelore.project.distill_config import DistillConfig
from truelore.review.proposal import Proposal, content_id


def _proposal(
    config: DistillConfig, seed: str, action: str, entry: KnowledgeEntry, remark: str
) -> Proposal:
    details = proposal_details(config, entry.key, entry.text, entry.category, replaces=entry.text)
    details |= {"reason": remark} if action == RETIRE else {}
    name, remarks = content_id(KIND, action, seed), [remark] if remark else []
    proposal = Proposal(name, KIND, action, entry.text, "local", [], details, remarks)
    return proposal._replace(is_personal=config.is_personal)


def tidy_proposal(base: KnowledgeBase, instructions: Document) -> Proposal:
    config = base.config
    title = f"Bring {config.knowledge_base} and the block in {config.claude_md} in line"
    return _proposal(
        config, base.document.text + instructions.text, TIDY, KnowledgeEntry("", title), ""
    )


def retirement(
    config: DistillConfig, entry: KnowledgeEntry, reason: str, record: tuple[str, int]
) -> Proposal:
    """Agents are told this entry as if it held, so its proposal goes to the top of the inbox."""
    proposal = _proposal(config, f"{entry.id} {entry.text}", RETIRE, entry, reason)
    return proposal._replace(score=1.0, details={**proposal.details, "record": list(record)})


def review(
    base: KnowledgeBase,
    log: ReadLog,
    documented: DocumentedFacts,
    checker: ReferenceChecker,
    embeddings: Embeddings,
) -> Iterator[Proposal]:
    """Yield a proposal for each entry that is inferable, outdated, duplicated or old."""
    config, remaining = base.config, DuplicateIndex([], embeddings)
    # Of two duplicates, the handwritten one stays, and otherwise the longer one.
    for entry in sorted(base.entries, key=lambda each: (not each.is_by_hand, -len(each.text))):
        reasons = [] if config.is_personal else checker.discrepancies(entry.text)
        if place := documented.where(entry.text, entry.source):
            reasons.append(f"it can be inferred from {place}")
        related = remaining.relate(entry.text)
        if related and related[0] in (Relation.SAME, Relation.LIKELY):
            reasons.append(f"it has converged with: {related[1].text}")
        days = log.days_unreviewed(entry, base.last_updated)
        if reasons:
            yield _proposal(config, entry.text, RETIRE, entry, "; ".join(reasons))
            continue
        remaining.add(Known(entry.text, ""))
        if days > health.MAX_DAYS:
            quarter = date.today().toordinal() - days % health.MAX_DAYS
            advice = "Accept if it still holds; else edit its text, or set its action to retire"
            remark = f"not reviewed in {days} days. {advice}"
            yield _proposal(config, f"{entry.text} {quarter}", CONFIRM, entry, remark)
