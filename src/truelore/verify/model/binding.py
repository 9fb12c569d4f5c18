"""The result of following a path of names through the code model."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from truelore.verify.model.modules import Module
from truelore.verify.model.source_files import Symbol


class Outcome(IntEnum):
    """Where a name has several readings, the greatest outcome counts."""

    FOREIGN = 0  # It is another project's, or an earlier step already failed.
    ABSENT = 1  # The thing that should have it was found and read in full, and lacks it.
    UNKNOWN = 2
    PASSED_ON = 3  # A function takes any keyword, probably for a library.
    FOUND = 4


class Binding(NamedTuple):
    outcome: Outcome
    symbols: Sequence[Symbol] = ()  # What was found; or, if absent, what lacks it.
    modules: Sequence[Module] = ()
    is_instance: bool = False
    is_partial: bool = False  # There may be more overloads than these.

    @property
    def place(self) -> str:
        files = [each.file.path for each in self.symbols]
        return next(iter(files or [(each.files or [each.base])[0] for each in self.modules]), "")


FOREIGN = Binding(Outcome.FOREIGN)
UNKNOWN = Binding(Outcome.UNKNOWN)


def found(symbols: Sequence[Symbol] = (), modules: Sequence[Module] = ()) -> Binding:
    return Binding(Outcome.FOUND, symbols, modules)


def best(bindings: Iterable[Binding]) -> Binding:
    """Join the readings that have the greatest outcome. With none, it is unknown."""
    every = list(bindings)
    outcome = max((each.outcome for each in every), default=Outcome.UNKNOWN)
    chosen = [each for each in every if each.outcome is outcome]
    return Binding(
        outcome,
        list(dict.fromkeys(symbol for each in chosen for symbol in each.symbols)),
        list(dict.fromkeys(module for each in chosen for module in each.modules)),
        any(each.is_instance for each in chosen),
        any(each.is_partial or each.outcome is Outcome.UNKNOWN for each in every),
    )
