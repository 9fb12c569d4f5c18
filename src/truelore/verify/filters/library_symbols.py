"""Names that a library or the system defines, and that the checkout therefore need not hold."""

import re
import sys
from functools import cache

from truelore.core.findings import Claim
from truelore.verify.claims.inline_code import parts_of
from truelore.verify.code import manifests, usages
from truelore.verify.code.declarations import declaration
from truelore.verify.code.tree import Tree

_MAX_FILES = 40
_STANDARD_OWNERS = frozenset(
    """
        Array Arrays Buffer Collections Date Dir File Files Hash Integer Intl JSON Kernel Map Math
        Number Object Objects Option Optional Path PathBuf Promise Reflect Result Set String System
        Thread Time Vec bytes console document filepath fmt fs process std strconv strings sync
        syscall window
        """.split()
)
_STANDARD_FUNCTION = re.compile(
    r"str(?:to|n?c|n?len|n?dup|[fp]time|err|str|r?chr|lc)\w{0,5}|mem(?:cpy|set|move|cmp|chr)"
    r"|\w{0,4}(?:printf|scanf|alloc)|(?:pthread|epoll|posix|inotify)_\w+|m(?:un)?map|ioctl|fcntl"
    r"|f(?:open|close|flush|read|write|lock)|[gs]etsockopt|(?:set|clear)(?:Timeout|Interval)"
    r"|parse(?:Int|Float)|(?:en|de)codeURI(?:Component)?|structuredClone|requestAnimationFrame"
)
_IMPORT = re.compile(rb"\s*(?:import|from|use|using|require|#include)\b|.*\brequire\(|\s*\"\S+\"$")
# "libgit2's `walk()`", and "`walk()` in libgit2".
_CREDIT_BEFORE = re.compile(r"([\w@/.-]+)`?['’]s (?:\w+ )?`?$")
_CREDIT_AFTER = re.compile(r"(?:\([^()]*\))?`? (?:in|from|of) (?:the )?`?([\w@/-]+)")
_PLATFORM = re.compile(
    r"g?libc|musl|linux|macos|windows|posix|kernel|upstream|node|python|ruby|rust|java|go|git"
)


@cache
def _system_calls() -> frozenset[str]:
    """Python wraps most of them under their own names."""
    import builtins
    import os
    import socket

    return frozenset(name for module in (builtins, os, socket) for name in dir(module))


def is_library_symbol(tree: Tree, claim: Claim) -> bool:
    """Say whether a missing symbol is standard, or is qualified by or credited to a library."""
    if claim.kind != "symbol":
        return False
    root, *members = parts_of(claim.name)
    if members and not _is_the_projects(tree, claim, root):
        is_standard = root in _STANDARD_OWNERS or root in sys.stdlib_module_names
        if is_standard or _is_brought_in(tree, root):
            return True
    if not members and (_STANDARD_FUNCTION.fullmatch(root) or root in _system_calls()):
        return True
    credits = (
        _CREDIT_BEFORE.search(claim.block[max(0, claim.at - 80) : claim.at]),
        _CREDIT_AFTER.match(claim.block, claim.at + len(claim.text)),
    )
    return any(
        _PLATFORM.fullmatch(match[1].lower())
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
    paths = usages.by_weight(tree.files_with(name))[:_MAX_FILES]
    lines = (line for path in paths for line in usages.lines_using(path, tree.read(path), name))
    return any(map(_IMPORT.match, lines))
