"""Git's conflict markers."""

import re

from truelore.sync.repo.objects import ObjectStore

_OPENING = b"<<<<<<< "
_CONFLICT = re.compile(rb"(?ms)^<{7,} .*?^={7,}\r?$.*?^>{7,} [^\n]*\n?")
_LINE = re.compile(rb"(?m)^(?:<{7,}|>{7,}|\|{7,}) .*(?:\n|\Z)")


def are_new(objects: ObjectStore, version: str, before: str) -> bool:
    """Say whether `version` adds markers. Those in a code block are taken for an example."""
    data = objects.read(version) or b""
    if (found := data.find(_OPENING)) < 0 or _OPENING in (objects.read(before) or b""):
        return False
    start = data.rfind(b"\n", 0, found) + 1
    return data.count(b"```", 0, start) % 2 == 0 and bool(_CONFLICT.match(data, start))


def removed(objects: ObjectStore, version: str, before: str) -> str:
    """Return a version that git made with the lines of both sides, and without the markers.

    Where a rename meets a new file, git can commit markers and report no conflict.
    """
    if not are_new(objects, version, before):
        return version
    data = _CONFLICT.sub(lambda each: without_markers(each[0]), objects.read(version) or b"")
    return objects.add(data, version)


def without_markers(conflict: bytes) -> bytes:
    """Only one line of `=` is git's. Others underline a title, and are mostly as long as it."""
    lines = conflict.splitlines(keepends=True)
    separator = b"=" * lines[0].index(b" ")
    places = [index for index, line in enumerate(lines) if line.rstrip() == separator]
    if places:
        del lines[min(places, key=lambda index: len(lines[index - 1].rstrip()) == len(separator))]
    return _LINE.sub(b"", b"".join(lines))
