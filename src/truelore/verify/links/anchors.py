"""The fragments that lead into a document, on a code host and on a generated site."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

from truelore.core.errors import DocumentError
from truelore.core.patterns import lazy
from truelore.documents.document import Document
from truelore.documents.parsers import is_rst
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.tree import Tree
from truelore.verify.links import lookups, slugs
from truelore.verify.links.generators import Generator

MAX_INCLUDES = 200  # In one page, at any depth.

_EXPLICIT_ID = lazy(
    r"\{(?::|/\*)? ?(?:\.[\w-]+ )*#([^\s{}*]+)[^{}\n]{0,80}\}|\[#([\w-]+)\]$|^ *\(([^\n()]+)\)= *$"
    r"|\{:? ?id ?= ?\"?([\w-]+)|^ *:name: +(\S+)$|<!-- #([\w-]+) -->$"
    r"|\^([\w-]+)[ \t|]*$",  # A block's id, which needs no space before it.
    re.M,
)
_COMPONENT_ID = lazy(r'<[A-Z]\w+ [^<>\n]{0,200}?\b(?:title|id|name)="([^"\n]+)"')
# Templates and components bring headings that the file does not show.
_GENERATED = lazy(
    r"^openapi:|^::: ?\w+[.-]\w|\{\{ ?[<%]|\{\{ ?#(?!include)|\{%-?\s*include(?!-markdown)"
    r"|^import \w+ from (?!.*\.mdx?[\"'])|^!!! include"
    r"|\{(?:eval-rst|auto\w+|\w+:\w+|glossary)\}(?!`)"
    r"|^\{\{ ?\w+\(.*\}\}$",
    re.M,
)
_RST_GENERATED = lazy(
    r"\.\. +(?!(?:code|code-block|image|figure|note|warning|tip|include|literalinclude|toctree"
    r"|contents|list-table|highlight)::)[\w:-]+::|_`"
)
# Renderers differ on whether these are part of a heading's text.
_UNCERTAIN = lazy(r"[<${\\]|--|\.\.\.|!\[|\[\^|\]\[|&#?\w+;|:[\w+-]+:|\+\+|==|~|\s\s|\n\w")
_DECORATION = lazy(r":[\w+-]+:|\{[^{}]*\}|\$[^$]*\$")
# Python-Markdown needs no space after `#`, and can give a tab an id.
_OTHER_TITLES = lazy(r'(?m)^#{1,6}([^#\s].*)|^ *=== +"(.+)"')


class Anchors(NamedTuple):
    headings: list[tuple[str, str, str]]  # GitHub's slug, title, and the opening of the section.
    ids: list[str]
    is_complete: bool  # False if a generator may add more.
    uncertain: tuple[str, ...] = ()  # What the text of a heading with markup may be.
    includes: tuple[tuple[str, str], ...] = ()  # The form and the path of each.

    def has(self, fragment: str, loosely: bool) -> bool:
        """Go by GitHub's rule. Where the rule is not known, `loosely` compares letters alone."""
        wanted = unicodedata.normalize("NFC", fragment).lower().removeprefix("user-content-")
        names = [name.lower() for name in self.ids]
        names += [name for slug, title, _ in self.headings for name in (slug, title.lower())]
        names += map(slugs.github, self.uncertain)
        if wanted.replace("\ufe0f", "") in (name.replace("\ufe0f", "") for name in names):
            return True
        if not loosely:
            return False
        names += [slugs.mkdocs(title) for _, title, _ in self.headings if not title.isascii()]
        return slugs.letters(wanted) in map(slugs.letters, names) or self._may_have(wanted)

    def _may_have(self, fragment: str) -> bool:
        wanted = {slugs.letters(fragment), slugs.letters(re.sub(r"[-_]\d+$", "", fragment))}
        return not wanted.isdisjoint(map(slugs.letters, self.uncertain))

    def on_site(self, generator: Generator) -> list[list[str]]:
        """Return the id of each heading, under each of the generator's rules."""
        titles = [title for _, title, _ in self.headings]
        named = [_EXPLICIT_ID.search(title) if title.endswith("}") else None for title in titles]
        return [
            slugs.numbered(
                [
                    own[own.lastindex or 0] if own else slug(title)
                    for title, own in zip(titles, named, strict=True)
                ],
                generator.separator,
            )
            for slug in generator.slugs
        ]

    def has_on_site(self, fragment: str, generator: Generator) -> bool:
        names = [name for names in self.on_site(generator) for name in names]
        names += [*self.ids, *map(generator.slugs[-1], self.ids)]
        wanted = unicodedata.normalize("NFC", fragment)
        is_named = any(wanted == unicodedata.normalize("NFC", name) for name in names)
        return is_named or self._may_have(fragment)


def slug(title: str) -> str:
    return slugs.github(title.strip())


def collect(document: Document) -> tuple[Any, ...]:
    """Return the fields of `Anchors` as a plain tuple, which can be cached."""
    outline, text = document.outline, document.text.replace("\r", "")
    headings, uncertain = [], []
    names = slugs.numbered([slug(heading.text) for heading in outline.headings])
    for name, heading in zip(names, outline.headings, strict=True):
        opening = " ".join(document.text[heading.end : heading.end + 120].split())[:60]
        headings.append((name, heading.text.strip(), opening))
        if is_rst(document.path):
            continue
        if _UNCERTAIN.search(source := document.text[heading.start : heading.end]):
            uncertain += _readings(heading.text, source)
    ids = [*outline.html_ids]
    if is_rst(document.path):
        ids += re.findall(r"(?m)^[ \t]+:name: +(.+)", text)
        ids += [slugs.docutils(name) for name in (*ids, *(title for _, title, _ in headings))]
        is_complete = not _RST_GENERATED.search(text)
    else:
        ids += [match[match.lastindex or 0] for match in _EXPLICIT_ID.finditer(text)]
        ids += _COMPONENT_ID.findall(text)
        uncertain += ["".join(groups) for groups in _OTHER_TITLES.findall(text)]
        is_complete = not _GENERATED.search(text)
    includes = tuple(
        (link.form, link.target)
        for link in outline.links
        if link.form in lookups.INCLUDES and not link.part
    )
    return headings, ids, is_complete, tuple(dict.fromkeys(uncertain)), includes


def _readings(title: str, source: str) -> list[str]:
    """Return a heading's text with and without its images, emoji names, badges and attributes."""
    if re.search(r"\{:? ?#[^{}]*\}$", title):  # It has its own id.
        return []
    shown = title
    for alt in re.findall(r"!\[([^\[\]]+)\]", source):
        shown = "".join(shown.rsplit(alt, 1))
    without_elements = shown
    for inner in re.findall(r"<\w[^<>]*>([^<>]+)</", source):
        without_elements = "".join(without_elements.rsplit(inner, 1))
    return [title, shown, _DECORATION.sub("", shown), without_elements]


def of_file(tree: Tree, path: str) -> Anchors:
    def compute(data: bytes) -> tuple[Any, ...]:
        try:
            return collect(Document(path, data))
        except DocumentError:
            return [], [], False

    return Anchors(*tree.derive("anchors", path, compute))


def with_includes(tree: Tree, checkout: Tree, page: str) -> tuple[dict[str, Anchors], bool]:
    """Return the anchors of a page and of each file in it, and whether all those were found."""
    found, pending, is_complete = dict[str, Anchors](), [page], True
    while pending and len(found) < MAX_INCLUDES:
        if (path := pending.pop()) not in found:
            known = found[path] = of_file(tree, path)
            for form, name in known.includes:
                inner = lookups.included(tree, checkout, path, form, name)
                inner = (
                    lookups.included(tree, checkout, page, form, name) if inner is None else inner
                )
                is_complete = is_complete and inner is not None
                pending += [inner] if inner else []
    return found, is_complete and not pending


@lru_cache(maxsize=256)
def of_page(tree: Tree, checkout: Tree, page: str) -> Anchors:
    """Return the anchors of a page as it is built, with those that its includes bring."""
    files, is_complete = with_includes(tree, checkout, page)
    headings = [heading for known in files.values() for heading in known.headings]
    if len(files) > 1:
        names = slugs.numbered([slug(title) for _, title, _ in headings])
        headings = [(name, *each[1:]) for name, each in zip(names, headings, strict=True)]
    return Anchors(
        headings,
        [name for known in files.values() for name in known.ids],
        is_complete and all(known.is_complete for known in files.values()),
        tuple(title for known in files.values() for title in known.uncertain),
    )


@lru_cache(maxsize=4)
def _hosts(checkout: Checkout) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    sign = re.compile(rb"8<-|\{!|include[:}-]|#include|@include|\{%-? *include|\.mdx?[\"']")
    for page in checkout.documents:
        if sign.search(checkout.read(page)):
            for path in with_includes(checkout, checkout, page)[0]:
                if path != page:
                    found.setdefault(path, []).append(page)
    return found


def hosts(checkout: Checkout, document: str) -> list[str]:
    """Return the pages that include a document. Its links are followed from there."""
    return _hosts(checkout).get(document, [])


@lru_cache(maxsize=64)
def myst_labels(checkout: Checkout, folder: str) -> frozenset[str]:
    """Return the `(label)=` targets under a folder, for a site whose config is elsewhere."""
    texts = (checkout.text(path) for path in checkout.documents if path.startswith(folder))
    return frozenset(
        label for text in texts if ")=" in text for label in re.findall(r"(?m)^\((\S+)\)=", text)
    )
