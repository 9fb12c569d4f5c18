"""Find the password in `user:password@host`, with or without a scheme."""

import re
from collections.abc import Iterator

from truelore.text.credentials import anchors, values
from truelore.text.credentials.secret import Secret
from truelore.text.credentials.values import Strength

_REACH = 300
_URL = re.compile(r"://[^\s/:]{0,100}+:(?!\d+/)([^\s/]{3,200})\Z")
_TOKEN_AS_USER = re.compile(r"://([\w-]{20,200})(?::x-oauth-basic|:)?\Z")
# Go's drivers, rsync and Oracle's tools take no scheme.
_BARE = re.compile(r"""(?:^|[\s"'`=(]|thin:)(?!mailto)[\w.-]{2,40}+[:/]([^\s/:,"'`]{8,100})\Z""")
_HOST = re.compile(r"[\w\[(/${<][^\s@/\"'`,]{0,100}+(?!@)")


def find(text: str) -> Iterator[Secret]:
    previous = 0
    for at in anchors.offsets(text, "@"):
        if not _HOST.match(text, at + 1):
            continue
        before = text[max(previous, at - _REACH) : at]
        before, previous = before.rpartition(" ")[2].rpartition("\n")[2], at
        start = at - len(before)
        if match := _URL.search(before):
            yield from values.judge(match[1], start + match.start(1), Strength.NAME)
        elif match := _TOKEN_AS_USER.search(before):
            if "sentry" not in text[at : at + 60]:  # Its client keys are public.
                yield from values.judge(match[1], start + match.start(1), Strength.RANDOM)
        elif (match := _BARE.search(before)) and not text.startswith("@sha256:", at):
            yield from values.judge(match[1], start + match.start(1), Strength.PASSWORD)
