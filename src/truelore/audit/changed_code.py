"""Pair the passages that a change puts at risk with the edits that concern them."""

from collections.abc import Iterator, Sequence

from truelore.audit.excerpts import Excerpt, in_turn
from truelore.audit.sections import Section, key_of
from truelore.impact import terms
from truelore.impact.edits import Edit
from truelore.impact.features import Candidate
from truelore.impact.ranking import Impact
from truelore.verify.code.usages import is_product

_CONTEXT = 4  # Lines.
_MAX_LINES = 44  # Of one edit.
_CLOSEST = 3  # A passage's verdict stands while this many of its edits stay the same.
_MAX_EDITS = 10


def sections(found: Impact) -> Iterator[Section]:
    for passage, own in found.ranked:
        parts = [part.candidate for part in own]
        by_part = [_excerpts(part) for part in parts]
        closest = zip(parts, by_part, strict=True)
        keys = [key_of(passage.file, part.passage, code[:_CLOSEST]) for part, code in closest]
        code = in_turn(by_part)
        heading, texts = parts[0].passage.context, [part.passage.text for part in parts]
        yield Section(passage.file, passage.line, passage.end_line, heading, code, texts, keys)


def whole(found: Impact) -> list[Excerpt]:
    """Return every edit of the product, first those that replace or remove something."""
    edits = [edit for edit in _with_lines(found.edits) if is_product(edit.file.path)]
    edits.sort(key=lambda edit: edit.file.lines[edit.start][0] != "-")
    return [_excerpt(edit, set()) for edit in edits]


def _with_lines(edits: Sequence[Edit]) -> list[Edit]:
    """A file that only moved is left out, as its old lines would look deleted."""
    return [edit for edit in edits if edit.removed or edit.added]


def _excerpts(part: Candidate) -> list[Excerpt]:
    """A test shows what the code does now, but the product's own lines come first."""
    stems = {terms.stem_of(term) for _, term in part.shared[:8]}
    edits = sorted(
        _with_lines(part.edits)[:_MAX_EDITS], key=lambda edit: not is_product(edit.file.path)
    )
    return [_excerpt(edit, stems) for edit in edits]


def _excerpt(edit: Edit, stems: set[str]) -> Excerpt:
    lines = edit.file.lines
    indexes: Sequence[int] = range(max(0, edit.start - _CONTEXT), len(lines))
    indexes = indexes[: edit.end + _CONTEXT - indexes[0]]
    if len(indexes) > _MAX_LINES:  # Keep the lines around those that have the passage's terms.
        weights = dict.fromkeys(indexes, 0.0)
        for index in indexes if stems else ():
            if count := len(stems & terms.stems_in(lines[index])):
                for near in weights.keys() & range(index - _CONTEXT, index + _CONTEXT + 1):
                    weights[near] += count / (1 + abs(near - index))
        indexes = sorted(indexes, key=lambda index: -weights[index])[:_MAX_LINES]
    return Excerpt(edit.file, sorted({*edit.scopes, *indexes}))
