"""Judge a value by itself: how much it looks like a credential, and whether it is an example."""

import binascii
import re
from enum import IntEnum

from truelore.text.credentials import randomness
from truelore.text.credentials.secret import Secret


class Strength(IntEnum):
    """The less a value's surroundings say, the more strength it needs."""

    NONE = 0  # A variable, a path, a call, a date or a hash.
    WORD = 1  # `swordfish`
    NAME = 2  # `blue-otter-7`, `73920418`
    MIXED = 3  # `hunter2hunter`
    PASSWORD = 4  # `Harbour2031!`, or a short random one.
    RANDOM = 5  # Sixteen or more random characters.


MAX_LENGTH = 200  # Only this much of a value is judged.

_NOT_A_LITERAL = re.compile(
    r"""
      [<\[{(/~.\\-] | \$[{(]? (?:[A-Z_][A-Z\d_]*|[a-z_][a-z\d_]*|[A-Za-z_]+\d?) (?![\w!@\#%^&*])
    | [%@&*!:\#] (?:[A-Za-z_.]+|[A-Z\d_]+) [%@]?$ | %\( | %%\w+%%$
    | \#[a-z_-]+\)?$ | \d{4}-\d\d-\d\d | [a-z-]+@v?\d+\.\d | (?:this|self|process|env|ENV)\. | AWS4-
    | .*? (?: \$\w{1,8}\$.{16} | \$[{(] | \{[{%] | [%\#]\{ | :// | :: | ->
      | \]\( | \{\w+\} | \$[A-Z_]{4,}$ )
    | [A-Za-z_][\w.]* (?: [(\[<{] (?:$|.*[)\]>}]$) | (?<=[a-z]{3})[(\[] )
    | [A-Za-z_]\w* (?:[?!]?\.[A-Za-z_][a-z_]\w*)+ !?$
    | [\w.+-]+ @ [\w-]+ (?:\.[\w-]+)* \.[a-z]{2,}$ | [\w.-]+\.[a-z]{2,5} (?::\d+)?$
    | (?:arn|urn|sha\d+|md5|vault|env|file|ref|op|kms): | [A-Za-z]:\\
    | v?\d+ (?:[-.:/T]\d+)+ (?:Z|[-+][a-z][\w.]*)?$ | \d+-?[a-z]+$
    | [A-Z][A-Z\d]* (?:_[A-Z\d]+)+=?$ | [A-Z]{2,10}-\d+$ | @[a-z\d-]+$ | (?:\d+(?:[dhm]|m?s))+$
    | [^:]*:[^:]*: | 0x[\da-f]{1,16}$ | ["']\$
    """,
    re.VERBOSE,
)
_PLAIN = re.compile(r"(?!\$\w{1,8}\$.{16})(?:\w{1,4}\.(?=\w{20}))?[\w!@#$%^&*+/=~-]+")
_CHOSEN = re.compile(
    r"[A-Za-z]{3}.*\d\d[\W_]?$|[A-Z][a-z]{3}.*[a-z][_-]?\d$|[A-Za-z]\d+[!@#$%^&*?]|[a-z][!@#$%^&*?]\w*\d"
)

_MARKED = re.compile(
    r"(?i:xample|xmpl|sample|dummy|placeholder|redacted|change[_-]?(?:me|it|this)|replace|xxxx"
    r"|(?:\b|_)(?:your|fake)|[_-]here\b|goes_?here)|\*{3}|\.\.\.|…|0{8}"
)
_SEQUENCE = re.compile(
    r"(?i)12345|23456|98765|abcde|qwert|asdf|abcd?123|1234?abc|a1b2c3|1a2b3c|deadbe|(.)\1{4}"
)
_GENERIC = re.compile(
    r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|api|access|auth|client|bearer|user(?:name)?"
    r"|admin|root|guest|test(?:ing)?|demo|dev|local|default|temp|my|some|the|an?|new|old|other|top"
    r"|super|very|strong|secure|long|random|not|so|is|this|value|string|foo|bar|baz|abc|def|xyz"
    r"|db|sql|database|postgres|redis|mongo|app|hello|world|none|null|true|false|enter|insert|s"
    r"|change|initial|updated?|first|second|another|actual|real|custom|plain|text|here)++"
)
_DESCRIPTION = re.compile(
    r"(?:my|the|some|test|an?(?=very|strong|secure)).*(?:pass|secret|token|key)"
)
_SSH_PUBLIC_KEYS = ("AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj")
_FROM_LEET = str.maketrans("013457@$", "oieastas")


def judge(value: str, start: int, needed: Strength) -> list[Secret]:
    """Return the secret, if the value at this offset is as strong as its surroundings require."""
    if len(value) < (4 if needed is Strength.WORD else 6):
        return []
    head = value[:MAX_LENGTH].replace("\\_", "_").replace("\\-", "-")
    found = strength(head)
    if found < needed:
        return []
    if is_example(head):
        return [Secret(start, start + len(value), True)] if found > Strength.NAME else []
    return [Secret(start, start + len(value), False)]


def trimmed(word: str) -> str:
    """Drop the punctuation after a value, but not an ellipsis or the bracket of a call."""
    return word if "..." in word or "(" in word or "[" in word else word.rstrip(".,:)]}>*_\\")


def strength(value: str) -> Strength:
    if not value.isascii() or value.startswith(_SSH_PUBLIC_KEYS):
        return Strength.NONE
    if " " in value:
        return _phrase_strength(value.split())
    is_random = randomness.is_random(value)
    # A generated value may start as a variable or a path does.
    is_generated = (
        is_random and _PLAIN.fullmatch(value) and value not in (value.upper(), value.lower())
    )
    if not is_generated and _NOT_A_LITERAL.match(value):
        return Strength.NONE
    if value.isdigit():
        return Strength.NAME
    if len(value) < 16 and ("=" in value.rstrip("=") or value.count("/") > 1):
        return Strength.NONE
    if is_random:
        if len(value) >= 16:
            return Strength.RANDOM
        return Strength.MIXED if may_be_id(value) else Strength.PASSWORD
    if "/" in value or ":" in value or "=" in value.rstrip("="):
        return Strength.NONE
    if len(value) < 8 or not any(map(str.isalpha, value)):
        return Strength.WORD
    return _chosen_strength(randomness.without_terms(value))


def _chosen_strength(value: str) -> Strength:
    """Judge a value that is made of words."""
    separators = sum(map(value.strip("-_").count, "-_."))
    if not any(map(str.isdigit, value)):
        has_symbol = any(character in "!@#$%^&*" for character in value)
        is_odd = not separators and randomness.oddness(value) >= 0.33
        return Strength.NAME if has_symbol or is_odd or value.count("-") >= 3 else Strength.WORD
    if _CHOSEN.search(value) and separators <= 2 and "." not in value:
        return Strength.PASSWORD
    return Strength.NAME if separators and value.islower() else Strength.MIXED


def _phrase_strength(words: list[str]) -> Strength:
    """Spaces mostly mean a sentence. A passphrase has no short words."""
    if len(words) >= 4 and all(len(word) == 4 and word.isalnum() for word in words):
        return Strength.MIXED
    is_plain = all(word.isalnum() and word.islower() and len(word) > 3 for word in words)
    is_passphrase = len(words) >= 4 and is_plain and not any(map(_GENERIC.fullmatch, words))
    return Strength.NAME if is_passphrase else Strength.NONE


def may_be_id(value: str) -> bool:
    """Say whether it is a UUID or hexadecimal, as ids, checksums and commits are."""
    return not value.lower().strip("0123456789abcdef-")


def is_marked(value: str) -> bool:
    """Say whether the value itself says that it is an example, or has a part left out."""
    return bool(_MARKED.search(value))


def is_example(value: str) -> bool:
    """Say whether it is marked, runs along the keyboard, or has only words such as `password`."""
    if is_marked(value) or _SEQUENCE.search(value) or len(set(value)) < 4:
        return True
    if decoded := _from_base64(value):
        if decoded.startswith("-----"):
            return "PRIVATE KEY" not in decoded or "-----END" in decoded[:80]
        password = decoded.strip().rpartition(":")[2]
        return is_example(password) or strength(password) <= Strength.WORD
    stem = value.lower().rstrip("0123456789!@#$%^&*?_-.")
    spellings = ("".join(filter(str.isalpha, each)) for each in (stem, stem.translate(_FROM_LEET)))
    return any(_GENERIC.fullmatch(each) or _DESCRIPTION.match(each) for each in spellings)


def _from_base64(value: str) -> str:
    """Return the text that the value encodes, or "" if it encodes none."""
    try:
        text = binascii.a2b_base64(value, strict_mode=True).decode("ascii")
    except ValueError:
        return ""
    return text if "".join(text.split()).isprintable() and not text.startswith("{") else ""
