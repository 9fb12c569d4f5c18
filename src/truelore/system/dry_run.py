"""The mode in which a command leaves every file as it is, caches included.

A command skips its own writes. This is for those that happen on the way, far below it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_VARIABLE = "_TRUELORE_DRY_RUN"  # In the environment, so that helper processes inherit it.
_WITHOUT_CACHES = "without caches"


def is_active() -> bool:
    return _VARIABLE in os.environ


@contextmanager
def active() -> Iterator[None]:
    os.environ[_VARIABLE] = "1"
    try:
        yield
    finally:
        os.environ.pop(_VARIABLE, None)


def ignore_caches() -> None:
    """Go on without the stored caches, as a damaged one cannot be deleted."""
    os.environ[_VARIABLE] = _WITHOUT_CACHES


def ignores_caches() -> bool:
    return os.environ.get(_VARIABLE) == _WITHOUT_CACHES


def may_write(folder: str) -> bool:
    return not is_active() and os.access(folder, os.W_OK)
