"""Find the notes, and tell which of them have not been read in their present form."""

import os
import re
from collections.abc import Iterator
from datetime import date
from fnmatch import fnmatchcase

from truelore.core import dates
from truelore.core.errors import TrueloreError
from truelore.documents.document import Document
from truelore.project import paths
from truelore.project.distill_config import DistillConfig

MAX_NOTES = 50_000
_INSTRUCTIONS = ("agents.md", "claude.md", "gemini.md", "claude.local.md")
_DATE_PARTS = {
    "YYYY|%Y": r"(?P<year>\d{4})",
    "YY|%y": r"(?P<year>\d\d)",
    "MM|%m": r"(?P<month>\d\d?)",
    "DD|%d": r"(?P<day>\d\d?)",
}
_ANY_DATE = re.compile(
    r"(?<!\d)(?P<year>(?:19|20)\d\d)[-_./年]?(?P<month>\d\d)[-_./月]?(?P<day>\d\d)"
)


def find(root: str, loop: DistillConfig) -> list[str]:
    """Return the notes' names. Hidden folders are left out, and so is all that `distill` writes."""
    source = paths.path_of(root, loop.directory)
    if not os.path.exists(source):
        raise TrueloreError(
            f"{loop.directory}: no such folder of notes. Name one with --source, "
            "or run `truelore distill --setup`."
        )
    written = (loop.knowledge_base, loop.archive, loop.claude_md)
    own = {os.path.realpath(paths.path_of(root, name)) for name in written}
    found = []
    for path in [source] if os.path.isfile(source) else _matching(source, loop.pattern):
        # A link in a cloned folder must not send a file from elsewhere to a judge.
        target = os.path.realpath(path)
        strays = os.path.islink(path) and not target.startswith(
            (os.path.realpath(source), root + os.sep)
        )
        if target not in own and not strays and os.path.isfile(path):
            found.append(paths.name_of(root, path))
        if len(found) > MAX_NOTES:
            raise TrueloreError(
                f"{loop.directory} has over {MAX_NOTES:,} notes. Name a smaller folder."
            )
    return found


def _matching(source: str, pattern: str) -> Iterator[str]:
    pattern = pattern.lower().removeprefix("./").replace("**/", "*")
    for folder, folders, names in os.walk(source):
        folders[:] = sorted(n for n in folders if not n.startswith(".") and n != "node_modules")
        for name in sorted(names):
            path = os.path.join(folder, name)
            spelt = os.path.relpath(path, source).replace(os.sep, "/") if "/" in pattern else name
            if fnmatchcase(spelt.lower(), pattern) and name.lower() not in _INSTRUCTIONS:
                yield path


def has_a_keyword(note: Document, loop: DistillConfig) -> bool:
    text = note.text.casefold() if loop.search_keywords else ""
    return not loop.search_keywords or any(word.casefold() in text for word in loop.search_keywords)


def date_of(note: Document, loop: DistillConfig) -> date | None:
    """A note's date goes into its entries' citations. A note without one is read all the same."""
    field = "date" if loop.date_field == "filename" else loop.date_field.lower()
    declared = dates.parse(note.front_matter.get(field) or note.front_matter.get("date"))
    if declared and loop.date_field != "filename":
        return declared
    for pattern in filter(None, (_pattern(loop.date_format), _ANY_DATE)):
        for match in pattern.finditer(note.path):
            year = int(match["year"]) + 2000 * (len(match["year"]) == 2)
            if day := dates.valid(year, int(match["month"]), int(match["day"])):
                return day
    return declared


def _pattern(date_format: str) -> re.Pattern[str] | None:
    pattern = re.escape(date_format.strip("*")).replace(r"\*", "[^/]*?")
    for token, part in _DATE_PARTS.items():
        pattern = re.sub(token, part.replace("\\", r"\\"), pattern, count=1)
    names = sorted(re.findall(r"\(\?P<(\w+)>", pattern))
    return re.compile(rf"(?<!\d){pattern}") if names == ["day", "month", "year"] else None
