"""Reasons to keep a document out of a release."""

from typing import NamedTuple

from truelore.core import secrets


class Reason(NamedTuple):
    kind: str  # "secret", "personal" or "corrupt"
    line: int
    why: str  # It never quotes the text.


def screen(text: str, previous: str | None = None) -> list[Reason]:
    """Return why `text` should be quarantined. `previous` is its last released version."""
    reasons = [
        Reason("secret", text.count("\n", 0, start) + 1, "it holds what looks like a credential")
        for start, _ in secrets.spans(text)
    ]
    if not text.strip():
        reasons.append(Reason("corrupt", 1, "it is empty"))
    elif text.count("\ufffd") * 50 > len(text):
        reasons.append(Reason("corrupt", 1, "many of its characters were lost in decoding"))
    return reasons
