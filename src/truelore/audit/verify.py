"""Verify a repair that a judge offers. Nothing that it says is trusted."""

import re
from collections.abc import Mapping, Sequence
from math import isclose

from truelore.audit.excerpts import GAP, CodeLine
from truelore.audit.question import ShownPassage
from truelore.audit.repair import Repair, occurrences, plain_newlines
from truelore.capture import sanitize
from truelore.capture.reference_checker import ReferenceChecker
from truelore.core.errors import DocumentError
from truelore.documents.document import Document
from truelore.impact import terms
from truelore.review import evidence
from truelore.review.handler import Refusal
from truelore.review.proposal import Evidence
from truelore.text import secrets

_MAX_CODE_QUOTES = 3
_MAX_GROWTH = 300  # Characters, beyond twice the quote's.
_MIN_KNOWN = 0.4  # The share of a replacement's words that the passage or the code must have.
_UNITS = (1, 60, 100, 1000, 1024, 3600, 86_400, 60_000, 1024**2, 10**6, 3_600_000, 1024**3, 10**9)
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+(?:[_,]\d{3})*(?:\.\d+)?")
_ADDRESS = re.compile(r"(?:\b\w+://|\bwww\.|\]\(|(?<!\w)@[~.\w-]*/)[^\s)>\"'`\]]+")
_HIDDEN = re.compile(
    r"<!--|\{/\*|<(?i:script|iframe|style|img|object|embed)\b|[\x00-\x08\x0b-\x1f\x7f-\x9f"
    r"\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)


def repairs(
    offered: Mapping[str, str],
    passage: ShownPassage,
    code: Sequence[CodeLine],
    checker: ReferenceChecker,
) -> list[tuple[Repair, list[Evidence]]]:
    """Return the repair for each place that it fits, with its quotes, or raise Refusal."""
    document, quote = passage.document, plain_newlines(offered["quote"])
    replacement = _trimmed_like(quote, plain_newlines(offered["replacement"]))
    spans, lines = _places(quote, passage), _code_lines(offered["evidence"], code)
    why = sanitize.inline(secrets.redact(offered["why"]))[:300]
    known = "\n".join(
        [passage.section.heading, passage.text, *(f"{c.path} {c.text}" for c in code)]
    )
    found = []
    for start, end in spans:
        repair = Repair.at(document, start, end, replacement, why)
        _check_relevance(repair, lines, code)
        _check_source(repair, known, checker)
        check_edit(repair, document, (start, end), checker)
        cited = Evidence("file", repair.file, repair.line, repair.quote)
        found.append((repair, [cited, *(_evidence(each, checker) for each in lines)]))
    return found


def _trimmed_like(quote: str, replacement: str) -> str:
    """The space around a quote stays in the document, so the replacement must not repeat it."""
    opening, closing = quote[: len(quote) - len(quote.lstrip())], quote[len(quote.rstrip()) :]
    return replacement.removeprefix(opening).removesuffix(closing) if replacement.strip() else ""


def _places(quote: str, passage: ShownPassage) -> list[tuple[int, int]]:
    document, section = passage.document, passage.section
    spans = [
        (start, end)
        for start, end in occurrences(quote, document)
        if section.line <= document.line_of(start) and document.line_of(end - 1) <= section.end_line
    ]
    if not spans or not evidence.find(quote, passage.text):
        raise Refusal("its quote is not in the passage")
    lines = {document.lines(document.line_of(s), document.line_of(e - 1)).strip() for s, e in spans}
    if len(lines) > 1 or len({document.line_of(start) for start, _ in spans}) < len(spans):
        raise Refusal("its quote occurs more than once in the passage")
    return spans


def _code_lines(quoted: str, code: Sequence[CodeLine]) -> list[CodeLine]:
    """Return each quoted line, cut to what was quoted. Its mark in the diff may come with it."""
    found = []
    for text in map(str.strip, quoted.split("\n")):
        if text.strip(f"+-. {GAP}"):
            bare = text[1:].strip() if text[0] in "+-" else text
            matches = [
                (len(text) - len(each), line.mark == " ", line.mark != text[0], line, span)
                for each in {text, bare}
                for line in code
                if (span := evidence.find(each, line.text))
            ]
            if not matches:
                raise Refusal("its evidence is not in the code that was shown")
            *_, line, (start, end) = min(matches)
            found.append(line._replace(text=line.text[start:end]))
    found = [
        each for each in found if terms.stems_in(each.text) and secrets.REDACTED not in each.text
    ]
    if not found:
        raise Refusal("its evidence says nothing")
    return sorted(found, key=lambda line: line.mark == " ")[:_MAX_CODE_QUOTES]


def _evidence(line: CodeLine, checker: ReferenceChecker) -> Evidence:
    """A removed line counts for as long as it stays removed."""
    cited = Evidence("file", line.path, line.number, line.text)
    is_gone = line.mark == "-" and evidence.why_invalid(checker.project, cited)
    return cited._replace(kind="removed") if is_gone else cited


def _check_relevance(repair: Repair, quoted: list[CodeLine], code: Sequence[CodeLine]) -> None:
    near = [
        each.text
        for each in code
        if any(
            each.path == line.path and abs(each.position - line.position) <= 3 for line in quoted
        )
    ]
    said = " ".join([repair.heading, repair.before, repair.quote, repair.after, repair.replacement])
    if terms.stems_in(said).isdisjoint(terms.stems_in(" ".join([quoted[0].path, *near]))):
        raise Refusal("its evidence has nothing in common with the line")


def _check_source(repair: Repair, known: str, checker: ReferenceChecker) -> None:
    """What the replacement adds must come from the passage or from the code."""
    text, known = repair.replacement.replace("\\_", "_"), known.replace("\\_", "_")
    if len(text) > 2 * len(repair.quote) + _MAX_GROWTH:
        raise Refusal("its replacement is far longer than what it replaces")
    for address in _ADDRESS.findall(text):
        if address.removeprefix("](").rstrip(".,;") not in known:
            raise Refusal("its replacement adds a link that neither the passage nor the code has")
    numbers = set(_numbers(known))
    for number in _numbers(text):
        if not any(isclose(number * a, each * b) for each in numbers for a, b in _ratios()):
            raise Refusal(f"its replacement has the number {number:g}, which the code does not")
    stems, spelled = terms.stems_in(known), set(terms.tokens(known))
    for token in set(terms.tokens(text)) - spelled:
        is_name = re.search(r"[A-Za-z]_|[a-z][A-Z]", token) or f"--{token}" in text
        if is_name and not terms.stems([token]) <= stems and not checker.checkout.files_with(token):
            raise Refusal(f"its replacement names `{token}`, which is not in this checkout")
    words = {stem for stem in terms.stems_in(text) if stem.isascii()}
    if len(words) > 3 and len(words & stems) < _MIN_KNOWN * len(words):
        raise Refusal("its replacement has little to do with the passage or the code")


def _numbers(text: str) -> list[float]:
    return [float(re.sub("[_,]", "", each)[:30]) for each in _NUMBER.findall(text)]


def _ratios() -> list[tuple[int, int]]:
    """Prose may give a duration or a size in another unit than the code does."""
    return [pair for unit in _UNITS for pair in ((1, unit), (unit, 1))]


def check_edit(
    repair: Repair, document: Document, span: tuple[int, int], checker: ReferenceChecker
) -> None:
    """Raise Refusal unless the edit leaves a sound document. A reviewer's wording must pass too."""
    quote, text = repair.quote, repair.replacement
    if text.split() == quote.split():
        raise Refusal("its replacement changes nothing")
    if len(_HIDDEN.findall(text)) > len(_HIDDEN.findall(quote)):
        raise Refusal("its replacement holds hidden text or active markup")
    old, new = (f"{repair.before}{each}{repair.after}" for each in (quote, text))
    if secrets.REDACTED in text or len(secrets.real_spans(new)) > len(secrets.real_spans(old)):
        raise Refusal("its replacement holds a secret")
    if _repeats(repair.before, text, quote) or _repeats(text, repair.after, quote):
        raise Refusal("its replacement repeats the words beside the quote")
    try:
        edited = repair.applied(document, *span)
    except DocumentError as error:
        raise Refusal(error.cause) from None
    if _breaks_markup(document, edited, old, new):
        raise Refusal("its replacement breaks the markup around it")
    if added := [d for d in checker.discrepancies(new) if d not in checker.discrepancies(old)]:
        raise Refusal(added[0].replace("it names", "its replacement names", 1))


def _repeats(first: str, second: str, quote: str) -> bool:
    """Say whether `second` starts with the last words of `first`, as if the quote were longer."""
    left, right = first.split(), second.split()
    shared = (left[-n:] for n in range(2, min(len(left), len(right)) + 1) if left[-n:] == right[:n])
    return any(" ".join(words) not in quote for words in shared)


def _breaks_markup(before: Document, after: Document, old: str, new: str) -> bool:
    if after.front_matter.error and not before.front_matter.error:
        return True
    if len(after.outline.headings) > len(before.outline.headings):
        return True
    if not new.strip():
        return len(re.findall("```|~~~", old)) % 2 == 1
    is_row = old.lstrip().startswith("|")
    cells = (
        {len(re.findall(r"(?<!\\)\|", row)) for row in each.split("\n")} for each in (old, new)
    )
    return (old.count("`") - new.count("`")) % 2 == 1 or (is_row and next(cells) != next(cells))
