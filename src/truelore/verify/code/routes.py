"""The HTTP routes that source code declares, in the styles of the common frameworks."""

import re
from functools import lru_cache
from typing import NamedTuple

from truelore.core.patterns import lazy
from truelore.verify.code import usages
from truelore.verify.code.filetypes import is_fixture, is_source, is_test
from truelore.verify.code.path_index import PathIndex
from truelore.verify.code.tree import Tree
from truelore.verify.languages import registry

_MAX_FILES = 200
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_STRING = lazy(r"[\"'`](?:([A-Z]{3,6}) )?([^\"'`\s]+)[\"'`]")
_DECLARING_CALL = registry.pattern(
    lambda language: language.route_calls,
    r"(?:^\s*|[@.\[]|\b(?=re_path|path\())(get|post|put|patch|delete|head|all|any|route|{})"
    r"[ (]\s*(?:(?:value|path) ?= ?)?[rf]?$",
    re.IGNORECASE,
)
_CALLING_CODE = lazy(
    r"(?:client|requests|axios|httpx|session|\bhttp)\.(?!handle)|\bawait |= *\w+\.\w+\($",
    re.IGNORECASE,
)
_PARAMETER = lazy(r"[:{<*\[(]|^\d+$")
_ROUTE_FILE = registry.pattern(lambda language: language.route_files)


class UrlInCode(NamedTuple):
    """A URL path in code. Parameters are `*`."""

    path: str
    text: str
    segments: list[str]
    method: str  # Empty where any will do.
    is_route: bool  # Otherwise it may be a prefix, or a call to a route.


def segments(url: str) -> list[str]:
    parts = filter(None, url.strip("^$").split("/"))
    return ["*" if _PARAMETER.search(part) else part for part in parts]


@lru_cache(maxsize=1024)
def urls_with(tree: Tree, word: str) -> list[UrlInCode]:
    """Return each URL in the project's own source that has `word` as one of its parts."""
    paths = [path for path in tree.files_with(word) if is_source(path)]
    paths = sorted(path for path in paths if not is_test(path) and not is_fixture(path))
    found = [each for path in paths[:_MAX_FILES] for each in _in_file(tree, path, word)]
    from_names = (url for url in _from_file_names(tree.names) if word in url.segments)
    found += [url for url in from_names if tree.version(url.path)]
    return [url for url in found if word in url.segments]


@lru_cache(maxsize=64)
def _from_file_names(names: PathIndex) -> list[UrlInCode]:
    """Return the routes that frameworks such as Next.js derive from paths."""
    found = []
    for path in filter(is_source, names.paths):
        if match := _ROUTE_FILE().search(path):
            url = re.sub(r"/\([\w-]+\)", "", match[match.lastindex or 0])
            found.append(UrlInCode(path, url, segments(url), "", is_route=True))
    return found


def _in_file(tree: Tree, path: str, word: str) -> list[UrlInCode]:
    data, is_table = tree.read(path), "routes" in path or "urls" in path
    if not is_table and f"/{word}".encode() not in data and f"{word}/".encode() not in data:
        return []
    found = []
    for raw in usages.lines_using(path, data, word):
        line = raw.decode(errors="replace")
        if is_table and re.search(rf"\bresources? .*:{re.escape(word)}\b", line):
            found.append(UrlInCode(path, word, [word], "", is_route=False))
        for string in _STRING.finditer(line):
            if word in string[2] and ("/" in string[2] or is_table):
                before = line[: string.start()][-80:]
                call = None if _CALLING_CODE.search(before) else _DECLARING_CALL().search(before)
                verb = (string[1] or (call[1] if call else "")).upper().removesuffix("MAPPING")
                method = verb if verb in _METHODS else ""
                # Spring puts a class's prefix, and Django an included table's, in such calls.
                is_route = bool(call) and verb != "REQUEST" and "include(" not in line
                found.append(UrlInCode(path, string[2], segments(string[2]), method, is_route))
    return found
