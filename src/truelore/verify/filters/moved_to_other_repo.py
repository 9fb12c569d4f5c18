"""Code that left for another repository, where its names may well live on."""

import re

from truelore.core.findings import Claim
from truelore.verify.code import manifests
from truelore.verify.code.filetypes import enclosing_folders, folder_of, join
from truelore.verify.history.history import History
from truelore.verify.kinds.base import Removal
from truelore.verify.languages import registry

_MOVED = r"\b(?:mov|migrat|extract|transfer|split)(?:e|ed|es|ing|ting)?\b"
_MOVED_OUT = (
    rf"{_MOVED}.*\b(?:outside of|out of (?:the |this )?(?:repo|tree)|to .*\brepo(?:sitory)?\b)"
)
_TAKEN_UP = rf"{_MOVED}|\b(?:shared|adopt\w*|upstream\w*)\b"
_NEARBY_LINES = 5


def lives_on(history: History, document: str, claim: Claim, loss: Removal) -> bool:
    commit = history.commit_id(loss.step)
    if not commit:
        return False
    message = history.message(commit)[:500].lower()
    subject = message.partition("\n")[0]
    if re.search(_MOVED, message) and _took_a_package(history, loss):
        return True
    if re.search(_MOVED_OUT, subject) and not history.checkout.is_folder(
        folder_of(loss.proof.place)
    ):
        return True
    return bool(re.search(_TAKEN_UP, subject)) and _names_its_library(
        history, document, claim, subject
    )


def _took_a_package(history: History, loss: Removal) -> bool:
    changed = set(history.changed(loss.step))
    paths = (
        join(f, name)
        for f in enclosing_folders(loss.proof.place)
        for name in registry.package_files()
    )
    return any(path in changed and not history.version(path, loss.step) for path in paths)


def _names_its_library(history: History, document: str, claim: Claim, subject: str) -> bool:
    """Say whether the commit, and the text around the claim, both name one of the dependencies."""
    lines = history.checkout.text(document).lower().split("\n")
    nearby = " ".join(lines[max(0, claim.line - 1 - _NEARBY_LINES) : claim.line + _NEARBY_LINES])
    shared = set(re.findall(r"[\w-]{4,}", subject)).intersection(re.findall(r"[\w-]{4,}", nearby))
    libraries = manifests.declared(history.checkout)
    return any(manifests.normal_name(word) in libraries for word in shared)
