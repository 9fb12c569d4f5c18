"""Screen a document for secrets, personal data and corruption before it is released."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from truelore.refresh.quarantine import garbled_text, pii, regression
from truelore.text import secrets

VERSION = 2  # Raise it when the rules change: the next refresh then screens everything again.
_MAX_PER_KIND = 20

_ESCAPE = re.compile(r"\\(?=[_*.#+!-])")
_PLACEHOLDER = re.compile(
    r"(?i:xample|xmpl|sample|dummy|placeholder|redacted|change[_-]?(?:me|it|this)|replace|x{4}|\*{3}"
    r"|^(?:sk[_-])?(?:your|my|some|insert|enter)[_-]?(?:[a-z]+[_-])*(?:pass|secret|token|key|api)"
    r"|^(?-i:pass(?:@?word|wd)?|pwd|secret|token|PASSWORD)\d{0,4}\W?$|[_-]here\W?$"
    r"|^(?:abc|xyz|foo|bar|123|456|789){2,}\W?$|^npm_(?:config|package)_)"
    r"|\.\.\.|…|^[<{\[%]|^[A-Z]+_[A-Z_]+$|^[a-z_]{2}[A-Za-z_.]*[(\[]|^arn:"
)
# Cursors, request ids and badges have tokens too, and an ARN only names a secret.
_NOT_A_CREDENTIAL = re.compile(
    r"(?i)(?:(?:next|page|paging|pagination|continuation|forward|backward|starting|sync|block|change"
    r"|idempotency|clientrequest)[_-]?token\W{1,6}|(?-i:[cC]lientToken)\W{1,6}|\barn:\S*:"
    r"|\.svg\?token=)\Z"
)
_KEY_BODY = re.compile(r"[A-Za-z0-9+/]{16}")


class QuarantineReason(NamedTuple):
    kind: str  # "secret", "personal" or "corrupt"
    line: int
    why: str  # It never quotes the text.


def screen(text: str, previous: str | None = None) -> list[QuarantineReason]:
    """Return why `text` should be quarantined. `previous` is its last released version."""
    plain = _ESCAPE.sub("", text)  # Markdown's escapes would split a token or a number.
    reasons = _reasons("secret", plain, _credentials(plain))
    reasons += _reasons("personal", plain, pii.find(plain))
    if damage := garbled_text.find(text) or (previous and regression.find(text, previous)):
        reasons += _reasons("corrupt", text, iter([damage]))
    return reasons


def _reasons(kind: str, text: str, found: Iterator[tuple[int, str]]) -> list[QuarantineReason]:
    first = islice(found, _MAX_PER_KIND)
    return sorted({QuarantineReason(kind, text.count("\n", 0, at) + 1, why) for at, why in first})


def _credentials(text: str) -> Iterator[tuple[int, str]]:
    for start, end in secrets.spans(text):
        value = text[start:end]
        if value.startswith("-----"):
            # Prose may name the first line of a key, or show one with its middle left out.
            body = value.partition("KEY")[2][:300]
            if _KEY_BODY.search(body) and "EXAMPLE" not in value[:4000] and "..." not in body:
                yield start, "it holds a private key"
        elif not (
            _PLACEHOLDER.search(value) or _NOT_A_CREDENTIAL.search(text, max(0, start - 90), start)
        ):
            yield start, "it holds what looks like a credential"
