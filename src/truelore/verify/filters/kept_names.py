"""Flags and settings that a library took over, so that they work without a declaration."""

import re

from truelore.core.findings import Claim
from truelore.documents.parsers import is_document
from truelore.verify.evidence import Removal
from truelore.verify.filters.sentence_context import SentenceContext
from truelore.verify.history.history import History

_MAX_DOCUMENTS = 20


def is_still_documented(history: History, claim: Claim, removal: Removal) -> bool:
    """Say whether the removing commit reworded the name's entry in a list or table, and kept it."""
    if removal.proof.kind not in ("flag", "env", "config") or removal.proof.change:
        return False
    entry = re.compile(rf"(?m)^[ \t|*`+-]*(?:-\w[`, /|]+)?({re.escape(claim.name)})(?![\w-]).*")
    for path in list(filter(is_document, history.changed(removal.step)))[:_MAX_DOCUMENTS]:
        before, after = (
            {_words(match[0]): match for match in entry.finditer(history.tree(step).text(path))}
            for step in (removal.step - 1, removal.step)
        )
        reworded = after.keys() - before.keys() if before.keys() - after.keys() else ()
        if any(_is_current(claim, after[words]) for words in reworded):
            return True
    return False


def _words(line: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", line))


def _is_current(claim: Claim, entry: re.Match[str]) -> bool:
    written = claim._replace(text=entry[1], block=entry[0], at=entry.start(1) - entry.start())
    context = SentenceContext(written._replace(lead=""), is_link=False)
    return not (context.is_history or context.is_about_the_past)
