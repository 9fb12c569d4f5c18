"""Documents fetched over HTTP, never from outside the approved scope."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from truelore.refresh.converters import html_main_content
from truelore.refresh.converters.registry import format_of
from truelore.refresh.sources import robots, scope, soft_errors, urls
from truelore.refresh.sources.base import Answer, Fetched, Place, Unavailable
from truelore.refresh.sources.transfer import SOON, Reply

_ACCEPT = "text/html, text/markdown, text/plain, application/pdf, */*;q=0.5"
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_ASSET = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|css|m?js|map|json|xml|rss|atom|woff2?|ttf|eot|zip|t?gz"
    r"|tar|bz2|xz|7z|rar|exe|msi|dmg|pkg|deb|rpm|whl|jar|iso|epub|mp[34]|mov|webm|wav|ogg|csv"
    r"|xlsx?|pptx?|doc|py|sh|ya?ml)$",
    re.IGNORECASE,
)


class Visit(NamedTuple):
    url: str  # Where the redirects ended.
    answer: Fetched | Answer
    has_moved: bool  # Whether all of them were permanent.


class WebOrigin:
    """One page. Sources of many pages differ in how they list them."""

    def __init__(self, place: Place, deadline: float) -> None:
        self.place = place
        self.host = robots.host(urls.site_of(place.location), deadline)
        self.unlisted: Sequence[str] = ()

    def list(self) -> dict[str, str]:
        if not self.host.allows(self.place.location):
            raise Unavailable(f"robots.txt forbids fetching {self.place.location}")
        return {self.place.location: ""}

    def fetch(self, name: str, validator: str = "") -> Fetched | Answer:
        if urls.normal(name) != name or not scope.holds_url(self.place, name):
            raise Unavailable(f"{name} lies outside the approved scope")
        allows = scope.may_visit if scope.is_one_page(self.place) else scope.holds_url
        return self.read(name, validator, partial(allows, self.place)).answer

    def close(self) -> None:
        pass

    def read(self, url: str, validator: str, allows: Callable[[str], bool]) -> Visit:
        """Visit a document, and raise Unavailable if something else stands in its place."""
        visit = self.visit(url, validator, allows)
        home = urls.folder_of(self.place.location)
        is_index = re.fullmatch(r"(?:index\.\w+)?", urls.without_query(url)[len(home) :])
        if urls.without_query(visit.url) == home and not is_index:
            raise Unavailable(f"{url} redirects to the front page, as if it were not found")
        if isinstance(visit.answer, Fetched) and (decoy := _decoy(url, visit.answer)):
            raise Unavailable(f"{url} answered with {decoy}")
        return visit

    def visit(self, start: str, validator: str, allows: Callable[[str], bool]) -> Visit:
        url, has_moved = start, True
        for _ in range(robots.MAX_REDIRECTS + 1):
            conditions = _conditions(url, validator)
            reply = self.host.get(url, {"Accept": _ACCEPT, **conditions})
            if reply.status not in robots.REDIRECTS:
                if reply.status in (404, 410) and not has_moved:
                    raise Unavailable(f"{start} redirects, for now, to a page that is missing")
                return Visit(url, _answer(url, reply, bool(conditions)), has_moved)
            target = urls.normal(str(reply.headers.get("Location", "")), url)
            if target and _is_login(target) and not _is_login(start):
                raise Unavailable(f"{start} redirects to a login page")
            if target is None or not allows(target):
                raise robots.leads_out(start, target)
            url, has_moved = target, has_moved and reply.status in (301, 308)
        raise Unavailable(f"{start} redirects more than {robots.MAX_REDIRECTS} times")


def is_asset(url: str) -> bool:
    return bool(_ASSET.search(urls.without_query(url)))


def _is_login(url: str) -> bool:
    return soft_errors.is_login_address(urls.without_query(url).removeprefix(urls.site_of(url)))


def _conditions(url: str, validator: str) -> dict[str, str]:
    """A validator speaks only for the address that gave it, wherever redirects lead now."""
    given_by, *values = validator.split("\n")
    pairs = zip(_CONDITIONS.values(), values, strict=False)
    return {header: value for header, value in pairs if value and given_by == url}


def _answer(url: str, reply: Reply, is_conditional: bool) -> Fetched | Answer:
    if reply.status in (404, 410):
        return Answer.GONE
    if reply.status == 304 and is_conditional:
        return Answer.UNCHANGED
    if reply.status != 200:
        hint = ": it needs a login" if reply.status in (401, 403, 407) else ""
        raise Unavailable(f"{url} answered HTTP {reply.status}{hint}")
    start, end = reply.data[:1024].lower(), reply.data[-4096:].lower()
    if not reply.is_framed and b"<html" in start and not re.search(b"</(?:html|body)", end):
        raise Unavailable(f"{url}: the reply was cut short", SOON)
    tag, modified = (_header(reply, name) for name in _CONDITIONS)
    if modified == _header(reply, "Date"):  # A second edit within that second would not show.
        modified = ""
    validator = f"{url}\n{tag}\n{modified}" if tag or modified else ""
    return Fetched(reply.data, _header(reply, "Content-Type"), validator)


def _header(reply: Reply, name: str) -> str:
    value = str(reply.headers.get(name, "")).strip()
    return value if len(value) < 512 and value.isascii() and value.isprintable() else ""


def _decoy(url: str, fetched: Fetched) -> str | None:
    served, named = format_of(url, fetched.media), format_of(url)
    if not (served and served.is_web_page) or not fetched.data.strip():
        return soft_errors.in_text(fetched.data)
    if named and not fetched.data.startswith(named.magic):
        return "a web page in place of the file"
    try:
        return soft_errors.in_page(html_main_content.parse(fetched.data, fetched.media))
    except ValueError:
        return None  # The parser will name the cause.
