"""What a host asks of its visitors: robots.txt, a crawl delay and Retry-After."""

from collections.abc import Mapping
from functools import lru_cache
from time import monotonic, sleep
from typing import TYPE_CHECKING

from truelore.refresh.sources import transfer, urls
from truelore.refresh.sources.base import Unavailable
from truelore.refresh.sources.transfer import SOON, Reply

if TYPE_CHECKING:
    from protego import Protego

AGENT = "truelore"
LONGEST_WAIT = 120
MAX_REDIRECTS = 5
MAX_FAILURES = 100
MAX_FAILING_SECONDS = 300
REDIRECTS = (301, 302, 303, 307, 308)

_OVERLOADED = (429, 502, 503, 504)
_ROBOTS_BYTES = 512 * 1024


class Host:
    def __init__(self, site: str, deadline: float) -> None:
        self._site, self._deadline = site, deadline
        self._robots: Protego | None = None
        self._delay = self._ready_at = 0.0
        self._failures: list[float] = []  # When each request since the last good one began.

    def allows(self, url: str) -> bool:
        if self._robots is None:
            from protego import Protego

            self._robots = Protego.parse(self._read_robots())
            rate = self._robots.request_rate(AGENT)
            spacing = rate.seconds / rate.requests if rate and rate.requests else 0.0
            self._delay = max(self._robots.crawl_delay(AGENT) or 0.0, spacing)
            self._pause(self._delay)
        return self._robots.can_fetch(url, AGENT)

    def get(self, url: str, headers: Mapping[str, str]) -> Reply:
        if not self.allows(url):
            raise Unavailable(f"robots.txt forbids fetching {url}")
        return self._ask(url, headers)

    def _read_robots(self) -> str:
        url = f"{self._site}/robots.txt"
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._ask(url, {})
            if reply.status not in REDIRECTS:
                return reply.data[:_ROBOTS_BYTES].decode("utf-8-sig", "replace")
            target = urls.normal(reply.headers.get("Location", ""), url)
            if target is None or urls.site_of(target) != self._site:
                raise leads_out(url, target)
            url = target
        raise Unavailable(f"{self._site}/robots.txt redirects without end")

    def _ask(self, url: str, headers: Mapping[str, str]) -> Reply:
        """Raise Unavailable for a failure that may pass, and return any other reply."""
        self._wait_for_turn()
        self._failures.append(monotonic())
        try:
            reply = transfer.get(url, headers, self._deadline)
        except Unavailable as error:
            if error.retry_after is None:  # The fault is the document's.
                self._failures.pop()
            raise
        finally:
            self._pause(self._delay)
        if reply.status not in _OVERLOADED:
            self._failures.clear()
        asked = reply.retry_after if reply.status >= 300 else 0.0
        self._pause(asked or SOON * (reply.status == 429))
        if (
            reply.status >= 500
            or reply.status in (408, 425, 429)
            or (asked and reply.status == 403)
        ):
            wait = asked or SOON
            request = f" and asks for a pause of {asked:.0f} s" if asked else ""
            message = f"{url} answered HTTP {reply.status}{request}"
            raise Unavailable(message, wait if self._can_wait(wait) else None)
        return reply

    def _pause(self, seconds: float) -> None:
        self._ready_at = max(self._ready_at, monotonic() + seconds)

    def _can_wait(self, seconds: float) -> bool:
        return seconds <= LONGEST_WAIT and monotonic() + seconds < self._deadline

    def _wait_for_turn(self) -> None:
        if monotonic() >= self._deadline:
            raise Unavailable(f"time ran out before {self._site} was read")
        failed = self._failures
        if len(failed) >= MAX_FAILURES or (failed and failed[-1] - failed[0] > MAX_FAILING_SECONDS):
            raise Unavailable(f"{self._site} failed {len(failed)} times in a row")
        wait = self._ready_at - monotonic()
        if wait > 0:
            if not self._can_wait(wait):
                raise Unavailable(f"{self._site} asks for a pause of {wait:.0f} s")
            sleep(wait)


@lru_cache(maxsize=256)
def host(site: str, deadline: float) -> Host:
    """The sources of one run share its deadline, and so share what each host has asked."""
    return Host(site, deadline)


def leads_out(url: str, target: str | None) -> Unavailable:
    # A query may hold a session's token.
    where = urls.without_query(target) if target else "an address that cannot be followed"
    return Unavailable(f"{url} redirects out of the approved scope, to {where}")
