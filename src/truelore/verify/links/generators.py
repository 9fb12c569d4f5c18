"""The site generators, each as a record of its rules for links and for headings' ids."""

import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple

from truelore.verify.code.filetypes import basename, folder_of, join
from truelore.verify.code.tree import Tree
from truelore.verify.links import site_settings, slugs
from truelore.verify.links.site_settings import Settings


def _plain_urls(page: str, opening: str) -> list[str]:
    stem = posixpath.splitext(page)[0]
    return [folder_of(stem) + "/"] if basename(stem) in ("index", "README") else [stem]


def _with_own_name(page: str, opening: str) -> list[str]:
    return [*_plain_urls(page, opening), posixpath.splitext(page)[0]]


def _field(opening: str, key: str) -> str:
    found = re.search(rf"""(?m)^{key} *[:=] *["']?([^\s"']+)""", opening)
    return found[1] if found else ""


def _docusaurus_urls(page: str, opening: str) -> list[str]:
    """A number that orders a file or folder is no part of its URL, unless it is like a date."""
    stem = re.sub(
        r"(?<![^/])(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s/])", "", page.rpartition(".")[0]
    )
    folder, name = folder_of(stem), basename(stem)
    if slug := _field(opening, "slug"):
        return [slug[1:] if slug.startswith("/") else posixpath.normpath(join(folder, slug))]
    if name.lower() in ("index", "readme", basename(folder).lower()):
        return [folder + "/"]
    return [join(folder, _field(opening, "id") or name)]


def _hugo_urls(page: str, opening: str) -> list[str]:
    stem = re.sub(r"(?:^|/)_?index$", "", page.rpartition(".")[0])
    if slug := _field(opening, "slug"):
        stem = join(folder_of(stem), slug)
    own = _field(opening, "url").lstrip("/") or stem.lower().replace(" ", "-")
    return [own, *(["", stem.partition("/")[0].lower()] if "/" in stem else [""])]


class Generator(NamedTuple):
    name: str
    config_files: tuple[str, ...]  # The nearest folder that has one is the site's.
    read: Callable[[Tree, str, str], Settings | None]  # From that folder and file.
    slugs: tuple[Callable[[str], str], ...]  # A fragment may use any of these.
    # A page's URLs, its own first, from its path in the content folder and its front matter.
    urls: Callable[[str, str], list[str]] = _plain_urls
    separator: str = "-"  # Before the number of a heading that is repeated.
    tries_content_root: bool = False  # `a.md`, unlike `./a.md`, may start at the content folder.


def _each(stem: str, suffixes: str) -> tuple[str, ...]:
    return tuple(f"{stem}.{suffix}" for suffix in suffixes.split())


MKDOCS = Generator(
    "MkDocs", _each("mkdocs", "yml yaml"), site_settings.mkdocs, (slugs.mkdocs,), separator="_"
)
DOCUSAURUS = Generator(
    "Docusaurus",
    _each("docusaurus.config", "js ts mjs cjs mts"),
    site_settings.docusaurus,
    (slugs.github,),
    _docusaurus_urls,
    tries_content_root=True,
)
VITEPRESS = Generator(
    "VitePress",
    _each(".vitepress/config", "js ts mjs mts") + _each(".vitepress/config/index", "js ts mjs mts"),
    site_settings.vitepress,
    (slugs.vitepress,),
    _with_own_name,
)
HUGO = Generator(
    "Hugo",
    tuple(
        name
        for stem in ("hugo", "config", "config/_default/hugo", "config/_default/config")
        for name in _each(stem, "toml yaml yml")
    ),
    site_settings.hugo,
    (slugs.hugo,),
    _hugo_urls,
    tries_content_root=True,
)
MDBOOK = Generator(
    "mdBook", ("book.toml",), site_settings.mdbook, (slugs.mdbook, slugs.mdbook_04), _with_own_name
)
SPHINX = Generator("Sphinx", ("conf.py",), site_settings.sphinx, (slugs.myst, slugs.docutils))
# Its pages, such as the README, are read on the code host just as much.
EXDOC = Generator("ExDoc", ("mix.exs",), site_settings.exdoc, (slugs.exdoc, slugs.github))

GENERATORS = (MKDOCS, DOCUSAURUS, VITEPRESS, HUGO, MDBOOK, SPHINX, EXDOC)
