"""Lines that tell of a rename by giving both names. They need the old name to make sense."""

import re
from typing import NamedTuple

from truelore.core.findings import Claim
from truelore.verify.claims.reference import parts_of
from truelore.verify.code import usages
from truelore.verify.evidence import Removal
from truelore.verify.history.history import History
from truelore.verify.model.spelling import pieces

# After the old name come a few words, a link such as "to", and the rest of the sentence.
_AFTER = r"(?![\w-])[^\n.;]{0,80}?(?:\b(?:to|with|by|into|becomes|now)\b|→|[-=]>)(?=(.{0,160}))"


class Renaming(NamedTuple):
    history: History
    claim: Claim
    removal: Removal
    new_text: str | None  # If history shows what the name became.

    def is_told_in(self, text: str) -> bool:
        return any(
            self._is_new_name(span)
            for rest in re.findall(rf"(?<![\w-]){re.escape(self.claim.text)}{_AFTER}", text)
            for span in re.findall(r"`([^`\s]+?)(?:\(\))?`", re.split(r"[.;] ", rest)[0])
        )

    def _is_new_name(self, span: str) -> bool:
        """Where history shows none, it is one like the old that came into the file as that went."""
        if self.new_text:
            return span == self.new_text
        word, place, step = (
            (parts_of(span) or [""])[-1],
            self.removal.proof.place,
            self.removal.step,
        )
        if set(pieces(word)).isdisjoint(pieces(self.claim.name)):
            return False
        had, has = (
            any(usages.lines_using(place, self.history.tree(each).read(place), word))
            for each in (step - 1, step)
        )
        return has and not had
