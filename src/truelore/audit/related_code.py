"""Find the code that a passage describes, when no change points to it."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial
from math import fsum, log

from truelore.audit.excerpts import Excerpt
from truelore.impact import edits, terms
from truelore.impact.diff import MAX_FILE_BYTES, FileDiff
from truelore.search.store import Passage
from truelore.text import stopwords
from truelore.verify.code.filetypes import is_searchable
from truelore.verify.code.tree import Tree

_FILES = 6  # For one passage,
_BLOCKS = 4  # and so is this.
_MIN_LINES, _MAX_LINES = 6, 30  # Of a block.
_NAME_WEIGHT, _CODE_WEIGHT = 3.0, 2.0  # A word of prose counts 1.
_REPEAT_DISCOUNT = 0.4  # For a term that a chosen block has already.
_MIN_SHARE = 0.15  # Of the passage's terms, by weight, that its closest block must have,
_MIN_GAIN = 0.3  # and of that block's score, which a further one must reach.


class RelatedCode:
    def __init__(self, tree: Tree, paths: Iterable[str], passages: Iterable[Passage]) -> None:
        """Only these `passages` can be looked up, and only in the files at `paths`."""
        self._tree, self._sizes = tree, dict[str, int]()
        self._files: dict[str, list[str]] = defaultdict(list)  # By stem.
        wanted = {stem for passage in passages for stem in _weights(passage)}
        for path in paths:
            found = tree.derive("stems", path, partial(_stems, path))
            stems = {*found.split("\n"), *terms.stems_in(path)} if found else set()
            self._sizes[path] = len(stems)
            for stem in wanted.intersection(stems):
                self._files[stem].append(path)
        self._blocks = lru_cache(maxsize=200)(self._read_blocks)

    def of(self, passage: Passage) -> list[Excerpt]:
        """Return the closest blocks first, or none if the passage seems to describe no code."""
        weights = {
            stem: weight * log((len(self._sizes) + 5) / (len(self._files.get(stem, ())) or 1))
            for stem, weight in _weights(passage).items()
        }
        least = _MIN_SHARE * fsum(weights.values())
        blocks = [block for path in self._closest_files(weights) for block in self._blocks(path)]
        chosen: list[Excerpt] = []
        while blocks and len(chosen) < _BLOCKS:
            scores = [_score(weights, *block[1:]) for block in blocks]
            if (best := max(scores)) <= least:
                break
            least = least if chosen else _MIN_GAIN * best
            excerpt, stems, _ = blocks.pop(scores.index(best))
            chosen.append(excerpt)
            for stem in stems & weights.keys():
                weights[stem] *= _REPEAT_DISCOUNT
        return chosen

    def _closest_files(self, weights: Mapping[str, float]) -> list[str]:
        scores: dict[str, float] = defaultdict(float)
        for stem in sorted(weights):
            for path in self._files.get(stem, ()):
                scores[path] += weights[stem]
        return heapq.nlargest(
            _FILES, scores, key=lambda p: (scores[p] / log(50 + self._sizes[p]), p)
        )

    def _read_blocks(self, path: str) -> list[tuple[Excerpt, set[str], set[str]]]:
        """Return each block with its stems, and with those of the names that it is found under."""
        text = self._tree.text(path).removesuffix("\n")
        file = FileDiff(path, [" " + line.rstrip("\r") for line in text.split("\n")])
        ranges, blocks = list(_ranges(file.lines)), []
        scopes = edits.scopes(file.lines, {each.start for each in ranges})
        for each in ranges:
            excerpt = Excerpt(file, sorted([*scopes[each.start], *each]))
            names = [path, *(file.lines[index] for index in (*scopes[each.start], each.start))]
            blocks.append((excerpt, terms.stems_in(excerpt.text), terms.stems_in(" ".join(names))))
        return blocks


def _score(weights: Mapping[str, float], stems: set[str], names: set[str]) -> float:
    """A term counts half again where it names the block, as a function's name does."""
    return fsum(weights[stem] * (1.5 if stem in names else 1) for stem in stems & weights.keys())


def _stems(path: str, data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES or not is_searchable(path, data):
        return ""
    return "\n".join(terms.stems_in(data.decode(errors="replace")))


def _weights(passage: Passage) -> dict[str, float]:
    text = passage.text.replace("\\_", "_")
    words = terms.tokens(f"{passage.heading} {passage.prose}")
    weights = dict.fromkeys(terms.stems(w for w in words if w.lower() not in stopwords.TOPIC), 1.0)
    code = " ".join([passage.code, *text.split("`")[1::2]])
    weights |= dict.fromkeys(terms.stems_in(code), _CODE_WEIGHT)
    return {stem: _NAME_WEIGHT if " " in stem else weight for stem, weight in weights.items()}


def _ranges(lines: list[str]) -> Iterator[range]:
    """Cut a file after blank lines, where the next line is indented least."""

    def depth(index: int) -> tuple[bool, int]:
        line = lines[index]
        return not line.strip() or bool(lines[index - 1].strip()), len(line) - len(line.lstrip())

    start = 0
    while start < len(lines):
        cuts = range(start + _MIN_LINES, start + _MAX_LINES + 1)
        end = len(lines) if cuts.stop > len(lines) else min(cuts, key=depth)
        yield range(start, end)
        start = end
