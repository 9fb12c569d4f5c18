"""Have a judge write the answer, and keep only the sentences that their passages bear out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from truelore.judge import faithfulness
from truelore.judge.base import Cited, Judge
from truelore.retrieval.ask import spans, synonyms
from truelore.retrieval.ask.spans import Quote
from truelore.retrieval.hits import Hit
from truelore.text import secrets, sentences, statement_diff, words

_MOST_SENTENCES = 6


class Written(NamedTuple):
    kept: list[tuple[Hit, int, str]]  # Each sentence, after its passage and its line in that.
    dropped: list[str]  # Why each of the others was.


def write(judge: Judge, question: str, hits: Sequence[Hit]) -> Written | None:
    """Return None if this judge does not write. Raise JudgeError if it fails."""
    passages = [spans.of_passage(hit.text) for hit in hits]
    shown = [
        "\n".join([f"[{hit.context or hit.path}]", *(quote.text for quote in found)])
        for hit, found in zip(hits, passages, strict=True)
    ]
    if (cited := judge.answer(question, shown)) is None:
        return None
    written = Written([], [])
    for each in cited[:_MOST_SENTENCES]:
        place, text = each.passage - 1, " ".join(each.text.split())
        grounds = _grounds(each, passages[place]) if 0 <= place < len(hits) else []
        if not grounds:
            written.dropped.append("its quote is not in the passage that it cites")
        elif objection := _objection(text, grounds, hits[place].context):
            written.dropped.append(objection)
        elif all(text != kept for *_, kept in written.kept):
            written.kept.append((hits[place], grounds[-1].line, text))
    return written


def _grounds(cited: Cited, found: Sequence[Quote]) -> list[Quote]:
    """Return the whole sentences that a quote touches, as half of one may say the opposite."""
    wanted, texts = words.normal(cited.quote), [words.normal(each.text) for each in found]
    pattern = r"\W*".join(map(re.escape, re.findall(r"\w+", wanted)))
    if not pattern or not (match := re.search(pattern, " ".join(texts))):
        return []
    places, start = [], 0
    for place, text in enumerate(texts):
        if start < match.end() and match.start() < start + len(text):
            places.append(place)
        start += len(text) + 1
    return [*spans.completion(found, places[0])[0], *(found[place] for place in places)]


def _objection(text: str, grounds: Sequence[Quote], context: str) -> str | None:
    if secrets.spans(text):
        return "it holds a secret"
    if not words.content(text):
        return "it says nothing"
    whole = " ".join(each.text for each in grounds)
    known = synonyms.stems(f"{context} {whole} {' '.join(each.lead for each in grounds)}")
    for sentence in [each.text for each in sentences.of_text(text)] or [text]:
        sentence = re.sub(r"^Yes\b\W*", "", sentence)
        if sentence in ("", "No.") and bool(sentence) == bool(words.negations(whole)):
            continue
        if reason := faithfulness.departure(sentence, whole, context):
            return reason
        if reason := faithfulness.contradiction(sentence, whole):
            return reason
    if strange := synonyms.unmatched_terms(text, known):
        return f"its source does not say `{strange[0]}`"
    if any(_takes_anothers_number(clause, _clauses(whole)) for clause in _clauses(text)):
        return "it gives a number that its source gives for something else"
    return None


def _clauses(text: str) -> list[str]:
    return re.split(r",? (?:and|but|while) |[,.;] |[、，。]", text)


def _takes_anothers_number(clause: str, sources: Sequence[str]) -> bool:
    """Say whether a clause's words point to one of the sources' numbers, and it has another."""
    subject = statement_diff.subject(clause)
    shared = {
        each: len(subject & statement_diff.subject(each)) for each in sources if words.numbers(each)
    }
    nearest = (each for each, count in shared.items() if count == max(shared.values()))
    return not words.numbers(clause) <= {n for each in nearest for n in words.numbers(each)}
