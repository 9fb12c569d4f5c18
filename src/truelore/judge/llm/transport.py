"""Post JSON to an endpoint, within limits of time, size and attempts."""

import json
from collections.abc import Mapping
from email.message import Message
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from time import monotonic, sleep, time
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from truelore.judge.base import JudgeError, JudgeUnavailable
from truelore.text import secrets

ATTEMPTS = 3
LONGEST_WAIT = 60
_MAX_BYTES = 4 * 1024 * 1024
_PASSING = (408, 409, 425, 429, 500, 502, 503, 504, 529)
_ABOUT_THE_REQUEST = (400, 413, 422)


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would carry the key and the notes to a host that the user never named."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def post(url: str, headers: Mapping[str, str], body: Any, timeout: float) -> Any:
    request = Request(
        url, json.dumps(body).encode(), {"Content-Type": "application/json", **headers}
    )
    for attempt in range(1, ATTEMPTS + 1):
        wait = 0.5 * 2 ** (attempt - 1)
        try:
            return _once(request, timeout)
        except HTTPError as error:
            cause = f"HTTP {error.code}{_explanation(error, headers)}"
            if error.code in _ABOUT_THE_REQUEST:
                raise JudgeError(f"the endpoint refused the request ({cause})") from None
            if error.code not in _PASSING:
                fix = "check TRUELORE_JUDGE_URL, _MODEL and _KEY"
                raise JudgeUnavailable(f"{url} answered {cause}; {fix}") from None
            wait = _asked_wait(error.headers) or wait
        except (OSError, HTTPException) as error:
            cause = str(getattr(error, "reason", error))
        if wait > LONGEST_WAIT:
            raise JudgeUnavailable(f"{url} asks for a pause of {wait:.0f} s; try again then")
        if attempt < ATTEMPTS:
            sleep(wait)
    raise JudgeUnavailable(f"{url} failed {ATTEMPTS} times ({cause}); try again later")


def _once(request: Request, timeout: float) -> Any:
    deadline, data = monotonic() + timeout, bytearray()
    with build_opener(_NoRedirects).open(request, timeout=timeout) as response:
        while chunk := response.read1(65_536):
            data += chunk
            if monotonic() > deadline:
                raise TimeoutError("timed out")
            if len(data) > _MAX_BYTES:
                raise JudgeError(f"the answer is larger than {_MAX_BYTES >> 20} MB")
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise JudgeError("the answer is not JSON") from None


def _explanation(error: HTTPError, headers: Mapping[str, str]) -> str:
    try:
        with error:
            message = str(json.loads(error.read(8192))["error"]["message"])
    except (OSError, HTTPException, ValueError, LookupError, TypeError, RecursionError):
        return ""
    for name in ("Authorization", "x-api-key"):
        if key := headers.get(name, "").removeprefix("Bearer "):
            message = message.replace(key, secrets.REDACTED)
    return f": {secrets.redact(message)[:200]}"


def _asked_wait(headers: Message) -> float:
    asked = headers.get("Retry-After", "")
    try:
        if milliseconds := headers.get("Retry-After-Ms"):
            return max(0.0, float(milliseconds) / 1000)
        if asked[:1].isdigit():
            return float(asked)
        return max(0.0, parsedate_to_datetime(asked).timestamp() - time())
    except ValueError:
        return 0.0
