"""Verify new text against the checkout before it is stored.

This is stricter than `check`: there a doubt means silence, and here it stops the proposal.
"""

import re
from typing import NamedTuple

from truelore.core.findings import Claim, Verdict
from truelore.core.patterns import lazy
from truelore.documents.document import Document
from truelore.verify.claims import extract
from truelore.verify.code import ignored_paths
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import is_source
from truelore.verify.filters.sentence_context import is_placeholder
from truelore.verify.kinds.base import Status
from truelore.verify.kinds.registry import kind_named

# Commit messages and notes often write a call without backticks.
_BARE_CALL = lazy(r"`[^`]*`|(?<![\w.:/])((?:[A-Za-z_]\w*+(?:\.|::|#))*+[A-Za-z_]\w++\(\))")


class Grounding(NamedTuple):
    kind: str
    text: str
    verdict: Verdict
    place: str  # The file that confirms it.
    is_external: bool = False  # It is taken for a library's.


def ground(checkout: Checkout, text: str, earlier: str = "") -> list[Grounding]:
    """Return a verdict on each reference. One found in `earlier`, a diff, was true of that work."""
    marked = _BARE_CALL.sub(lambda match: f"`{match[1]}`" if match[1] else match[0], text)
    claims = extract.claims_of(Document.from_text("new.md", marked.replace("<!--", "")))
    claims = list({(claim.kind, claim.name): claim for claim in claims}.values())
    resolutions = [kind_named(claim.kind).resolve(checkout, "new.md", claim) for claim in claims]
    places = {
        index: kind_named(claim.kind).places("new.md", claim)
        for index, claim in enumerate(claims)
        if resolutions[index].status is Status.MISSING
    }
    generated = ignored_paths.unknowable(checkout, places) if places else []
    has_code = bool(places) and any(map(is_source, checkout.versions))
    found = []
    for index, (claim, (status, place)) in enumerate(zip(claims, resolutions, strict=True)):
        if status in (Status.FOUND, Status.LOOSE):
            found.append(Grounding(claim.kind, claim.text, Verdict.HOLDS, place))
        elif status is Status.MISSING and has_code and _is_definite(claim):
            is_known = index in generated or _is_mentioned(claim, earlier)
            is_external = not is_known and kind_named(claim.kind).is_from_a_library(checkout, claim)
            verdict = Verdict.UNCHECKED if is_known or is_external else Verdict.UNRESOLVED
            found.append(Grounding(claim.kind, claim.text, verdict, "", is_external))
    return found


def _is_definite(claim: Claim) -> bool:
    return kind_named(claim.kind).is_definite(claim) and not is_placeholder(claim.name)


def _is_mentioned(claim: Claim, text: str) -> bool:
    is_qualified = kind_named(claim.kind).names_definition
    word = re.split(r"\.|::|#", claim.name)[-1] if is_qualified else claim.name
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))
