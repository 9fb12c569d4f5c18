"""Sections that open by saying that their subject is gone, and stay for readers of old releases."""

from bisect import bisect_right

from truelore.core.patterns import lazy
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.tree import per_tree

_NOTICE = lazy(r"\b[Tt]his (?:\w+ ){1,2}(?:has been|was|is) (?:removed|no longer (?:avail|supp))")
_OPENING_CHARACTERS = 200


@per_tree
def _sections(checkout: Checkout, document: str) -> list[range]:
    notices = [match.start() for match in _NOTICE.finditer(checkout.text(document))]
    if not notices:
        return []
    page = checkout.document(document)
    headings = page.outline.headings
    starts = [*(heading.start for heading in headings), len(page.text)]
    return [
        range(starts[index], starts[index + 1])
        for notice in notices
        if (index := bisect_right(starts, notice) - 1) in range(len(headings))
        and notice - headings[index].end < _OPENING_CHARACTERS
    ]


def covers(checkout: Checkout, document: str, offset: int) -> bool:
    return any(offset in section for section in _sections(checkout, document))
