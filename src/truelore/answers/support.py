"""Weigh how much of a question each quote speaks to."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from truelore.answers import expectations, quotes
from truelore.answers.questions import Question, stems
from truelore.answers.quotes import Quote
from truelore.answers.searching import Hit

# What a term counts for, by how near to the quote it stands.
_ABOVE, _NEARBY = 0.9, 0.6


class Candidate(NamedTuple):
    hit: Hit
    quote: Quote
    support: float


def candidates(question: Question, hits: Sequence[Hit]) -> list[Candidate]:
    total, found = sum(term.weight for term in question.terms), []
    for hit in hits if total else ():
        above = stems(f"{re.sub('[/_.]', ' ', hit.path)} {hit.heading}")
        whole = stems(hit.text)
        around = [max(_ABOVE * t.is_in(above), _NEARBY * t.is_in(whole)) for t in question.terms]
        for quote in quotes.of_passage(hit.text):
            own = stems(f"{quote.lead} {quote.source}")
            pairs = zip(question.terms, around, strict=True)
            support = sum(t.weight * max(t.is_in(own), credit) for t, credit in pairs) / total
            if support > 0.3 and expectations.is_met(question.expects, quote.source):
                found.append(Candidate(hit, quote, support))
    return sorted(found, key=lambda each: -each.support - each.hit.score)
