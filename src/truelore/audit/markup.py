"""Whether a repair leaves a sound document. A reviewer's wording must pass this too."""

import re

from truelore.audit.repair import Repair
from truelore.capture.reference_checker import ReferenceChecker
from truelore.core.errors import DocumentError
from truelore.documents.document import Document
from truelore.review.handler import Refusal
from truelore.text import secrets

_HIDDEN = re.compile(
    r"<!--|\{/\*|<(?i:script|iframe|style|img|object|embed)\b|[\x00-\x08\x0b-\x1f\x7f-\x9f"
    r"\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)
# What a careless edit leaves: a gap before punctuation, an empty item or span, or a diff's mark.
_DEBRIS = re.compile(
    r"\w [,.;](?: |$)|, ?[,.](?: |$)|^\s*(?:[-*+]|\d+\.) *$|(?<!`)``(?= |$)|^\s*[-+] {4}",
    re.MULTILINE,
)


def check(
    repair: Repair, document: Document, span: tuple[int, int], checker: ReferenceChecker
) -> None:
    """Raise Refusal if it does not."""
    quote, text = repair.quote, repair.replacement
    if text.split() == quote.split():
        raise Refusal("its replacement changes nothing")
    if len(_HIDDEN.findall(text)) > len(_HIDDEN.findall(quote)):
        raise Refusal("its replacement holds hidden text or active markup")
    old, new = repair.old_lines, repair.new_lines
    if secrets.REDACTED in text or len(secrets.real_spans(new)) > len(secrets.real_spans(old)):
        raise Refusal("its replacement holds a secret")
    if _repeats(repair.before, text, quote) or _repeats(text, repair.after, quote):
        raise Refusal("its replacement repeats the words beside the quote")
    try:
        edited = repair.applied(document, *span)
    except DocumentError as error:
        raise Refusal(error.cause) from None
    if _breaks_structure(document, edited) or _breaks_lines(old, new):
        raise Refusal("its replacement breaks the markup around it")
    is_code = any(b.kind == "code" and b.start <= span[0] < b.end for b in document.outline.blocks)
    has_escape = not is_code and "\\n" in text and "`" not in new and "\\" not in old
    if has_escape or len(_DEBRIS.findall(new)) > len(_DEBRIS.findall(old)):
        raise Refusal("its replacement does not fit its line")
    if added := [d for d in checker.discrepancies(new) if d not in checker.discrepancies(old)]:
        raise Refusal(added[0].replace("it names", "its replacement names", 1))


def _repeats(first: str, second: str, quote: str) -> bool:
    """Say whether `second` starts with the last words of `first`, as if the quote were longer."""
    left, right = first.split(), second.split()
    shared = (left[-n:] for n in range(2, min(len(left), len(right)) + 1) if left[-n:] == right[:n])
    return any(" ".join(words) not in quote for words in shared)


def _breaks_structure(before: Document, after: Document) -> bool:
    is_invalid = after.front_matter.error and not before.front_matter.error
    return bool(is_invalid) or len(after.outline.headings) > len(before.outline.headings)


def _breaks_lines(old: str, new: str) -> bool:
    if not new.strip():
        return len(re.findall("```|~~~", old)) % 2 == 1
    cells = (
        {len(re.findall(r"(?<!\\)\|", row)) for row in each.split("\n")} for each in (old, new)
    )
    if old.lstrip().startswith("|") and next(cells) != next(cells):
        return True
    # A sample may be repaired line by line, so only a bracket that was closed on its line counts.
    is_unclosed = any(
        old.count(a) == old.count(b) and new.count(a) != new.count(b) for a, b in ("()", "[]")
    )
    return is_unclosed or (old.count("`") - new.count("`")) % 2 == 1
