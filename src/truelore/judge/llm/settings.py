"""Which endpoint to ask. The environment alone says, so no repository can choose it."""

import math
import os
from typing import NamedTuple
from urllib.parse import urlsplit

from truelore.core.errors import TrueloreError

PROVIDERS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}


class Settings(NamedTuple):
    provider: str
    url: str
    model: str
    key: str = ""
    budget: float = 200_000  # Tokens in one run.
    timeout: float = 120  # Seconds for one request.
    answer_tokens: int = 3000


def from_environment(provider: str) -> Settings:
    url = os.environ.get("TRUELORE_JUDGE_URL", "").strip().rstrip("/") or PROVIDERS[provider]
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or "@" in parts.netloc or not (url.isascii() and url.isprintable()):
        raise TrueloreError(
            "TRUELORE_JUDGE_URL must be an http or https address, with no password."
        )
    if not (model := os.environ.get("TRUELORE_JUDGE_MODEL", "").strip()):
        raise TrueloreError(f"the {provider} judge needs a model. Set TRUELORE_JUDGE_MODEL.")
    # A provider's own key goes to that provider alone.
    own_key = (
        os.environ.get(f"{provider.upper()}_API_KEY", "") if url == PROVIDERS[provider] else ""
    )
    key = os.environ.get("TRUELORE_JUDGE_KEY", own_key).strip()
    if not (key.isascii() and key.isprintable()):
        raise TrueloreError("the judge's key has characters that no key has. Set it again.")
    limits = _number("budget"), _number("timeout"), math.ceil(_number("answer_tokens"))
    return Settings(provider, url, model, key, *limits)


def _number(field: str) -> float:
    name = f"TRUELORE_JUDGE_{field.upper()}"
    try:
        value = float(os.environ.get(name) or Settings._field_defaults[field])
    except ValueError:
        value = 0
    if not 0 < value < 1e9:
        raise TrueloreError(f"{name} must be a number above 0.")
    return value
