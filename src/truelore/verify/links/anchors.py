"""The fragments that lead into a document, on a code host and on a generated site."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from truelore.core.errors import DocumentError
from truelore.documents.document import Document
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.tree import Tree

_EXPLICIT_ID = re.compile(
    r"\{(?::|/\*)? ?#([^\s{}*]+)[^{}\n]{0,80}\}|\[#([\w-]+)\]$|^\(([\w-]+)\)=$"
    r"|\^([\w-]+)[ \t|]*$",  # A block's id, which needs no space before it.
    re.M,
)
_COMPONENT_ID = re.compile(r'<[A-Z]\w+ [^<>\n]{0,200}?\b(?:title|id|name)="([^"\n]+)"')
# Includes, templates and components bring headings that the file does not show.
_GENERATED = re.compile(
    r"^openapi:|^::: ?\w+\.\w|--8<--|\{\{ ?[#<%]|\{%-?\s*include|\{!"
    r"|@include|^import \w+ from|^!!! include|\{include\}|\{eval-rst\}",
    re.M,
)


class Anchors(NamedTuple):
    headings: list[tuple[str, str, str]]  # Slug, title, and the opening of the section.
    ids: list[str]
    is_complete: bool  # False if a generator may add more.

    def has(self, fragment: str, loosely: bool) -> bool:
        """Site generators each slug in their own way, so `loosely` compares letters alone."""
        wanted = unicodedata.normalize("NFC", fragment).lower().removeprefix("user-content-")
        names = [name.lower() for name in self.ids]
        names += [name for slug, title, _ in self.headings for name in (slug, title.lower())]
        if wanted.replace("\ufe0f", "") in (name.replace("\ufe0f", "") for name in names):
            return True
        return loosely and _letters(wanted) in map(_letters, names)


def slug(title: str) -> str:
    """Return GitHub's anchor for a heading. It drops emoji, but keeps marks such as U+FE0F."""
    title = unicodedata.normalize("NFC", title).strip().lower()
    if title.isascii():
        return re.sub(r"[^\w -]", "", title).replace(" ", "-")
    return "".join(filter(_is_kept, title)).replace(" ", "-")


def _is_kept(character: str) -> bool:
    category = unicodedata.category(character)
    return character in " -\u200d" or category[0] in "LM" or category in ("Nd", "Nl", "Pc")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))


def collect(document: Document) -> tuple[list[tuple[str, str, str]], list[str], bool]:
    """Return the fields of `Anchors` as a plain tuple, which can be cached."""
    seen: dict[str, int] = {}
    headings = []
    for heading in sorted(document.outline.headings, key=lambda heading: heading.start):
        name = slug(heading.text)
        count = seen[name] = seen.get(name, -1) + 1
        opening = " ".join(document.text[heading.end : heading.end + 120].split())[:60]
        headings.append((f"{name}-{count}" if count else name, heading.text.strip(), opening))
    text = document.text.replace("\r", "")
    ids = [*document.outline.html_ids]
    ids += [match[match.lastindex or 0] for match in _EXPLICIT_ID.finditer(text)]
    ids += _COMPONENT_ID.findall(text)
    return headings, ids, not _GENERATED.search(text)


@lru_cache(maxsize=64)
def site_labels(checkout: Checkout, folder: str) -> frozenset[str]:
    """Return MyST's `(label)=` targets under a folder. Any page of the site may link to them."""
    texts = (checkout.text(path) for path in checkout.documents if path.startswith(folder))
    return frozenset(
        label for text in texts if ")=" in text for label in re.findall(r"(?m)^\((\S+)\)=", text)
    )


def of_file(tree: Tree, path: str) -> Anchors:
    def compute(data: bytes) -> tuple[list[tuple[str, str, str]], list[str], bool]:
        try:
            return collect(Document(path, data))
        except DocumentError:
            return [], [], False

    return Anchors(*tree.derive("anchors", path, compute))
