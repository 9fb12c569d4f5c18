"""What the web kinds of source share: fetching pages, never from outside the approved scope."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from truelore.refresh.converters import html_main_content
from truelore.refresh.converters.registry import format_of, missing_libraries
from truelore.refresh.sources import redirects, robots, scope, soft_errors, urls
from truelore.refresh.sources.base import Connector, Fetched, FetchStatus, SourceSpec, Unavailable
from truelore.refresh.sources.transfer import RETRY_SECONDS

if TYPE_CHECKING:
    from truelore.system.http import Response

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
    name: str  # The same as the scope spells it: in its scheme, and perhaps with a closing slash.
    result: Fetched | FetchStatus
    has_moved: bool  # Whether all of them were permanent.


class WebConnector(Connector):
    """The scope is the folder of the source's URL, narrowed by its patterns."""

    def __init__(self, spec: SourceSpec, deadline: float = 0) -> None:
        self.start = urls.normalize(spec.location) or "invalid:/"
        self.folder = urls.folder_of(self.start)
        super().__init__(spec, deadline)

    @staticmethod
    def problem(spec: SourceSpec) -> str | None:
        if urls.normalize(spec.location) is None:
            return f"{spec.location!r} is not a valid web address"
        return None

    def client_for(self, url: str) -> robots.PoliteClient:
        if advice := missing_libraries():
            raise Unavailable(advice)
        return robots.client_for(urls.site_of(url), self.deadline)

    def contains(self, name: str) -> bool:
        path = self.relative_path(name)
        return (
            path is not None and urls.normalize(name) == name and scope.is_selected(self.spec, path)
        )

    def relative_path(self, url: str) -> str | None:
        if not url.startswith(self.folder):
            return None
        # Servers read a doubled slash as one, so it must not get past a pattern.
        return re.sub("/+", "/", unquote(urls.without_query(url)[len(self.folder) :])).lstrip("/")

    def name_of(self, url: str) -> str:
        """A source approved as `http` keeps its names when its site is served over `https`."""
        plain = url.replace("https://", "http://", 1) if url.startswith("https://") else url
        return plain if urls.site_of(plain) == urls.site_of(self.start) else url

    def may_redirect_to(self, url: str) -> bool:
        return self.contains(url)

    def fetch(self, name: str, validator: str = "") -> Fetched | FetchStatus:
        if not self.contains(name):
            raise Unavailable(f"{name} lies outside the approved scope")
        return self.read(name, validator, self.may_redirect_to).result

    def read(self, url: str, validator: str, allows: Callable[[str], bool]) -> Visit:
        """Like `visit`, but raise Unavailable for a soft error."""
        visit = self.visit(url, validator, allows)
        is_index = re.fullmatch(r"(?:index\.\w+)?", urls.without_query(url)[len(self.folder) :])
        if urls.without_query(visit.name) == self.folder and not is_index:
            raise Unavailable(f"{url} redirects to the front page, as if it were not found")
        if isinstance(visit.result, Fetched) and (error := _soft_error(url, visit.result)):
            raise Unavailable(f"{url} answered with {error}")
        return visit

    def visit(self, start: str, validator: str, allows: Callable[[str], bool]) -> Visit:
        """Fetch a URL, following the redirects whose target `allows` accepts."""
        url, name, has_moved = start, start, True
        passed: list[str] = []
        for _ in range(robots.MAX_REDIRECTS + 1):
            if url in passed:
                loop = map(urls.path_of, [*passed[passed.index(url) :], url])
                raise Unavailable(f"{start} redirects in a loop: {' to '.join(loop)}")
            passed.append(url)
            conditions = _conditions(url, validator)
            response = self.client_for(url).get(url, {"Accept": _ACCEPT, **conditions})
            if not (redirect := redirects.of(url, response)):
                if response.status in (404, 410) and not has_moved:
                    raise Unavailable(f"{start} redirects, for now, to a page that is missing")
                return Visit(url, name, _result(url, response, bool(conditions)), has_moved)
            if (target := redirect.target) is None:
                raise robots.redirect_out_of_scope(start, None)
            if _is_login(target) and not _is_login(start):
                raise Unavailable(f"{start} redirects to a login page")
            name = self.name_of(target)
            if not allows(name) and self._drops_slash(self.name_of(url), name):
                name = urls.as_folder(name)
            if not allows(name):
                raise robots.redirect_out_of_scope(start, target)
            url, has_moved = target, has_moved and redirect.is_permanent
        raise Unavailable(f"{start} redirects more than {robots.MAX_REDIRECTS} times")

    def _drops_slash(self, url: str, target: str) -> bool:
        """Some sites, such as those of Next.js, serve `/docs/` as `/docs`."""
        return urls.as_folder(target) in (urls.without_query(url), self.folder)


def is_asset(url: str) -> bool:
    return bool(_ASSET.search(urls.without_query(url)))


def _is_login(url: str) -> bool:
    return soft_errors.is_login_path(urls.path_of(url))


def _conditions(url: str, validator: str) -> dict[str, str]:
    """Return the conditional headers. A validator is sent only to the URL that issued it."""
    issuer, *values = validator.split("\n")
    pairs = zip(_CONDITIONS.values(), values, strict=False)
    return {header: value for header, value in pairs if value and issuer == url}


def _result(url: str, response: "Response", is_conditional: bool) -> Fetched | FetchStatus:
    if response.status in (404, 410):
        return FetchStatus.GONE
    if response.status == 304 and is_conditional:
        return FetchStatus.UNCHANGED
    if response.status != 200:
        hint = ": it needs a login" if response.status in (401, 403, 407) else ""
        raise Unavailable(f"{url} answered HTTP {response.status}{hint}")
    start, end = response.body[:1024].lower(), response.body[-4096:].lower()
    # Without a length, chunks or gzip, only the HTML itself shows that it was cut short.
    is_framed = "Content-Length" in response.headers or "Transfer-Encoding" in response.headers
    is_framed = is_framed or "gzip" in _header(response, "Content-Encoding").lower()
    if not is_framed and b"<html" in start and not re.search(b"</(?:html|body)", end):
        raise Unavailable(f"{url}: the reply was cut short", RETRY_SECONDS)
    tag, modified = (_header(response, name) for name in _CONDITIONS)
    if modified == _header(response, "Date"):  # A second edit within that second would not show.
        modified = ""
    validator = f"{url}\n{tag}\n{modified}" if tag or modified else ""
    return Fetched(response.body, _header(response, "Content-Type"), validator)


def _header(response: "Response", name: str) -> str:
    value = response.headers.get(name, "").strip()
    return value if len(value) < 512 and value.isascii() and value.isprintable() else ""


def _soft_error(url: str, fetched: Fetched) -> str | None:
    served, named = format_of(url, fetched.content_type), format_of(url)
    if not (served and served.is_web_page) or not fetched.data.strip():
        return soft_errors.in_text(fetched.data)
    if named and not fetched.data.startswith(named.magic):
        return "a web page in place of the file"
    try:
        return soft_errors.in_page(html_main_content.parse(fetched.data, fetched.content_type))
    except ValueError:
        return None  # The converter will report the cause.
