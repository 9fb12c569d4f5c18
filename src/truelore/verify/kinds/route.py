"""HTTP routes. Frameworks build them from prefixes, so a declaration need only match the tail."""

import re
from collections.abc import Iterator

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.documents.outline import Block
from truelore.verify.claims.reference import ROUTE, Reference
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import has_known_suffix
from truelore.verify.code.routes import UrlInCode, segments, urls_with
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal, Rename
from truelore.verify.filters.moved_to_other_repo import has_moved_out
from truelore.verify.history.history import History
from truelore.verify.history.word_search import FileScope
from truelore.verify.kinds.base import MISSING, UNKNOWN, Kind, Resolution, Status

_SYSTEM_FOLDER = lazy(r"/(?:tmp|usr|etc|var|home|opt|dev|bin|Users|path)\b")
_ABOUT_ROUTES = lazy(r"\b(?:routes?|endpoints?|api|http|requests?|url)\b", re.IGNORECASE)


def _word(claim: Claim) -> str:
    """Return the last fixed segment of the URL."""
    fixed = [part for part in segments(claim.name) if re.fullmatch(r"[A-Za-z][\w-]+", part)]
    return fixed[-1] if fixed else ""


def _is_bare(claim: Claim) -> bool:
    """A lone `/name` is as often an agent's slash command."""
    return claim.weak and claim.name.count("/") == 1


def _matches(claimed: list[str], url: UrlInCode) -> bool:
    pairs = zip(url.segments, claimed, strict=False)
    return len(claimed) == len(url.segments) and all(a in (b, "*") for a, b in pairs)


def _declaration(tree: Tree, claim: Claim) -> UrlInCode | None:
    claimed = segments(claim.name)
    for url in urls_with(tree, _word(claim)):
        fits_method = not url.method or claim.detail in ("", "HEAD", url.method)
        tail = claimed[-len(url.segments) :]
        if url.is_route and fits_method and _matches(tail, url):
            return url
    return None


class RouteKind(Kind):
    needs_source = True

    def in_span(self, text: str) -> list[Reference]:
        match = ROUTE.fullmatch(text)
        if not match:
            return []
        method, url = match[1] or "", match[2]
        if not method and (has_known_suffix(url) or _SYSTEM_FOLDER.match(url)):
            return []
        return [Reference("route", text[: match.end(2)], url, 0, method, weak=not method)]

    def in_prose(self, block: Block, source: str) -> Iterator[Reference]:
        for match in ROUTE.finditer(source) if " /" in source else ():
            if match[1]:
                url = match[2].rstrip("*.:]")
                text = source[match.start() : match.start(2) + len(url)]
                yield Reference("route", text, url, match.start(), match[1])

    def in_session_line(self, text: str) -> Reference | None:
        """Read a request, which has a method."""
        return next((found for found in self.in_span(text) if found.detail), None)

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        context = f"{claim.block} {claim.lead} {claim.headings}"
        if not _word(claim) or (_is_bare(claim) and not _ABOUT_ROUTES.search(context)):
            return UNKNOWN
        if declared := _declaration(checkout, claim):
            return Resolution(Status.FOUND, declared.path)
        claimed = segments(claim.name)
        may_be_composed = any(
            _matches(claimed[start : start + len(url.segments)], url)
            for url in urls_with(checkout, _word(claim))
            for start in range(len(claimed))
            if not url.is_route
        )
        return UNKNOWN if may_be_composed else MISSING

    def search_word(self, claim: Claim) -> tuple[str, FileScope]:
        return _word(claim), FileScope.CODE

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        declared = _declaration(tree, claim)
        return Proof(declared.path, "route") if declared else None

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        context = self.context(claim)
        is_theirs = context.says("foreign") or context.says_nearby("reader")
        if is_theirs or (_is_bare(claim) and context.is_doubtful):
            return True
        return has_moved_out(history, document, claim, removal)

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        from truelore.verify.history.symbol_renames import substitution

        place = removal.proof.place
        old = _declaration(history.part(removal.step - 1, [place]), claim)
        if not old:
            return None
        is_real = history.checkout.text(place).__contains__
        rename = substitution(history, place, removal.step, old.text, r"[^\"'`\s]+", is_real)
        if not rename:
            return None
        exact = claim.text.endswith(old.text)
        text = claim.text.removesuffix(old.text) + rename.name if exact else rename.name
        return Rename(f"renamed to {rename.name}", text, rename.certain and exact)


KIND = RouteKind()
