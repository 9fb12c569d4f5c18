"""Code that left for another repository, where its names may still exist."""

import re

from truelore.core.findings import Claim
from truelore.verify.code import declared_dependencies
from truelore.verify.code.filetypes import enclosing_folders, folder_of, join
from truelore.verify.evidence import Removal
from truelore.verify.history.history import History
from truelore.verify.languages import registry

_MOVED = r"\b(?:mov|migrat|extract|transfer|split)(?:e|ed|es|ing|ting)?\b"
_MOVED_OUT = (
    rf"{_MOVED}.*\b(?:outside of|out of (?:the |this )?(?:repo|tree)|to .*\brepo(?:sitory)?\b)"
)
_ADOPTED = rf"{_MOVED}|\b(?:shared|adopt\w*|upstream\w*)\b"
_NEARBY_LINES = 5


def has_moved_out(history: History, document: str, claim: Claim, removal: Removal) -> bool:
    """Say whether the removing commit's message tells of a move to another repository."""
    commit = history.commit_id(removal.step)
    if not commit:
        return False
    message = history.message(commit)[:500].lower()
    subject = message.partition("\n")[0]
    if re.search(_MOVED, message) and _removed_a_package(history, removal):
        return True
    folder = folder_of(removal.proof.place)
    if re.search(_MOVED_OUT, subject) and not history.checkout.is_folder(folder):
        return True
    if _added_a_library(history, removal, subject):
        return True
    is_adopted = bool(re.search(_ADOPTED, subject))
    return is_adopted and _names_its_library(history, document, claim, subject)


def _added_a_library(history: History, removal: Removal, subject: str) -> bool:
    """Say whether the commit added a dependency that its subject names, which may have the name."""
    names = re.findall(r"@[\w-]+/[\w-]+|[\w-]{4,}", subject)
    words = set(map(declared_dependencies.normal_name, names))
    for path in filter(declared_dependencies.is_manifest, history.changed(removal.step)):
        before, after = (
            declared_dependencies.dependencies(history.tree(step), path).keys()
            for step in (removal.step - 1, removal.step)
        )
        if (
            before
            and removal.proof.kind in ("symbol", "flag")
            and not words.isdisjoint(after - before)
        ):
            return True
    return False


def _removed_a_package(history: History, removal: Removal) -> bool:
    changed = set(history.changed(removal.step))
    paths = (
        join(f, name)
        for f in enclosing_folders(removal.proof.place)
        for name in registry.package_files()
    )
    return any(path in changed and not history.version(path, removal.step) for path in paths)


def _names_its_library(history: History, document: str, claim: Claim, subject: str) -> bool:
    """Say whether the commit, and the text around the claim, both name one of the dependencies."""
    lines = history.checkout.text(document).lower().split("\n")
    nearby = " ".join(lines[max(0, claim.line - 1 - _NEARBY_LINES) : claim.line + _NEARBY_LINES])
    shared = set(re.findall(r"[\w-]{4,}", subject)).intersection(re.findall(r"[\w-]{4,}", nearby))
    return any(declared_dependencies.is_declared(history.checkout, word) for word in shared)
