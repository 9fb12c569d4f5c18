"""Show how two versions differ, without secrets or retracted text."""

from collections.abc import Mapping
from difflib import unified_diff

from truelore.core.encoding import decode_loosely
from truelore.project import tombstones
from truelore.project.project import Project
from truelore.sync.merge.files import text_of
from truelore.sync.repo.objects import ObjectStore
from truelore.text import secrets

_MAX_LINES = 200


def preview(project: Project, objects: ObjectStore, path: str, sides: Mapping[str, str]) -> str:
    """Return an indented diff of two versions, given by their labels; "" if one is not text."""
    contents = [objects.read(version) or b"" for version in sides.values()]
    if not all(map(text_of, contents)):
        return ""
    retracted = tombstones.load(project)
    texts = (
        retracted.without_retracted(secrets.redact(decode_loosely(each), path)) for each in contents
    )
    (before, after), (old_label, new_label) = map(str.splitlines, texts), sides
    rows = list(unified_diff(before, after, old_label, new_label, n=2, lineterm=""))
    return "\n".join(f"    {row}" for row in rows[:_MAX_LINES]) or "Only hidden text differs."
