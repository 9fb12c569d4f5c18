"""Find private keys in PEM, OpenSSH, OpenPGP and PuTTY form."""

import re
from collections.abc import Iterator

from truelore.text.credentials.secret import Secret

_KEY = re.compile(
    r"----[- ]BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-{4,5}"
    r"(?P<body>(?s:.*?))(?:----[- ]END [A-Z\d ]{0,50}-{4,5}|\Z)"
    r"|Private-Lines: \d+(?P<putty>(?:\s+[A-Za-z\d+/=]{16,})+)"
)
# The key's own text comes first, after any headers. In JSON, line ends are escaped.
_MATERIAL = re.compile(r"""(?:[\s"'>#+,]|\\[nr]|[A-Z][\w-]+: .*)*+[A-Za-z\d+/]{16}""")
_LEFT_OUT = re.compile(r"\.\.\.|…|(?i:x{8})|0123456789")


def find(text: str) -> Iterator[Secret]:
    for match in _KEY.finditer(text):
        # Prose may name the first line of a key, or show one with its middle left out.
        body = (match["body"] or match["putty"] or "")[:4000]
        is_whole = "EXAMPLE" not in body and not _LEFT_OUT.search(body[:300])
        yield Secret(*match.span(), is_example=not (is_whole and _MATERIAL.search(body[:300])))
