"""Find values that have no label, in formats that exist to hold credentials."""

import re
from collections.abc import Iterator

from truelore.text.credentials import labels, values
from truelore.text.credentials.secret import Secret
from truelore.text.credentials.values import Strength

_PGPASS = re.compile(r"""(?<![^\s"'`])[\w.*-]++:(?:\d{4,5}|\*):[\w*-]++:[\w.@*-]++:([^\s"'`]+)""")
_ENTRY = re.compile(
    r"""
    ^[ \t]*+ (?![\#;]) (?:export\ )?
    (?: (?P<name>["']?[\w.@-]++["']?)
        (?: [ \t]*+[:=][ \t]*+ | \ /\  | (?:[ \t]++[\w.@-]++(?=[ \t]))? [ \t]++ ) )?
    ["']? (?P<value>[^\s"']++) ["']? ,? [ \t\r]*+$
    """,
    re.MULTILINE | re.VERBOSE,
)
_HASH = re.compile(
    r"^[\w.@-]++:((?:\$(?:apr1|2[aby]|[156y])\$|\{SHA\})(?:[\w./+=]++\$)*+[\w./+=]{22,})",
    re.MULTILINE,
)
_SECRET_DATA = re.compile(r"^(?:data|stringData):[ \r]*+\n((?:[ \t].*+\n?)++)", re.MULTILINE)


def find(text: str, is_credential_file: bool) -> Iterator[Secret]:
    needed = Strength.WORD if is_credential_file else Strength.NAME
    for match in _PGPASS.finditer(text):
        yield from values.judge(match[1], match.start(1), needed)
    if is_credential_file:
        yield from (Secret(*m.span(1), values.is_marked(m[1])) for m in _HASH.finditer(text))
        yield from _entries(text, 0, len(text))
    elif "kind: Secret" in text:
        start = 0
        for manifest in text.split("\n---"):
            if "kind: Secret" in manifest:
                for match in _SECRET_DATA.finditer(text, start, start + len(manifest)):
                    yield from _entries(text, *match.span(1))
            start += len(manifest) + len("\n---")


def _entries(text: str, start: int, end: int) -> Iterator[Secret]:
    """Yield each password that is alone on its line, or that follows any name but a fact's."""
    has_certificate = text.find("-----BEGIN", start, end) >= 0
    for match in _ENTRY.finditer(text, start, end):
        name, value, at = match["name"], match["value"], match.start("value")
        if name and labels.may_name_account(name):
            yield from values.judge(value, at, Strength.PASSWORD)
        elif not name and not has_certificate:
            yield from values.judge(value, at, Strength.NAME)
