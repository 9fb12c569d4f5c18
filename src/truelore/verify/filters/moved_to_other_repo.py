"""Code that left for another repository, where its names may still exist."""

import re

from truelore.core.findings import Claim
from truelore.verify.code import declared_dependencies
from truelore.verify.code.declarations import last_part
from truelore.verify.code.filetypes import basename, enclosing_folders, folder_of, join
from truelore.verify.code.tree import Tree
from truelore.verify.code_names.lines import has_line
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
    """Say whether the removing commit, by its message or its manifests, moved the code out."""
    removal = _after_file_moves(history, claim, removal)
    if _became_a_dependency(history, removal):
        return True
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


def _after_file_moves(history: History, claim: Claim, removal: Removal) -> Removal:
    """Follow a file that moved with the name in it, to the step at which it was deleted."""
    place, step, word = removal.proof.place, removal.step, last_part(claim)
    if step >= history.now or history.version(place, step):
        return removal
    for path in history.changed(step):
        if basename(path) != basename(place) or history.version(path, step - 1):
            continue
        last = history.steps_touching(path)[-1]
        is_gone = last > step and not history.checkout.exists(path)
        if is_gone and has_line(history.tree(last - 1), path, word, r"\b{0}\b"):
            moved = Removal(removal.proof._replace(place=path), last)
            return _after_file_moves(history, claim, moved)
    return removal


def _became_a_dependency(history: History, removal: Removal) -> bool:
    """Say whether the code's package was deleted along with one that the project now installs."""
    before, after = history.tree(removal.step - 1), history.tree(removal.step)
    manifests = list(filter(declared_dependencies.is_manifest, history.changed(removal.step)))
    kept = [path for path in manifests if after.version(path)]
    deleted = [path for path in manifests if folder_of(path) and path not in kept]
    if not any(removal.proof.place.startswith(folder_of(path) + "/") for path in deleted):
        return False
    gone = {_package_name(before, p) for p in deleted} - {_package_name(after, p) for p in kept}
    needed = {name for path in kept for name in declared_dependencies.dependencies(after, path)}
    needed.update(declared_dependencies.declared(history.checkout))
    return bool(gone & needed - declared_dependencies.own_packages(history.checkout).keys())


def _package_name(tree: Tree, manifest: str) -> str:
    name = declared_dependencies.package(tree, manifest).name
    return declared_dependencies.normal_name(name or basename(folder_of(manifest)))


def _added_a_library(history: History, removal: Removal, subject: str) -> bool:
    """Say whether the commit added a dependency that its subject names, which may have the name."""
    names = re.findall(r"@[\w-]+/[\w-]+|[\w-]{4,}", subject)
    names += re.findall(r"[\w-]+(?:\.[\w-]+)+", subject)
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
