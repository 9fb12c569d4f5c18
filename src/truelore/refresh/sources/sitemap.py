"""The pages that a sitemap, or an index of sitemaps, lists below its own folder."""

from datetime import UTC, datetime, timedelta
from typing import NoReturn
from xml.parsers import expat

from truelore.refresh.sources import etag_cache, scope, transfer, urls
from truelore.refresh.sources.base import Answer, Unavailable
from truelore.refresh.sources.web import WebOrigin, is_asset

MAX_SITEMAPS = 500
MAX_PAGES = 50_000
_MAX_DEPTH = 32

Entry = tuple[str, str, str]  # "url" or "sitemap", its address, and when it last changed.
Reading = tuple[str, list[Entry]]  # A sitemap's validator and entries.


class SitemapOrigin(WebOrigin):
    def list(self) -> dict[str, str]:
        start, self.unlisted = self.place.location, ()
        folder = urls.folder_of(start)
        before: dict[str, Reading] = etag_cache.recall(self.place) or {}
        readings: dict[str, Reading] = {}
        pages: dict[str, str] = {}
        sitemaps, failure = [start], None
        for sitemap in sitemaps:
            try:
                readings[sitemap] = self._read(sitemap, before.get(sitemap, ("", [])))
            except Unavailable as error:
                failure, self.unlisted = error, (folder,)
                continue
            for kind, url, changed in readings[sitemap][1]:
                if kind == "url" and scope.holds_url(self.place, url) and not is_asset(url):
                    pages[url] = _version(changed)
                elif kind == "sitemap" and url.startswith(folder) and url not in sitemaps:
                    sitemaps.append(url)
                if len(sitemaps) > MAX_SITEMAPS or len(pages) > MAX_PAGES:
                    raise Unavailable(
                        f"{start} lists more than {MAX_PAGES:,} pages or {MAX_SITEMAPS} sitemaps; "
                        "approve a part of it"
                    )
        if readings and readings != before:
            etag_cache.remember(self.place, readings)
        if not pages:
            raise failure or Unavailable(f"{start} lists no approved page below {folder}")
        return pages

    def _read(self, url: str, before: Reading) -> Reading:
        folder = urls.folder_of(self.place.location)
        answer = self.visit(url, before[0], lambda target: target.startswith(folder)).answer
        if answer is Answer.UNCHANGED:
            return before
        if answer is Answer.GONE:
            raise Unavailable(f"the sitemap {url} was not found")
        try:
            found = entries(transfer.unpack(url, answer.data))
        except (ValueError, LookupError, expat.ExpatError) as error:
            raise Unavailable(f"{url} is no sitemap that can be read ({error})") from None
        named = [(kind, urls.normal(address, url), changed) for kind, address, changed in found]
        if not named:
            raise Unavailable(f"the sitemap {url} is empty")
        return answer.validator, [(kind, at, changed) for kind, at, changed in named if at]


def _version(changed: str) -> str:
    """A date with no time cannot show a second edit on that day, so it counts only later."""
    try:
        day = datetime.fromisoformat(changed).date()
    except ValueError:
        return ""
    is_settled = "T" in changed or day < (datetime.now(UTC) - timedelta(days=1)).date()
    return changed if is_settled else ""


def entries(data: bytes) -> list[Entry]:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith((b"http://", b"https://")):
        return [("url", line, "") for line in data.decode().splitlines() if line.strip()]
    found: list[Entry] = []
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
            address, changed = ("".join(fields.get(key, ())).strip() for key in ("loc", "lastmod"))
            if address:
                found.append((kind, address, changed))
            fields.clear()

    def refuse(*_: object) -> NoReturn:
        raise ValueError("it has a DOCTYPE, as a login or an error page would")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text, refuse
    parser.Parse(data, True)
    return found
