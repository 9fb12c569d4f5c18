"""Fingerprints that recognise a sentence without storing it.

A fingerprint is a hash of a sentence's letters and digits, so wrapping, case, punctuation and
emphasis do not matter. They never overlap: overlapping ones would give the text away, word by word.

Text is fingerprinted and searched both as it is written and as a reader sees it. Earlier releases
know only the first, so how that is hashed and split must never change.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from hashlib import blake2b
from itertools import accumulate, chain
from typing import NamedTuple
from zlib import crc32

from truelore.text import visible_text, writing_systems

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


def _forms(text: str) -> list[str]:
    """Return the text as a reader sees it, in each reading, and as it is written."""
    return list(dict.fromkeys([*(each.text for each in visible_text.readings(text)), text]))


def _fingerprints(texts: Iterable[str]) -> set[str]:
    pieces = (_letters_of(text).letters for text in texts)
    return {_fingerprint(letters) for letters in pieces if len(letters) >= 3}


def of_each_form(text: str) -> list[set[str]]:
    """Return the sentences' fingerprints in each form of the text, the plainest first."""
    return [_fingerprints(form[slice(*span)] for span in sentences(form)) for form in _forms(text)]


def of_text(text: str) -> list[str]:
    return sorted(set[str]().union(*of_each_form(text)))


def of_whole(text: str) -> set[str]:
    """Return fingerprints of the whole text, which match a copy even in its short parts."""
    return _fingerprints(_forms(text))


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
        streams = map(_letters_of, _forms(text))
        return {fingerprint for stream in streams for _, _, fingerprint in self._matches(stream)}

    def spans(self, text: str) -> list[Span]:
        """Return each sentence that holds matching text. Half a sentence could mislead."""
        written, seen = self._runs(text), self._seen_runs(text)
        if not (written or seen):
            return []
        return merged([*_widened(text, written), *sentences_around(text, seen)])

    def matches(self, text: str) -> list[Span]:
        """Return the matching words alone, without the rest of their sentences."""
        return merged([*self._runs(text), *self._seen_runs(text)])

    def _seen_runs(self, text: str) -> list[Span]:
        readings = {each.text: each for each in visible_text.readings(text) if each.text != text}
        return [each.to_source(run) for each in readings.values() for run in self._runs(each.text)]

    def _runs(self, text: str) -> list[Span]:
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
        return found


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
    found = []
    for start, end in spans:
        start = min(start, starts[max(0, bisect_right(starts, start) - 1)])
        end = max(end, ends[min(len(ends) - 1, bisect_left(ends, end))])
        found.append((start, end))
    return [(end - len(text[start:end].lstrip()), end) for start, end in merged(found)]


def sentences_around(text: str, spans: list[Span]) -> list[Span]:
    """Widen spans to the sentences that a reader sees. One in a comment stays in its comment."""
    if not spans:
        return []
    plain = visible_text.readings(text)[0]
    seen, unseen = [], dict[Span, list[Span]]()
    for span in spans:
        if (visible := plain.from_source(span))[0] < visible[1]:
            seen.append(visible)
        else:
            unseen.setdefault(plain.markup_at(span[0]), []).append(span)
    found = [*spans, *map(plain.to_source, _widened(plain.text, seen))]
    for (start, end), inside in unseen.items():
        if text.startswith("<!--", start):
            start, end = start + len("<!--"), end - len("-->")
            inside = [(first - start, min(last, end) - start) for first, last in inside]
            found += [(start + a, start + b) for a, b in sentences_around(text[start:end], inside)]
    return merged(found)


def merged(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order, joined where they touch."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            start, end = found[-1][0], max(end, found.pop()[1])
        found.append((start, end))
    return found


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Return `text` without the spans. Lines keep their numbers."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], *re.findall(r"[\r\n]", text[start:end])]
        position = end
    return "".join(pieces) + text[position:]
