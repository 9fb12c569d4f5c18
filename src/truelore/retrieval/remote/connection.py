"""Call the shared server. The environment alone names it, so no repository can choose it."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

from truelore.core.errors import TrueloreError
from truelore.retrieval.remote import schema
from truelore.retrieval.remote.schema import Json, Malformed
from truelore.system import http
from truelore.system.loopback import is_loopback

Result = TypeVar("Result")

MAX_REPLY_BYTES = 32 * 1024 * 1024
_DEFAULT_SECONDS = 10
_REPLY = schema.record(version=schema.integer())
_ERROR_REPLY = schema.record(error=schema.text(10_000))


class ServerError(TrueloreError):
    """The message is one line, and holds no token."""


class ServerSettings(NamedTuple):
    url: str
    token: str
    timeout: float


def from_environment() -> ServerSettings:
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
    return ServerSettings(url, token, float(seconds))


def post(route: str, body: Json, read: Callable[[Json], Result]) -> Result:
    """Return `read` of the reply, which may raise Malformed. Every failure is a ServerError.

    The timeout covers any pause that a busy server asks for.
    """
    settings = from_environment()
    try:
        return read(_reply(settings, _send(settings, route, schema.encode(body))))
    except http.TimedOut:
        raise ServerError(f"{settings.url} gave no answer in {settings.timeout:g} s.") from None
    except (Malformed, http.TooLarge) as error:
        raise ServerError(f"{settings.url} sent a reply that cannot be used: {error}.") from None
    except http.HttpError as error:
        cause = _printable(str(error), settings)
        raise ServerError(f"cannot reach {settings.url} ({cause}).") from None


def _send(settings: ServerSettings, route: str, data: bytes) -> http.Response:
    url, deadline = settings.url + route, time.monotonic() + settings.timeout
    headers = {"Authorization": f"Bearer {settings.token}", "Content-Type": "application/json"}
    while True:
        left = deadline - time.monotonic()
        response = http.request(url, headers, data, seconds=left, max_bytes=MAX_REPLY_BYTES)
        pause = max(response.retry_after, 1) if "Retry-After" in response.headers else left
        if response.status != 429 or time.monotonic() + pause + 1 > deadline:
            return response
        time.sleep(pause)


def _reply(settings: ServerSettings, response: http.Response) -> Json:
    if 300 <= response.status < 400:
        raise ServerError(
            f"{settings.url} redirects, and a token follows no redirect. "
            "Give TRUELORE_SERVER the final address."
        )
    if response.status != 200:
        cause = "is it a truelore server?"
        with suppress(Malformed):
            cause = _printable(schema.decode(response.body, _ERROR_REPLY)["error"], settings)
        raise ServerError(f"{settings.url} answered HTTP {response.status}: {cause}")
    reply = schema.decode(response.body, _REPLY)
    if (version := reply["version"]) != schema.VERSION:
        raise Malformed(f"it has version {version}, and this truelore reads {schema.VERSION}")
    return reply


def _printable(text: str, settings: ServerSettings) -> str:
    """Return the server's text as one short line, without the token or control characters."""
    words = " ".join(text.replace(settings.token, "[token]").split())[:300]
    return "".join(each if each.isprintable() else "\ufffd" for each in words)
