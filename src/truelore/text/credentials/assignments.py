"""Find the value that directly follows a label, in any syntax."""

import re

from truelore.text.credentials import values
from truelore.text.credentials.labels import Kind, Label
from truelore.text.credentials.secret import Secret
from truelore.text.credentials.values import Strength

_REACH = 200
_LONG = 60  # A value this long may go on, even on the next lines.
# What any syntax puts between a label and its value: punctuation, tags and a few fixed words.
_SEPARATOR = re.compile(
    r"""
    (?: ["']? (?:\ (?!value|content)[\w:]{1,20}=(?:"[^"\n]{0,99}"|'[^'\n]{0,99}')){1,4} > )?
    (?: \ \([^()\n]{1,40}\)(?=[*_ ]*[:=|]) | [ \t]++ | :- | <- | [-–—=]+> | [-–—](?=[ \t])
      | =\{(?=[^\s{}]{8,99}\};) | \?[?=] | \\?["'`] | \*++ | _++(?![^\W_]) | \[\d{0,3}\]
      | [:=：|,>()\]→は为是“”‘’「]
      | </[\w:-]{1,30}> | <(?:td|dd|code|b|strong|string|value|kbd|br\ ?/?)> | <!\[CDATA\[
      | (?i:is|by|or|as|value|content|string|&?str|text|bearer|basic|token|base64)(?=[ :="'`])
      | [bNr@](?=["'])
    ){0,24}+
    """,
    re.VERBOSE,
)
# The value is in a field beside the one that has the label, or alone on a later line.
_SIBLING = re.compile(
    r"""
    (?: [^\n}]{0,8}\n (?: [ \t]{0,80}(?:type|description|sensitive)\b.{0,99}\n ){0,3} [ \t]{0,80} )?
    (?: ["']?(?:\w{0,12}[Vv]alue|default)["']?[ \t]{0,40}[:=][ \t]{0,40}["']?
      | <(?:[\w-]{0,20}value|string|td|dd)> | --(?:body|value)[ =]["']? )
    """,
    re.VERBOSE,
)
_LATER_LINE = re.compile(
    r"""
    [-\\\r]{0,2}\n \s{0,80}+ (?:(?:```|~~~)\w{0,20}\s{1,80}+)? (?::\ {1,9})? ["'`*]{0,3}+
    (?=[^\s:]{6,4000}+[ \t\\]{0,9}(?:[\r\n]|\Z))
    """,
    re.VERBOSE,
)
_BARE = r"""(?:[A-Za-z\d!#$%()*+./:=>?@\[\]^_{}~-]|\\[_*-]|&(?![a-z][A-Za-z_-]{0,30}=|amp;))"""
_VALUE = re.compile(_BARE + "{1,200}+")
_REST_OF_VALUE = re.compile(_BARE + r"*+(?:\r?\n[ \t]*+[A-Za-z\d+/]{16,}+=*(?!\S))*+")
_NAME = re.compile(r"[a-z]+(?:[-_][a-z\d]+)+")

NEEDED = {
    Kind.PASSWORD: Strength.NAME,
    Kind.TOKEN: Strength.MIXED,
    Kind.KEY: Strength.RANDOM,
    Kind.LOGIN: Strength.RANDOM,
}


def value_after(text: str, label: Label, is_credential_file: bool) -> list[Secret]:
    if label.kind is Kind.USER:
        return []
    match = _SEPARATOR.match(text, label.end, label.end + _REACH)
    start = match.end() if match else label.end
    if further := _SIBLING.match(text, start) or _LATER_LINE.match(text, start):
        start = further.end()
    if start == label.end or len(value := _value_at(text, start)) < 4:
        return []
    needed = _needed(text, label, text[label.end : start], is_credential_file)
    found = judge(label, value, start, needed) if needed else []
    if found and len(value) >= _LONG and (rest := _REST_OF_VALUE.match(text, start)):
        found[0].end = max(found[0].end, start + len(values.trimmed(rest[0])))
    return found


def judge(label: Label, value: str, start: int, needed: Strength) -> list[Secret]:
    """`primary-500` or `tls-2024` may be a password, but as a token or a secret it is a name."""
    if label.kind is Kind.TOKEN and _NAME.fullmatch(value) and not label.name.isupper():
        needed = Strength.RANDOM
    is_plain_key = label.kind is Kind.KEY and label.name.lower() in ("key", "keys")
    is_id = values.may_be_id(value) or len(value) < 24
    if is_plain_key and is_id and not label.lead.endswith(("?", "&")):
        return []  # That of a map, a record or a stored object.
    return values.judge(value, start, needed)


def _needed(text: str, label: Label, separator: str, is_credential_file: bool) -> Strength | None:
    """A space alone says little, unless it follows an option or a setting's name."""
    name = label.name
    is_explicit = any(sign in separator for sign in ":=：>|\"'") or "_" in name or name[0] == "-"
    if label.kind is Kind.PASSWORD:
        if "," in separator or (name.lower() in ("pass", "pin") and not is_explicit):
            return Strength.PASSWORD  # The next item of a list, or a verb's object.
        is_netrc = "machine " in text[max(0, label.start - _REACH) : label.start]
        if is_credential_file and (is_explicit or is_netrc):
            return Strength.WORD
        return Strength.NAME if is_explicit or name.isupper() else Strength.MIXED
    if is_explicit:
        return Strength.PASSWORD if "cred" in name.lower() else NEEDED[label.kind]
    if label.kind is Kind.TOKEN or name == "AUTH":
        return Strength.PASSWORD
    return Strength.RANDOM if name.lower() in ("basic", "login") else None


def _value_at(text: str, start: int) -> str:
    if (quote := text[start - 1]) in "\"'`":
        quoted, is_closed, _ = text[start : start + values.MAX_LENGTH].partition(quote)
        if is_closed and "\n" not in quoted and not (";" in quoted and "=" in quoted):
            return quoted.rstrip("\\")
    match = _VALUE.match(text, start)
    return values.trimmed(match[0]) if match else ""
