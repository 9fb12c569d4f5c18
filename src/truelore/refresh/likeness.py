"""Documents that say the same."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import TypeVar

Key = TypeVar("Key")


def signature(text: str) -> bytes:
    return blake2b(" ".join(text.lower().split()).encode(), digest_size=16).digest()


def groups(signatures: Mapping[Key, bytes]) -> list[list[Key]]:
    """Return the keys of documents that may be duplicates, two or more to a group."""
    alike: dict[bytes, list[Key]] = {}
    for key, mark in signatures.items():
        alike.setdefault(mark, []).append(key)
    return [keys for keys in alike.values() if len(keys) > 1]


def adds_nothing(copy: str, original: str) -> bool:
    return copy.lower().split() == original.lower().split()
