"""The words that truelore itself writes around what was learned."""

import re

from truelore.capture.compound.learning import OPEN
from truelore.capture.distill import headings

_SECTIONS = (
    "Insight|Problem|Symptoms|What Didn't Work|Root Cause|Solution|Why This Works|Prevention"
    "|Context|Guidance|Why This Matters|When to Apply|Verification|Evidence|Related"
    r"|(?:Update|Further evidence), \d{4}-\d\d-\d\d(?:, on branch \S+)?"
)
_SOURCES = (
    r"(?:Learned at commit|Commit) [0-9a-f]{12}|The author's account|The pull request"
    r"|An agent's (?:memory|session)|`\S+\.md`"
)
_PARTS = (
    rf"^#+ (?:{_SECTIONS}|{'|'.join(headings.every())})(?=\r?$)",
    rf"^- (?:{_SOURCES})(?=\r?$)",
    r"^- \[[\w-]+\]\([^\s():]+\.md\)(?=\r?$)",  # Its text is the title of another learning.
    r"(?:^|(?<=^- ))Working on \S+(?=\r?$)",
    r"^(?:See also:|last_updated: [\d-]+)(?=\r?$)",
    rf"(?:(?:Reason|Replacement): )?{re.escape(OPEN)}",
    r"The work changed these tests: (?:`[^`\n]+`(?:, )?)+\.",
)


def without(text: str) -> str:
    """Return what is the document's own. Every other learning, now or later, may have the rest."""
    return re.sub("|".join(_PARTS), "", text, flags=re.MULTILINE)
