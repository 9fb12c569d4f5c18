"""What one commit took away, so that the findings which follow from it can be shown together."""

from truelore.core.findings import Claim, Finding
from truelore.verify.code.filetypes import enclosing_folders
from truelore.verify.evidence import UNCOMMITTED
from truelore.verify.history.history import History
from truelore.verify.kinds.registry import kind_named


def is_traced(finding: Finding) -> bool:
    """Say whether the finding names the change that led to it."""
    return bool(finding.commit) or finding.evidence.endswith(UNCOMMITTED)


def cause_of(history: History, document: str, claim: Claim, finding: Finding) -> tuple[str, str]:
    """Return the name, file or whole folder that went, and the change in which it did."""
    change = str(history.describe(finding.commit)[0]) if finding.commit else UNCOMMITTED
    place = _lost_place(history, document, claim) if finding.kind in ("path", "link") else None
    if place is None:
        return claim.name.removesuffix("()"), change
    folders = [folder for folder in enclosing_folders(f"{place}/") if folder]
    lost = [f for f in folders if f in history.names.folders and not history.checkout.exists(f)]
    return f"{lost[-1]}/" if lost else place, change


def _lost_place(history: History, document: str, claim: Claim) -> str | None:
    if claim.detail == "glob":
        claim = claim._replace(name=claim.name.partition("/*")[0])
    places = kind_named(claim.kind).places(document, claim)
    places = [*places, *history.names.ending_with(claim.name.strip("/"))]
    return next((p for p in places if history.ever_had(p) and not history.checkout.exists(p)), None)
