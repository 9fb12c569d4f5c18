"""Stated values: defaults, limits, durations and ports.

A value is broken when the passage speaks of a setting, the setting had that value when the line was
written, and it has another now. A claim's `folder` lists the names that the passage gives.
"""

import re
from collections.abc import Iterator, Sequence

from truelore.core.findings import Claim
from truelore.verify import change
from truelore.verify.claims import stated_values
from truelore.verify.claims.page import Part
from truelore.verify.claims.reference import Reference, is_compound
from truelore.verify.claims.stated_values import LIMIT, LISTED, PORT
from truelore.verify.code import usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import SETTINGS, extension, folder_of
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.evidence import Proof, Removal, Rename
from truelore.verify.history.history import History
from truelore.verify.kinds.base import UNKNOWN, Kind, Resolution, Status
from truelore.verify.model import described_settings, settings, spelling
from truelore.verify.model.settings import Setting
from truelore.verify.syntax import literals
from truelore.verify.syntax.literals import Value

_DECLARATIVE = SETTINGS | {
    "tf"
}  # Here a null default means none. In code it may mean "decided later".


def _is_common(value: Value) -> bool:
    """Say whether so many settings have this value that an equal one proves little."""
    return (
        value.kind == "word" or (value.kind == "number" and abs(value.amount) < 3) or not value.text
    )


def _agrees(claim: Claim, setting: Setting) -> bool:
    return setting.value is not None and literals.agree(literals.of_text(claim.name), setting.value)


@per_tree
def _candidates(checkout: Checkout, document: str, claim: Claim) -> list[Setting]:
    """Return today's settings that the passage may speak of, the likeliest first."""
    value = literals.of_text(claim.name)
    found: list[Setting] = []
    for subject in claim.folder.split():
        *qualifiers, name = subject.split(".")
        named = settings.named(checkout, name) if len(spelling.key(name)) > 1 else []
        if is_compound(name) or name.startswith("--") or claim.detail != LIMIT:
            found += _narrowed(named, document, " ".join([*qualifiers, claim.headings]))
        if found and _is_common(value):
            return found
    if claim.detail == PORT:
        return found + described_settings.ports(checkout)
    if found or claim.detail == LISTED and claim.folder:
        return found
    sentence = KIND.context(claim).sentence
    return described_settings.matching(checkout, sentence, claim.headings, _is_common(value))


def _narrowed(named: list[Setting], document: str, context: str) -> list[Setting]:
    """Of several settings with one name, prefer those beside the document, or whose owner it names."""
    beside = [each for each in named if folder_of(each.path) == folder_of(document)]
    words = {spelling.key(word) for word in re.findall(r"[\w-]+", context)} - {""}
    owned = [s for s in beside or named if not words.isdisjoint(map(spelling.key, s.owner.split()))]
    best = owned or beside or named
    return [each for each in best if not each.is_key] or best


def _changed(
    checkout: Checkout, tree: Tree, document: str, claim: Claim
) -> tuple[Setting, Setting] | None:
    """Return a setting as it is in `tree`, where it has the stated value, and as it is today."""
    for now in _candidates(checkout, document, claim):
        is_constant = not now.owner and is_compound(now.name)
        paths = [*tree.versions_of([now.path]), *(tree.files_with(now.name) if is_constant else ())]
        for path in filter(usages.is_product, dict.fromkeys(paths)) if now.value else ():
            if not now.source and tree.version(path) == checkout.version(path):
                continue
            for then in settings.in_file(tree, path, now.name):
                is_same = then.name == now.name and then.owner.split()[:1] == now.owner.split()[:1]
                if is_same and _agrees(claim, then):
                    return then, now
    return None


class ValueKind(Kind):
    needs_source = True
    is_bound = True

    def in_page(self, parts: Sequence[Part]) -> Iterator[tuple[Part, Reference]]:
        for part, (text, value, offset, form, subjects) in stated_values.statements(parts):
            if value.strip():
                yield part, Reference("value", text, value, offset, form, " ".join(subjects), True)

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        candidates = _candidates(checkout, document, claim)
        if same := next((each for each in candidates if _agrees(claim, each)), None):
            return Resolution(Status.FOUND, same.source or same.path)
        other = next((each for each in candidates if each.value), None)
        if not other or (claim.detail == PORT and usages.live_use(checkout, claim.name)):
            return UNKNOWN
        return Resolution(Status.MISSING, other.path)

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        if not (pair := _changed(checkout, tree, document, claim)):
            return None
        then, now = pair
        support = tuple(filter(None, {then.path, then.source, now.path, now.source}))
        return Proof(then.source or then.path, "value", support=support)

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        checkout = history.checkout
        pair = _changed(checkout, history.tree(removal.step - 1), document, claim)
        if not pair or not pair[0].value or not pair[1].value:
            return True
        old, now = pair[0].value, pair[1]
        is_open = (
            pair[1].value.is_null
            or not pair[1].value.text
            or (old.kind != "word" and pair[1].value.text in ("0", "-1"))
        )
        if is_open and extension(now.path) not in _DECLARATIVE:
            return _is_common(old) or _was_written_elsewhere(history, removal.step, old, ())
        if old.is_null and extension(now.path) not in _DECLARATIVE:
            return True  # The same default may only have become explicit.
        if claim.detail == PORT:  # The reader may have been told to choose it.
            return bool(
                re.search(
                    rf"(?i)(?:port\W{{1,3}}|-p ){claim.name}\b|{claim.name}:\d",
                    _code_in(checkout, document),
                )
            )
        return not _is_common(old) and _was_written_elsewhere(
            history, removal.step, old, spelling.pieces(now.name)
        )

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        pair = _changed(history.checkout, history.tree(removal.step - 1), document, claim)
        if not pair or not (old := pair[0].value) or not (new := pair[1].value):
            return None
        now = pair[1]
        text = _restated(claim.text, old, new)
        others = {each.value for each in _candidates(history.checkout, document, claim)}
        rest = claim.block[: claim.at] + claim.block[claim.at + len(claim.text) :]
        is_explained = re.match(r"[`\"']* ?[(=–—-]", claim.block[claim.at + len(claim.text) :])
        is_plain = claim.detail == LISTED or (
            claim.folder and new.kind != "word" and claim.detail != LIMIT
        )
        is_repeated = re.search(rf"(?<![\w.]){re.escape(claim.text)}(?!\w)", rest)
        certain = bool(
            text and is_plain and len(others) == 1 and not is_explained and not is_repeated
        )
        shown = new.text or '""'
        change = f"`{now.name}` in {now.source or now.path} is now `{shown}`; it changed"
        return Rename(change, text or shown, certain)

    def triggers(self, claim: Claim) -> list[str]:
        """Its subjects, the words that may describe a constant, and a telling value."""
        words = re.findall(
            r"[a-z]{3,}", claim.block[max(0, claim.at - 150) : claim.at + 150].lower()
        )
        keys = [change.whole_key(name.rpartition(".")[2]) for name in claim.folder.split()]
        keys += ["default" + key for key in keys]
        if claim.detail != LISTED or not claim.folder:
            keys += ["=" + form for word in words for form in (word, word.removesuffix("s"))]
        if not _is_common(literals.of_text(claim.name)):
            keys += [change.whole_key(claim.name), *re.findall(r"^\d+", claim.name)]
        return keys

    def is_definite(self, claim: Claim) -> bool:
        return False


def _code_in(checkout: Checkout, document: str) -> str:
    return " ".join(re.findall(r"(?s)```.*?```", checkout.text(document)))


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
    stated = literals.of_text(written)
    if new.is_null or old.is_null or not new.text or "name" in (old.kind, new.kind):
        return None
    if stated.kind in ("word", "text"):
        if stated.kind == "word" == new.kind:
            return new.text.capitalize() if written[0].isupper() else new.text.lower()
        return new.text if written == old.text and re.fullmatch(r"[\w./:@-]+", new.text) else None
    number = re.match(r"-?[\d,_]+(?:\.\d+)?", written)
    if not number or new.kind != old.kind:
        return None
    ratio = float(re.sub("[,_]", "", number[0])) / old.amount if old.amount else 1.0
    amount, unit = new.amount * ratio, written[number.end() :]
    is_exact = amount == round(amount, 3) and (amount == int(amount) or stated.kind == "number")
    changes_number = (
        unit.strip(" -").isalpha() and len(unit) > 3 and 1 in (amount, old.amount * ratio)
    )
    if not is_exact or changes_number or (not old.amount and unit):
        return None
    return (f"{amount:,.12g}" if "," in written else f"{amount:.12g}") + unit


KIND = ValueKind()
