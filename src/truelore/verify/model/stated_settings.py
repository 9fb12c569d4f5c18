"""Which of the code's settings a stated value is about, today and at another time."""

import re
from collections import Counter

from truelore.core.findings import Claim
from truelore.verify.claims.reference import is_compound
from truelore.verify.claims.stated_values import LIMIT, LISTED, PORT, TYPE
from truelore.verify.code import usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import folder_of
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.filters.sentence_context import SentenceContext
from truelore.verify.model import described_settings, inline_values, settings, spelling
from truelore.verify.model.settings import Setting
from truelore.verify.syntax import literals
from truelore.verify.syntax.literals import Value

_MAX_LINE = 2000


def stated(claim: Claim) -> Value:
    return Value("type", claim.name) if claim.detail == TYPE else literals.of_text(claim.name)


def agrees(claim: Claim, setting: Setting) -> bool:
    return setting.value is not None and literals.agree(stated(claim), setting.value)


@per_tree
def candidates(checkout: Checkout, document: str, claim: Claim) -> list[Setting]:
    """Return today's settings that the passage may speak of, the likeliest first."""
    value, found = stated(claim), list[Setting]()
    for subject in claim.folder.split():
        *qualifiers, name = subject.split(".")
        is_telling = is_compound(name) or name.startswith("--") or claim.detail != LIMIT
        if is_telling and len(spelling.key(name)) > 1:
            find = settings.typed if claim.detail == TYPE else settings.named
            named = find(checkout, _without_prefix(checkout, name))
            found += _narrowed(named, document, " ".join([*qualifiers, claim.headings]))
        if found and value.is_common:
            return found
    if claim.detail == PORT:
        return found + described_settings.ports(checkout)
    if found or claim.detail == TYPE:
        return found
    words = described_settings.words_of(SentenceContext(claim, is_link=False).sentence)
    heading = described_settings.words_of(claim.headings.rpartition("\n")[2])
    if claim.detail != LISTED or not claim.folder:
        found = described_settings.matching(checkout, words, heading, value.is_common)
    if value.is_common or any(agrees(claim, each) for each in found):
        return found
    if claim.detail == LISTED and claim.folder:
        words = []
    telling = described_settings.telling([*words, *spelling.pieces(claim.folder)])
    return found + inline_values.matching(checkout, telling, value)


def _without_prefix(checkout: Checkout, name: str) -> str:
    """A variable that no code spells out is made from a prefix and a setting's name."""
    rest = name.partition("_")[2]
    is_derived = name.isupper() and is_compound(rest) and not checkout.files_with(name.lower())
    return rest if is_derived else name


def _narrowed(named: list[Setting], document: str, context: str) -> list[Setting]:
    """Of settings with one name, prefer those beside the document, or whose owner it names."""
    beside = [each for each in named if folder_of(each.path) == folder_of(document)]
    words = {spelling.key(word) for word in re.findall(r"[\w-]+", context)} - {""}
    owned = [s for s in beside or named if not words.isdisjoint(map(spelling.key, s.owner.split()))]
    best = owned or beside or named
    return [each for each in best if not each.is_key] or best


def changed(
    checkout: Checkout, tree: Tree, document: str, claim: Claim
) -> tuple[Setting, Setting] | None:
    """Return a setting as it is in `tree`, where it has the stated value, and as it is today."""
    fallback: tuple[Setting, Setting] | None = None
    for now in candidates(checkout, document, claim):
        is_constant = not now.owner and not now.is_inline and is_compound(now.name)
        paths = [*tree.versions_of([now.path]), *(tree.files_with(now.name) if is_constant else ())]
        for path in filter(usages.is_product, dict.fromkeys(paths)) if now.value else ():
            lost = _lost_lines(checkout, path, tree.version(path) or "")
            if now.is_inline:
                earlier = inline_values.on_lines(lost, now)
            elif claim.detail == TYPE:
                is_touched = any(claim.name in line or now.name in line for line in lost)
                earlier = settings.typed_in_file(tree, path, now.name) if is_touched else []
            else:
                is_touched = bool(now.source) or _may_state(lost, stated(claim), now.name)
                earlier = settings.in_file(tree, path, now.name) if is_touched else []
            same = [each for each in earlier if _is_same(each, now)]
            if then := next((s for s in same if agrees(claim, s)), None):
                # One name may be given several values. One that it had before is the last choice.
                if agrees(claim, now) or all(each.value != now.value for each in same):
                    return then, now
                fallback = fallback or (then, now)
    return fallback


@per_tree
def _lost_lines(checkout: Checkout, path: str, version: str) -> list[str]:
    """Return the lines that a version of a file had more often than today's has."""
    if version in ("", checkout.version(path)):
        return []
    old = Counter(checkout.contents.read_once(path, version).split(b"\n"))
    lost = old - Counter(checkout.read(path).split(b"\n"))
    return [line.decode("latin-1").strip() for line in lost if len(line) < _MAX_LINE]


def _may_state(lines: list[str], value: Value, name: str) -> bool:
    """Most values that differ from a setting's never were its own. The old text shows that."""
    if value.kind == "list":
        return bool(lines)
    word = name.strip("-")
    # A default may be written on a line of its own, or in another unit than the document's.
    unqualified = re.sub(r"^(?:[a-z_]\w*\.)+", "", value.text.lower())
    text = "" if value.is_null else re.split(r"[^\w-]", unqualified)[0]
    near = (
        line.lower()
        for line in lines
        if word in line or "default" in line.lower() or '"--' in line or " " not in line
    )
    return any(
        text in line or value.kind in ("time", "size") or value.amount >= 1000 or "default_" in line
        for line in near
    )


def _is_same(then: Setting, now: Setting) -> bool:
    return then.name == now.name and then.owner.split()[:1] == now.owner.split()[:1]
