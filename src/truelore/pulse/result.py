"""What a pulse found and did."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from truelore.core.findings import Finding
from truelore.core.formatting import pluralize
from truelore.policies.lint import FieldCheck
from truelore.project.access_classes import Reader, left_out
from truelore.pulse.chores.chore import Chores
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
    chores: Chores = field(default_factory=Chores)
    notices: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    diff: str = ""
    quoted: dict[Finding, str] = field(default_factory=dict)  # The other file that one quotes.

    def readable(self, reader: Reader) -> "PulseResult":
        """Return it without what it says about the files that `reader` may not see."""
        if reader.may_read_all:
            return self
        may_read = reader.may_read
        findings = [
            f for f in self.findings if may_read(f.file) and may_read(self.quoted.get(f, f.file))
        ]
        conflicts = [
            each | {"also": [copy for copy in each["also"] if may_read(copy["file"])]}
            for each in self.contradictions
            if may_read(each["a"]["file"]) and may_read(each["b"]["file"])
        ]
        notices = list(self.notices)
        if hidden := len(self.findings) - len(findings):
            notices.append(left_out(f"{pluralize(hidden, 'finding')} in documents"))
        return replace(
            self,
            changed=list(filter(may_read, self.changed)),
            stale=[each for each in self.stale if may_read(each.file)],
            contradictions=conflicts,
            policies={path: each for path, each in self.policies.items() if may_read(path)},
            findings=findings,
            chores=self.chores.readable(may_read),
            notices=notices,
        )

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
            **self.chores.as_json(),
            "conflicts": self.contradictions,
            "policies": {path: each._asdict() for path, each in self.policies.items()},
            "judge": self.judge,
            "notices": self.notices,
            "failures": self.failures,
        }
