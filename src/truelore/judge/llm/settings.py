"""The endpoint's settings. They come only from the environment, so no repository can set them."""

import math
import os
from typing import NamedTuple
from urllib.parse import urlsplit

from truelore.core.errors import TrueloreError

PROVIDERS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}


class EndpointSettings(NamedTuple):
    provider: str
    url: str
    model: str
    key: str = ""
    budget: float = 200_000  # Tokens in one run.
    timeout: float = 120  # Seconds for one request.
    answer_tokens: int = 3000
    query: str = ""  # What followed `?` in the URL, such as Azure's `api-version`.


def from_environment(provider: str) -> EndpointSettings:
    url = os.environ.get("TRUELORE_JUDGE_URL", "").strip() or PROVIDERS[provider]
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or "@" in parts.netloc or not (url.isascii() and url.isprintable()):
        raise TrueloreError("TRUELORE_JUDGE_URL must be an http or https URL, with no password.")
    if not (model := os.environ.get("TRUELORE_JUDGE_MODEL", "").strip()):
        raise TrueloreError(f"the {provider} judge needs a model. Set TRUELORE_JUDGE_MODEL.")
    url, _, query = url.partition("#")[0].partition("?")
    url = url.rstrip("/")
    is_official = url == PROVIDERS[provider]  # A provider's key is sent to no other URL.
    provider_key = os.environ.get(f"{provider.upper()}_API_KEY", "")
    key = os.environ.get("TRUELORE_JUDGE_KEY", provider_key if is_official else "").strip()
    if not (key.isascii() and key.isprintable()):
        raise TrueloreError("the judge's API key must be printable ASCII. Set it again.")
    return EndpointSettings(provider, url, model, key, *limits(), query)


def limits() -> tuple[float, float, int]:
    """Return the budget, the timeout and the tokens for one answer."""
    return _number("budget"), _number("timeout"), math.ceil(_number("answer_tokens"))


def _number(field: str) -> float:
    name = f"TRUELORE_JUDGE_{field.upper()}"
    try:
        value = float(os.environ.get(name) or EndpointSettings._field_defaults[field])
    except ValueError:
        value = 0
    if not 0 < value < 1e9:
        raise TrueloreError(f"{name} must be a number above 0.")
    return value
