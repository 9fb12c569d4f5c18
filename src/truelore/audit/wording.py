"""Whether what a replacement says comes from the passage or the code."""

import re
from collections.abc import Sequence
from math import isclose

from truelore.audit.excerpts import CodeLine
from truelore.audit.repair import Repair
from truelore.capture.reference_checker import ReferenceChecker
from truelore.impact import terms
from truelore.review.handler import Refusal

_MAX_GROWTH = 300  # Characters, beyond twice the quote's.
_MIN_KNOWN = 0.4  # The share of a replacement's words that the passage or the code must have.
# Prose may give a duration or a size in another unit than the code does.
_UNITS = (1, 60, 100, 1000, 1024, 3600, 86_400, 60_000, 1024**2, 10**6, 3_600_000, 1024**3, 10**9)
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+(?:[_,]\d{3})*(?:\.\d+)?")
_VERSION_TUPLE = re.compile(r"\b(\d+), ?(?=(\d+)\b)")
_ADDRESS = re.compile(r"(?:\b\w+://|\bwww\.|\]\(|(?<!\w)@[~.\w-]*/)[^\s)>\"'`\]]+")
_NO_ANSWER = re.compile(r"(?i)\.\.\.|…|n/a|none|null|unknown|todo|tbd|(?:replace|change) [\"'`].*")


def check(
    repair: Repair, known: str, evidence: Sequence[CodeLine], checker: ReferenceChecker
) -> None:
    """Raise Refusal if it does not. `known` is the passage and all the code that was shown."""
    text, known = repair.replacement.replace("\\_", "_"), known.replace("\\_", "_")
    if len(text) > 2 * len(repair.quote) + _MAX_GROWTH:
        raise Refusal("its replacement is far longer than what it replaces")
    proof = " ".join(line.text for line in evidence)
    if _NO_ANSWER.fullmatch(text) and text.lower() not in proof.lower() + repair.quote.lower():
        raise Refusal("its replacement is no text for the document")
    for address in _ADDRESS.findall(text):
        if re.sub(r"^\]\(|https?://", "", address).rstrip(".,;") not in known:
            raise Refusal("its replacement adds a link that neither the passage nor the code has")
    _check_numbers(repair, known, proof)
    stems, spelled = terms.stems_in(known), set(terms.tokens(known))
    for token in sorted(set(terms.tokens(text)) - spelled):
        is_name = re.search(r"[A-Za-z]_|[a-z][A-Z]", token) or f"--{token}" in text
        if is_name and not terms.stems([token]) <= stems and not checker.checkout.files_with(token):
            raise Refusal(f"its replacement names `{token}`, which is not in this checkout")
    words = {stem for stem in terms.stems_in(text) if stem.isascii()}
    if len(words) > 3 and len(words & stems) < _MIN_KNOWN * len(words):
        raise Refusal("its replacement has little to do with the passage or the code")


def _check_numbers(repair: Repair, known: str, proof: str) -> None:
    """A number in words may be a count of things in the code, unless the evidence gives one."""
    old, new = map(_in_digits, (repair.quote, repair.replacement))
    if old.split() == new.split():
        raise Refusal("its replacement changes nothing")
    is_value = _numbers(old) and len(_numbers(proof)) == 1 and re.search(r"[=:] *\d+\W*$", proof)
    versions = (".".join(pair) for pair in _VERSION_TUPLE.findall(known))
    given = set(_numbers(" ".join([_in_digits(known), *versions])))
    for number in _numbers(new if is_value else repair.replacement):
        pairs = (
            (number * a, each * b) for each in given for u in _UNITS for a, b in ((1, u), (u, 1))
        )
        if not any(isclose(*pair) for pair in pairs):
            raise Refusal(f"its replacement has the number {number:g}, which the code does not")


def _in_digits(text: str) -> str:
    digits = {word: number for number, word in terms.NUMBER_WORDS.items()}
    return re.sub(r"[A-Za-z]+", lambda word: digits.get(word[0].lower(), word[0]), text)


def _numbers(text: str) -> list[float]:
    return [float(re.sub("[_,]", "", each)[:30]) for each in _NUMBER.findall(text)]
