"""The trailer on each commit of sync's exchange branch. Anyone can push one, so it is validated."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from truelore.system.cache import digest

DEFAULT_BRANCH = "truelore/knowledge"
FORMAT_VERSION = 1
SHORT = 12
LOCAL_TRAILER = "Truelore-Sync: 1"  # It ends sync's commits on a working branch.
TRAILER = "Truelore-Note: "


class Note(NamedTuple):
    branch: str = ""  # Where the change was made.
    claims: Sequence[str] = ()  # The new claims that held there, by `claim_id`.
    sent: Mapping[str, Sequence[str]] = {}  # The versions that were merged into each file.
    default: str = ""  # The commit of the default branch whose changes these files have.
    covers: Sequence[str] = ()  # The commits of a deleted branch that this one replaces whole.
    resent: Sequence[str] = ()  # Ids of its author's own changes there, which it sends again.
    restores: Mapping[str, Sequence[str]] = {}  # Ids of the changes there that each file takes in.
    awaited: Mapping[str, Sequence[str]] = {}  # Marks for the lines that it leaves out of each.
    moved: Mapping[str, Sequence[str]] = {}  # A new name, if the contents do not show it.
    is_birth: bool = False  # It is the first commit of the branch.
    is_catching_up: bool = False  # It only copies what the default branch has.
    is_revert: bool = False  # Worked out for a commit on the default branch, and never sent.

    def fields(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value}

    def trailer(self) -> str:
        text = json.dumps({"version": FORMAT_VERSION} | self.fields(), separators=(",", ":"))
        return TRAILER + text


def _is_string_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def note_from(fields: Mapping[str, Any]) -> Note:
    """Return a note of those fields that have the right type."""

    def fits(value: object, default: object) -> bool:
        if isinstance(default, dict):
            return isinstance(value, dict) and all(map(_is_string_list, value.values()))
        return (
            _is_string_list(value) if isinstance(default, tuple) else type(value) is type(default)
        )

    defaults = Note._field_defaults
    return Note(**{k: v for k, v in fields.items() if k in defaults and fits(v, defaults[k])})


def note_in(message: str) -> Note:
    _, found, text = message.rpartition(f"\n{TRAILER}")
    try:
        fields = json.loads(text.partition("\n")[0]) if found else None
    except (ValueError, RecursionError):
        fields = None
    return note_from(fields) if isinstance(fields, dict) else Note()


def claim_id(document: str, text: str) -> str:
    """Return a short hash of a claim. An empty `text` means every claim of the document."""
    return digest(os.fsencode(f"{document}\0{text}"))[:SHORT]
