"""Fingerprints that recognise a sentence without storing it.

A fingerprint is a hash of a sentence's letters and digits, so wrapping, case, punctuation and
emphasis do not matter. They never overlap: overlapping ones would give the text away, word by word.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from hashlib import blake2b
from itertools import accumulate, chain
from typing import NamedTuple
from zlib import crc32

from truelore.text import writing_systems

# Fewer bytes than this, such as "See also", turn up anywhere by chance.
MIN_MATCH_BYTES = 24
PATTERN = r"[1-9]\d{0,7}-[0-9a-f]{3}-[0-9a-f]{20}"

# Part of the tombstone format, like the breaks below: a change would revive retracted text.
_UNSPACED = (
    writing_systems.THAI_LAO + writing_systems.KANA + writing_systems.HAN + writing_systems.HANGUL
)
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:[.,]\d+)*")
_LINE = r"(?:\r\n|\r(?!\n)|\n)"
_BULLET = r"[ \t>]{0,40}(?:[-*+]|\d{1,3}[.)])[ \t]"
_BREAK = re.compile(
    rf"""(?<=[.!?])["')\]*_`]{{0,4}}(?:[ \t]+|(?=[\r\n]))|(?<=[。！？])"""
    rf"|(?:\A|{_LINE}){_BULLET}|{_LINE}(?=[ \t>]{{0,40}}(?:[\r\n#|]|```|~~~|---))"
)
_OWN_LINE = re.compile(r"(?m)(?:^|(?<=\r))(?:#|\||```|~~~|---|[\w-]{1,40}[:=])[^\r\n]*")

Span = tuple[int, int]


class _Letters(NamedTuple):
    letters: bytes
    edges: list[int]  # Where each word starts in `letters`, and then where the last ends.
    spans: list[Span]  # Where each word stands in the text.


def _letters_of(text: str) -> _Letters:
    found = list(_WORD.finditer(text))
    if text.isascii():
        words = [word[0].lower().encode() for word in found]
    else:
        words = [unicodedata.normalize("NFKD", word[0]).casefold().encode() for word in found]
        words = [re.sub(rb"\xcc[\x80-\xbf]", b"", word) for word in words]  # Accents.
    edges = list(accumulate(map(len, words), initial=0))
    return _Letters(b"".join(words), edges, [word.span() for word in found])


def _tag(letters: bytes, end: int) -> int:
    """Twelve bits of a sentence's ending, so that a search seldom has to hash."""
    return crc32(letters[end - 3 : end]) & 0xFFF


def _fingerprint(letters: bytes) -> str:
    digest = blake2b(letters, digest_size=10).hexdigest()
    return f"{len(letters)}-{_tag(letters, len(letters)):03x}-{digest}"


def sentences(text: str) -> list[Span]:
    """Return the sentences, list items, headings and rows, without bullets."""
    gaps = [found.span() for found in _BREAK.finditer(text)]
    gaps += [(edge, edge) for found in _OWN_LINE.finditer(text) for edge in found.span()]
    ordered = [(0, 0), *sorted(gaps), (len(text), len(text))]
    reached = accumulate((end for _, end in ordered), max)
    spans = zip(reached, (start for start, _ in ordered[1:]), strict=False)
    return [(start, end) for start, end in spans if text[start:end].strip()]


def of_text(text: str) -> list[str]:
    pieces = (_letters_of(text[start:end]).letters for start, end in sentences(text))
    return sorted({_fingerprint(letters) for letters in pieces if len(letters) >= 3})


def of_whole(text: str) -> str | None:
    """Return one fingerprint of the whole text, which matches a copy even in its short parts."""
    letters = _letters_of(text).letters
    return _fingerprint(letters) if len(letters) >= 3 else None


def size(fingerprint: str) -> int:
    return int(fingerprint.partition("-")[0])


class Finder:
    def __init__(self, fingerprints: Iterable[str], standalone: Iterable[str] = ()) -> None:
        """Those in `standalone` match however short they are, if they fill their lines."""
        self._fingerprints, self._standalone = set(fingerprints), set(standalone)
        self._sizes: dict[int, set[int]] = {}
        for fingerprint in self._fingerprints:
            self._sizes.setdefault(int(fingerprint.split("-")[1], 16), set()).add(size(fingerprint))

    @classmethod
    def of_groups(cls, groups: Collection[Collection[str]]) -> "Finder":
        """Each group is one retraction. If all its sentences are short, they match only alone."""
        brief = (
            group
            for group in groups
            if all(size(fingerprint) < MIN_MATCH_BYTES for fingerprint in group)
        )
        return cls(chain.from_iterable(groups), chain.from_iterable(brief))

    def _matches(self, stream: _Letters) -> Iterator[tuple[int, int, str]]:
        """Yield each occurrence's first word, the word after its last, and its fingerprint."""
        letters, words = stream.letters, {edge: n for n, edge in enumerate(stream.edges)}
        for end, after in words.items():
            for length in self._sizes.get(_tag(letters, end), ()):
                first = words.get(end - length)
                if first is None:
                    continue
                if (fingerprint := _fingerprint(letters[end - length : end])) in self._fingerprints:
                    yield first, after, fingerprint

    def fingerprints_in(self, text: str) -> set[str]:
        return {fingerprint for _, _, fingerprint in self._matches(_letters_of(text))}

    def spans(self, text: str) -> list[Span]:
        """Return each sentence that holds matching text. Half a sentence could mislead."""
        stream = _letters_of(text)
        runs: list[tuple[int, int, bool]] = []
        for first, after, fingerprint in sorted(self._matches(stream)):
            is_standalone = fingerprint in self._standalone
            if runs and first <= runs[-1][1]:
                first, reached, was_standalone = runs.pop()
                after, is_standalone = max(after, reached), is_standalone or was_standalone
            runs.append((first, after, is_standalone))
        found = []
        for first, after, is_standalone in runs:
            span = stream.spans[first][0], stream.spans[after - 1][1]
            is_long_enough = stream.edges[after] - stream.edges[first] >= MIN_MATCH_BYTES
            if is_long_enough or (is_standalone and _fills_lines(text, stream, first, after)):
                found.append(span)
        return _widened(text, found) if found else []


def _fills_lines(text: str, stream: _Letters, first: int, after: int) -> bool:
    def breaks_before(word: int) -> bool:
        if not 0 < word < len(stream.spans):
            return True
        gap = text[stream.spans[word - 1][1] : stream.spans[word][0]]
        return bool(re.search(r"[\r\n]|[.!?)] |。", gap))

    return breaks_before(first) and breaks_before(after)


def _widened(text: str, spans: list[Span]) -> list[Span]:
    whole = sentences(text)
    starts, ends = [start for start, _ in whole], [end for _, end in whole]
    merged: list[Span] = []
    for start, end in spans:
        start = min(start, starts[max(0, bisect_right(starts, start) - 1)])
        end = max(end, ends[min(len(ends) - 1, bisect_left(ends, end))])
        start += len(text[start:end]) - len(text[start:end].lstrip())
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Return `text` without the spans. Lines keep their numbers."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], *re.findall(r"[\r\n]", text[start:end])]
        position = end
    return "".join(pieces) + text[position:]
