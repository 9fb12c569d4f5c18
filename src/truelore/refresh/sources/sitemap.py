"""The `sitemap` kind of source: the pages that a sitemap or an index lists below its folder."""

import re
from datetime import UTC, datetime, timedelta
from typing import NoReturn
from xml.parsers import expat

from truelore.refresh.sources import transfer, urls
from truelore.refresh.sources.base import Address, FetchStatus, SourceSpec, Unavailable
from truelore.refresh.sources.web import WebConnector, is_asset

MAX_SITEMAPS = 500
MAX_PAGES = 50_000
_MAX_DEPTH = 32
_SITEMAP_PATH = re.compile(r"\.xml(?:\.gz)?$|/[^/]*sitemap[^/]*\.(?:txt|gz)$", re.IGNORECASE)

SitemapEntry = tuple[str, str, str]  # "url" or "sitemap", its address, and its `lastmod`.
ParsedSitemap = tuple[str, list[SitemapEntry]]  # A sitemap's validator and entries.


class SitemapConnector(WebConnector):
    has_reliable_versions = False  # Sites often fail to update `lastmod`.

    @staticmethod
    def recognize(address: Address) -> SourceSpec | None:
        if address.is_web and _SITEMAP_PATH.search(urls.path_of(address.location)):
            return SourceSpec("sitemap", address.location)
        return None

    def list(self) -> dict[str, str]:
        start, folder, self.unlisted = self.start, self.folder, ()
        before: dict[str, ParsedSitemap] = self.cached_listing() or {}
        parsed: dict[str, ParsedSitemap] = {}
        pages: dict[str, str] = {}
        sitemaps, failure = [start], None
        for sitemap in sitemaps:
            try:
                parsed[sitemap] = self._read(sitemap, before.get(sitemap, ("", [])))
            except Unavailable as error:
                failure, self.unlisted = error, (folder,)
                continue
            for kind, listed, modified in parsed[sitemap][1]:
                url = self.name_of(listed)
                if kind == "url" and f"{url}/" == folder:  # The front page, without its slash.
                    url = folder
                if kind == "url" and self.contains(url) and not is_asset(url):
                    pages[url] = _version(modified)
                elif kind == "sitemap" and url.startswith(folder) and url not in sitemaps:
                    sitemaps.append(url)
                if len(sitemaps) > MAX_SITEMAPS or len(pages) > MAX_PAGES:
                    raise Unavailable(
                        f"{start} lists more than {MAX_PAGES:,} pages or {MAX_SITEMAPS} sitemaps; "
                        "approve a part of it"
                    )
        if parsed and parsed != before:
            self.cache_listing(parsed)
        if not pages:
            raise failure or Unavailable(f"{start} lists no approved page below {folder}")
        return pages

    def _read(self, url: str, before: ParsedSitemap) -> ParsedSitemap:
        result = self.visit(url, before[0], lambda target: target.startswith(self.folder)).result
        if result is FetchStatus.UNCHANGED:
            return before
        if result is FetchStatus.GONE:
            raise Unavailable(f"the sitemap {url} was not found")
        try:
            found = entries(transfer.gunzip(url, result.data))
        except (ValueError, LookupError, expat.ExpatError) as error:
            raise Unavailable(f"{url} cannot be read as a sitemap ({error})") from None
        named = [
            (kind, urls.normalize(address, url), modified) for kind, address, modified in found
        ]
        if not named:
            raise Unavailable(f"the sitemap {url} is empty")
        return result.validator, [(kind, at, modified) for kind, at, modified in named if at]


def _version(modified: str) -> str:
    """A date with no time cannot show a second edit that day, so a recent one is not used."""
    try:
        day = datetime.fromisoformat(modified).date()
    except ValueError:
        return ""
    is_settled = "T" in modified or day < (datetime.now(UTC) - timedelta(days=1)).date()
    return modified if is_settled else ""


def entries(data: bytes) -> list[SitemapEntry]:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith((b"http://", b"https://")):
        return [("url", line, "") for line in data.decode().splitlines() if line.strip()]
    found: list[SitemapEntry] = []
    path: list[str] = []
    fields: dict[str, list[str]] = {}

    def start(name: str, _: object) -> None:
        path.append(name.rpartition(":")[2])
        if path[0] not in ("urlset", "sitemapindex"):
            raise ValueError("it may be a login or an error page")
        if len(path) > _MAX_DEPTH:
            raise ValueError(f"it nests deeper than {_MAX_DEPTH} levels")

    def text(piece: str) -> None:
        if len(path) == 3:  # An image's own `loc` lies deeper.
            fields.setdefault(path[2], []).append(piece)

    def end(_: str) -> None:
        kind = path.pop()
        if len(path) == 1:
            address, modified = ("".join(fields.get(key, ())).strip() for key in ("loc", "lastmod"))
            if address:
                found.append((kind, address, modified))
            fields.clear()

    def refuse(*_: object) -> NoReturn:
        raise ValueError("it has a DOCTYPE, as a login or an error page would")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text, refuse
    parser.Parse(data, True)
    return found
