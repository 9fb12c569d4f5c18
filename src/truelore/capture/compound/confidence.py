"""How far a learning can be trusted. The rule is the same for every judge."""

import re
from collections.abc import Iterable, Iterator, Sequence

from truelore.capture.compound import support
from truelore.capture.compound.learning import Learning
from truelore.documents.parsers import is_document
from truelore.git import patches
from truelore.judge.base import Draft, Excerpt
from truelore.judge.local import fix_notes
from truelore.judge.local.explanations import as_sentence
from truelore.judge.local.patterns import postmortem
from truelore.review.proposal import Evidence
from truelore.text import secrets, sentences
from truelore.verify.code.filetypes import is_test

_INLINE_TEST = re.compile(r"#\[[\w:]*test\b")  # Rust keeps tests beside the code.
_TEST_OR_ASSERTION = re.compile(
    r"\b(?:assert|refute|expect|should|Should|Assert|ASSERT|EXPECT|REQUIRE|CHECK)|\brequire\."
    r"|\b(?:def|fn|func|fun|function|void) [Tt]est|\b(?:it|test|specify) ?[(\"']|@[Tt]est\b"
    r"|\[(?:Test|Fact|Theory)|\bt\.(?:Run|Error|Fatal)|\bScenario\b"
)
_RESULT = re.compile(
    r"(?i)\b(?:still|persists?|green|gone|pass(?:es|ed)?|work(?:s|ed)?|all good|no (?:more|luck))\b"
    r"|^(?:but|it fail|\d+ fail)"
)
_SHARED_WORDS = 2
_IN_QUOTES = 0.4


def regression_tests(draft: Draft, paths: Sequence[str], diff: str) -> list[str]:
    """Return the files in which the work added a test or an assertion on the draft's subject."""
    told = (draft.title, *draft.symptoms, draft.root_cause, draft.solution, draft.why)
    subject, changed, found = support.terms(" ".join(told)), set(paths), []
    for patch in patches.split(diff)[1:]:
        path, added = patches.path_of(patch), "\n".join(re.findall(r"(?m)^\+(?!\+\+ )(.*)", patch))
        pattern = _TEST_OR_ASSERTION if is_test(path) else _INLINE_TEST
        is_tested = path in changed and not is_document(path) and pattern.search(added)
        if is_tested and len(subject & support.terms(added)) >= _SHARED_WORDS:
            found.append(path)
    return list(dict.fromkeys(found))


def stated_check(passages: Iterable[Excerpt]) -> str:
    """Return the first words in which the author says that a check was run, and passed."""
    checks = (s for s in _reports(passages) if postmortem.states_check(s) and not secrets.spans(s))
    return next(map(as_sentence, checks), "")


def is_check_denied(passages: Iterable[Excerpt]) -> bool:
    """Say whether the author tells of a check that failed, or that none was run."""
    opened = (s for s in _reports(passages) if postmortem.REPORTS_OUTCOME.match(s))
    return any(map(postmortem.denies_check, opened))


def _reports(passages: Iterable[Excerpt]) -> Iterator[str]:
    """Yield each sentence. A check is joined to the next, if that tells how it went."""
    for passage in (each for each in passages if each.is_first_hand):
        if passage.kind == "person":
            told = [each.text for each in fix_notes.clauses(passage.body)]
        else:
            told = [
                f"{s.label}: {s.text}" if postmortem.REPORTS_OUTCOME.match(s.label) else s.text
                for s in sentences.of_text(passage.body)
            ]
        while told:
            text = told.pop(0)
            while told and postmortem.REPORTS_OUTCOME.match(text) and _RESULT.search(told[0]):
                text = f"{text.rstrip('.')}, {told.pop(0)}"
            yield text


def of(learning: Learning, quotes: Sequence[Evidence]) -> str:
    """High needs both the author's own explanation and evidence of verification."""
    if learning.missing:
        return "Unknown"
    draft = learning.draft
    authored = [e.quote for e in quotes if e.kind in ("commit", "person") and e.source != "review"]
    core = draft.root_cause or draft.why or draft.insight
    is_quoted = support.share(core, support.terms(" ".join(authored))) >= _IN_QUOTES
    is_first_hand = is_quoted or len(authored) == len(quotes)
    is_verified = bool(learning.tests) or postmortem.states_check(draft.verification)
    return ("Low", "Medium", "High")[is_first_hand + is_verified]
