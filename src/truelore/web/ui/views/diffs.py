"""Changes to a file, side by side. On a narrow screen the same rows are stacked."""

import re
from collections.abc import Iterable, Iterator

from truelore.documents.parsers import is_document
from truelore.review import side_by_side
from truelore.review.patches import Patch
from truelore.review.side_by_side import Line, Row
from truelore.services.redaction import Redactor
from truelore.web.ui import components
from truelore.web.ui.html import Child, Html, join, tag

MAX_ROWS = 400
_MAX_LINE = 5000
# These would hide or reorder what a reviewer is asked to accept.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
)


def of_file(
    name: str, before: bytes | None, after: bytes | None, sight: Redactor, is_numbered: bool = True
) -> Html:
    fate = "deleted" if after is None else "new file" if before is None else ""
    if fate and not is_document(name):  # One of truelore's own records.
        rows: Child = None
    elif sight.reaches(name):
        rows = _rows(side_by_side.hunks(before, after, sight.text), is_numbered)
    else:
        rows = components.notices(["This file is of an access class that `--access` did not give."])
    caption = tag(
        "figcaption", components.place(name, is_link=False), " ", fate and components.badge(fate)
    )
    return tag("figure.diff" + ".whole" * bool(fate), caption, rows)


def of_patch(patch: Patch, sight: Redactor) -> Html:
    """A decision keeps the lines that it changed, and not where they stood."""
    before = patch.old.encode("latin-1") if patch.before else None
    after = patch.new.encode("latin-1") if patch.after else None
    return of_file(patch.name, before, after, sight, is_numbered=False)


def _rows(hunks: Iterable[list[Row]], is_numbered: bool) -> Iterator[Html]:
    room = MAX_ROWS
    for hunk in hunks:
        rows = (
            tag(
                "div.row" + ".changed" * row.is_changed,
                _side("del", row, row.old, row.new, is_numbered),
                _side("ins", row, row.new, row.old, is_numbered),
            )
            for row in hunk[:room]
        )
        yield tag("div.hunk", rows)
        if (room := room - len(hunk)) < 0:
            yield components.notices(
                ["There is more. `truelore review show` prints the whole diff."]
            )
            return


def _side(element: str, row: Row, line: Line | None, other: Line | None, is_numbered: bool) -> Html:
    side = "old" if element == "del" else "new"
    if line is None:
        return tag(f"div.side.{side}.blank")
    number = tag("span.number", is_numbered and str(line.number), aria_hidden="true")
    if not row.is_changed:  # A screen reader needs the line once.
        text = tag("span.text", _visible(line.text))
        return tag(f"div.side.{side}", number, text, aria_hidden=side == "old" and "true")
    pieces = side_by_side.pieces(line.text, other.text) if other else [(line.text, False)]
    words = (tag("mark", _visible(each)) if differs else _visible(each) for each, differs in pieces)
    said = tag("span.unseen", "Removed: " if side == "old" else "Added: ")
    return tag(f"div.side.{side}", number, tag(f"{element}.text", said, words))


def _visible(text: str) -> Html:
    shown = _INVISIBLE.sub(lambda match: f"<U+{ord(match[0]):04X}>", text[:_MAX_LINE])
    rest = len(text) - _MAX_LINE
    return join(shown, rest > 0 and components.badge(f"and {rest:,} more characters", "warn"))
