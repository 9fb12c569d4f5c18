"""The cells of a table's row."""

import re

from truelore.verify.claims.page import Part


def cells(part: Part) -> list[str]:
    """Return each cell's text as a reader sees it."""
    return [cell.strip() for cell in part.block.text.removesuffix(" | ").split(" | ")]


def offset_in_cell(part: Part, column: int, text: str) -> int | None:
    """Return where in the document a cell has `text`. Underscores may be escaped there."""
    source = part.source
    bars = [bar.end() for bar in re.finditer(r"(?<!\\)\||^(?!\s*\|)", source)]
    start = bars[column] if "\n" not in source and column < len(bars) else 0
    written = re.escape(text).replace("_", r"\\?_")
    match = re.compile(rf"(?<![\w#]){written}(?!\w)").search(source, start)
    return part.block.start + match.start() if match else None
