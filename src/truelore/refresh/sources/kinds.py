"""The kinds of source, and which of them reads a given address.

To add a kind, write a module with a `Connector`, and list it in `CONNECTORS`. Add its name to
`KINDS` in `project/source_registry.py`, which validates the registry.
"""

import os
import re

from truelore.core.errors import TrueloreError
from truelore.refresh.sources import folder, git, git_clone, page, sitemap, urls
from truelore.refresh.sources.base import Address, Connector, SourceSpec, Unavailable

# An address belongs to the first that recognises it.
CONNECTORS: dict[str, type[Connector]] = {
    "git": git.GitConnector,
    "folder": folder.FolderConnector,
    "sitemap": sitemap.SitemapConnector,
    "page": page.PageConnector,
}

_SCHEME = re.compile(r"([A-Za-z][\w+.-]+)(?:://|::)")
_CREDENTIALS = re.compile(
    r"^(?:git\+)?https?://[^/?#]*@|^[\w+]+://[^/?#@]*:[^/?#]*@|^[^/:@]+:[^/@]+@[\w.-]+:"
    r"|[?&][\w-]*(?:token|secret|passw(?:or)?d|api[_-]?key|signature|credential)=|[?&]sig=",
    re.IGNORECASE,
)


def recognize(typed: str, base_folder: str) -> SourceSpec:
    """Return the source that a user's path or URL names, without using the network."""
    address = _parse(typed.strip(), base_folder)
    for kind in CONNECTORS.values():
        if spec := kind.recognize(address):
            if problem := _problem(spec):
                raise TrueloreError(f"{problem}.")
            return spec
    raise TrueloreError(
        f"{address.scheme}: is not a kind of source. Use https, http, ssh, git or a path."
    )


def connect(spec: SourceSpec, deadline: float) -> Connector:
    """Return the connector for one run, which the caller must close."""
    if problem := _problem(spec):
        raise Unavailable(problem)
    git_clone.sweep()
    return CONNECTORS[spec.kind](spec, deadline)


def _parse(typed: str, base_folder: str) -> Address:
    if not typed or not typed.isprintable():
        raise TrueloreError("give a folder, a file, or the address of a repository or a page.")
    scheme = found[1].lower() if (found := _SCHEME.match(typed)) else ""
    path = os.path.join(base_folder, os.path.expanduser(typed))
    if not scheme and os.path.exists(path):
        return Address("file", os.path.realpath(path))
    if _CREDENTIALS.search(typed):
        raise TrueloreError(
            "that address holds a credential, which would be stored with the source. Give it "
            "without; git takes credentials from its helper or from your ssh agent."
        )
    location, _, fragment = typed.partition("#")
    if scheme in ("http", "https"):
        if (url := urls.normalize(location)) is None:
            raise TrueloreError(f"{location} is not a valid web address.")
        return Address(scheme, url, fragment)
    if scheme == "file":
        from urllib.request import url2pathname

        path = url2pathname(re.sub(r"(?i)^file://(?:localhost)?", "", location))
    elif scheme or urls.SSH_SHORTHAND.fullmatch(location):
        return Address(scheme or "ssh", scheme + location[len(scheme) :], fragment)
    else:
        path = path.removesuffix(f"#{fragment}")
    if not os.path.exists(path):
        raise TrueloreError(f"{typed}: no such file or folder. A web address starts with https://.")
    return Address("file", os.path.realpath(path), fragment)


def _problem(spec: SourceSpec) -> str | None:
    if spec.kind not in CONNECTORS:
        return f"a source's kind is one of {', '.join(sorted(CONNECTORS))}"
    if not os.path.isabs(spec.location) and _CREDENTIALS.search(spec.location):
        return "a source's address must not hold a credential"
    return CONNECTORS[spec.kind].problem(spec)
