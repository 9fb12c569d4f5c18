"""Find a learning in the documents that are no learnings: instructions, manuals and the like."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from truelore.capture.compound import support
from truelore.capture.compound.existing_learnings import LearningFile
from truelore.core.encoding import decode_loosely
from truelore.core.errors import DocumentError
from truelore.documents.document import Document, read_bytes
from truelore.judge.base import Draft
from truelore.judge.embeddings import Embeddings
from truelore.judge.local.patterns import postmortem
from truelore.text import injected_context, sentences, words
from truelore.verify.code.filetypes import is_fixture

# These list what changed, and nobody looks in them for a remedy.
_RELEASE_NOTES = re.compile(
    r"(?i)(?:^|[/._-])(?:change[-_]?(?:log|set)s?|changes|history|news\w*|release(?:s|[-_]?notes))"
    r"(?:[/._-]|$)"
)
_WINDOW = 1200  # Characters that are read together: a short section, or a part of a long one.
_PARSED, _COMPARED, _NAMED = 20, 6, 3
_SHORTLISTED = 0.2  # A share of the learning's words, weighted by rarity.
_REPEATS, _HAS_MOST, _HAS_SOME, _HAS_FEW = 0.85, 0.7, 0.4, 0.3  # Shares of a text's words.
_SAME, _ALIKE = 0.66, 0.6  # Cosines.
_MIN_WORDS = 4


class Mention(NamedTuple):
    path: str
    line: int
    tells_it: bool  # Otherwise it is only related.


class _Passage(NamedTuple):
    document: Document
    line: int
    text: str
    terms: set[str]
    is_run: bool  # It has several blocks.


def find(
    draft: Draft, root: str, paths: Sequence[str], changed: Sequence[str], embeddings: Embeddings
) -> list[Mention]:
    """Return the passages that tell this learning, and then those on the same trouble.

    Only the cause makes it the same learning: one symptom has many. A page that the work itself
    `changed` must give the symptom too, or else it just documents the new behaviour.
    """
    cause, symptom = draft.root_cause or draft.why or draft.insight, " ".join(draft.symptoms)
    whole = f"{symptom} {cause} {draft.solution}"
    weights, documents = _shortlist(support.terms(whole), root, paths)

    def weight(passage: _Passage) -> float:
        return sum(weights[term] for term in weights.keys() & passage.terms)

    bar = _SHORTLISTED * sum(weights.values())
    passages = [each for page in documents for each in _passages(page) if weight(each) >= bar]
    # A run of blocks has more words than any one of them, and would crowd them out.
    groups = ([each for each in passages if each.is_run == is_run] for is_run in (False, True))
    best = [each for group in groups for each in heapq.nlargest(_COMPARED, group, key=weight)]
    texts, answer = [each.text for each in best], f"{cause} {draft.solution}"
    cosines = [embeddings.cosines(each, texts) or [0.0] * len(best) for each in (whole, answer)]
    known = support.terms(f"{draft.title} {whole}")
    own = support.terms(answer) - support.terms(f"{draft.title} {symptom}")
    ranked = []
    for passage, like_whole, like_answer in zip(best, *cosines, strict=True):
        path, of_cause = passage.document.path, support.share(cause, passage.terms)
        of_symptom = max((support.share(s, passage.terms) for s in draft.symptoms), default=0)
        of_remedy = support.share(draft.solution, passage.terms)
        # Reworded, it has the meaning of cause and remedy, and some words that only they have.
        # A long passage on the same feature has those by chance, so little else may be in it.
        focus = support.share(passage.text, known)
        has_own = len(own & passage.terms) > (_HAS_FEW if focus >= _HAS_MOST else _HAS_SOME) * len(
            own
        )
        is_close = has_own and focus >= _HAS_SOME
        is_reworded = is_close and like_answer >= _SAME
        is_copied = of_cause >= _REPEATS or min(of_cause, max(of_symptom, of_remedy)) >= _HAS_MOST
        is_same = is_reworded or (is_copied and _has_phrases_of(cause, passage.text))
        is_whole = of_symptom >= _HAS_SOME or not (symptom and path in changed)
        tells_it = (
            is_same and is_whole and _agrees(cause, passage) and _is_current(passage.document)
        )
        is_alike = like_whole >= _ALIKE or max(of_symptom, of_remedy) >= _REPEATS
        if is_same or is_close or is_alike:
            ranked.append(((tells_it, like_whole), Mention(path, passage.line, tells_it)))
    found: dict[str, Mention] = {}
    for _, mention in sorted(ranked, key=lambda pair: pair[0], reverse=True):
        found.setdefault(mention.path, mention)
    return list(found.values())[:_NAMED]


def _shortlist(
    terms: set[str], root: str, paths: Sequence[str]
) -> tuple[dict[str, float], list[Document]]:
    """Weigh each term, and parse only the documents that have many of them close together."""
    # A stem may end in a letter that its word lacks, as "currenci" does.
    needles = {term: term.removesuffix("i") for term in terms}
    present = {path: _among(needles, _searchable(root, path)) for path in paths}
    counts = Counter(term for found in present.values() for term in found)
    weights = {term: math.log(2 + len(paths) / (1 + counts[term])) for term in terms}

    def weight(found: set[str]) -> float:
        return sum(map(weights.__getitem__, found))

    best: list[tuple[float, str]] = []
    for path in sorted(present, key=lambda each: -weight(present[each])):
        bar = best[0][0] if len(best) == _PARSED else _SHORTLISTED * weight(terms)
        if weight(present[path]) <= bar:
            break  # No part of a document has more than the whole.
        text, own = _searchable(root, path), {term: needles[term] for term in present[path]}
        windows = (text[at : at + 2 * _WINDOW] for at in range(0, len(text) + 1, _WINDOW))
        heapq.heappush(best, (max(weight(_among(own, each)) for each in windows), path))
        if len(best) > _PARSED:
            heapq.heappop(best)
    documents = []
    for _, path in sorted(best, reverse=True):
        with suppress(DocumentError):
            documents.append(Document.load(root, path))
    return weights, documents


def _among(needles: dict[str, str], text: str) -> set[str]:
    return {term for term, needle in needles.items() if needle in text}


def _searchable(root: str, path: str) -> str:
    """Detecting the encoding of every document would take most of the time."""
    try:
        data = read_bytes(root, path)
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8").lower()
    except DocumentError:
        return ""
    except UnicodeDecodeError:
        return decode_loosely(data).lower()


def _passages(document: Document) -> Iterator[_Passage]:
    """Yield each block under its heading, alone and with up to three before it in its section."""
    visible = injected_context.blanked(document.text)
    heading = ""
    run: list[tuple[int, str]] = []
    for block in document.outline.blocks:
        if block.kind == "heading" and not _is_field_name(block.text):
            heading, run = block.text, []
        elif block.kind not in ("heading", "html") and visible[block.start : block.end].strip():
            run = [*run[-3:], (block.start, block.text[:_WINDOW])]
            while sum(len(text) for _, text in run) > _WINDOW:
                del run[0]
            for part in (run[-1:], run) if len(run) > 1 else (run,):
                # A short heading names a topic, and would only dilute the meaning.
                lead = [heading] if len(words.content(heading)) > 1 else []
                text, line = " ".join([*lead, *(t for _, t in part)]), document.line_of(part[0][0])
                yield _Passage(document, line, text, support.terms(text), len(part) > 1)


def _is_field_name(heading: str) -> bool:
    """A heading such as "Cause" goes on with the same story."""
    return any(pattern.match(heading) for pattern in postmortem.SECTIONS.values())


def _has_phrases_of(cause: str, text: str) -> bool:
    """A long passage may have all of a cause's words, scattered."""
    ours, theirs = (set(pairwise(words.content(each))) for each in (cause, text))
    return len(ours & theirs) >= _HAS_SOME * len(ours)


def _agrees(cause: str, passage: _Passage) -> bool:
    """A passage with another number, or that denies the cause, is no copy of it."""
    digits = [set(re.findall(r"\b\d+\b", text)) for text in (cause, passage.text)]
    if len(words.content(cause)) < _MIN_WORDS or (digits[1] and not digits[0] <= digits[1]):
        return False
    told = [each.text for each in sentences.of_text(passage.text)]
    closest = max(told, key=lambda each: words.coverage(cause, each), default="")
    return not (postmortem.is_doubted(closest) or support.is_reversed(cause, told))


def _is_current(document: Document) -> bool:
    is_listed = _RELEASE_NOTES.search(document.path) or is_fixture(document.path)
    return not is_listed and LearningFile(document, None).status == "active"
