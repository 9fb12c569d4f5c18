"""A passage that is to be judged, with the code that it rests on."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from truelore.audit.excerpts import Excerpt
from truelore.search.store import Passage
from truelore.system.cache import digest


class Section(NamedTuple):
    path: str
    line: int
    end_line: int
    heading: str  # With those above it.
    code: Sequence[Excerpt]  # The closest first.
    parts: Sequence[str]  # The text of the index's passages in it.
    keys: Sequence[str]  # One for each of its parts. It changes with the part's text or code.


def key_of(path: str, part: Passage, code: Sequence[Excerpt]) -> str:
    return digest(os.fsencode("\0".join([path, part.id, *sorted(each.text for each in code)])))[:20]


class Batch(NamedTuple):
    """What goes into one question."""

    sections: Sequence[Section]
    is_change: bool
    other_code: Sequence[Excerpt] = ()  # The rest of the change, which is shown if there is room.
