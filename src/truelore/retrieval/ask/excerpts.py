"""Group a passage's quotes into excerpts: a paragraph with its code or list, an item, or a row."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from truelore.retrieval.ask.spans import Quote

_MAX_PARAGRAPH = 500  # Characters. A longer one is quoted in parts.
_SHORT_LIST = 400  # With its lead-in, a list of this size is quoted whole.


class Excerpt(NamedTuple):
    own: list[Quote]  # What it is about.
    whole: list[Quote]  # That, with what introduces and completes it.


def of_passage(quotes: Sequence[Quote]) -> list[Excerpt]:
    """Each quote is the `own` of exactly one excerpt."""
    blocks = [part for _, each in groupby(quotes, lambda q: q.block) for part in _parts(list(each))]
    found: list[Excerpt] = []
    for index, block in enumerate(blocks):
        whole = [*_before(blocks[:index], block), *block, *_after(block, blocks[index + 1 :])]
        last = found[-1] if found and block[0] in found[-1].whole else None
        if last and (whole == last.whole or size(last.whole) <= _SHORT_LIST):
            last.own.extend(block)
        else:
            found.append(Excerpt([*block], whole))
    return found


def around(quote: Quote, quotes: Sequence[Quote]) -> Excerpt:
    return next(each for each in of_passage(quotes) if quote in each.own)


def in_order(first: Sequence[Quote], second: Sequence[Quote]) -> list[Quote]:
    return sorted(dict.fromkeys((*first, *second)), key=lambda quote: quote.start)


def size(quotes: Sequence[Quote]) -> int:
    return sum(len(each.text) for each in quotes)


def _parts(block: list[Quote]) -> Iterator[list[Quote]]:
    target = size(block) / (size(block) // _MAX_PARAGRAPH + 1)
    part: list[Quote] = []
    for quote in block:
        if part and size(part) + len(quote.text) / 2 > target:
            yield part
            part = []
        part.append(quote)
    yield part


def _introduces(block: Sequence[Quote]) -> bool:
    last = block[-1]
    return last.kind in ("sentence", "item") and not last.text.endswith((".", "!", "。"))


def _before(earlier: Sequence[list[Quote]], block: list[Quote]) -> list[Quote]:
    first = block[0]
    if first.kind == "row" or not earlier:
        return []
    if first.kind == "code":
        return earlier[-1] if earlier[-1][0].kind in ("sentence", "item") else []
    if first.depth:  # An item belongs to its list's lead-in, and a nested paragraph to its item.
        depth = first.depth + (first.kind != "item")
        owners = (e for e in reversed(earlier) if e[0].depth < depth)
        return next((e for e in owners if e[0].kind == "item" or not e[0].depth), [])[-1:]
    if first.refers_back:
        return earlier[-1]
    return earlier[-1][-1:] if first.lead or earlier[-1][0].block == first.block else []


def _after(block: list[Quote], later: Sequence[list[Quote]]) -> list[Quote]:
    """Take what is nested under a block, the code after it, and whatever it announces."""
    taken: list[Quote] = []
    if block[0].kind in ("row", "code"):
        return taken
    depth, last = block[0].depth, block
    for each in later:
        first = each[0]
        is_sibling = first.depth < depth or (first.depth == depth and first.kind == "item")
        is_nested = first.depth > depth or block[0].kind == "item"
        is_part = is_nested or (first.kind == "code" and last[0].kind != "code")
        is_announced = _introduces(last) or (first.kind == "row" and last[0].kind == "row")
        if is_sibling or not (is_part or is_announced):
            break
        if each[0].block == block[0].block and not is_announced:  # The rest of a long paragraph.
            break
        taken += each
        last = each
    return taken
