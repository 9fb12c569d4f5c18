"""The HTTP client: requests within limits of time and size, and the rules for retrying them."""

import ssl
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import closing, contextmanager
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from threading import Thread
from time import sleep, time
from typing import NamedTuple

import httpx2

from truelore import __version__
from truelore.system.loopback import means_this_machine

TRANSIENT_STATUSES = (408, 409, 425, 429, 500, 502, 503, 504, 529)
_HEADERS = {"User-Agent": f"truelore/{__version__}", "Accept-Encoding": "identity"}
_MAX_REDIRECTS = 20


class HttpError(Exception):
    """No whole response arrived. The message is a clause that repeats nothing the server sent."""


class TimedOut(HttpError):
    pass


class TooLarge(HttpError):
    pass


class BadCertificate(HttpError):
    pass


class Unauthorized(HttpError):
    pass


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]  # Looked up in any letter case.
    body: bytes  # As sent: no content encoding is undone.

    @property
    def retry_after(self) -> float:
        """The seconds that the server asks us to wait, or 0."""
        for name, unit in (("Retry-After-Ms", 0.001), ("Retry-After", 1)):
            value = self.headers.get(name, "").strip()
            if value.isascii() and value.replace(".", "", 1).isdigit():
                return min(float(value) * unit, 1e9)
        # A date is measured against the server's own clock, since ours may differ.
        until, now = (_timestamp(self.headers.get(name, "")) for name in ("Retry-After", "Date"))
        return max(0.0, until - (now or time())) if until else 0.0


def request(
    url: str,
    headers: Mapping[str, str],
    body: bytes | None = None,
    *,
    seconds: float,
    max_bytes: int,
    idle_seconds: float | None = None,
) -> Response:
    """Send a GET, or a POST if there is a body, and return the response whatever its status.

    No redirect is followed, since it could carry a credential or a crawl to another host.
    """
    result = Future[Response]()

    def send(client: httpx2.Client) -> None:
        try:
            method = "GET" if body is None else "POST"
            with client.stream(method, url, headers=headers, content=body) as response:
                data = _read(response, max_bytes)
            result.set_result(Response(response.status_code, response.headers, data))
        except Exception as error:
            result.set_exception(error)

    # A socket's timeout restarts with each byte, so the total time is watched from outside.
    with _client(url, min(seconds, idle_seconds or seconds)) as client:
        Thread(target=send, args=(client,), daemon=True).start()
        return result.result(seconds)


def post_with_retries(
    url: str,
    headers: Mapping[str, str],
    body: bytes,
    *,
    seconds: float,
    max_bytes: int,
    attempts: int,
    max_wait: float,
) -> Response:
    """Repeat a request after a failure that may pass, and return or raise the last outcome.

    A response that asks for a pause longer than `max_wait` is returned at once.
    """
    for attempt in range(1, attempts):
        wait = 0.25 * 2**attempt
        try:
            response = request(url, headers, body, seconds=seconds, max_bytes=max_bytes)
        except TooLarge:
            raise
        except HttpError:
            pass
        else:
            wait = response.retry_after or wait
            if response.status not in TRANSIENT_STATUSES or wait > max_wait:
                return response
        sleep(wait)
    return request(url, headers, body, seconds=seconds, max_bytes=max_bytes)


def download(
    url: str, idle_seconds: float, headers: Mapping[str, str] | None = None
) -> Iterator[bytes]:
    """Yield a file in chunks, following redirects. The caller limits its size.

    An `Authorization` header, or a password in the URL, is not sent on to another origin.
    """
    redirect: httpx2.Request | None = None
    for _ in range(_MAX_REDIRECTS + 1):
        # Each hop has its own client, since one may need the proxy and the next must avoid it.
        with _client(redirect.url if redirect else url, idle_seconds) as client:
            asked = redirect or client.build_request("GET", url, headers=headers)
            with closing(client.send(asked, stream=True)) as response:
                if redirect := response.next_request:
                    continue
                if response.status_code != 200:
                    kind = Unauthorized if response.status_code in (401, 403) else HttpError
                    raise kind(f"the server answered HTTP {response.status_code}")
                yield from response.iter_raw()
                return
    raise HttpError("it redirects too many times")


@contextmanager
def _client(url: str | httpx2.URL, idle_seconds: float) -> Iterator[httpx2.Client]:
    """Yield a client whose failures are raised as HttpError. Loopback bypasses any proxy."""
    try:
        use_proxy = not means_this_machine(httpx2.URL(url).host)
        with httpx2.Client(
            headers=_HEADERS, timeout=idle_seconds, verify=_tls(), trust_env=use_proxy
        ) as client:
            yield client
    except (TimeoutError, httpx2.TimeoutException):
        raise TimedOut("it timed out") from None
    except httpx2.RemoteProtocolError:
        raise HttpError("the reply was cut short or malformed") from None
    except httpx2.LocalProtocolError:  # Its message would quote the header, which may be a key.
        raise HttpError("a header holds a character that cannot be sent") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ImportError, ValueError) as error:
        kind = BadCertificate if "CERTIFICATE_VERIFY_FAILED" in str(error) else HttpError
        raise kind(str(error).rpartition("] ")[2] or "the connection failed") from None


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _read(response: httpx2.Response, max_bytes: int) -> bytes:
    too_large = TooLarge(f"it is larger than {max_bytes >> 20} MB")
    if int(response.headers.get("Content-Length", 0)) > max_bytes:
        raise too_large
    data = bytearray()
    for chunk in response.iter_raw():
        data += chunk
        if len(data) > max_bytes:
            raise too_large
    return bytes(data)


def _timestamp(date: str) -> float:
    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) if parts else 0.0
    except (ValueError, OverflowError):
        return 0.0
