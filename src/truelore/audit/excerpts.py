"""Pieces of code to show a judge: how many fit, how they are printed, and what is in them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from truelore.impact.diff import FileDiff
from truelore.text import secrets

MAX_CHARACTERS = 11_000  # In one question.
GAP = "…"
_MAX_LINE = 240


class Excerpt(NamedTuple):
    """Some lines of a file. Outside a change, the file is a diff in which nothing differs."""

    file: FileDiff
    indexes: Sequence[int]

    @property
    def text(self) -> str:
        return "\n".join([self.file.path, *(self.file.lines[index] for index in self.indexes)])


class CodeLine(NamedTuple):
    path: str
    position: int  # In the diff,
    number: int  # and in the file as it is now.
    mark: str
    text: str
    is_whole: bool  # Nothing was cut off or taken out.


def in_turn(lists: Iterable[Sequence[Excerpt]]) -> list[Excerpt]:
    """Return the first of each list, then the second of each, and so on."""
    return list(filter(None, chain(*zip_longest(*lists))))


def select(by_priority: Iterable[Sequence[Excerpt]], rest: Iterable[Excerpt] = ()) -> list[Excerpt]:
    """Take from each list in turn, and then from `rest`, whatever fits. Join those of a file."""
    chosen: dict[str, tuple[FileDiff, set[int]]] = {}
    room = MAX_CHARACTERS
    for file, indexes in chain(in_turn(by_priority), rest):
        known = chosen[file.path][1] if file.path in chosen else set()
        size = sum(min(len(file.lines[i]), _MAX_LINE) + 1 for i in indexes if i not in known)
        size += 0 if known else len(file.path) + 40
        if size <= room:
            room -= size
            chosen[file.path] = file, known.union(indexes)
    return [Excerpt(file, sorted(indexes)) for file, indexes in chosen.values()]


def lines_of(excerpt: Excerpt, clean: Callable[[str], str]) -> Iterator[CodeLine]:
    """Yield the lines as a judge may see them. A secret is known by the whole file around it."""
    file, wanted, number = excerpt.file, set(excerpt.indexes), 1
    whole = "\n".join(line[1:] for line in file.lines)
    for index, text in enumerate(clean(secrets.redact(whole, file.path)).split("\n")):
        mark = file.lines[index][0]
        if index in wanted:
            shown = text[:_MAX_LINE].rstrip()
            yield CodeLine(
                file.path, index, number, mark, shown, shown == file.lines[index][1:].rstrip()
            )
        number += mark != "-"


def render(lines: Sequence[CodeLine], with_marks: bool) -> str:
    shown, expected = [], 0
    for line in lines:
        if line.position != expected:
            shown.append(GAP)
        shown.append(line.mark + line.text if with_marks else line.text)
        expected = line.position + 1
    return "\n".join(shown)
