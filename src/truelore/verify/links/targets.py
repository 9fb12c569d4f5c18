"""Where a link leads, on a code host, on a generated site or in a wiki; and how to repair it."""

import posixpath
import re
import unicodedata
from functools import lru_cache
from urllib.parse import quote, unquote

from truelore.core.findings import Claim
from truelore.documents import frontmatter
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
from truelore.verify.code.tree import Tree
from truelore.verify.filters import document_type
from truelore.verify.kinds.base import MISSING, UNKNOWN, Resolution, Status

_SITE_FILES = """
    mkdocs.yml mkdocs.yaml zensical.toml book.toml _config.yml hugo.toml hugo.yaml conf.py
    docs.json mint.json .vitepress .vuepress docusaurus.config.js docusaurus.config.ts
    docusaurus.config.mjs astro.config.mjs astro.config.ts next.config.js next.config.mjs
    next.config.ts sidebar.json _sidebar.md .gitbook.yaml _index.md _quarto.yml fern.config.json
    .gitlab-ci.yml
    """.split()
_PAGE_ENDINGS = (".md", ".mdx", "/index.md", "/index.mdx", "/README.md", "/_index.md")
_PAGE_KEY = re.compile(r"(?:.+\n){0,20}?(?:weight|layout|permalink|(?:sidebar|nav|sort)_\w+):")
_TOOL_FILE = re.compile(r"\.github/|\.[\w-]+/(?!readme)[^/]+$", re.IGNORECASE)
_HOST_PAGE = re.compile(
    r"(?:\.\./)+(?:issues|pulls?|wiki|releases|actions|discussions|security|blob|tree)\b"
    r"|/\w.*/(?:issues|pull)"
)
_LOCALE_FOLDER = re.compile(
    r"(?<![^/])(?:ar|bn|cs|da|de|el|es|fa|fi|fr|he|hi|hu|id|it|ja|jp|ko|nl|no|pl|pt|ro|ru|sv|th|tr"
    r"|uk|vi|zh|cn)(?:[-_][A-Za-z]{2,4})?/"
)
_REDIRECT_FILES = ("_redirects", "redirects.json", "vercel.json", "netlify.toml", "firebase.json")
TEMPLATED = re.compile(r"[{}<>$*|…]|%[sd]|\.\.\.|^[@~]|\\")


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


@lru_cache(maxsize=4096)
def _is_in_site(tree: Tree, folder: str) -> bool:
    """Say whether something other than GitHub may render the folder's pages."""
    if any(tree.exists(join(folder, name)) for name in _SITE_FILES):
        return True
    return bool(folder) and _is_in_site(tree, folder_of(folder))


@lru_cache(maxsize=4096)
def is_page(tree: Tree, document: str) -> bool:
    if extension(document) == "mdx" or _is_in_site(tree, folder_of(document)):
        return True
    # The site may be built in another repository.
    text = tree.text(document)
    front = frontmatter.locate(text)
    return bool(front and _PAGE_KEY.match(text, front.start, front.end))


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


def target(tree: Tree, document: str, claim: Claim) -> Resolution:
    places = candidates(document, claim, is_page(tree, document))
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
    return UNKNOWN if outside or TEMPLATED.search(claim.name) else MISSING


def is_redirected(checkout: Checkout, document: str, claim: Claim, moved_to: str | None) -> bool:
    """Say whether a site redirects a page's old URL."""
    path = split(claim)[0]
    if names_a_file(path) or not is_page(checkout, document):
        return False
    url = re.sub(r"^(?:\.{0,2}/)+|(?:\.html|/)$", "", path)
    listed = re.compile(rf"[/\s\"']{re.escape(url)}(?:/|\.html|\.md)?[\s\"':,]")
    names = (*_SITE_FILES, *_REDIRECT_FILES)
    texts = [checkout.text(join(f, name)) for f in enclosing_folders(document) for name in names]
    texts = [text for text in texts if "redirect" in text.lower() or " 30" in text]
    if moved_to and re.search(r"(?m)^(?:aliases|redirect_from)\b", page := checkout.text(moved_to)):
        texts.append(page[:2000])
    return any(map(listed.search, texts))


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
