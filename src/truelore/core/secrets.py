"""Credentials in text, known by their shape or by the name that they are assigned to."""

import re
from functools import cache

REDACTED = "[secret removed]"

_SHAPES = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)",
    r"\b(?:sk|rk)[-_](?:live_|test_)?(?=[\w-]{0,200}\d)[\w-]{16,}",
    r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|hf_|npm_|pypi-|whsec_|shpat_)"
    r"(?=[\w-]{0,200}[\dA-Z])[\w-]{16,}",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"\bAIza[\w-]{30,}",
    r"\beyJ[\w-]{8,2000}+\.[\w-]{8,4000}+\.[\w-]{8,}",
    r"https://hooks\.slack\.com/services/[\w/]{20,}",
)
# The group is the secret, and what stands before it may stay.
_INTRODUCED = (
    r"(?i:password)(?: [a-z]+){1,3} [\"'`]?((?=\S{0,99}\d)(?=\S{0,99}[a-z])"
    r"(?=\S{0,99}[A-Z!@#%])[\w!@#%&*+-]{8,99})",
    r"://[^\s/:@]{0,100}+:([^\s/@]{3,200}+)@",
    r"(?i:\b(?:bearer|basic)) +((?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{16,})",
    r"(?i:passw(?:or)?d|passphrase|secret(?:[_ -]?access)?(?:[_ -]?key)?|token|api[_ -]?key"
    r"|パスワード)[\"'`*]{0,2}(?: {0,3}[:=：] {0,3}| is |は)[\"'`]?"
    r"((?=[!-~]{0,200}[\d!@#%])(?=[!-~]{0,200}[A-Za-z])[!#-&*-+\--;=?-_a-z~]{8,})",
)
_NOT_A_VALUE = re.compile(r"\$|[A-Z\d]+(?:_[A-Z\d]+)+\.?$|\d+-[a-z]+\.?$|.*://")


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile("|".join((*(f"({shape})" for shape in _SHAPES), *_INTRODUCED)))


def spans(text: str) -> list[tuple[int, int]]:
    """Return where each secret starts and ends."""
    found = ((match, match.lastindex or 0) for match in _pattern().finditer(text))
    return [
        match.span(group)
        for match, group in found
        if group <= len(_SHAPES) or not _NOT_A_VALUE.match(match[group])
    ]


def redact(text: str) -> str:
    """Return `text` without its secrets. Lines keep their numbers."""
    pieces, position = [], 0
    for start, end in spans(text):
        pieces += [text[position:start], REDACTED, "\n" * text.count("\n", start, end)]
        position = end
    return "".join(pieces) + text[position:]
