"""The copies of a manual: one for each release or language. Paths alone tell them apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

_VERSION = re.compile(r"(?:v|version[-_]|release[-_])\d+(?:[._][\dx]+)*|\d{1,3}(?:\.[\dx]+)+", re.I)
_CURRENT = ("latest", "current", "stable")
_REGION = r"(?:[-_](?:[a-z]{2}|han[st]|419))?"
_LANGUAGE = re.compile(
    rf"(?:ar|bg|bn|cn|de|el|en|es|fa|fi|fr|he|hi|hu|ja|jp|ko|kr|nl|pl|pt|ro|ru|sv|th|tr|vi|zh)"
    rf"{_REGION}|(?:ca|cs|da|hr|id|it|nb|no|uk)(?:[-_][a-z]{{2}})",
    re.I,
)
# Each is a language only beside another language: `it/` and `hr/` are departments too.
_AMBIGUOUS = frozenset("ca cs da hr id it nb no uk".split())
_CONTAINERS = frozenset("i18n l10n locale locales translations versions".split())
_SUFFIX = re.compile(r"(.+?)[._-]([a-z]{2}(?:[-_][a-z]{2,4})?)(\.\w+)", re.I)


class Edition(NamedTuple):
    page: str  # The path without its version and language.
    version: tuple[int, ...] = ()  # Empty for the current one.
    language: str = ""  # Empty for English, or where the path does not say.
    root: str = ""  # What the pages of this edition have in common.


def of_paths(paths: Collection[str]) -> dict[str, Edition]:
    beside_language = {
        place for path in paths for place, name in _names(path) if _LANGUAGE.fullmatch(name)
    }
    return {path: _edition(path, beside_language) for path in paths}


def _names(path: str) -> Iterator[tuple[str, str]]:
    """Yield each folder of a path, then the last part of the file's stem, with what precedes it."""
    *folders, name = path.split("/")
    place = ""
    for folder in folders:
        yield place, folder
        place += folder + "/"
    if suffix := _SUFFIX.fullmatch(name):
        yield f"{place}{suffix[1]}.", suffix[2]


def _edition(path: str, beside_language: Collection[str]) -> Edition:
    kept, found = [], Edition("")
    name = path.rpartition("/")[2]
    for place, part in _names(path):
        is_folder = not place.endswith(".")
        is_ambiguous = part.lower() in _AMBIGUOUS
        if _LANGUAGE.fullmatch(part) or (is_ambiguous and place in beside_language):
            language = "" if part.lower().startswith("en") else part.lower()
            found = found._replace(language=language, root=place + part)
            name = name if is_folder else _SUFFIX.sub(r"\1\3", name)
        elif is_folder and _VERSION.fullmatch(part):
            version = tuple(map(int, re.findall(r"\d{1,9}", part)))
            found = found._replace(version=version, root=place + part)
        elif is_folder and part not in _CURRENT and part not in _CONTAINERS:
            kept.append(part.removeprefix("versioned_"))
    return found._replace(page="/".join([*kept, name]))


def copies(paths: Collection[str]) -> set[str]:
    """Return the pages of old releases and the translations, where the project has the original.

    An edition counts whole, once half of its pages have such an original.
    """
    editions = of_paths(paths)
    by_page: dict[str, list[str]] = defaultdict(list)
    for path, edition in editions.items():
        by_page[edition.page].append(path)

    def preference(path: str) -> tuple[str, bool, list[int]]:
        """The least is the original: in English, and without a version or with the highest."""
        edition = editions[path]
        return edition.language, bool(edition.version), [-part for part in edition.version]

    found: set[str] = set()
    for same in by_page.values():
        best = min(map(preference, same))
        found.update(path for path in same if preference(path) > best)
    sizes = Counter(edition.root for edition in editions.values())
    copied = Counter(editions[path].root for path in found)
    stale = {root for root, count in copied.items() if root and 2 * count >= sizes[root]}
    return {path for path, edition in editions.items() if edition.root in stale}
