"""What the pulse needs to know of each document, read once for each of its versions."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from truelore.core.errors import DocumentError
from truelore.documents.document import Document
from truelore.system.cache import digest
from truelore.system.parallel import map_in_order
from truelore.system.sqlite_cache import Memo
from truelore.text import stopwords, words
from truelore.text.scripts import CHINESE_JAPANESE, HAN
from truelore.verify.claims.parsed_document import front_matter_fault

MARK = "stale_since"
_WRITTEN_BY_THE_PULSE = ("type", "domain", "tags", "relates_to", MARK)
_LATE_BLOCK = re.compile(r"(?s)(?:\s|<!--.{0,2000}?-->)*+(?:---|\+\+\+|\{)")
_TERMS = 25


class Page(NamedTuple):
    title: str = ""
    essence: str = ""  # A hash of all that a person wrote in it.
    has_block: bool = False  # Front matter, or something that may be.
    can_be_marked: bool = False
    mark: str = ""
    verified: str = ""
    type: str = ""
    domains: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    terms: tuple[tuple[str, int], ...] = ()  # Its commonest words; those of headings count more.
    problem: tuple[str, int, str] | None = None  # Its kind, line and cause.


def essence(document: Document) -> str:
    """Leave out what the pulse writes, and line endings, so that neither counts as an edit."""
    block = document.front_matter
    own = {
        k: v
        for k, v in block.fields.items()
        if k not in _WRITTEN_BY_THE_PULSE and (k, v) != ("status", "draft")
    }
    body = document.text[0 if block.error else block.body_start :]
    return digest(repr((own, body.strip().splitlines())).encode(errors="replace"))[:16]


def title(document: Document) -> str:
    return document.title or next((each.text.strip() for each in document.outline.headings), "")


def _listed(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else str(value or "").split(",")
    return tuple(filter(None, (str(each).strip() for each in items if isinstance(each, str))))


def terms(document: Document) -> Counter[str]:
    counts: Counter[str] = Counter()
    name = re.sub(r"[\W_]+", " ", document.path.rpartition("/")[2].rpartition(".")[0])
    blocks = [
        (b.text, 3 if b.kind == "heading" else 1)
        for b in document.outline.blocks
        if b.kind not in ("code", "html")
    ]
    for text, weight in ((document.title, 3), (name, 3), *blocks):
        for word in re.findall(
            rf"(?<![\w/.])[^\W\d_{CHINESE_JAPANESE}]{{3,24}}(?!\w)|[ァ-ヶー]{{3,12}}|[{HAN}]{{2,6}}",
            text.lower(),
        ):
            counts[word] += weight
    return Counter(
        {
            word: n
            for word, n in counts.items()
            if word not in stopwords.TOPIC and words.content(word)
        }
    )


def _read(job: tuple[str, str]) -> tuple[object, ...]:
    try:
        document = Document.load(*job)
    except DocumentError as error:
        return tuple(Page(problem=("unreadable", 1, error.cause)))
    block = document.front_matter
    # A block after blank lines, in TOML or never closed is still one that ours must not go above.
    has_block = bool(block.body_start) or bool(_LATE_BLOCK.match(document.text))
    cause = front_matter_fault(document)
    page = Page(
        title(document),
        essence(document),
        has_block or not document.text.strip(),
        bool(block.fields),
        str(block.fields.get(MARK) or ""),
        str(block.get("last_verified") or ""),
        str(block.get("type") or ""),
        _listed(block.get("domain")),
        _listed(block.get("tags")),
        tuple(terms(document).most_common(_TERMS)),
        ("front-matter", block.error_line, cause) if cause else None,
    )
    return tuple(page)


def read_all(root: str, versions: Mapping[str, str], memo: Memo) -> dict[str, Page]:
    known = {path: memo.get(f"page {path}", version) for path, version in versions.items()}
    changed = [path for path, page in known.items() if page is None]
    for path, page in zip(
        changed, map_in_order(_read, [(root, path) for path in changed]), strict=True
    ):
        known[path] = page
        memo.put(f"page {path}", page, versions[path])
    memo.save()
    return {path: Page(*page) for path, page in known.items()}
