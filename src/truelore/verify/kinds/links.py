"""Links, images, wikilinks and their anchors."""

import posixpath
import re
import unicodedata
from functools import lru_cache
from urllib.parse import quote, unquote

from truelore.core.findings import Claim
from truelore.core.knowledge import MARKDOWN_SUFFIXES
from truelore.verify import anchors, genre, moves
from truelore.verify.checkout import Checkout
from truelore.verify.cues import Wording, is_placeholder
from truelore.verify.filetypes import (
    EXTENSIONS,
    basename,
    enclosing_folders,
    extension,
    folder_of,
    join,
)
from truelore.verify.history import History
from truelore.verify.kinds.base import (
    MISSING,
    UNKNOWN,
    Kind,
    Loss,
    Mistake,
    Proof,
    Resolution,
    Status,
    Successor,
)
from truelore.verify.tree import Tree

_SITE_FILES = [
    "mkdocs.yml",
    "mkdocs.yaml",
    "zensical.toml",
    "book.toml",
    "_config.yml",
    "hugo.toml",
    "hugo.yaml",
    "conf.py",
    "docs.json",
    "mint.json",
    ".vitepress",
    ".vuepress",
    "docusaurus.config.js",
    "docusaurus.config.ts",
    "docusaurus.config.mjs",
    "astro.config.mjs",
    "astro.config.ts",
    "next.config.js",
    "next.config.mjs",
    "next.config.ts",
    "sidebar.json",
    "_sidebar.md",
    ".gitbook.yaml",
    "_index.md",
    "_quarto.yml",
    "fern.config.json",
    ".gitlab-ci.yml",
]
_PAGE_ENDINGS = (".md", ".mdx", "/index.md", "/index.mdx", "/README.md", "/_index.md")
# Fragments that the browser or the code host provides.
_BUILT_IN_FRAGMENT = re.compile(r"top|readme|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|fn.*|:~:.*|[/!].*")
_HOST_PAGE = re.compile(
    r"(?:\.\./)+(?:issues|pulls?|wiki|releases|actions|discussions|security|blob|tree)\b|/\w.*/(?:issues|pull)"
)
_TEMPLATE = re.compile(r"[{}<>$*|…]|%[sd]|\.\.\.|^[@~]|\\")


def split(claim: Claim) -> tuple[str, str]:
    """Return the decoded path and fragment."""
    path, _, fragment = claim.name.partition("#")
    if claim.detail == "wikilink":
        return path.strip(), fragment.rpartition("#")[2].lstrip("^").strip()
    return unquote(path.partition("?")[0]), unquote(fragment.partition("?")[0])


@lru_cache(maxsize=4096)
def _is_in_site(tree: Tree, folder: str) -> bool:
    """Say whether something other than GitHub may render the folder's pages."""
    if any(tree.exists(join(folder, name)) for name in _SITE_FILES):
        return True
    return bool(folder) and _is_in_site(tree, folder_of(folder))


def _is_page(tree: Tree, document: str) -> bool:
    return extension(document) == "mdx" or _is_in_site(tree, folder_of(document))


def _candidates(document: str, claim: Claim, in_site: bool) -> list[str]:
    """Return the files that the link can mean; the first is what it says to the letter."""
    path = split(claim)[0]
    if not path:
        return [document]
    folders = enclosing_folders(document)
    has_suffix = extension(path.rstrip("/")) in EXTENSIONS - {"html"}
    bases = [""] if path.startswith("/") else [folders[0]]
    if claim.detail == "wikilink" or (in_site and path.startswith("/")):
        bases += [join(folder, inner) for folder in folders for inner in ("", "static", "public")]
    elif in_site and (not has_suffix or claim.detail == "html"):
        bases.append(posixpath.splitext(document)[0])  # A page is served as a folder.
    if genre.is_skill(document) or genre.is_agent_file(document) or document.startswith(".github/"):
        bases += folders  # Agents read these from the root of their project or skill.
    places = [posixpath.normpath(join(base.rstrip("/"), path.lstrip("/"))) for base in bases]
    if not has_suffix or claim.detail == "wikilink":
        places += [place.removesuffix(".html") + end for place in places for end in _PAGE_ENDINGS]
    return ["" if place == "." else place for place in dict.fromkeys(places)]


def _target(tree: Tree, document: str, claim: Claim) -> Resolution:
    candidates = _candidates(document, claim, _is_page(tree, document))
    for candidate in candidates:
        for form in dict.fromkeys(unicodedata.normalize(f, candidate) for f in ("NFC", "NFD")):
            real = tree.real_path(form)
            if real is None:
                return UNKNOWN
            if not real or tree.exists(real):
                return Resolution(Status.FOUND, real)
    if claim.detail == "wikilink":
        name = split(claim)[0].lower()
        for tail in (name + ".md", name):
            if matches := [
                path for path in tree.names.ending_with_any_case(tail) if tree.exists(path)
            ]:
                return Resolution(Status.FOUND, matches[0])
    outside = candidates[0].partition("/")[0] == ".." and _HOST_PAGE.match(claim.name)
    return UNKNOWN if outside or _TEMPLATE.search(claim.name) else MISSING


class Links(Kind):
    def resolve(self, tree: Tree, document: str, claim: Claim) -> Resolution:
        if claim.detail == "forge" and not _is_own_address(tree, claim):
            return UNKNOWN
        target, fragment = _target(tree, document, claim), split(claim)[1]
        if target.status is not Status.FOUND or not fragment:
            return target
        if not target.place.lower().endswith(MARKDOWN_SUFFIXES) or _BUILT_IN_FRAGMENT.fullmatch(
            fragment
        ):
            return target
        known = anchors.of_file(tree, target.place)
        if known.has(fragment, claim.detail == "wikilink" or _is_page(tree, target.place)):
            return target
        # In MyST, a label is shared by the whole site.
        is_label = any(
            tree.exists(join(f, "conf.py")) or tree.exists(join(f, "_toc.yml"))
            for f in enclosing_folders(document)
        )
        decidable = known.is_complete and not is_label and not _TEMPLATE.search(fragment)
        return Resolution(Status.MISSING, target.place) if decidable else UNKNOWN

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        if now.place or claim.detail == "wikilink":
            return True
        return any(map(history.ever_held, _candidates(document, claim, in_site=True)))

    def prove(self, tree: Tree, document: str, claim: Claim) -> Proof | None:
        now = _target(tree.contents.checkout, document, claim)
        if now.status is not Status.FOUND:
            then = _target(tree, document, claim)
            return Proof(then.place, "link", whole_file=True) if then.place else None
        if not tree.version(now.place):
            return None
        loosely = claim.detail == "wikilink" or _is_page(tree.contents.checkout, now.place)
        held = anchors.of_file(tree, now.place).has(split(claim)[1], loosely)
        return Proof(now.place, "anchor") if held else None

    def successor(
        self, history: History, document: str, claim: Claim, loss: Loss
    ) -> Successor | None:
        proof, step = loss
        if proof.kind == "anchor":
            return _renamed_heading(history, claim, proof.place, step)
        move = moves.destination(history, proof.place, step)
        if move is None:
            return None
        text = _link_to(history.checkout, document, claim, move.path, proof.place)
        repaired = self.resolve(history.checkout, document, claim._replace(name=text))
        works = claim.detail == "forge" or repaired == (Status.FOUND, move.path)
        return Successor(f"renamed to {move.path}", text, move.certain and works)

    def mistake(
        self, checkout: Checkout, document: str, claim: Claim, wording: Wording
    ) -> Mistake | None:
        path, fragment = split(claim)
        target = _target(checkout, document, claim)
        if claim.detail == "wikilink" and not target.place:
            return None  # A link to a note that is yet to be written is the custom in a wiki.
        if target.status is Status.FOUND:
            return _missing_heading(checkout, document, claim, target.place, fragment)
        is_file = extension(path) in EXTENSIONS - {"html"}
        place = _candidates(document, claim, False)[0]
        if path.startswith("/") and (
            _is_page(checkout, document) or not checkout.is_folder(folder_of(place))
        ):
            return None  # An address on a site, which only its generator can resolve.
        if not is_file and (_is_page(checkout, document) or path.endswith(".html")):
            return None
        real = _lookalike(checkout, document, path, place)
        if real:
            text = _link_to(checkout, document, claim, real, place)
            return Mistake(f"the link leads to {place}, but the file is {real}", text)
        if is_placeholder(path) or (not is_file and "/" not in path) or place.startswith("../"):
            return None
        if genre.is_skill(document) or genre.is_agent_file(document):
            # These often show what a link should look like, in a folder that is not this project's.
            is_near = path.startswith("../") or checkout.is_folder(folder_of(place))
            if wording.is_set_in("example") or (genre.is_skill(document) and not is_near):
                return None
        return Mistake(f"the link leads to {place}, which does not exist")

    def places(self, document: str, claim: Claim) -> list[str]:
        place = _candidates(document, claim, False)[0]
        return [] if place.startswith("..") or not split(claim)[0] else [place]


def _is_own_address(tree: Tree, claim: Claim) -> bool:
    return claim.folder.lower() in tree.contents.checkout.remote_names


def _lookalike(checkout: Checkout, document: str, path: str, place: str) -> str | None:
    """Return the file that a link misses by its letter case or by its starting folder."""
    if real := checkout.names.by_lower_case.get(place.lower()):
        return real
    tail = re.sub(r"^(?:\.{0,2}/)+", "", posixpath.normpath(path))
    matches = checkout.ending_with(tail)
    nearby = [join(folder, tail) for folder in enclosing_folders(document)]
    return next(
        (path for path in nearby if path in matches), matches[0] if len(matches) == 1 else None
    )


def _link_to(checkout: Checkout, document: str, claim: Claim, new: str, old: str) -> str:
    """Return the claim's text, aimed at `new` in the style that it was written in."""
    written, mark, fragment = claim.text.partition("#")
    if claim.detail == "forge":
        return written.rstrip("/").removesuffix(quote(old)) + quote(new) + mark + fragment
    if extension(written) != extension(old) and new.endswith(MARKDOWN_SUFFIXES):
        new = posixpath.splitext(new)[0] + (".html" if written.endswith(".html") else "")
    if claim.detail == "wikilink":
        return (new if "/" in written else basename(new)) + mark + fragment
    if written.startswith("/"):
        site = old[: max(0, old.rfind(unquote(written).strip("/").removesuffix(".html")))]
        text = "/" + new.removeprefix(site)
    else:
        text = posixpath.relpath("/" + new, "/" + folder_of(document))
        text = "./" + text if written.startswith("./") and not text.startswith("../") else text
    text += "/" if written.endswith("/") else ""
    return re.sub(r"[\s()<>#?%\"]", lambda match: quote(match[0]), text) + mark + fragment


def _with_fragment(claim: Claim, slug: str, title: str) -> str:
    return f"{claim.text.partition('#')[0]}#{title if claim.detail == 'wikilink' else slug}"


def _renamed_heading(history: History, claim: Claim, place: str, step: int) -> Successor | None:
    before = anchors.of_file(history.tree(step - 1), place).headings
    after = anchors.of_file(history.tree(step), place).headings
    fragment = split(claim)[1]
    old = next((h for h in before if anchors.Anchors([h], [], True).has(fragment, True)), None)
    if old is None:
        return None
    titles = {title for _, title, _ in before}
    same_body = [h for h in after if h[1] not in titles and h[2] == old[2] and old[2]]
    in_place = [after[before.index(old)]] if len(after) == len(before) else []
    for slug, title, _ in (same_body or [h for h in in_place if h[1] not in titles])[:1]:
        if anchors.of_file(history.checkout, place).has(slug, False):
            plain = "{" not in title and not (_is_page(history.checkout, place) and "--" in slug)
            return Successor(
                f'the heading became "{title}"',
                _with_fragment(claim, slug, title),
                len(same_body) == 1 and plain,
            )
    return None


def _missing_heading(
    checkout: Checkout, document: str, claim: Claim, place: str, fragment: str
) -> Mistake:
    from difflib import get_close_matches

    titles = {slug: title for slug, title, _ in anchors.of_file(checkout, place).headings}
    close = get_close_matches(fragment.lower(), titles, n=1, cutoff=0.75)
    suggestion = _with_fragment(claim, close[0], titles[close[0]]) if close else None
    return Mistake(f"{'this file' if place == document else place} has no such heading", suggestion)


KIND = Links()
