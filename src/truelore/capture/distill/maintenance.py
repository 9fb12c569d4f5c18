"""Proposals about what is already in the knowledge base: the quarterly review, and tidying."""

from collections.abc import Iterator
from datetime import date

from truelore.capture.distill import health
from truelore.capture.distill.already_documented import Inferable
from truelore.capture.distill.duplicates import Duplicates, Known, Relation
from truelore.capture.distill.entries import Entry
from truelore.capture.distill.handler import CONFIRM, KIND, RETIRE, TIDY
from truelore.capture.distill.knowledgebase import KnowledgeBase
from truelore.capture.distill.read_log import Ledger
from truelore.capture.grounding import Grounds
from truelore.documents.document import Document
from truelore.judge.embeddings import Meaning
from truelore.project.distill_config import DistillConfig
from truelore.review.proposal import Proposal, identify


def _proposal(loop: DistillConfig, seed: str, action: str, entry: Entry, remark: str) -> Proposal:
    details = {"key": entry.key, "text": entry.text, "category": entry.category, "date": ""}
    details |= {"replaces": entry.text}
    return Proposal(
        identify(KIND, action, seed),
        KIND,
        action,
        entry.text,
        "local",
        [],
        {**details, "settings": loop._asdict()},
        [remark] if remark else [],
        is_personal=loop.is_personal,
    )


def tidying(loop: DistillConfig, base: KnowledgeBase, instructions: Document) -> Proposal:
    title = f"Bring {loop.knowledge_base} and the block in {loop.claude_md} in line"
    return _proposal(loop, base.document.text + instructions.text, TIDY, Entry("", title), "")


def review(
    loop: DistillConfig,
    base: KnowledgeBase,
    ledger: Ledger,
    inferable: Inferable,
    grounds: Grounds,
    meaning: Meaning,
) -> Iterator[Proposal]:
    """Yield a proposal for each entry that is inferable, outdated, said twice or old."""
    kept = Duplicates([], meaning)
    # Of two that have converged, the one by hand stays, and otherwise the fuller one.
    for entry in sorted(base.entries, key=lambda each: (not each.is_by_hand, -len(each.text))):
        reasons = [] if loop.is_personal else grounds.discrepancies(entry.text)
        if place := inferable.where(entry.text, entry.source):
            reasons.append(f"it can be inferred from {place}")
        related = kept.relate(entry.text)
        if related and related[0] in (Relation.SAME, Relation.LIKELY):
            reasons.append(f"it has converged with: {related[1].text}")
        days = health.days_unreviewed(entry, base, ledger)
        if reasons:
            yield _proposal(loop, entry.text, RETIRE, entry, "; ".join(reasons))
            continue
        kept.add(Known(entry.text, ""))
        if days > health.MAX_DAYS:
            quarter = date.today().toordinal() - days % health.MAX_DAYS
            advice = "Accept if it still holds; else edit its text, or set its action to retire"
            remark = f"not reviewed in {days} days. {advice}"
            yield _proposal(loop, f"{entry.text} {quarter}", CONFIRM, entry, remark)
