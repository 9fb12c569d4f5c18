"""Find, in a passage that `impact` ranks high, a trace of the code as it was before the change.

Most such passages still hold. Those that do not mostly repeat what the change took out.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from truelore.impact import terms
from truelore.impact.edits import NEAR_LINES, Edit
from truelore.impact.features import Candidate
from truelore.text import stopwords
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import is_source, source_type
from truelore.verify.code.usages import is_product, lines_using

COPY, WORD, VALUE = "copy", "word", "value"
_WORD = re.compile(r"\w+(?:\.\d+)*")
# A newer release of something makes no sentence about an older one false.
_VERSION = re.compile(r"v\d[\w.]*|\d+\.\d[\w.]*|[0-9a-f]{7,}")
_STRING = re.compile(r""""[^"]*+"|(?<!\w)'[^']*+'""")
_INTERPOLATION = re.compile(r"\{\w|\$[({\w]|%[sdv(]")
_CLOSEST_EDITS = 6
_MAX_LINES = 400  # Of one edit.
_MIN_COPIED = 4  # Words.
_LONG_COPY = 8  # A shorter run in a long line is a mention, such as of a name, and no copy.
_MIN_LIKENESS = 0.4
_MIN_SHARED = 2


class Trace(NamedTuple):
    kind: str
    offset: int  # Of its line in the passage.
    words: str  # What the line has and the code has lost.
    path: str  # The file of code,
    old: str  # its line before the change,
    new: str = ""  # and the one that took its place.


def in_passage(candidate: Candidate, prose: Sequence[bool]) -> Iterator[Trace]:
    """`prose` says of each line whether it is outside the blocks of code."""
    lines = candidate.passage.text.split("\n")
    edits = [edit for edit in candidate.edits[:_CLOSEST_EDITS] if is_product(edit.file.path)]
    for edit in edits:
        yield from _copies(lines, prose, edit)
    closest = candidate.line - candidate.passage.line
    for edit in edits[:1] if prose[closest] else ():
        if is_source(edit.file.path) and edit.alters_the_product and not edit.is_rename:
            yield from _old_values(lines[closest], closest, edit)
            yield from _lost_words(lines[closest], closest, edit, candidate)


def is_gone(trace: Trace, checkout: Checkout) -> bool:
    """Say whether the code lacks it today too. It may have moved, or come back."""
    if trace.kind == WORD:
        # A stem need not be written anywhere, as "polici" shows.
        stem = terms.stem_of(trace.words).rstrip("ie").encode()
        paths = filter(is_product, checkout.versions)
        return not any(stem in checkout.read(path).lower() for path in paths)
    words = _WORD.findall(trace.old if trace.kind == VALUE else trace.words)
    plain = [word for word in words if word.isascii() and word.isidentifier()]
    paths = filter(is_product, {trace.path, *(checkout.files_with(*plain) if plain else ())})
    return not any(_has(_WORD.findall(checkout.text(path)), words) for path in paths)


def _has(words: list[str], run: list[str]) -> bool:
    return f" {' '.join(run)} " in f" {' '.join(words)} "


def _successor(old: list[str], edit: Edit) -> str:
    """Return the added line that is most like a removed one, if any is."""
    own, best, likeness = set(old), "", _MIN_LIKENESS
    for line in edit.added[:_MAX_LINES]:
        words = set(_WORD.findall(line))
        if (shared := len(own & words) / max(len(own | words), 1)) > likeness:
            best, likeness = line, shared
    return best.strip()


def _copies(lines: list[str], prose: Sequence[bool], edit: Edit) -> Iterator[Trace]:
    """A line repeats most of one that was rewritten, with the very value that was changed."""
    by_line = [list(_WORD.finditer(line)) for line in lines]
    anywhere = {word[0] for words in by_line for word in words}
    before, after = (
        Counter(_WORD.findall(" ".join(line for line in edit.file.lines if line[0] == mark)))
        for mark in "-+"
    )
    fewer = before - after  # A value that only moved into a variable is not lost.
    for removed in edit.removed[:_MAX_LINES]:
        old = list(_WORD.finditer(removed))
        if len(anywhere.intersection(_texts(old))) < _MIN_COPIED:
            continue
        new = _successor(_texts(old), edit)
        if not new or len(_INTERPOLATION.findall(new)) > len(_INTERPOLATION.findall(removed)):
            continue  # A variable may still hold the old value.
        replaced = Counter(_texts(old)) - Counter(_WORD.findall(new))
        lost = {w for w in old if w[0] in fewer and w[0] in replaced and _is_value(w, edit)}
        for offset, words in enumerate(by_line if lost else ()):
            matcher = SequenceMatcher(None, _texts(words), _texts(old), autojunk=False)
            here, there, size = matcher.find_longest_match()
            run = old[there : there + size]
            if size < max(_MIN_COPIED, len(old) // 2, min(len(words) // 2, _LONG_COPY)):
                continue
            # Two lines of code can share their words by chance, but hardly their punctuation too.
            is_same = prose[offset] or _written(run) == _written(words[here : here + size])
            if is_same and not lost.isdisjoint(run):
                copied = " ".join(_texts(run))
                yield Trace(COPY, offset, copied, edit.file.path, removed.strip(), new)


def _texts(words: Sequence[re.Match[str]]) -> list[str]:
    return [word[0] for word in words]


def _written(words: Sequence[re.Match[str]]) -> str:
    return re.sub(r"""[\s"'`]""", "", words[0].string[words[0].start() : words[-1].end()])


def _is_value(word: re.Match[str], edit: Edit) -> bool:
    """Say whether a word is a number, a part of a string, or a name that a comment gives.

    A reworded comment says what it said, and an example need not call what the code calls.
    """
    if _VERSION.fullmatch(word[0]) or word[0].lower() in stopwords.COMMON:
        return False
    before, file_type = word.string[: word.start()], source_type(edit.file.path)
    if word[0].isdecimal() or word[0].lower() in ("true", "false"):
        return True
    if file_type and file_type.in_comment(before.encode()):
        return len(terms.words_of(word[0])) > 1
    return any(each.start() < word.start() < each.end() for each in _STRING.finditer(word.string))


def _old_values(line: str, offset: int, edit: Edit) -> Iterator[Trace]:
    """A sentence gives the number that a line of code had, and names what it is of."""
    said = {word.lower() for word in _WORD.findall(line)}

    def is_said(number: str) -> bool:
        return number in said or terms.NUMBER_WORDS.get(number) in said

    for before, after in zip(edit.removed, edit.added, strict=False):
        old, new = _WORD.findall(before), _WORD.findall(after)
        swaps = [pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]]
        if len(old) != len(new) or len(swaps) != 1 or not "".join(swaps[0]).isdecimal():
            continue
        names = terms.stems(word for word in old if not word[0].isdigit())
        if is_said(swaps[0][0]) and not is_said(swaps[0][1]) and names & terms.stems_in(line):
            yield Trace(VALUE, offset, swaps[0][0], edit.file.path, before.strip(), after.strip())


def _lost_words(line: str, offset: int, edit: Edit, candidate: Candidate) -> Iterator[Trace]:
    """A sentence uses a word that the change took out of the code proper, not of a comment.

    Names in backticks are for `check` to decide.
    """
    said, path = terms.stems_in(" ".join(line.split("`")[::2])), edit.file.path
    gone = {t for role, t in candidate.shared if role == "gone" and terms.stem_of(t) in said}
    gone = {term for term in gone if term.isalpha() and term not in stopwords.TOPIC}
    # One word can be shared by chance. The sentence must be about the code around it as well.
    lines = edit.file.lines[max(0, edit.start - NEAR_LINES) : edit.end + NEAR_LINES]
    if not gone or len(said & terms.stems_in(" ".join([*lines, *edit.context]))) < _MIN_SHARED:
        return
    source = "\n".join(text[1:] for text in edit.file.lines if text[0] != "+").encode()
    for removed in edit.removed[:_MAX_LINES]:
        for token in terms.tokens(removed):
            words = [term for term in terms.terms_of(token) if " " not in term]
            # A longer name that has the word in it may only have been renamed.
            if (
                len(words) == 1
                and words[0] in gone
                and removed.encode() in lines_using(path, source, token)
            ):
                yield Trace(WORD, offset, words[0], path, removed.strip())
