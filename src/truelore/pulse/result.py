"""What a pulse found and did."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from truelore.core.findings import Finding
from truelore.policies.lint import FieldCheck
from truelore.pulse.staleness import StaleDocument
from truelore.pulse.target import PulseRequest, PulseTarget

STALE_REFERENCES = ("policy-path", "policy-repo", "policy-worker")


@dataclass
class PulseResult:
    documents: int = 0
    changed: list[str] = field(default_factory=list)
    tagged: list[str] = field(default_factory=list)
    untagged: int = 0  # Left for later runs.
    marked: list[str] = field(default_factory=list)
    cleared: list[str] = field(default_factory=list)
    indexed: list[str] = field(default_factory=list)
    rows_added: int = 0  # To indexes.
    rows_removed: int = 0
    stale: list[StaleDocument] = field(default_factory=list)
    company_info_age: int | None = None
    contradictions: list[dict[str, Any]] = field(default_factory=list)
    judge: str | None = None
    policies: dict[str, FieldCheck] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    diff: str = ""

    def of_kind(self, *kinds: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind in kinds]

    def health(self, target: PulseTarget, request: PulseRequest) -> dict[str, Any]:
        return {
            "timestamp": datetime.now().astimezone().isoformat(timespec="seconds"),
            "company": target.slug,
            "caller": request.caller,
            "repo_type": target.storage,
            "index_refreshed": bool(self.indexed),
            "docs_tagged": len(self.tagged),
            "stale_flagged": len(self.marked),
            "company_info_age_days": self.company_info_age,
            "contradictions": len(self.contradictions),
            "policies_validated": len(self.policies),
            "policies_invalid": sum(each.status != "ok" for each in self.policies.values()),
            "policies_stale_refs": len({each.file for each in self.of_kind(*STALE_REFERENCES)}),
            "policy_conflicts": len(self.of_kind("policy-conflict")),
            "policies_orphaned": len({each.file for each in self.of_kind("policy-orphan")}),
        }

    def as_json(self, health: dict[str, Any]) -> dict[str, Any]:
        return health | {
            "skipped": False,
            "documents": self.documents,
            "changed": self.changed,
            "untagged": self.untagged,
            "stale_cleared": len(self.cleared),
            "findings": [finding.as_json() for finding in self.findings],
            "conflicts": self.contradictions,
            "policies": {path: each._asdict() for path, each in self.policies.items()},
            "judge": self.judge,
            "notices": self.notices,
            "failures": self.failures,
        }
