"""Take the links to files that are gone out of an index's lists, and leave its prose alone."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from truelore.documents import edits
from truelore.documents.document import Document
from truelore.documents.edits import Edit
from truelore.documents.outline import Block, Link, Ranges

_MARKER = re.compile(r"[ \t>]*+(?:[-*+]|(\d{1,9})([.)]))(?:[ \t]++|$)")
# An entry is a few links, perhaps after a label and before a description. All else is a sentence.
_BEFORE = re.compile(r"[^\w\[`~]*+_*+|[^\n:.\[`~]{1,40}+:[*_ ]*+")
_BETWEEN = re.compile(r"\s*+(?:[,;|·•/&]\s*+)?(?:(?:and|or)\s++)?")
_AFTER = re.compile(r"[*_]*+(?:[.,;]?\Z|\s*+[:：(（—–]|\s++(?:--?|[|·→])\s)")


class Pruned(NamedTuple):
    document: Document
    removed: list[str]  # Whole items where they went whole, as a person may have written them.
    kept: list[Link]  # Dead links in a sentence, or where the list would have changed its shape.


@dataclass
class _Item:
    block: Block  # Its own first paragraph.
    marker: re.Match[str]
    children: list["_Item"] = field(default_factory=list)
    has_more: bool = False  # Further paragraphs or code.


def pruned(document: Document, is_dead: Callable[[Link], bool]) -> Pruned:
    pruner = _Pruner(document, is_dead)
    pruner.prune(_items(document))
    # A table's rows are pruned apart.
    rows = Ranges((b.start, b.end) for b in document.outline.blocks if b.kind == "row")
    dead = [link for link in pruner.dead if link.used_at not in rows]
    if not pruner.edits:
        return Pruned(document, [], dead)
    edited = edits.apply(document, pruner.edits)
    # Without an item, the text around it can join up, or become a list or code.
    remaining = [block for block in document.outline.blocks if block.start not in pruner.gone]
    if [(b.kind, b.depth) for b in edited.outline.blocks] != [(b.kind, b.depth) for b in remaining]:
        return Pruned(document, [], dead)
    kept = [link for link in dead if link not in pruner.taken]
    return Pruned(edited, [text for _, text in sorted(pruner.removed)], kept)


def _items(document: Document) -> list[list[_Item]]:
    """Return the outermost lists, with the items whose markers open their lines."""
    lists: list[list[_Item]] = [[]]
    around: list[_Item] = []
    for block in document.outline.blocks:
        start = document.line_starts[document.line_of(block.start) - 1]
        marker = _MARKER.match(document.text, start) if block.kind == "item" else None
        is_item = bool(marker and block.start < marker.end())
        while around and around[-1].block.depth > block.depth - is_item:
            around.pop()
        if marker and is_item:
            item = _Item(block, marker)
            (around[-1].children if around else lists[-1]).append(item)
            around.append(item)
        elif around:
            around[-1].has_more = True
        elif lists[-1]:
            lists.append([])
    return lists


def _kind_of_list(item: _Item) -> tuple[str | None, int]:
    """Another kind of marker, or a quotation, starts another list."""
    return item.marker[2], item.marker[0].count(">")


class _Pruner:
    def __init__(self, document: Document, is_dead: Callable[[Link], bool]) -> None:
        self.edits: list[Edit] = []
        self.removed: list[tuple[int, str]] = []
        self.gone: set[int] = set()  # Where the removed blocks start.
        self.taken: set[Link] = set()
        self._document = document
        self._links = [link for link in document.outline.links if link.kind != "image"]
        self.dead = dict.fromkeys(filter(is_dead, self._links))
        self._lines: set[int] = set()  # Those to delete.

    def prune(self, lists: list[list[_Item]]) -> None:
        for items in lists:
            self._prune_list(items)
        self.edits += self._deletions()

    def _prune_list(self, items: list[_Item]) -> list[_Item]:
        """Return the items that stay."""
        lists = (list(each) for _, each in groupby(items, key=_kind_of_list))
        return [item for each in lists for item in self._prune_and_renumber(each)]

    def _prune_and_renumber(self, items: list[_Item]) -> list[_Item]:
        staying = [item for item in items if not self._prune_item(item)]
        numbers = [int(item.marker[1] or -2) for item in items]
        first = numbers[0]
        if first >= 0 and numbers == list(range(first, first + len(items))):
            for number, item in enumerate(staying, first):
                if number != int(item.marker[1]):
                    self.edits.append(Edit(*item.marker.span(1), str(number)))
        return staying

    def _prune_item(self, item: _Item) -> bool:
        """Return whether the whole item goes."""
        holds_more = bool(self._prune_list(item.children)) or item.has_more
        block, text = item.block, self._document.text
        first, last = (
            bisect_left(self._links, at, key=lambda link: link.used_at)
            for at in (block.start, block.end)
        )
        links = self._links[first:last]
        dead = {link for link in links if link in self.dead}
        entry = self._entry(item, links) if dead else []
        if not (going := [link for link in entry if link in dead]):
            return False
        if len(dead) == len(links) and not holds_more:
            self.gone.add(block.start)
            self.taken.update(links)
            lines = self._document.line_of(item.marker.start()), self._document.line_of(block.end)
            self._lines.update(range(lines[0], lines[1] + 1))
            self.removed.append((block.start, self._document.lines(*lines).strip()))
            return True
        self.taken.update(going)
        self.removed += [(link.used_at, text[link.used_at : link.used_end]) for link in going]
        self.edits += _without(entry, going) if going != entry else map(self._unlinked, going)
        return False

    def _entry(self, item: _Item, links: list[Link]) -> list[Link]:
        """Return the links that the item lists, or none if it is a sentence or a task."""
        text, run = self._document.text, links[:1]
        for link in links[1:]:
            if not _BETWEEN.fullmatch(text, run[-1].used_end, max(link.used_at, run[-1].used_end)):
                break
            run.append(link)
        opens = _BEFORE.fullmatch(text, item.marker.end(), run[0].used_at)
        return run if opens and _AFTER.match(text, run[-1].used_end, item.block.end) else []

    def _unlinked(self, link: Link) -> Edit:
        """The link's words stay, as what follows or lies below them still needs its heading."""
        written = self._document.text[link.used_at : link.used_end]
        if link.kind == "wikilink":
            words = written.strip("![]").rpartition("|")[2]
        else:
            label = re.match(r"\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]", written)
            words = label[1] if label else ""
        return Edit(link.used_at, link.used_end, words or link.target)

    def _deletions(self) -> Iterator[Edit]:
        """Delete each run of lines, and of two blank lines that then meet, the first."""
        document, lines = self._document, self._lines
        starts = [*document.line_starts, len(document.text)]

        def is_blank(line: int) -> bool:
            return line >= len(starts) or not document.lines(line, line).strip()

        for line in sorted(lines):
            if line - 1 not in lines:
                last = line
                while last + 1 in lines:
                    last += 1
                first = line - (line > 1 and is_blank(line - 1) and is_blank(last + 1))
                yield Edit(starts[first - 1], starts[last], "")


def _without(entry: list[Link], going: list[Link]) -> Iterator[Edit]:
    """Remove each link with the separator before it, or at the start with the one after it."""
    opening = next(link for link in entry if link not in going)
    if opening is not entry[0]:
        yield Edit(entry[0].used_at, opening.used_at, "")
    for before, link in pairwise(entry):
        if link in going and link.used_at > opening.used_at:
            yield Edit(before.used_end, link.used_end, "")
