"""Where a link leads, on a code host, on a generated site or in a wiki; and how to repair it."""

import posixpath
import re
import unicodedata
from urllib.parse import quote, unquote

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.documents.parsers import PAGE_SUFFIXES
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import (
    basename,
    enclosing_folders,
    extension,
    folder_of,
    has_known_suffix,
    join,
)
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.filters import document_type
from truelore.verify.kinds.base import MISSING, UNKNOWN, Resolution, Status
from truelore.verify.links import sites
from truelore.verify.links.generators import EXDOC, HUGO, MDBOOK, SPHINX
from truelore.verify.links.site_settings import inside
from truelore.verify.links.sites import Site

_PAGE_ENDINGS = (".md", ".mdx", "/index.md", "/index.mdx", "/README.md", "/_index.md", ".rst")
_TOOL_FILE = lazy(r"\.github/|\.[\w-]+/(?!readme)[^/]+$", re.IGNORECASE)
_HOST_PAGE = lazy(
    r"(?:\.\./)+(?:issues|pulls?|wiki|releases|actions|discussions|security|blob|tree)\b"
    r"|/\w.*/(?:issues|pull)"
)
_LOCALE_FOLDER = lazy(
    r"(?<![^/])(?:ar|bn|cs|da|de|el|es|fa|fi|fr|he|hi|hu|id|it|ja|jp|ko|nl|no|pl|pt|ro|ru|sv|th|tr"
    r"|uk|vi|zh|cn)(?:[-_][A-Za-z]{2,4})?/"
)
_REDIRECT_FILES = ("_redirects", "redirects.json", "vercel.json", "netlify.toml", "firebase.json")
_ORDER = lazy(r"(?<![^/])\d+[-_.](?=[^\d/])")
TEMPLATED = lazy(r"[{}<>$*|…]|%[sd]|\.\.\.|^[@~]|\\")


def split(claim: Claim) -> tuple[str, str]:
    """Return the decoded path and fragment."""
    path, _, fragment = claim.name.partition("#")
    if claim.detail == "wikilink":
        return path.strip(), fragment.rpartition("#")[2].lstrip("^").strip()
    return unquote(path.partition("?")[0]), unquote(fragment.partition("?")[0])


def names_a_file(path: str) -> bool:
    """Tell a file's own name from the URL of a page that a generator makes of it."""
    name = path.rstrip("/")
    return has_known_suffix(name) and extension(name) != "html"


def candidates(document: str, claim: Claim, in_site: bool) -> list[str]:
    """Return the files that the link can mean; the first is its literal meaning."""
    path = split(claim)[0]
    if not path:
        return [document]
    folders = enclosing_folders(document)
    has_suffix = names_a_file(path)
    bases = [""] if path.startswith("/") or claim.detail == "rule" else [folders[0]]
    if claim.detail == "wikilink" or (in_site and path.startswith("/")):
        bases += [join(folder, inner) for folder in folders for inner in ("", "static", "public")]
    elif in_site and (not has_suffix or claim.detail == "html"):
        bases.append(posixpath.splitext(document)[0])  # A page is served as a folder.
    is_skill = document_type.is_skill(document) and not document_type.is_readme(document)
    if is_skill or document_type.is_agent_file(document) or _TOOL_FILE.match(document):
        bases += folders  # Agents read these from the root of their project or skill.
    places = [posixpath.normpath(join(base.rstrip("/"), path.lstrip("/"))) for base in bases]
    if in_site and _LOCALE_FOLDER.search(
        document
    ):  # What a translation lacks, the original supplies.
        places += [_LOCALE_FOLDER.sub(folder, p, count=1) for p in places for folder in ("", "en/")]
    if not has_suffix or claim.detail == "wikilink":
        places += [place.removesuffix(".html") + end for place in places for end in _PAGE_ENDINGS]
    return ["" if place == "." else place for place in dict.fromkeys(places)]


def site_for(checkout: Tree, document: str, claim: Claim) -> Site | None:
    """Return the site whose rules the link follows."""
    return sites.site_of(checkout, document) if claim.detail in ("", "html") else None


def site_candidates(site: Site, document: str, path: str) -> list[str]:
    """Return the other files that the site's generator tries for a link."""
    generator, places = site.generator, []
    if path.startswith("@site/"):
        return [inside(site.folder, path.removeprefix("@site"))]
    if path.startswith("/"):
        own = path.removeprefix(f"/{site.settings.prefix}/")
        places += [inside(folder, own) for folder in (site.content, *site.settings.statics)]
    elif generator.tries_content_root and not path.startswith(("./", "../")):
        places += [inside(site.content, path), inside(site.folder, path)]
    is_asset = names_a_file(path) and not path.endswith(PAGE_SUFFIXES)
    if is_asset and not path.startswith("/") and (url := site.url(document, path)):
        places += [inside(folder, url) for folder in (site.content, *site.settings.statics)]
    if generator is MDBOOK and basename(path) == "index.md":
        places += [inside(folder_of(document), path.removesuffix("index.md") + "README.md")]
    elif generator is EXDOC:
        names = (path, path.partition("/")[2] or path)  # Assets' folder may get another name.
        places += [inside(folder, name) for folder in site.settings.statics for name in names]
    if generator is EXDOC or site.settings.finds_by_name:  # ExDoc puts all pages in one folder.
        name = re.sub(r"\.html$", ".md", basename(path))
        places += filter(site.has_page, site.tree.names.ending_with_any_case(name))
    if not names_a_file(path):
        places += [place.removesuffix(".html") + end for place in places for end in _PAGE_ENDINGS]
    return places


def dead_url(checkout: Checkout, document: str, claim: Claim) -> str | None:
    """Return the URL that a link leads to, if the site certainly has nothing there."""
    site, path = site_for(checkout, document, claim), split(claim)[0]
    if not site or not path or names_a_file(path) or TEMPLATED.search(path):
        return None
    url = site.url(document, path)
    if url is None or not site.lacks(url, path.startswith("/")):
        return None
    if checkout.exists(candidates(document, claim, False)[0]):
        return None  # It works on the code host.
    if site.generator is HUGO and target(checkout, checkout, document, claim, False).place:
        return None  # Many themes look a link up as `relref` does.
    return url


def target(
    checkout: Checkout, tree: Tree, document: str, claim: Claim, by_url: bool = True
) -> Resolution:
    """Look in `tree`. URLs are worked out only in the checkout; elsewhere a likely file will do."""
    places = candidates(document, claim, sites.may_be_a_page(tree, document))
    site, path = site_for(checkout, document, claim), split(claim)[0]
    if site and path:
        places += site_candidates(site, document, path)
        if by_url and tree is checkout and not names_a_file(path) and site.settings.has_plain_urls:
            url = site.url(document, path)
            if url is not None and (page := site.file_at(url)) is not None:
                return Resolution(Status.FOUND, page)
            if dead_url(checkout, document, claim) is not None:
                return MISSING
    for candidate in places:
        for form in dict.fromkeys(unicodedata.normalize(f, candidate) for f in ("NFC", "NFD")):
            real = tree.real_path(form)
            if real is None:
                return UNKNOWN
            if not real or tree.exists(real):
                return Resolution(Status.FOUND, real)
    if claim.detail == "wikilink":
        name = split(claim)[0].lower()
        for tail in (name + ".md", name):
            if note := next(filter(tree.exists, tree.names.ending_with_any_case(tail)), None):
                return Resolution(Status.FOUND, note)
    outside = places[0].partition("/")[0] == ".." and _HOST_PAGE.match(claim.name)
    if outside or TEMPLATED.search(claim.name):
        return UNKNOWN
    if not site and tree is checkout and _is_url_of_a_page(checkout, document, claim):
        return UNKNOWN
    return UNKNOWN if site and _may_be_made(site, path, places[0]) else MISSING


def _is_url_of_a_page(checkout: Checkout, document: str, claim: Claim) -> bool:
    """Such a link shows that there is a site, even if no config of a known generator does.

    Generators drop a page's suffix, and the numbers that order files and folders.
    """
    path = split(claim)[0]
    if claim.detail not in ("", "html") or names_a_file(path):
        return False
    page = _ORDER.sub("", document)
    if not path.startswith("/"):
        return page != document and inside(folder_of(page), path) in _page_urls(checkout)
    roots = filter(None, enclosing_folders(page))
    return any(inside(root, path) in _page_urls(checkout) for root in roots)


@per_tree
def _page_urls(tree: Tree) -> set[str]:
    pages = (posixpath.splitext(p)[0] for p in tree.names.paths if p.endswith(PAGE_SUFFIXES))
    return {_ORDER.sub("", page).removesuffix("/index") for page in pages}


def _may_be_made(site: Site, path: str, place: str) -> bool:
    if site.generator is EXDOC:
        return not names_a_file(path)  # Each module has a page.
    start = join(site.content, "")
    if path.startswith("/"):
        place = inside(site.content, path)
    if site.generator is SPHINX and place.startswith(f"{start}_static/"):
        return False
    return place.startswith(start) and site.may_make(place.removeprefix(start))


def is_redirected(checkout: Checkout, document: str, claim: Claim, moved_to: str | None) -> bool:
    """Say whether a site redirects a page's old URL."""
    path = split(claim)[0]
    if names_a_file(path) or not sites.may_be_a_page(checkout, document):
        return False
    url = re.sub(r"^(?:\.{0,2}/)+|(?:\.html|/)$", "", path)
    listed = re.compile(rf"[/\s\"']{re.escape(url)}(?:/|\.html|\.md)?[\s\"':,\]]")
    names = (*sites.SITE_FILES, *_REDIRECT_FILES, "static/_redirects", "public/_redirects")
    site = sites.site_of(checkout, document)
    if site and site.settings.redirects is not None:
        names = tuple(name for name in names if name not in site.generator.config_files)
    texts = [checkout.text(join(f, name)) for f in enclosing_folders(document) for name in names]
    texts = [text for text in texts if re.search(r"(?im)redirect| 30|^/\S+\s+\S", text)]
    if moved_to and re.search(r"(?m)^(?:aliases|redirect_from)\b", page := checkout.text(moved_to)):
        texts.append(page[:2000])
    if site:
        texts += [site.settings.redirects or "", *site.redirecting_pages]
    wildcards = (start for text in texts for start in re.findall(r"(/[\w/-]+/)(?:\*|:\w)", text))
    return any(map(listed.search, texts)) or any(start in f"/{url}" for start in wildcards)


def lookalike(checkout: Checkout, document: str, path: str, place: str) -> str | None:
    """Return the file that a link misses by its letter case, suffix or starting folder."""
    if real := checkout.names.by_lower_case.get(place.lower()):
        return real
    stem = posixpath.splitext(place)[0]
    if real := next((stem + s for s in PAGE_SUFFIXES if checkout.version(stem + s)), None):
        return real if place.endswith(PAGE_SUFFIXES) else None
    tail = re.sub(r"^(?:\.{0,2}/)+", "", posixpath.normpath(path))
    matches = checkout.ending_with(tail)
    nearby = [join(folder, tail) for folder in enclosing_folders(document)]
    only_match = matches[0] if len(matches) == 1 else None
    return next((path for path in nearby if path in matches), only_match)


def retargeted(document: str, claim: Claim, new: str, old: str) -> str:
    """Return the claim's text, pointing to `new` in the style that it was written in."""
    written, hash_sign, fragment = claim.text.partition("#")
    if claim.detail == "forge":
        return written.rstrip("/").removesuffix(quote(old)) + quote(new) + hash_sign + fragment
    if extension(written) != extension(old) and new.endswith(PAGE_SUFFIXES):
        new = posixpath.splitext(new)[0] + (".html" if written.endswith(".html") else "")
    if claim.detail == "wikilink":
        return (new if "/" in written else basename(new)) + hash_sign + fragment
    if written.startswith("/"):
        site = old[: max(0, old.rfind(unquote(written).strip("/").removesuffix(".html")))]
        text = "/" + new.removeprefix(site)
    else:
        text = posixpath.relpath("/" + new, "/" + _start_of(document, claim, old))
        text = "./" + text if written.startswith("./") and not text.startswith("../") else text
    text += "/" if written.endswith("/") else ""
    return re.sub(r"[\s()<>#?%\"]", lambda match: quote(match[0]), text) + hash_sign + fragment


def _start_of(document: str, claim: Claim, place: str) -> str:
    """Return the folder from which the link's author reached `place`."""
    folders = enclosing_folders(document)
    reached = (f for f in folders if posixpath.normpath(join(f, split(claim)[0])) == place)
    return next(reached, folders[0])
