"""Post JSON to an endpoint, within limits of time, size and attempts."""

import json
from collections.abc import Mapping
from typing import Any

from truelore.judge.base import JudgeError, JudgeUnavailable
from truelore.system import http
from truelore.text import secrets

ATTEMPTS = 3
LONGEST_WAIT = 60
_MAX_BYTES = 4 * 1024 * 1024
_ABOUT_THE_REQUEST = (400, 413, 422)


def post(url: str, headers: Mapping[str, str], body: Any, timeout: float) -> Any:
    try:
        response = http.post_with_retries(
            url,
            {"Content-Type": "application/json", **headers},
            json.dumps(body).encode(),
            seconds=timeout,
            max_bytes=_MAX_BYTES,
            attempts=ATTEMPTS,
            max_wait=LONGEST_WAIT,
        )
    except http.TooLarge:
        raise JudgeError(f"the answer is larger than {_MAX_BYTES >> 20} MB") from None
    except http.HttpError as error:
        raise _outage(url, str(error)) from None
    if not 200 <= response.status < 300:
        raise _refusal(url, response, headers)
    try:
        return json.loads(response.body)
    except (ValueError, RecursionError):
        raise JudgeError("the answer is not JSON") from None


def _outage(url: str, cause: str) -> JudgeError:
    return JudgeUnavailable(f"{url} failed {ATTEMPTS} times ({cause}); try again later")


def _refusal(url: str, response: http.Response, headers: Mapping[str, str]) -> JudgeError:
    cause = f"HTTP {response.status}{_explanation(response.body, headers)}"
    if response.status in _ABOUT_THE_REQUEST:
        return JudgeError(f"the endpoint refused the request ({cause})")
    if response.status not in http.TRANSIENT_STATUSES:
        fix = "check TRUELORE_JUDGE_URL, _MODEL and _KEY"
        return JudgeUnavailable(f"{url} answered {cause}; {fix}")
    if (wait := response.retry_after) > LONGEST_WAIT:
        return JudgeUnavailable(f"{url} asks for a pause of {wait:.0f} s; try again then")
    return _outage(url, cause)


def _explanation(body: bytes, headers: Mapping[str, str]) -> str:
    try:
        message = str(json.loads(body[:8192])["error"]["message"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    for name in ("Authorization", "x-api-key"):
        if key := headers.get(name, "").removeprefix("Bearer "):
            message = message.replace(key, secrets.REDACTED)
    return f": {secrets.redact(message)[:200]}"
