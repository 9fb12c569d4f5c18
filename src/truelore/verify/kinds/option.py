"""A listed name that has left its set: an enum, a union, a registry, or a schema of settings.

The other names of the list, which are in the claim's `folder`, show which set is meant. So an
everyday word can be checked, and a namesake elsewhere excuses nothing.
"""

from collections.abc import Iterator, Sequence

from truelore.core.findings import Claim
from truelore.verify.claims import lists
from truelore.verify.claims.page import Part
from truelore.verify.claims.reference import Reference, is_particular
from truelore.verify.code import usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import extension, folder_of
from truelore.verify.code.tree import Tree
from truelore.verify.code_names import survival
from truelore.verify.evidence import Proof, Removal, Rename
from truelore.verify.filters import external_names
from truelore.verify.history.history import History
from truelore.verify.kinds.base import UNKNOWN, Kind, Resolution, Status
from truelore.verify.kinds.config import IN_SAMPLE
from truelore.verify.model import member_sets, source_files

_MAX_NAMES = 16  # A longer list is compared in parts.
_SHELL = ("sh", "bash", "zsh")


def _others(claim: Claim) -> list[str]:
    return [name for name in claim.folder.split() if name != claim.name]


def _sources(checkout: Checkout, document: str, claim: Claim) -> list[tuple[str, frozenset[str]]]:
    return member_sets.sources(checkout, folder_of(document), tuple(claim.folder.split()))


def _least(checkout: Checkout, claim: Claim) -> int:
    """Return how many of the other names a set must have."""
    if is_particular(claim.name) and not usages.live_use(checkout, claim.name):
        return 1
    return max(2, len(_others(claim)) // 2)


class OptionKind(Kind):
    needs_source = True
    is_bound = True
    renames_every_use = True
    may_be_borrowed = True

    def in_page(self, parts: Sequence[Part]) -> Iterator[tuple[Part, Reference]]:
        for sort, items in lists.groups(parts):
            for item in items if sort == "key" else ():
                name = item.name.rpartition(".")[2]
                if is_particular(name) and not name.isupper():
                    offset = item.offset + len(item.text) - len(name)
                    yield item.part, Reference("config", name, name, offset, IN_SAMPLE, weak=True)
            count = -(-len(items) // _MAX_NAMES)
            for index in range(count):
                chunk = items[len(items) * index // count : len(items) * (index + 1) // count]
                names = dict.fromkeys(item.name for item in chunk)
                for item in chunk if len(names) > 1 else ():
                    found = Reference(
                        "option", item.text, item.name, item.offset, sort, " ".join(names), True
                    )
                    yield item.part, found

    def names_checked(self, claim: Claim) -> list[str]:
        return []

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        sources = _sources(checkout, document, claim)
        unit, held = next((each for each in sources if claim.name in each[1]), None) or next(
            iter(sources), ("", ())
        )
        if len(held) - (claim.name in held) < _least(checkout, claim):
            return UNKNOWN
        place = member_sets.files_of(checkout, unit)[0]
        return Resolution(Status.FOUND if claim.name in held else Status.MISSING, place)

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        least = min(2, _least(checkout, claim))
        for unit, held in _sources(checkout, document, claim):
            for path in (
                member_sets.files_of(tree, unit) if len(held) >= _least(checkout, claim) else ()
            ):
                if claim.detail == "key" and extension(path) in _SHELL:
                    continue  # Keys in a script are those of a file that it writes for some tool.
                if member_sets.lists(tree, path, claim.name, sorted(held), least):
                    return Proof(path, "config" if claim.detail == "key" else "option")
        return None

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        """It is if the same commit gave the name to another file, and so only moved it."""
        if external_names.is_standard_variable(claim.name):
            return True
        if external_names.was_left_to_its_library(history, claim.name, removal):
            return True
        if is_particular(claim.name) and survival.arrives_as_data(history.checkout, claim.name):
            return True
        if (
            is_particular(claim.name)
            and claim.name.replace("-", "_") in history.checkout.names.stems
            and usages.live_use(history.checkout, claim.name)
        ):
            return True  # It has a file of its own now.
        file = source_files.source_file(history.tree(removal.step - 1), removal.proof.place)
        was_function = file and any(each.kind == "function" for each in file.named(claim.name))
        if was_function and source_files.declared(history.checkout, claim.name):
            return True  # The methods of one type may be spread over many files.
        before, after = history.tree(removal.step - 1), history.tree(removal.step)
        return self.context(claim).says("foreign") or any(
            member_sets.count_in(after, path, claim.name)
            > member_sets.count_in(before, path, claim.name)
            and member_sets.count_in(history.checkout, path, claim.name)
            for path in history.changed(removal.step)[:200]
            if extension(path) == extension(removal.proof.place) != "tf"
        )

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        from truelore.verify.history import symbol_renames

        place = removal.proof.place

        def holds(name: str) -> bool:
            return bool(member_sets.count_in(history.checkout, place, name))

        new = symbol_renames.substitution(
            history, place, removal.step, claim.name, r"[\w-]+", holds
        )
        if not new:
            return None
        text = new.name.replace("_", "\\_") if "\\" in claim.text else new.name
        return Rename(
            f"renamed to {new.name}", text, new.certain and new.name not in claim.folder.split()
        )

    def rests_on(self, checkout: Checkout, document: str, claim: Claim) -> list[str]:
        units = (unit for unit, _ in _sources(checkout, document, claim))
        return [path for unit in units for path in member_sets.files_of(checkout, unit)]

    def is_definite(self, claim: Claim) -> bool:
        return False


KIND = OptionKind()
