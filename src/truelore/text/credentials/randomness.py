"""Tell generated strings from names and words, by the pairs of characters in them."""

import re
from itertools import pairwise

# Each letter, and the letters that often follow it in English words and in identifiers.
_FOLLOWERS = """
    a:bcdfgiklmnprstuvwxy b:aeilorsuy c:acehiklorstuy d:abdeilmorsu e:abcdefgilmnpqrstvwxy
    f:aefilortuy g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:aeosu k:aeinsu l:adeilostuy
    m:abeimopsuy n:acdefgiknostuvy o:abcdfgiklmnoprstuvwx p:aehiloprstu q:lu
    r:acdegikmnorstuvy s:acehikloprstuwy t:acehiloprstuy u:abcdegilmnprst v:aeio w:aehinors
    x:aeipt y:emnops z:aeio
"""
_USUAL = frozenset(entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:])
_HEX = re.compile(r"[\da-f-]{12,}|[\dA-F-]{12,}")
_SEPARATORS = "-_./:"
# The digits in these belong to a name.
_TERMS = re.compile(
    r"(?i)(?:sha|aes|rsa|hs|rs|es|base|b|utf|u?int|x|ed|pkcs|tls|win|arm|amd|fips)"
    r"[-#]?(?:8|11|12|16|32|64|86|128|140|256|384|509|512|2048|4096|25519)(?!\d)"
    r"|(?:curve|rfc|iso|cve|cwe|covid|sp)-?\d[\d-]*+"
    r"|(?:oauth|argon|pbkdf|fido|http|ec|sha|ipv|md|log|psycopg|sqlite|saml|auth|wpa)\d(?!\d)"
    r"|(?<![a-z])(?:s3|k8s|2fa|1password|i18n|postgresql|v\d(?:alpha\d|beta\d)?)(?![a-z\d])"
)


def without_terms(value: str) -> str:
    """Remove technical terms such as `sha256`."""
    return _TERMS.sub("", value)


def oddness(value: str) -> float:
    """Return the share of pairs that a word or number would not have: about 0.7 if random."""
    odd, total = 0, 0
    for first, second in pairwise(value):
        if first.isalnum() and second.isalnum():
            total += 1
            if first.isdigit() and second.isdigit():
                continue
            if (first + second).lower() not in _USUAL or (first.islower() and second.isupper()):
                odd += 1
    return odd / total if total >= 5 else 0


def is_random(value: str) -> bool:
    if len(value) < 8:
        return False
    if _HEX.fullmatch(value):
        return True
    is_one_case = value.islower() or value.isupper()
    if is_one_case and sum(map(value.count, _SEPARATORS)) * 7 > len(value):
        return False  # A name made of abbreviations.
    return oddness(without_terms(value[:80])) >= (0.45 if len(value) < 20 else 0.36)
