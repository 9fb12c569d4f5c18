"""Git's conflict markers."""

import re

from truelore.sync.repo.objects import Contents

_OPENING = b"<<<<<<< "
_CONFLICT = re.compile(rb"(?ms)^<{7,} .*?^={7,}\r?$.*?^>{7,} [^\n]*\n?")
_LINE = re.compile(rb"(?m)^(?:(?:<{7,}|>{7,}|\|{7,}) .*|={7,}\r?)(?:\n|\Z)")


def are_new(contents: Contents, version: str, before: str) -> bool:
    """A page about merging may show them, inside a code block."""
    data = contents.read(version) or b""
    if (found := data.find(_OPENING)) < 0 or _OPENING in (contents.read(before) or b""):
        return False
    start = data.rfind(b"\n", 0, found) + 1
    return data.count(b"```", 0, start) % 2 == 0 and bool(_CONFLICT.match(data, start))


def removed(contents: Contents, version: str, before: str) -> str:
    """Return a version that git made with the lines of both sides, and without the markers.

    Where a rename meets a new file, git can commit markers and report no conflict.
    """
    if not are_new(contents, version, before):
        return version
    data = _CONFLICT.sub(lambda each: _LINE.sub(b"", each[0]), contents.read(version) or b"")
    return contents.add(data, version)
