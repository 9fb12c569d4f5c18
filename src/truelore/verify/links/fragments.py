"""Whether a link's fragment leads anywhere, by the rules of whatever renders the page."""

import re

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import basename, enclosing_folders, join
from truelore.verify.code.tree import Tree
from truelore.verify.links import anchors, labels, obsidian, sites, targets
from truelore.verify.links.generators import EXDOC, SPHINX, Generator

# Fragments that the browser, the code host or a theme provides.
BUILT_IN = lazy(
    r"top|readme|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|fn.*|:~:.*|!.*|.*[/=].*|start-of-content|repo-content.*|__.*"
)


def generator_of(checkout: Checkout, document: str, claim: Claim, page: str) -> Generator | None:
    """Return the generator whose ids alone count: the reader stays on a site with known rules."""
    site = sites.site_of(checkout, document)
    if not site or site is not sites.site_of(checkout, page) or not site.settings.has_plain_ids:
        return None
    is_a_note = (
        claim.detail in ("wikilink", "forge") or obsidian.vault_of(checkout, page) is not None
    )
    return None if is_a_note else site.generator


def is_in(checkout: Checkout, tree: Tree, document: str, claim: Claim, page: str) -> bool:
    """Look in the page as it is in `tree`, by the checkout's rules."""
    known, fragment = anchors.of_page(tree, checkout, page), targets.split(claim)[1]
    if generator := generator_of(checkout, document, claim, page):
        return known.has_on_site(fragment, generator) or (
            generator is EXDOC and known.has(fragment, loosely=False)
        )
    if known.has(fragment, loosely=False):
        return True
    is_a_note = claim.detail == "wikilink" or obsidian.vault_of(checkout, page) is not None
    return (is_a_note or sites.may_be_a_page(checkout, page)) and known.has(fragment, loosely=True)


def may_be_elsewhere(checkout: Checkout, document: str, claim: Claim, page: str) -> bool:
    """Say whether a fragment that the page does not show may work all the same."""
    known, fragment = anchors.of_page(checkout, checkout, page), targets.split(claim)[1]
    if not known.is_complete or targets.TEMPLATED.search(fragment):
        return True
    site = sites.site_of(checkout, page)
    if site and site.generator is SPHINX:
        # `#name` may be any page's label, or an object. Docutils numbers what has no id.
        is_label = labels.normal(fragment) in labels.of_site(checkout, site)
        if is_label or re.search(r"\w\.\w|^id\d+$|^(?:module|term|cmdoption)-", fragment):
            return True
    elif not site:
        if page == document and basename(page) in ("_coverpage.md", "_navbar.md", "_sidebar.md"):
            return True  # Docsify shows these around another page.
        # Generators put one hyphen where GitHub puts several, and a manual may be built elsewhere.
        collapsed = (re.sub("-+", "-", slug) for slug, _, _ in known.headings if "--" in slug)
        if document.startswith("docs/") and fragment in collapsed:
            return True
        folders = enclosing_folders(document)
        if any(checkout.exists(join(f, name)) for f in folders for name in ("conf.py", "_toc.yml")):
            return True
        if claim.name.startswith("#") and "/" in document:
            top = document.partition("/")[0] + "/"
            if fragment in anchors.myst_labels(checkout, top):
                return True
    hosts = anchors.hosts(checkout, page) if page == document else []
    wholes = (anchors.of_page(checkout, checkout, host) for host in hosts)
    return any(whole.has(fragment, loosely=True) or not whole.is_complete for whole in wholes)


def ids_of(checkout: Checkout, tree: Tree, document: str, claim: Claim, page: str) -> list[str]:
    """Return the fragment that this link needs for each of the page's own headings."""
    known, site = anchors.of_file(tree, page), sites.site_of(checkout, document)
    generator = site.generator if site and site is sites.site_of(checkout, page) else None
    if not generator or claim.detail in ("wikilink", "forge"):
        return [slug for slug, _, _ in known.headings]
    is_url = generator is SPHINX and not targets.split(claim)[0].endswith(".md")
    return known.on_site(generator)[-1 if is_url and not claim.name.startswith("#") else 0]
