"""How much a check examined, and what it left out."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from truelore.core.formatting import pluralize

_MAX_PLACES = 3
_SKIPPED_AS = {"record": "record", "sample": "template", "unreadable": "unreadable file"}


class Coverage(NamedTuple):
    """Plain data, so that it can be cached as it is."""

    claims: int = 0  # How many got a verdict,
    unchecked_claims: int = 0  # and how many could not be decided.
    skipped_documents: Mapping[str, str] = {}  # The reason for each: record, sample or unreadable.
    dated_documents: Sequence[str] = ()  # Only their links can be broken.
    unread_documents: Mapping[str, str] = {}  # The format of each, which has no parser.
    unparsed_languages: Mapping[str, int] = {}  # The percentage of source files in each.

    @property
    def paths(self) -> list[str]:
        return [*self.skipped_documents, *self.dated_documents, *self.unread_documents]

    def plus(self, other: "Coverage") -> "Coverage":
        return Coverage(
            self.claims + other.claims,
            self.unchecked_claims + other.unchecked_claims,
            {**self.skipped_documents, **other.skipped_documents},
            [*self.dated_documents, *other.dated_documents],
            {**self.unread_documents, **other.unread_documents},
            {**self.unparsed_languages, **other.unparsed_languages},
        )

    def without(self, hidden: set[str]) -> "Coverage":
        """Return a copy that does not name the `hidden` documents."""
        return self._replace(
            skipped_documents={p: v for p, v in self.skipped_documents.items() if p not in hidden},
            dated_documents=[path for path in self.dated_documents if path not in hidden],
            unread_documents={p: v for p, v in self.unread_documents.items() if p not in hidden},
        )

    def as_json(self) -> dict[str, Any]:
        skipped, unread = self.skipped_documents.items(), self.unread_documents.items()
        languages = self.unparsed_languages.items()
        return self._asdict() | {
            "skipped_documents": [{"file": path, "reason": reason} for path, reason in skipped],
            "unread_documents": [{"file": path, "format": name} for path, name in unread],
            "unparsed_languages": [{"language": name, "percent": n} for name, n in languages],
        }

    def sentences(self) -> list[str]:
        """Say how many claims were checked, then name what was not, in five sentences at most."""
        rest = (
            f"; {self.unchecked_claims:,} more could not be decided"
            if self.unchecked_claims
            else ""
        )
        found = [f"Checked {pluralize(self.claims, 'claim')}{rest}."]
        if self.skipped_documents:
            nouns = {path: _SKIPPED_AS[reason] for path, reason in self.skipped_documents.items()}
            found.append(f"Skipped {_by_noun(nouns)}.")
        if self.dated_documents:
            nouns = dict.fromkeys(self.dated_documents, "dated document")
            found.append(f"Only links can be broken in {_by_noun(nouns)}.")
        if self.unread_documents:
            nouns = {path: f"{name} file" for path, name in self.unread_documents.items()}
            found.append(f"Cannot read {_by_noun(nouns)}.")
        if self.unparsed_languages:
            shares = ", ".join(f"{name} ({n}%)" for name, n in self.unparsed_languages.items())
            found.append(f"Source files with no grammar, searched only for words: {shares}.")
        return found


def _by_noun(nouns: Mapping[str, str]) -> str:
    groups: dict[str, list[str]] = {}
    for path, noun in nouns.items():
        groups.setdefault(noun, []).append(path)
    return "; ".join(f"{pluralize(len(p), noun)} ({_places(p)})" for noun, p in groups.items())


def _places(paths: Iterable[str]) -> str:
    """Name the folders that hold most of `paths`. A file that is alone in one is named itself."""
    folders: dict[str, list[str]] = {}
    for path in paths:
        folders.setdefault("/".join(path.split("/")[:-1][:2]) or path, []).append(path)
    largest = sorted(folders.values(), key=len, reverse=True)
    names = []
    for files in largest[:_MAX_PLACES]:
        folder = posixpath.commonpath(files)
        count = f"{len(files):,} " if len(largest) > 1 else ""
        names.append(f"{count}in {folder}/" if len(files) > 1 else files[0])
    rest = sum(map(len, largest[_MAX_PLACES:]))
    return ", ".join([*names, f"{rest:,} more"] if rest else names)
