"""From what a user typed to a place, and from a place to its origin."""

import os
import re
from functools import lru_cache
from urllib.parse import unquote

from truelore.core.errors import TrueloreError
from truelore.refresh.converters.registry import SUFFIXES, is_supported, missing_libraries
from truelore.refresh.sources import git_clone, scope, urls
from truelore.refresh.sources.base import KINDS, Origin, Place, Unavailable
from truelore.refresh.sources.folder import FolderOrigin

_SCHEME = re.compile(r"([A-Za-z][\w+.-]+)(?:://|::)")
_SSH_SHORTHAND = re.compile(
    r"(?:\w[\w.-]*@\w[\w.-]*|\w[\w-]*(?:\.[\w-]+)+):(?!\d+(?:/|$))[\w~/.].*"
)
_GIT_URL = re.compile(r"(?:https?|git|ssh)://(?:\w[\w.-]*@)?[\w\[][^\s@]*")
_CREDENTIALS = re.compile(
    r"^(?:git\+)?https?://[^/?#]*@|^[\w+]+://[^/?#@]*:[^/?#]*@|^[^/:@]+:[^/@]+@[\w.-]+:"
    r"|[?&][\w-]*(?:token|secret|passw(?:or)?d|api[_-]?key|signature|credential)=|[?&]sig=",
    re.IGNORECASE,
)
_FORGE = re.compile(
    r"(https://(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)/[\w.-]+/[\w.-]+)"
    r"(?:(?:/-)?/(?:tree|blob)/([^/]+)(/[^?]+?)?)?/?"
)
_SITEMAP = re.compile(r"\.xml(?:\.gz)?$|/[^/]*sitemap[^/]*\.(?:txt|gz)$", re.IGNORECASE)
_REF = re.compile(r"(?:\w[\w./+@-]*)?")


def place_of(typed: str, base_folder: str) -> Place:
    """Recognise a folder, a file, a git repository, a page or a sitemap, with no network."""
    typed = typed.strip()
    if not typed or not typed.isprintable():
        raise TrueloreError("give a folder, a file, or the address of a repository or a page.")
    path = os.path.join(base_folder, os.path.expanduser(typed))
    if not _SCHEME.match(typed) and os.path.exists(path):
        return _on_disk(path, typed)
    if _CREDENTIALS.search(typed):
        raise TrueloreError(
            "that address holds a credential, which would be stored with the source. Give it "
            "without; git takes credentials from its helper or from your ssh agent."
        )
    place = _remote(typed, path)
    if fault := _fault(place):
        raise TrueloreError(f"{fault}.")
    return place


def _remote(typed: str, path: str) -> Place:
    scheme = found[1].lower() if (found := _SCHEME.match(typed)) else ""
    address, _, ref = typed.partition("#")
    if scheme == "file":
        from urllib.request import url2pathname

        return _on_disk(
            url2pathname(re.sub(r"(?i)^file://(?:localhost)?", "", address)), typed, ref
        )
    if scheme in ("git", "ssh", "git+ssh", "git+http", "git+https"):
        return Place("git", scheme.removeprefix("git+") + address[len(scheme) :], ref)
    if scheme in ("http", "https"):
        return _on_the_web(address, ref)
    if scheme:
        raise TrueloreError(f"{scheme}: is no kind of source. Use https, http, ssh, git or a path.")
    if _SSH_SHORTHAND.fullmatch(address):
        return Place("git", address, ref)
    return _on_disk(path.removesuffix(f"#{ref}"), typed, ref)


def _on_disk(path: str, typed: str, ref: str | None = None) -> Place:
    """A work tree is a folder, unless it is named by URL or with a ref."""
    path = os.path.realpath(path)
    if not os.path.exists(path):
        raise TrueloreError(f"{typed}: no such file or folder. A web address starts with https://.")
    is_bare = all(os.path.exists(f"{path}/{name}") for name in ("HEAD", "objects", "refs"))
    if is_bare or (ref is not None and os.path.exists(f"{path}/.git")):
        return Place("git", path, ref or "")
    if ref:
        raise TrueloreError(f"{typed} names a branch, but is no git repository.")
    if not os.path.isdir(path) and not (os.path.isfile(path) and is_supported(path)):
        raise TrueloreError(f"{typed} is of no format that can be read: {', '.join(SUFFIXES)}.")
    return Place("folder", path)


def _on_the_web(address: str, fragment: str) -> Place:
    url = urls.normal(address)
    if url is None:
        raise TrueloreError(f"{address} is no valid web address.")
    if forge := _FORGE.fullmatch(url):
        inside = (unquote(forge[3]),) if forge[3] else ()
        ref = fragment if url.endswith(".git") else unquote(forge[2] or "")
        return Place("git", forge[1], ref, inside)
    path = urls.without_query(url).removeprefix(urls.site_of(url))
    if path.rstrip("/").endswith(".git") or "/_git/" in path:
        return Place("git", url.rstrip("/"), fragment)
    return Place("sitemap" if _SITEMAP.search(path) else "page", url)


def _fault(place: Place) -> str | None:
    """A place may come from a committed file, and not through `place_of`."""
    location = place.location
    if place.kind not in KINDS:
        return f"a source's kind is one of {', '.join(KINDS)}"
    if place.kind == "folder":
        return None
    if not os.path.isabs(location) and _CREDENTIALS.search(location):
        return "a source's address must hold no credential"
    if place.kind != "git":
        return None if urls.normal(location) else f"{location!r} is no valid web address"
    is_remote = _GIT_URL.fullmatch(location) or _SSH_SHORTHAND.fullmatch(location)
    if not (is_remote or os.path.isabs(location)):
        return f"{location!r} is no address of a git repository"
    return None if _REF.fullmatch(place.ref) else f"{place.ref!r} is no name of a branch or tag"


def open_origin(place: Place, deadline: float) -> Origin:
    """`deadline` is a reading of `time.monotonic`, past which nothing waits."""
    if fault := _fault(place):
        raise Unavailable(fault)
    git_clone.sweep()
    if place.kind == "folder":
        return FolderOrigin(place)
    if place.kind == "git":
        from truelore.refresh.sources.git import GitOrigin

        return GitOrigin(place, deadline)
    if advice := missing_libraries():
        raise Unavailable(advice)
    from truelore.refresh.sources import crawl, sitemap, web

    place = _spelled_normally(place)
    if place.kind == "sitemap":
        return sitemap.SitemapOrigin(place, deadline)
    return (web.WebOrigin if scope.is_one_page(place) else crawl.CrawlOrigin)(place, deadline)


@lru_cache(maxsize=256)
def _spelled_normally(place: Place) -> Place:
    return place._replace(location=urls.normal(place.location) or "invalid:/")


def contains(place: Place, name: str) -> bool:
    """Say whether a name lies inside the approved scope."""
    if place.kind in ("page", "sitemap"):
        return urls.normal(name) == name and scope.holds_url(_spelled_normally(place), name)
    if (
        place.kind == "folder"
        and is_supported(place.location)
        and not os.path.isdir(place.location)
    ):
        return name == os.path.basename(place.location)
    return scope.holds_path(place, name)
