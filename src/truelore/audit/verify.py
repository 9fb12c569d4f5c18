"""Verify a repair that a judge offers. Nothing that it says is trusted."""

from collections.abc import Mapping, Sequence

from truelore.audit import markup, wording
from truelore.audit.excerpts import GAP, CodeLine
from truelore.audit.question import ShownPassage
from truelore.audit.repair import Repair, occurrences, plain_newlines
from truelore.capture import sanitize
from truelore.capture.reference_checker import ReferenceChecker
from truelore.documents.document import Document
from truelore.impact import terms
from truelore.review import evidence
from truelore.review.handler import Refusal
from truelore.review.proposal import Evidence
from truelore.text import secrets

_MAX_CODE_QUOTES = 3
_NEAR = 3  # Lines.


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
        _check_relevance(repair, document, lines, code)
        wording.check(repair, known, lines, checker)
        markup.check(repair, document, (start, end), checker)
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
    """Return each quoted line, whole if it was shown so. Its mark in the diff may come with it."""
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
            text = line.text[start:end]
            if terms.stems_in(text) and secrets.REDACTED not in text:
                found.append(line._replace(text=line.text.strip() if line.is_whole else text))
    if not found:
        raise Refusal("its evidence says nothing")
    return sorted(found, key=lambda line: line.mark == " ")[:_MAX_CODE_QUOTES]


def _evidence(line: CodeLine, checker: ReferenceChecker) -> Evidence:
    """A removed line counts for as long as it stays removed."""
    cited = Evidence("code" if line.is_whole else "file", line.path, line.number, line.text)
    is_gone = line.mark == "-" and evidence.why_invalid(checker.project, cited)
    return cited._replace(kind="removed") if is_gone else cited


def _check_relevance(
    repair: Repair, document: Document, quoted: list[CodeLine], code: Sequence[CodeLine]
) -> None:
    near = [
        each.text
        for each in code
        if any(
            each.path == line.path and abs(each.position - line.position) <= _NEAR
            for line in quoted
        )
    ]
    around = document.lines(max(1, repair.line - 2 * _NEAR), repair.line + _NEAR)
    said = " ".join([repair.heading, around, repair.quote, repair.replacement])
    if terms.stems_in(said).isdisjoint(terms.stems_in(" ".join([quoted[0].path, *near]))):
        raise Refusal("its evidence has nothing in common with the line")
