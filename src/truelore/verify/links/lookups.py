"""Where each generator looks for a file that its own syntax names: an include, or a page."""

import posixpath
import re

from truelore.core.patterns import lazy
from truelore.documents.parsers import PAGE_SUFFIXES
from truelore.verify.code.filetypes import basename, folder_of
from truelore.verify.code.tree import Tree
from truelore.verify.links.generators import HUGO, MDBOOK, SPHINX, VITEPRESS
from truelore.verify.links.site_settings import inside
from truelore.verify.links.sites import Site, site_of

INCLUDES = frozenset(
    "include snippet markdown-include include-markdown mdbook vitepress import".split()
)
_GENERATOR_OF = {"doc": SPHINX, "mdbook": MDBOOK, "vitepress": VITEPRESS, "hugo": HUGO}
_ENDINGS = {
    "doc": (".rst", ".md", "", ".ipynb", ".txt"),
    "hugo": ("", ".md", "/index.md", "/_index.md", ".html", ".en.md"),
}
_NOT_A_FILE = lazy(r"[A-Za-z][\w+.-]*:|.*[*?\[{}<>$|\\]")
# Sphinx makes these pages, each with a label of its name.
SPHINX_PAGES = ("genindex", "modindex", "py-modindex", "search")


def places(checkout: Tree, document: str, form: str, path: str) -> list[str]:
    """Return the files that are tried, in order; none if no generator here is known to look."""
    site = site_of(checkout, document)
    if form in _GENERATOR_OF and not (site and site.generator is _GENERATOR_OF[form]):
        return []
    if _NOT_A_FILE.match(path) or (form == "doc" and basename(path) in SPHINX_PAGES):
        return []
    if not path:
        return [document]
    if site and form == "vitepress" and path.startswith("@.."):
        # It puts the folder's name in place of `@`, with no slash after it.
        path = "@/" + posixpath.relpath(f"/{site.content}{path[1:]}", f"/{site.content}")
    folders = starts(site, document, form, path)
    path = re.sub(r"^@(?:site)?/", "", path)
    if site and form == "doc" and not path.startswith("/"):  # `..` stops at Sphinx's source folder.
        here = folders[0].removeprefix(site.content)
        folders, path = [site.content], posixpath.normpath(posixpath.join("/", here, path))
    found = [inside(start, path) + end for start in folders for end in _ENDINGS.get(form, ("",))]
    return [] if any(place.startswith("..") for place in found[-1:]) else found


def starts(site: Site | None, document: str, form: str, path: str) -> list[str]:
    here = folder_of(document)
    if form in ("snippet", "markdown-include", "include-markdown"):
        folders = [f for name, f in site.settings.include_folders if name == form] if site else []
        if not folders or form == "snippet":
            return folders
        return [here] if form == "include-markdown" and path.startswith(".") else [here, *folders]
    if path.startswith(("/", "@")):
        return [site.folder if form == "import" else site.content] if site else []
    return [here, site.content] if site and form == "hugo" else [here]


def by_name(site: Site, path: str) -> str | None:
    """Hugo also finds a page by the end of its path, in any letter case."""
    tail = re.sub(r"^(?:\.{0,2}/)+|(?:/_?index)?\.md$|/$", "", path)
    names = site.tree.names
    found = (each for end in ("", ".md") for each in names.ending_with_any_case(tail + end))
    return next(filter(site.has_page, found), None)


def included(tree: Tree, checkout: Tree, document: str, form: str, path: str) -> str | None:
    """Return the file that an include leads to, "" if that is no page, or None if it is unknown."""
    found = next(filter(tree.version, places(checkout, document, form, path)), None)
    if found is None or (found := checkout.real_path(found)) is None:
        return None
    return found if found.lower().endswith((*PAGE_SUFFIXES, ".txt", ".inc")) else ""
