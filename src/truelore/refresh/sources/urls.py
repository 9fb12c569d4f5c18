"""One spelling for each web address, so that scope can be decided by prefix."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote, urljoin, urlsplit

MAX_LENGTH = 2048

_PORTS = {"http": 80, "https": 443}
_PLAIN_PATH = re.compile(r"(?:/[\w~-][\w.~-]*+)*+/?", re.ASCII)
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
# What some server would take for a step up, once it has decoded the path.
_STEP_UP = re.compile(r"[/\\]\.\.[. ]*(?:[/\\;?#]|$)|[\x00-\x1f]")


def normal(url: str, base: str = "") -> str | None:
    """Return the address without its fragment, or None if it is no plain web address."""
    try:
        parts = urlsplit(urljoin(base, url.strip()) if base else url.strip())
        site = _site(parts.scheme, parts.netloc)
        if site is None:
            return None
        path = parts.path if _PLAIN_PATH.fullmatch(parts.path) else _path(parts.path)
        query = parts.query and "?" + quote(parts.query, safe="%!$&'()*+,/:;=?@[]")
    except ValueError:
        return None
    if path is None or len(path) + len(query) > MAX_LENGTH:
        return None
    return site + (path or "/") + query


@lru_cache(maxsize=256)
def _site(scheme: str, authority: str) -> str | None:
    parts = urlsplit(f"//{authority}")
    host = (parts.hostname or "").encode("idna").decode()
    if scheme not in _PORTS or "@" in authority or not re.fullmatch(r"[\w.:-]+", host):
        return None
    port = "" if parts.port in (None, _PORTS[scheme]) else f":{parts.port}"
    return f"{scheme}://[{host}]{port}" if ":" in host else f"{scheme}://{host}{port}"


def _path(path: str) -> str | None:
    steps = _ESCAPE.sub(_plainest, quote(path, safe="%!$&'()*+,/:;=@")).split("/")[1:]
    kept: list[str] = []
    for step in steps:
        if step == "..":
            kept = kept[:-1]
        elif step != ".":
            kept.append(step)
    path = "/" + "/".join(kept + [""] * (steps[-1] in (".", "..")))
    return None if _STEP_UP.search(unquote(unquote(unquote(path)))) else path


def _plainest(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    is_plain = character.isascii() and (character.isalnum() or character in "-._~")
    return character if is_plain else escape[0].upper()


def site_of(url: str) -> str:
    """Return the scheme, host and port of a normal address."""
    return url[: url.index("/", len("https://"))]


def without_query(url: str) -> str:
    return url.partition("?")[0]


def folder_of(url: str) -> str:
    return without_query(url).rpartition("/")[0] + "/"
