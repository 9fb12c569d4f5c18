"""Sphinx's labels, which any page of a site may link to."""

import re
from functools import lru_cache

from truelore.core.patterns import lazy
from truelore.documents.parsers import PAGE_SUFFIXES
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import join
from truelore.verify.code.tree import Tree
from truelore.verify.links import anchors
from truelore.verify.links.sites import Site

# These extensions add no labels of their own, and look none up elsewhere.
_PLAIN_EXTENSION = lazy(
    r"myst_parser|sphinx_(?:copybutton|design|inline_tabs|rtd_theme|autodoc_typehints)"
    r"|sphinx\.ext\.(?!intersphinx)\w+"
)


def normal(label: str) -> str:
    return " ".join(label.lower().split())


@lru_cache(maxsize=64)
def of_site(tree: Tree, site: Site) -> dict[str, str]:
    """Return the file that has each label in `tree`, which may be from the site's past."""
    start, found = join(site.content, ""), dict[str, str]()
    has_sections = "autosectionlabel" in site.settings.build_text
    for page in tree.names.paths:
        if page.startswith(start) and page.lower().endswith(PAGE_SUFFIXES) and tree.version(page):
            name = page.removeprefix(start).rpartition(".")[0]
            for path, known in anchors.with_includes(tree, site.tree, page)[0].items():
                titles = [title for _, title, _ in known.headings] if has_sections else []
                names = [*known.ids, *titles, *(f"{name}:{title}" for title in titles)]
                found |= dict.fromkeys(map(normal, names), path)
    return found


def is_in_code(checkout: Checkout, label: str) -> bool:
    """A docstring may have it."""
    words = re.findall(r"[A-Za-z0-9_]+", f"_{label}")
    return any(f"_{label}:" in checkout.text(path) for path in checkout.files_with(*words))


def is_made_by_a_directive(site: Site, label: str) -> bool:
    """An extension's directive often makes a label of its argument or of an option."""
    return not are_all_written(site) and label in _directive_words(site)


@lru_cache(maxsize=16)
def _directive_words(site: Site) -> frozenset[str]:
    texts = (site.tree.text(path) for path in site.files if path.lower().endswith(PAGE_SUFFIXES))
    line = re.compile(r"(?m)^[ \t]*+(?:\.\. [\w:-]+::|:[\w-]+: |[`:]{3,}\{[\w:-]+\})(.*)")
    values = (value.lower() for text in texts for value in line.findall(text))
    return frozenset(word for value in values for word in re.findall(r"[^\s,]+", value))


def are_all_written(site: Site) -> bool:
    """Say whether the site's only labels are those in its pages and docstrings."""
    config = site.settings.build_text
    listed = re.findall(r"(?m)^extensions\s*=\s*\[([^\]]*)\]\s*$", config)
    if len(listed) != len(re.findall(r"\bextensions\b", config)):
        return False
    names = re.findall(r"""["']([^"']+)["']""", "".join(listed))
    has_code = re.search(r"def setup|rst_(?:pro|epi)log|import \*|source_suffix.*txt", config)
    return not has_code and all(map(_PLAIN_EXTENSION.fullmatch, names))
