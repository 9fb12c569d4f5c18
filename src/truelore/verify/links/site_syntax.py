"""Verify what a generator's own syntax names: a page, a label, an included file or a part of it.

Such a claim's `detail` is its form, and its `folder` the sort of part that its fragment names.
"""

import posixpath
import re

from truelore.core.findings import Claim
from truelore.verify.code import ignored_paths
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import basename, folder_of, join
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, StaticError
from truelore.verify.kinds.base import MISSING, UNKNOWN, Resolution, Status
from truelore.verify.links import anchors, labels, lookups, parts, sites
from truelore.verify.links.generators import SPHINX


def places(checkout: Checkout, document: str, claim: Claim) -> list[str]:
    return lookups.places(checkout, document, claim.detail, claim.name.partition("#")[0])


def target(checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Resolution:
    """Return the file that is named, as `tree` has it."""
    tried, path = places(checkout, document, claim), claim.name.partition("#")[0]
    for place in tried:
        if (real := tree.real_path(place)) is None:
            return UNKNOWN
        if tree.version(real) or (claim.detail not in ("doc", "hugo") and tree.is_folder(real)):
            return Resolution(Status.FOUND, real)
    if not tried or tree is not checkout:
        return MISSING if tried else UNKNOWN
    site = sites.site_of(checkout, document)
    if site and claim.detail == "hugo" and (page := lookups.by_name(site, path)):
        return Resolution(Status.FOUND, page)
    for host in anchors.hosts(checkout, document):
        found = next(filter(checkout.version, places(checkout, host, claim)), None)
        if found:
            return Resolution(Status.FOUND, found)
    if site and _may_be_made(site, claim, tried):
        return UNKNOWN
    return UNKNOWN if ignored_paths.unknowable(checkout, {path: tried}) else MISSING


def _may_be_made(site: sites.Site, claim: Claim, tried: list[str]) -> bool:
    start = join(site.content, "")
    if any(site.may_make(place.removeprefix(start)) for place in tried if place.startswith(start)):
        return True
    if claim.detail == "hugo":
        return not site.settings.has_plain_urls  # Other folders may be mounted.
    # Another extension may read a notebook or a script as the page.
    stem = posixpath.splitext(tried[0])[0] + "."
    siblings = site.tree.names.by_folder.get(folder_of(tried[0]), ())
    return claim.detail == "doc" and any(each.startswith(stem) for each in siblings)


def missing_file(checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
    tried, site = places(checkout, document, claim), sites.site_of(checkout, document)
    if claim.detail == "doc" and site:
        # sphinx-apidoc and its like write a page for each module, often outside the config.
        name = basename(claim.name)
        is_module = name == "modules" or "." in name or name in checkout.names.folders
        may_be_foreign = "intersphinx_disabled_reftypes" in site.settings.build_text
        if is_module or may_be_foreign or not checkout.is_folder(folder_of(tried[0])):
            return None
        return StaticError(f"there is no page {posixpath.splitext(tried[0])[0]}")
    if claim.detail == "hugo":
        return StaticError("Hugo finds no such page")
    if not site and claim.detail in ("file", "include") and "/" in document:
        return None  # A site whose config is elsewhere may start from another folder.
    return StaticError(f"it names {tried[0]}, which does not exist")


def has_part(tree: Tree, claim: Claim, place: str) -> bool:
    return parts.has(tree, place, claim.detail, claim.folder, claim.name.partition("#")[2])


def _sphinx_site(checkout: Checkout, document: str) -> sites.Site | None:
    site = sites.site_of(checkout, document)
    return site if site and site.generator is SPHINX else None


def resolve_label(checkout: Checkout, document: str, claim: Claim) -> Resolution:
    site, label = _sphinx_site(checkout, document), labels.normal(claim.name)
    if not site or label in lookups.SPHINX_PAGES:
        return UNKNOWN
    if place := labels.of_site(checkout, site).get(label):
        return Resolution(Status.FOUND, place)
    is_made = labels.is_made_by_a_directive(site, label) or labels.is_in_code(checkout, claim.name)
    return UNKNOWN if is_made else MISSING


def prove_label(checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
    site = _sphinx_site(checkout, document)
    place = labels.of_site(tree, site).get(labels.normal(claim.name)) if site else None
    return Proof(place, "anchor") if place else None


def missing_label(checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
    from difflib import get_close_matches

    site = _sphinx_site(checkout, document)
    if not site or not labels.are_all_written(site):
        return None
    own = [name for name, page in labels.of_site(checkout, site).items() if page == document]
    close = get_close_matches(labels.normal(claim.name), own, n=1, cutoff=0.8)
    return StaticError(
        "no page of this site has such a label", close[0] if close else None, "anchor"
    )


def retargeted(checkout: Checkout, document: str, claim: Claim, new: str, old: str) -> str:
    """Return the claim's text, naming `new` from the folder from which it named `old`."""
    written, hash_sign, fragment = claim.text.partition("#")
    for start in lookups.starts(sites.site_of(checkout, document), document, claim.detail, written):
        prefix = found[0] if (found := re.match(r"@(?:site)?/|/|\./", written)) else ""
        named = posixpath.normpath(join(start, written.removeprefix(prefix)))
        if old.startswith(named):
            text = posixpath.relpath("/" + new, "/" + start).removesuffix(old[len(named) :])
            is_above = text.startswith("../")
            prefix = prefix or ("./" if written.startswith("../") else "")
            return ("" if is_above and prefix == "./" else prefix) + text + hash_sign + fragment
    return claim.text
