"""The `page` kind of source: one page, or if its URL ends in a slash, all linked below it."""

import re
from contextlib import suppress
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO

from truelore.refresh.converters import html_main_content
from truelore.refresh.converters.registry import format_of
from truelore.refresh.sources import scope, urls
from truelore.refresh.sources.base import Address, Fetched, FetchStatus, SourceSpec, Unavailable
from truelore.refresh.sources.web import WebConnector, is_asset
from truelore.system.cache import digest

MAX_PAGES = 5_000
MAX_TOTAL_BYTES = 2 << 30

# Hosts add and drop these, and still serve the same page.
_PAGE_ENDING = re.compile(r"(?:/index)?\.html?$|/$")

Links = list[str]
CrawledPage = tuple[str, str, Links]  # Its validator, the hash of its bytes, and its links.


class PageConnector(WebConnector):
    """A crawl has to download the pages to list them, so `fetch` returns those copies."""

    def __init__(self, spec: SourceSpec, deadline: float = 0) -> None:
        super().__init__(spec, deadline)
        self._is_crawl = self.start == self.folder
        self._bodies: dict[str, tuple[int, int, str]] = {}  # Offset, length and content type.
        self._crawled: dict[str, CrawledPage] = {}
        self._gone: set[str] = set()
        self._failures: dict[str, Unavailable] = {}

    @staticmethod
    def recognize(address: Address) -> SourceSpec | None:
        return SourceSpec("page", address.location) if address.is_web else None

    @cached_property
    def _spool(self) -> IO[bytes]:
        return TemporaryFile()  # It has no name, so a killed run leaves nothing behind.

    def contains(self, name: str) -> bool:
        return super().contains(name) if self._is_crawl else name == self.start

    def may_redirect_to(self, url: str) -> bool:
        if self._is_crawl:
            return self.contains(url)
        page, target = urls.without_query(self.start), urls.without_query(url)
        is_same = _PAGE_ENDING.sub("", page) == _PAGE_ENDING.sub("", target)
        return is_same or target.startswith(f"{page}/")

    def _may_crawl(self, url: str) -> bool:
        """A page that `include` does not select is still read for its links."""
        path = self.relative_path(url)
        return path is not None and (url == self.start or not scope.is_excluded(self.spec, path))

    def list(self) -> dict[str, str]:
        if self._is_crawl:
            return self._crawl()
        if not self.client_for(self.start).allows(self.start):
            raise Unavailable(f"robots.txt forbids fetching {self.start}")
        return {self.start: ""}

    def _crawl(self) -> dict[str, str]:
        start, self.unlisted = self.start, ()
        before: dict[str, CrawledPage] = self.cached_listing() or {}
        # A page that is no longer linked is still requested: only its own 404 deletes it.
        queue = [start, *(url for url in before if url != start)]
        seen, pages, versions = set(queue), {}, {}
        for url in queue:
            if url != start and not self.client_for(url).allows(url):
                self.unlisted += (url,)
                continue
            try:
                name = url if url in self._crawled else self._crawl_page(url, before.get(url))
            except Unavailable as error:
                if url == start:
                    raise
                self._failures[url] = error
                self.unlisted, name = (start,), url  # It may have had links to any other page.
            if url == start and url in self._gone:
                raise Unavailable(f"{start} was not found, so the pages below it cannot be listed")
            if name in self._gone:
                continue
            pages[name] = self._crawled.get(name) or before.get(name, ("", "", []))
            _, checksum, links = pages[name]
            versions[name] = checksum if name in self._crawled else ""
            queue += [link for link in links if link not in seen]
            seen.update(links)
            if len(queue) > MAX_PAGES or self._spool.tell() > MAX_TOTAL_BYTES:
                raise Unavailable(
                    f"more than {MAX_PAGES:,} pages or {MAX_TOTAL_BYTES >> 30} GB are linked "
                    f"below {start}; approve its sitemap, or a part of it"
                )
        self.cache_listing(pages)
        if self.unlisted:  # The listing is incomplete, so `fetch` must report what is gone.
            versions |= dict.fromkeys(sorted(self._gone & before.keys()), "")
        approved = {url: version for url, version in versions.items() if self.contains(url)}
        if not approved:
            raise Unavailable(f"no approved page is linked below {start}")
        return approved

    def _crawl_page(self, url: str, before: CrawledPage | None) -> str:
        """Read a page and record its links. Return its name, which is new if it has moved."""
        allows = self.contains if self.contains(url) else self._may_crawl
        visit = self.read(url, before[0] if before else "", allows)
        name = visit.name if visit.has_moved and url != self.start else url
        result = visit.result
        if result is FetchStatus.UNCHANGED:
            assert before
            self._crawled[name] = before
        elif result is FetchStatus.GONE or not format_of(name, result.content_type):
            self._gone.add(name)
        else:
            links = self._links(visit.url, result)
            try:
                self._bodies[name] = self._spool.seek(0, 2), len(result.data), result.content_type
                self._spool.write(result.data)
                self._spool.flush()
            except OSError:  # The disk is full, so `fetch` will download it again.
                self._bodies.pop(name, None)
            self._crawled[name] = result.validator, digest(result.data), links
        return name

    def _links(self, url: str, fetched: Fetched) -> Links:
        served = format_of(url, fetched.content_type)
        if not (served and served.is_web_page):
            return []
        try:
            page = html_main_content.parse(fetched.data, fetched.content_type)
        except ValueError as error:
            raise Unavailable(f"{url}: {error}") from None
        base = urls.normalize(page.xpath("string(//base/@href)"), url) or url
        hrefs = page.xpath(
            "//a[not(contains(@rel, 'nofollow'))]/@href | //frame/@src | //iframe/@src"
        )
        links = {urls.normalize(link, base) for link in {href.partition("#")[0] for href in hrefs}}
        # Links with a query are skipped: calendars and sort orders generate endless pages.
        plain = (link for link in links if link and "?" not in link and not is_asset(link))
        return sorted(filter(self._may_crawl, set(map(self.name_of, plain))))

    def fetch(self, name: str, validator: str = "") -> Fetched | FetchStatus:
        if name in self._failures:  # The crawl counts as its first attempt.
            raise self._failures.pop(name)
        if name in self._gone:
            return FetchStatus.GONE
        if name in self._crawled and self.contains(name):
            if name in self._bodies:
                offset, length, content_type = self._bodies[name]
                self._spool.seek(offset)
                return Fetched(self._spool.read(length), content_type, self._crawled[name][0])
            if validator and validator == self._crawled[name][0]:
                return FetchStatus.UNCHANGED
        return super().fetch(name, validator)

    def close(self) -> None:
        with suppress(OSError):
            self._spool.close()
