"""The kinds of claim. To add one, write a module of its name that sets `KIND`, and list it here."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from truelore.verify.kinds.base import Kind

# Text that fits several kinds goes to the first. The names are stored, so they must not change.
NAMES = tuple(
    """
    env route flag sample path dependency symbol config command link anchor value option term
    """.split()
)


@cache
def kind_named(name: str) -> "Kind":
    """Import the kind on first use: a search needs only the kinds of its hits' claims."""
    if name not in NAMES:
        raise KeyError(name)
    kind: Kind = import_module(f"{__package__}.{name}").KIND
    return kind


@cache
def all_kinds() -> "list[Kind]":
    return list(map(kind_named, NAMES))
