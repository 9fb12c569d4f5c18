"""Stated values: defaults, limits, durations and ports.

A value is broken when the passage speaks of a setting, the setting had that value when the line was
written, and it has another now. A claim's `folder` lists the names that the passage gives.
"""

import re
from collections.abc import Iterator, Sequence

from truelore.core.findings import Claim
from truelore.verify import keys
from truelore.verify.claims import stated_values
from truelore.verify.claims.page import Part
from truelore.verify.claims.reference import Reference
from truelore.verify.claims.stated_values import LIMIT, LISTED, PORT, TYPE
from truelore.verify.code import usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import SETTINGS, extension
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal, Rename
from truelore.verify.history.history import History
from truelore.verify.kinds.base import UNKNOWN, Kind, Resolution, Status
from truelore.verify.model import described_settings, spelling
from truelore.verify.model.stated_settings import agrees, candidates, changed, stated
from truelore.verify.syntax import literals
from truelore.verify.syntax.literals import Value

# In these files a null default means none. In code it may mean "decided later".
_DECLARATIVE = SETTINGS | {"tf"}


class ValueKind(Kind):
    needs_source = True
    is_bound = True

    def in_page(self, parts: Sequence[Part]) -> Iterator[tuple[Part, Reference]]:
        for part, (text, value, offset, form, subjects, _) in stated_values.statements(parts):
            if value.strip():
                yield part, Reference("value", text, value, offset, form, " ".join(subjects), True)

    def names_checked(self, claim: Claim) -> list[str]:
        return []

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        found = candidates(checkout, document, claim)
        if same := next((each for each in found if agrees(claim, each)), None):
            # An equal number on a line with two of the same words is no proof.
            return UNKNOWN if same.is_inline else Resolution(Status.FOUND, same.source or same.path)
        other = next((each for each in found if each.value), None)
        if not other or (claim.detail == PORT and usages.live_use(checkout, claim.name)):
            return UNKNOWN
        return Resolution(Status.MISSING, other.path)

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        if not (pair := changed(checkout, tree, document, claim)):
            return None
        then, now = pair
        support = tuple(filter(None, {then.path, then.source, now.path, now.source}))
        return Proof(then.source or then.path, "value", support=support)

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        """Say whether the old value may still be in force, from some other place."""
        pair = changed(history.checkout, history.tree(removal.step - 1), document, claim)
        if not pair or not (old := pair[0].value) or not (new := pair[1].value):
            return True
        if claim.detail == TYPE:  # Another name may be an alias of the same type.
            return bool(
                set(re.findall(r"\b[A-Z]\w*", new.text)) - set(re.findall(r"\w+", old.text))
            )
        if new.kind == "name":  # We cannot see its value, so only its sibling surely differs.
            owners = {each.text.rpartition(".")[0] for each in (old, new)}
            return old.kind != "name" or len(owners) > 1
        # A default that left a schema may have moved into the code.
        if extension(pair[1].path) in _DECLARATIVE and new is not literals.NO_DEFAULT:
            return False
        if new.is_null or not new.text or (old.kind != "word" and new.text in ("0", "-1")):
            return old.is_common or _was_written_elsewhere(history, removal.step, old, ())
        if old.is_null:
            return True  # The same default may only have become explicit.
        if claim.detail == PORT:
            return _is_chosen_by_reader(history.checkout.text(document), claim.name)
        pieces = spelling.pieces(pair[1].name)
        return not old.is_common and _was_written_elsewhere(history, removal.step, old, pieces)

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        pair = changed(history.checkout, history.tree(removal.step - 1), document, claim)
        if not pair or not (old := pair[0].value) or not (new := pair[1].value):
            return None
        now = pair[1]
        text = _restated(claim.text, old, new)
        rivals = candidates(history.checkout, document, claim)
        # An attribute that only stores the parameter has its name, but no value of its own.
        others = {each.value for each in rivals if each.value or each.path != now.path}
        rest = claim.block[: claim.at] + claim.block[claim.at + len(claim.text) :]
        is_explained = re.match(r"[`\"']* ?[(=–—-]", claim.block[claim.at + len(claim.text) :])
        is_plain = claim.detail == LISTED or (
            claim.folder and new.kind != "word" and claim.detail != LIMIT
        )
        is_repeated = re.search(rf"(?<![\w.]){re.escape(claim.text)}(?!\w)", rest)
        certain = bool(
            text
            and is_plain
            and len(others) == 1
            and not now.is_inline
            and not is_explained
            and not is_repeated
        )
        shown = new.text or '""'
        evidence = f"`{now.name}` in {now.source or now.path} is now `{shown}`; it changed"
        if new is literals.NO_DEFAULT:
            return Rename(f"`{now.name}` in {now.path} lost its default", "", certain=False)
        if now.is_inline and not re.search(r"[.:]…", now.name):
            evidence = f"{now.path} now has `{now.name.replace('…', shown)}`; it changed"
        return Rename(evidence, text or shown, certain)

    def rests_on(self, checkout: Checkout, document: str, claim: Claim) -> list[str]:
        found = (each for each in candidates(checkout, document, claim) if agrees(claim, each))
        return [path for each in found for path in (each.path, each.source) if path]

    def triggers(self, claim: Claim) -> list[str]:
        """Its subjects, and a telling value or else the words that may describe a constant."""
        names = [name.rpartition(".")[2] for name in claim.folder.split()]
        if claim.detail == TYPE:
            return list(map(keys.whole_key, names))
        value = stated(claim)
        words = [*names, *(f"default {name}" for name in names)]
        if not value.is_common:
            amounts = (value.amount * factor for factor in (1, 1000, 1 / 60) if value.amount)
            words += [claim.name, *re.findall(r"^\d+", claim.name), *(f"{n:.12g}" for n in amounts)]
        if not names and value.is_common:
            near = described_settings.words_of(claim.block[max(0, claim.at - 150) : claim.at + 150])
            words += described_settings.telling(near)
        return [keys.VALUE + keys.whole_key(word) for word in words]

    def is_definite(self, claim: Claim) -> bool:
        return False


def _is_chosen_by_reader(text: str, port: str) -> bool:
    code = " ".join(text.split("```")[1::2])
    return bool(re.search(rf"(?i)(?:port\W{{1,3}}|-p ){port}\b|{port}:\d", code))


def _was_written_elsewhere(history: History, step: int, old: Value, pieces: Sequence[str]) -> bool:
    """Say whether the commit wrote the old value on a new line that has one of `pieces`, if any."""
    word = re.sub(r"(?<=\d)(?:\.0|[ a-z]+)$", "", old.text)
    for path in filter(usages.is_product, history.changed(step)[:200]):
        before, after = (
            set(usages.lines_using(path, history.tree(n).read(path), word))
            for n in (step - 1, step)
        )
        for line in {each.strip() for each in after} - {each.strip() for each in before}:
            if not pieces or sum(piece.encode() in line.lower() for piece in pieces) * 2 > len(
                pieces
            ):
                return True
    return False


def _restated(written: str, old: Value, new: Value) -> str | None:
    """Return the new value in the document's own form and unit, if that is exact."""
    given = literals.of_text(written)
    if (
        new.is_null
        or old.is_null
        or not new.text
        or {old.kind, new.kind} & {"name", "list", "type"}
    ):
        return None
    if given.kind in ("word", "text"):
        if given.kind == "word" == new.kind:
            return new.text.capitalize() if written[0].isupper() else new.text.lower()
        return new.text if written == old.text and re.fullmatch(r"[\w./:@-]+", new.text) else None
    number = re.match(r"-?[\d,_]+(?:\.\d+)?", written)
    if not number or new.kind != old.kind:
        return None
    ratio = float(re.sub("[,_]", "", number[0])) / old.amount if old.amount else 1.0
    amount, unit = new.amount * ratio, written[number.end() :]
    is_exact = amount == round(amount, 3) and (amount == int(amount) or given.kind == "number")
    changes_number = (
        unit.strip(" -").isalpha() and len(unit) > 3 and 1 in (amount, old.amount * ratio)
    )
    if not is_exact or changes_number or (not old.amount and unit):
        return None
    return (f"{amount:,.12g}" if "," in written else f"{amount:.12g}") + unit


KIND = ValueKind()
