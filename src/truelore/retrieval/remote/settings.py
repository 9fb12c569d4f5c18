"""Call the shared server. The environment alone names it, so no repository can choose it."""

import os
import re
import time
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from truelore.core.errors import TrueloreError
from truelore.retrieval.remote import fields
from truelore.retrieval.remote.fields import Fields, Malformed
from truelore.system import http

MAX_REPLY_BYTES = 32 * 1024 * 1024
_DEFAULT_SECONDS = 10


class ServerError(TrueloreError):
    """The message is one line, and holds no token."""


class Settings(NamedTuple):
    url: str
    token: str
    timeout: float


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
    if parts.scheme == "http" and not http.is_loopback(parts.hostname or ""):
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
    """Return the reply within the timeout, which covers any pause that a busy server asks for."""
    try:
        response = _send(settings, route, fields.encode(body))
        return _reply(settings, response.status, response.body)
    except http.TimedOut:
        raise ServerError(f"{settings.url} gave no answer in {settings.timeout:g} s.") from None
    except (Malformed, http.TooLarge) as error:
        raise unusable(settings, error) from None
    except http.HttpError as error:
        cause = _quoted(str(error), settings)
        raise ServerError(f"cannot reach {settings.url} ({cause}).") from None


def unusable(settings: Settings, error: Exception) -> ServerError:
    return ServerError(f"{settings.url} sent a reply that cannot be used: {error}.")


def _send(settings: Settings, route: str, data: bytes) -> http.Response:
    url, deadline = settings.url + route, time.monotonic() + settings.timeout
    headers = {"Authorization": f"Bearer {settings.token}", "Content-Type": "application/json"}
    while True:
        left = deadline - time.monotonic()
        response = http.request(url, headers, data, seconds=left, max_bytes=MAX_REPLY_BYTES)
        pause = max(response.retry_after, 1) if "Retry-After" in response.headers else left
        if response.status != 429 or time.monotonic() + pause + 1 > deadline:
            return response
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
