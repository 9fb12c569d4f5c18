"""Find credentials in text, by their shape or by the name that they are assigned to."""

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
_ASSIGNMENTS = (
    r"(?i:password)(?: [a-z]+){1,3} [\"'`]?((?=\S{0,99}\d)(?=\S{0,99}[a-z])"
    r"(?=\S{0,99}[A-Z!@#%])[\w!@#%&*+-]{8,99})",
    r"://[^\s/:@]{0,100}+:([^\s/@]{3,200}+)@",
    r"(?i:\b(?:bearer|basic)) +((?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{16,})",
    r"(?i:passw(?:or)?d|passphrase|secret(?:[_ -]?access)?(?:[_ -]?key)?|token|api[_ -]?key"
    r"|パスワード)[\"'`*]{0,2}(?: {0,3}[:=：] {0,3}| is |は)[\"'`]?"
    r"((?=[!-~]{0,200}[\d!@#%])(?=[!-~]{0,200}[A-Za-z])[!#-&*-+\--;=?-_a-z~]{8,})",
)
# Each secret but a private key lies within one line, which holds one of these.
_KEYWORDS = """
    sk- sk_ rk- rk_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox xapp- hf_ npm_ pypi- whsec_
    shpat_ akia asia aiza eyj :// bearer basic pass secret token apikey api_key api-key パスワード
    """.split()
_PRIVATE_KEY = "-----begin "
# A cursor or a request's id is no credential, and nor is the name of a secret in a vault.
_NOT_A_CREDENTIAL = re.compile(
    r"(?:(?i:next[_-]?(?:page)?|forward|backward|block|pagination|continuation|idempotency)[_-]?"
    r"|Client(?:Request)?)(?i:token)\W{1,7}$|\barn:\S*:secret:$"
)
_NOT_A_VALUE = re.compile(r"\$|[A-Z\d]+(?:_[A-Z\d]+)+\.?$|\d+-[a-z]+\.?$|.*://")


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile("|".join((*(f"({shape})" for shape in _SHAPES), *_ASSIGNMENTS)))


def _candidate_lines(text: str) -> list[tuple[int, int]]:
    """Looking for plain words first is many times faster than trying the pattern everywhere."""
    lower, found = text.lower(), set()
    if len(lower) != len(text) or _PRIVATE_KEY in lower:
        return [(0, len(text))]
    for keyword in (*_KEYWORDS, "api key"):
        end = 0
        while (at := lower.find(keyword, end)) >= 0:
            end = lower.find("\n", at)
            if end < 0:
                end = len(text)
            found.add((lower.rfind("\n", 0, at) + 1, end))
    return sorted(found)


def spans(text: str) -> list[tuple[int, int]]:
    """Return where each secret starts and ends."""
    found = []
    for start, end in _candidate_lines(text):
        for match in _pattern().finditer(text, start, end):
            group = match.lastindex or 0
            at = match.start(group)
            if group <= len(_SHAPES) or not (
                _NOT_A_VALUE.match(match[group])
                or _NOT_A_CREDENTIAL.search(text, max(start, at - 120), at)
            ):
                found.append(match.span(group))
    return found


def redact(text: str) -> str:
    """Return `text` without its secrets. Lines keep their numbers."""
    pieces, position = [], 0
    for start, end in spans(text):
        pieces += [text[position:start], REDACTED, "\n" * text.count("\n", start, end)]
        position = end
    return "".join(pieces) + text[position:]
