"""Call the shared server. The environment alone names it, so no repository can choose it."""

import ipaddress
import os
import re
import time
from concurrent.futures import Future
from contextlib import suppress
from http.client import HTTPException
from threading import Thread
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request

from truelore.core.errors import TrueloreError
from truelore.retrieval.remote import fields
from truelore.retrieval.remote.fields import Fields, Malformed

MAX_REPLY_BYTES = 32 * 1024 * 1024
_DEFAULT_SECONDS = 10


class ServerError(TrueloreError):
    """The message is one line, and holds no token."""


class Settings(NamedTuple):
    url: str
    token: str
    timeout: float


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def from_environment() -> Settings:
    url = os.environ.get("TRUELORE_SERVER", "").strip().rstrip("/")
    if not url:
        raise ServerError("no server is named. Set TRUELORE_SERVER and TRUELORE_TOKEN.")
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not re.fullmatch(r"[!-~]+", url) or re.search(r"[@?#\\]", url):
        raise ServerError("TRUELORE_SERVER must be an https address, with no password or query.")
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        raise ServerError(
            "a token is never sent to another machine over plain HTTP. "
            "Give TRUELORE_SERVER an https address."
        )
    if not re.fullmatch(r"[!-~]{1,200}", token := os.environ.get("TRUELORE_TOKEN", "").strip()):
        raise ServerError("set TRUELORE_TOKEN to a token from `truelore token create`.")
    seconds = os.environ.get("TRUELORE_SERVER_TIMEOUT", "").strip() or str(_DEFAULT_SECONDS)
    if not re.fullmatch(r"\d{1,4}(?:\.\d+)?", seconds) or not float(seconds):
        raise ServerError("TRUELORE_SERVER_TIMEOUT must be a number of seconds above 0.")
    return Settings(url, token, float(seconds))


def post(settings: Settings, route: str, body: dict[str, Any]) -> Fields:
    """Wait no longer than the timeout, even for a name to resolve or for headers that trickle."""
    deadline, outcome = time.monotonic() + settings.timeout, Future[Fields]()

    def work() -> None:
        try:
            outcome.set_result(_exchange(settings, route, fields.encode(body), deadline))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()
    try:
        return outcome.result(settings.timeout)
    except TimeoutError:
        raise ServerError(f"{settings.url} gave no answer in {settings.timeout:g} s.") from None
    except Malformed as error:
        raise unusable(settings, error) from None
    except (OSError, HTTPException, UnicodeError) as error:
        cause = getattr(error, "reason", error)
        said = _quoted(str(getattr(cause, "strerror", None) or cause), settings)
        raise ServerError(f"cannot reach {settings.url} ({said}).") from None


def unusable(settings: Settings, error: Malformed) -> ServerError:
    return ServerError(f"{settings.url} sent a reply that cannot be used: {error}.")


def _exchange(settings: Settings, route: str, data: bytes, deadline: float) -> Fields:
    # This opener follows no redirect, and shows a proxy nothing but an encrypted tunnel.
    opener, is_secure = OpenerDirector(), urlsplit(settings.url).scheme == "https"
    for handler in (ProxyHandler(), HTTPSHandler()) if is_secure else (HTTPHandler(),):
        opener.add_handler(handler)
    headers = {"Authorization": f"Bearer {settings.token}", "Content-Type": "application/json"}
    while True:
        request, received = Request(settings.url + route, data, headers), bytearray()
        with opener.open(request, timeout=settings.timeout) as response:
            while chunk := response.read1(65_536):
                received += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(received) > MAX_REPLY_BYTES:
                    raise Malformed(f"it is larger than {MAX_REPLY_BYTES >> 20} MB")
        asked = response.headers.get("Retry-After", "")
        pause = max(int(asked), 1) if re.fullmatch(r"[0-9]{1,6}", asked) else settings.timeout
        if response.status != 429 or time.monotonic() + pause + 1 > deadline:
            return _reply(settings, response.status, bytes(received))
        time.sleep(pause)


def _reply(settings: Settings, status: int, data: bytes) -> Fields:
    if 300 <= status < 400:
        raise ServerError(
            f"{settings.url} redirects, and a token follows no redirect. "
            "Give TRUELORE_SERVER the final address."
        )
    if status != 200:
        said = "is it a truelore server?"
        with suppress(Malformed):
            said = _quoted(Fields.parse(data).text("error", 10_000), settings)
        raise ServerError(f"{settings.url} answered HTTP {status}: {said}")
    reply = Fields.parse(data)
    if (version := reply.whole("version")) != fields.VERSION:
        raise Malformed(f"it has version {version}, and this truelore reads {fields.VERSION}")
    return reply


def _quoted(text: str, settings: Settings) -> str:
    words = " ".join(text.replace(settings.token, "[token]").split())[:300]
    return "".join(each if each.isprintable() else "\ufffd" for each in words)
