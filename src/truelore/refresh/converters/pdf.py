"""Convert a PDF to paragraphs, with the lines in larger type as headings."""

import json
import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from statistics import median_low

from truelore.refresh.converters import pdf_worker
from truelore.refresh.converters.pdf_worker import PdfLine
from truelore.refresh.converters.text import escape_line

MAX_SECONDS = 120

_BULLET = re.compile(r"\A[•◦▪‣●■\uf0b7\uf0a7] ?")
_ITEM = re.compile(r"(?:-|\d{1,3}[.)]) ")
_PAGE_NUMBER = re.compile(r"(?i)(?:page |- )?(\d{1,4})(?: ?(?:of|/) ?\d{1,4}| -)?")


def convert(data: bytes, content_type: str) -> str:
    pages = _without_headers(_pages(data))
    if not any(pages):
        raise ValueError("it holds no text, as a scan does; run OCR on it")
    sizes: Counter[int] = Counter()
    for line in (line for page in pages for line in page):
        sizes[line.size] += len(line.text)
    body_size = sizes.most_common(1)[0][0]
    heading_sizes = sorted((size for size in sizes if size >= body_size * 1.15), reverse=True)
    blocks = [block for page in pages for block in _blocks(page)]
    return "\n\n".join(_to_markdown(block, heading_sizes) for block in blocks) + "\n"


def _pages(data: bytes) -> list[list[PdfLine]]:
    """Read in another process: native code that crashes or hangs then fails one file alone."""
    if b"%PDF" not in data[:1024]:
        raise ValueError("it is no PDF file")
    command = [sys.executable, "-P", pdf_worker.__file__]
    try:
        worker = subprocess.run(command, input=data, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise ValueError(f"reading it took over {MAX_SECONDS} s; split or exclude it") from None
    except OSError as error:
        raise ValueError(f"the PDF reader could not start ({error.strerror})") from None
    if worker.returncode:
        raise ValueError("it is damaged, or needs too much memory; save it again or exclude it")
    result = json.loads(worker.stdout)
    if isinstance(result, str):
        raise ValueError(result)
    return [[PdfLine(*line) for line in page] for page in result]


def _without_headers(pages: list[list[PdfLine]]) -> list[list[PdfLine]]:
    """Drop page numbers, and all but the first of a running header or footer."""

    def edges(page: list[PdfLine]) -> set[PdfLine]:
        ordered = sorted(page, key=lambda line: line.height)
        return {*ordered[:1], *ordered[-1:]}

    def pattern(line: PdfLine, number: int) -> tuple[str, int]:
        # A printed page number minus the page's index is the same on every page.
        relative = re.sub(
            r"^\d{1,4}\b|\b\d{1,4}(?= ?(?:of|/) ?\d+$|$)",
            lambda n: str(int(n[0]) - number),
            line.text,
        )
        return relative, round(line.height)

    counts = Counter(pattern(line, n) for n, page in enumerate(pages) for line in edges(page))
    kept, seen = [], set()
    for number, page in enumerate(pages):
        dropped = set()
        for line in edges(page):
            key = pattern(line, number)
            if counts[key] >= max(2, len(pages) / 3) and len(page) > 1:
                if key in seen or _PAGE_NUMBER.fullmatch(line.text):
                    dropped.add(line)
                seen.add(key)
        kept.append([line for line in page if line not in dropped])
    return kept


def _blocks(page: list[PdfLine]) -> list[list[PdfLine]]:
    steps = [above.height - below.height for above, below in pairwise(page)]
    line_spacing = median_low([step for step in steps if step > 1] or [0])
    blocks: list[list[PdfLine]] = []
    for line, step in zip(page, [0.0, *steps], strict=False):
        line = line._replace(text=_BULLET.sub("- ", line.text))
        is_near = -line.size < step <= min(line_spacing * 1.25, line.size * 2.5)
        if blocks and is_near and blocks[-1][-1].size == line.size and not _ITEM.match(line.text):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return blocks


def _to_markdown(block: list[PdfLine], heading_sizes: list[int]) -> str:
    words = " ".join(line.text for line in block)
    if block[0].size in heading_sizes and len(words) <= 150 and any(map(str.isalpha, words)):
        return f"{'#' * min(heading_sizes.index(block[0].size) + 1, 4)} {words}"
    return "\n".join(escape_line(line.text) for line in block)
