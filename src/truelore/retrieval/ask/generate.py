"""Have a judge write the answer, and keep only the sentences that their passages support."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from truelore.judge import faithfulness
from truelore.judge.base import CitedSentence, Judge
from truelore.retrieval.ask import spans, synonyms
from truelore.retrieval.ask.spans import Quote
from truelore.retrieval.hits import Hit
from truelore.text import secrets, sentences, statement_diff, words

_MAX_SENTENCES = 6


class GeneratedAnswer(NamedTuple):
    sentences: list[
        tuple[Hit, int, str]
    ]  # Each sentence's passage, line in that passage, and text.
    dropped: list[str]  # The reason for each sentence that was dropped.


def write(judge: Judge, question: str, hits: Sequence[Hit]) -> GeneratedAnswer | None:
    """Return None if this judge does not write. Raise JudgeError if it fails."""
    passages = [spans.of_passage(hit.text, hit.path) for hit in hits]
    shown = [
        "\n".join([f"[{hit.context or hit.path}]", *(quote.text for quote in found)])
        for hit, found in zip(hits, passages, strict=True)
    ]
    if (cited := judge.answer(question, shown)) is None:
        return None
    written = GeneratedAnswer([], [])
    for each in cited[:_MAX_SENTENCES]:
        index, text = each.passage - 1, " ".join(each.text.split())
        evidence = _evidence(each, passages[index]) if 0 <= index < len(hits) else []
        if not evidence:
            written.dropped.append("its quote is not in the passage that it cites")
        elif reason := _reason_to_drop(text, evidence, hits[index].context):
            written.dropped.append(reason)
        elif all(text != other for *_, other in written.sentences):
            written.sentences.append((hits[index], evidence[-1].line, text))
    return written


def _evidence(cited: CitedSentence, found: Sequence[Quote]) -> list[Quote]:
    """Return the whole sentences that a quote touches, as half of one may say the opposite."""
    wanted, texts = words.normal(cited.quote), [words.normal(each.text) for each in found]
    pattern = r"\W*".join(map(re.escape, re.findall(r"\w+", wanted)))
    if not pattern or not (match := re.search(pattern, " ".join(texts))):
        return []
    indexes, start = [], 0
    for index, text in enumerate(texts):
        if start < match.end() and match.start() < start + len(text):
            indexes.append(index)
        start += len(text) + 1
    return [*spans.neighbours(found, indexes[0])[0], *(found[index] for index in indexes)]


def _reason_to_drop(text: str, evidence: Sequence[Quote], context: str) -> str | None:
    if secrets.spans(text):
        return "it holds a secret"
    if not words.content(text):
        return "it says nothing"
    whole = " ".join(each.text for each in evidence)
    known = synonyms.stems(f"{context} {whole} {' '.join(each.lead for each in evidence)}")
    for sentence in [each.text for each in sentences.of_text(text)] or [text]:
        sentence = re.sub(r"^Yes\b\W*", "", sentence)
        if sentence == ("No." if words.negations(whole) else ""):  # A correct bare yes or no.
            continue
        if reason := faithfulness.unsupported_part(sentence, whole, context):
            return reason
        if reason := faithfulness.contradiction(sentence, whole):
            return reason
    if unmatched := synonyms.unmatched_terms(text, known):
        return f"its source does not say `{unmatched[0]}`"
    if any(_misattributes_number(clause, _clauses(whole)) for clause in _clauses(text)):
        return "it gives a number that its source gives for something else"
    return None


def _clauses(text: str) -> list[str]:
    return re.split(r",? (?:and|but|while) |[,.;] |[、，。]", text)


def _misattributes_number(clause: str, sources: Sequence[str]) -> bool:
    """Return True if a clause has a number that the most similar source clauses lack."""
    subject = statement_diff.subject(clause)
    numeric = filter(words.numbers, sources)
    shared = {each: len(subject & statement_diff.subject(each)) for each in numeric}
    nearest = (each for each, count in shared.items() if count == max(shared.values()))
    return not words.numbers(clause) <= {n for each in nearest for n in words.numbers(each)}
