"""Names that a library or the system defines, and that the checkout therefore need not hold."""

import re

from truelore.core.findings import Claim
from truelore.verify.claims.inline_code import parts_of
from truelore.verify.code import manifests, usages
from truelore.verify.code.declarations import declaration
from truelore.verify.code.tree import Tree
from truelore.verify.languages import registry

_MAX_FILES = 40
_IMPORT = re.compile(rb"\s*(?:import|from|use|using|require|#include)\b|.*\brequire\(|\s*\"\S+\"$")
# "libgit2's `walk()`", and "`walk()` in libgit2".
_CREDIT_BEFORE = re.compile(r"([\w@/.-]+)`?['’]s (?:\w+ )?`?$")
_CREDIT_AFTER = re.compile(r"(?:\([^()]*\))?`? (?:in|from|of) (?:the )?`?([\w@/-]+)")
_PLATFORM = registry.pattern(
    lambda language: language.name, "g?libc|musl|linux|macos|windows|posix|kernel|upstream|git|{}"
)


def is_library_symbol(tree: Tree, claim: Claim) -> bool:
    """Say whether a missing symbol is standard, or is qualified by or credited to a library."""
    if claim.kind != "symbol":
        return False
    root, *members = parts_of(claim.name)
    if members and not _is_the_projects(tree, claim, root):
        is_standard = any(root in language.standard_owners for language in registry.languages())
        if is_standard or _is_brought_in(tree, root):
            return True
    if not members and any(
        language.is_standard_function(root) for language in registry.languages()
    ):
        return True
    credits = (
        _CREDIT_BEFORE.search(claim.block[max(0, claim.at - 80) : claim.at]),
        _CREDIT_AFTER.match(claim.block, claim.at + len(claim.text)),
    )
    return any(
        _PLATFORM().fullmatch(match[1].lower())
        or manifests.normal_name(match[1]) in manifests.declared(tree)
        for match in credits
        if match
    )


def _is_the_projects(tree: Tree, claim: Claim, owner: str) -> bool:
    is_folder = any(folder.rpartition("/")[2] == owner for folder in tree.names.folders)
    if is_folder or owner in tree.names.stems:
        return True
    declared = declaration(tree, claim._replace(name=owner, detail=""))
    return declared is not None and declared[1] != "dependency"


def _is_brought_in(tree: Tree, name: str) -> bool:
    if manifests.normal_name(name) in manifests.declared(tree):
        return True
    paths = usages.source_first(tree.files_with(name))[:_MAX_FILES]
    lines = (line for path in paths for line in usages.lines_using(path, tree.read(path), name))
    return any(map(_IMPORT.match, lines))
