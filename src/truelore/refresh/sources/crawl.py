"""A page whose address ends in a slash, and the pages linked below it."""

from contextlib import suppress
from functools import partial
from tempfile import TemporaryFile

from truelore.refresh.converters import html_main_content
from truelore.refresh.converters.registry import format_of
from truelore.refresh.sources import etag_cache, scope, urls
from truelore.refresh.sources.base import Answer, Fetched, Place, Unavailable
from truelore.refresh.sources.web import WebOrigin, is_asset
from truelore.system.cache import digest

MAX_PAGES = 5_000
MAX_TOTAL_BYTES = 2 << 30

Links = list[str]
Note = tuple[str, str, Links]  # A page's validator, the hash of its bytes, and its links.


class CrawlOrigin(WebOrigin):
    """Listing has to read the pages, so `fetch` hands over what it read."""

    def __init__(self, place: Place, deadline: float) -> None:
        super().__init__(place, deadline)
        self._spool = TemporaryFile()  # noqa: SIM115 - It has no name, so no kill leaves it behind.
        self._bodies: dict[str, tuple[int, int, str]] = {}  # Offset, length and media.
        self._notes: dict[str, Note] = {}
        self._gone: set[str] = set()
        self._failures: dict[str, Unavailable] = {}

    def list(self) -> dict[str, str]:
        start, self.unlisted = self.place.location, ()
        before: dict[str, Note] = etag_cache.recall(self.place) or {}
        # A page that is no longer linked is still asked: only its own 404 deletes it.
        queue = [start, *(url for url in before if url != start)]
        seen, kept, pages = set(queue), {}, {}
        for url in queue:
            if url != start and not self.host.allows(url):
                self.unlisted = (*self.unlisted, url)
                continue
            try:
                name = url if url in self._notes else self._explore(url, before.get(url))
            except Unavailable as error:
                if url == start:
                    raise
                self._failures[url] = error
                self.unlisted, name = (start,), url  # It may have hidden links to anywhere.
            if url == start and url in self._gone:
                raise Unavailable(f"{start} was not found, so the pages below it cannot be listed")
            if name in self._gone:
                continue
            kept[name] = self._notes.get(name) or before.get(name, ("", "", []))
            pages[name] = self._notes[name][1] if name in self._notes else ""
            queue += [link for link in kept[name][2] if link not in seen]
            seen.update(kept[name][2])
            if len(queue) > MAX_PAGES or self._spool.tell() > MAX_TOTAL_BYTES:
                raise Unavailable(
                    f"more than {MAX_PAGES:,} pages or {MAX_TOTAL_BYTES >> 30} GB are linked "
                    f"below {start}; approve its sitemap, or a part of it"
                )
        etag_cache.remember(self.place, kept)
        if self.unlisted:  # Absence proves nothing now, so `fetch` must say what is gone.
            pages |= dict.fromkeys(sorted(self._gone & before.keys()), "")
        chosen = {url: mark for url, mark in pages.items() if scope.holds_url(self.place, url)}
        if not chosen:
            raise Unavailable(f"no approved page is linked below {start}")
        return chosen

    def _explore(self, url: str, before: Note | None) -> str:
        """Read a page and note its links. Return its name, which is new if it has moved."""
        allows = scope.holds_url if scope.holds_url(self.place, url) else scope.may_visit
        visit = self.read(url, before[0] if before else "", partial(allows, self.place))
        name = visit.url if visit.has_moved and url != self.place.location else url
        answer = visit.answer
        if answer is Answer.UNCHANGED:
            assert before
            self._notes[name] = before
        elif answer is Answer.GONE or not format_of(name, answer.media):
            self._gone.add(name)
        else:
            links = self._links(visit.url, answer)
            try:
                self._bodies[name] = self._spool.seek(0, 2), len(answer.data), answer.media
                self._spool.write(answer.data)
                self._spool.flush()
            except OSError:  # The disk is full, so `fetch` will ask again.
                self._bodies.pop(name, None)
            self._notes[name] = answer.validator, digest(answer.data), links
        return name

    def _links(self, url: str, fetched: Fetched) -> Links:
        if not ((found := format_of(url, fetched.media)) and found.is_web_page):
            return []
        try:
            page = html_main_content.parse(fetched.data, fetched.media)
        except ValueError as error:
            raise Unavailable(f"{url}: {error}") from None
        base = urls.normal(page.xpath("string(//base/@href)"), url) or url
        written = page.xpath("//a[not(contains(@rel, 'nofollow'))]/@href")
        links = {urls.normal(link, base) for link in {href.partition("#")[0] for href in written}}
        # Queries are left alone: calendars and sort orders make pages without end.
        plain = (link for link in links if link and "?" not in link and not is_asset(link))
        return sorted(link for link in plain if scope.may_visit(self.place, link))

    def fetch(self, name: str, validator: str = "") -> Fetched | Answer:
        if name in self._failures:  # That was its first attempt.
            raise self._failures.pop(name)
        if name in self._gone:
            return Answer.GONE
        if name in self._notes and scope.holds_url(self.place, name):
            if name in self._bodies:
                offset, length, media = self._bodies[name]
                self._spool.seek(offset)
                return Fetched(self._spool.read(length), media, self._notes[name][0])
            if validator and validator == self._notes[name][0]:
                return Answer.UNCHANGED
        return super().fetch(name, validator)

    def close(self) -> None:
        with suppress(OSError):
            self._spool.close()
