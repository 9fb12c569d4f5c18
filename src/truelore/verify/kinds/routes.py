"""HTTP routes. Frameworks build them from prefixes, so a declaration need only match the tail."""

import re

from truelore.core.findings import Claim
from truelore.verify.code.routes import Address, addresses_with, segments
from truelore.verify.code.tree import Tree
from truelore.verify.filters import moved_to_other_repo
from truelore.verify.filters.sentence_context import Wording
from truelore.verify.history.history import History
from truelore.verify.history.word_search import Scope
from truelore.verify.kinds.base import (
    MISSING,
    UNKNOWN,
    Kind,
    Proof,
    Removal,
    Rename,
    Resolution,
    Status,
)

_ABOUT_ROUTES = re.compile(r"\b(?:routes?|endpoints?|api|http|requests?|url)\b", re.IGNORECASE)


def _word(claim: Claim) -> str:
    """Return the last fixed part of the address."""
    fixed = [part for part in segments(claim.name) if re.fullmatch(r"[A-Za-z][\w-]+", part)]
    return fixed[-1] if fixed else ""


def _is_bare(claim: Claim) -> bool:
    """A lone `/name` is as often an agent's slash command."""
    return claim.weak and claim.name.count("/") == 1


def _matches(claimed: list[str], address: Address) -> bool:
    pairs = zip(address.segments, claimed, strict=False)
    return len(claimed) == len(address.segments) and all(a in (b, "*") for a, b in pairs)


def _declaration(tree: Tree, claim: Claim) -> Address | None:
    claimed = segments(claim.name)
    for address in addresses_with(tree, _word(claim)):
        fits_method = not address.method or claim.detail in ("", "HEAD", address.method)
        if (
            address.is_route
            and fits_method
            and _matches(claimed[-len(address.segments) :], address)
        ):
            return address
    return None


class Routes(Kind):
    def resolve(self, tree: Tree, document: str, claim: Claim) -> Resolution:
        context = f"{claim.block} {claim.lead} {claim.headings}"
        if not _word(claim) or (_is_bare(claim) and not _ABOUT_ROUTES.search(context)):
            return UNKNOWN
        if declared := _declaration(tree, claim):
            return Resolution(Status.FOUND, declared.path)
        claimed = segments(claim.name)
        may_be_composed = any(
            _matches(claimed[start : start + len(address.segments)], address)
            for address in addresses_with(tree, _word(claim))
            for start in range(len(claimed))
            if not address.is_route
        )
        return UNKNOWN if may_be_composed else MISSING

    def word(self, claim: Claim) -> tuple[str, Scope]:
        return _word(claim), Scope.CODE

    def prove(self, tree: Tree, document: str, claim: Claim) -> Proof | None:
        declared = _declaration(tree, claim)
        return Proof(declared.path, "route") if declared else None

    def is_excused(
        self, history: History, document: str, claim: Claim, wording: Wording, loss: Removal
    ) -> bool:
        is_theirs = wording.says("foreign") or wording.is_set_in("reader")
        if is_theirs or (_is_bare(claim) and wording.is_doubtful):
            return True
        return moved_to_other_repo.lives_on(history, document, claim, loss)

    def successor(
        self, history: History, document: str, claim: Claim, loss: Removal
    ) -> Rename | None:
        from truelore.verify.history import symbol_renames

        place = loss.proof.place
        old = _declaration(history.part(loss.step - 1, [place]), claim)
        is_real = history.checkout.text(place).__contains__
        rename = old and symbol_renames.substitution(
            history, place, loss.step, old.text, r"[^\"'`\s]+", is_real
        )
        if not old or not rename:
            return None
        exact = claim.text.endswith(old.text)
        text = claim.text.removesuffix(old.text) + rename.name if exact else rename.name
        return Rename(f"renamed to {rename.name}", text, rename.certain and exact)


KIND = Routes()
