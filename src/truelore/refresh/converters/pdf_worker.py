"""A script that reads a PDF from stdin, and prints its lines, or an error message, as JSON."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from math import hypot
from typing import Any, NamedTuple

MAX_PAGES = 5_000
MAX_CHARACTERS = 6_000_000
_MAX_MEMORY = 2 << 30
_MAX_CPU_SECONDS = 150  # It ends even if the process that waits for it is killed.


class PdfLine(NamedTuple):
    text: str
    size: int  # In points.
    height: float  # Above the bottom of the page.


def _read(data: bytes) -> list[list[PdfLine]] | str:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if re.search("password|security", str(error), re.IGNORECASE):
            return "it is encrypted; save a copy with no password"
        return "it is damaged or cut short; save it again"
    if len(document) > MAX_PAGES:
        return f"it has more than {MAX_PAGES:,} pages; split or exclude it"
    pages, total = [], 0
    for page in document:
        text = page.get_textpage()
        total += text.count_chars()
        if total > MAX_CHARACTERS:
            return "its text is over 5 MB; split or exclude it"
        pages.append(list(_lines(text)))
        page.close()
    return pages


def _lines(page: Any) -> Iterator[PdfLine]:
    from ctypes import c_double

    from pypdfium2 import raw

    def size(index: int) -> float:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(page, index, matrix)
        return float(raw.FPDFText_GetFontSize(page, index)) * hypot(matrix.c, matrix.d)

    # One character for each index, which the library's own text does not promise.
    codes = (raw.FPDFText_GetUnicode(page, index) for index in range(page.count_chars()))
    characters = "".join(chr(code) if code <= sys.maxunicode else "\ufffd" for code in codes)
    for line in re.finditer(r"\S(?:[^\r\n]*\S)?", characters):
        x, y = c_double(), c_double()
        last = line.end() - 1
        raw.FPDFText_GetCharOrigin(page, line.start(), x, y)
        sizes = sorted(map(size, (line.start(), (line.start() + last) // 2, last)))
        if text := _cleaned(line[0]):
            yield PdfLine(text, round(sizes[1]), y.value)


def _cleaned(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = re.sub(
        "[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text
    )
    # Among these is PDFium's marker for a hyphen at the end of a line.
    return " ".join(re.sub("[\x00-\x08\x0e-\x1f\xad\ufffe]", "", text).split())


if __name__ == "__main__":
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_CPU, (_MAX_CPU_SECONDS, _MAX_CPU_SECONDS))
            resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    json.dump(_read(sys.stdin.buffer.read()), sys.stdout)
