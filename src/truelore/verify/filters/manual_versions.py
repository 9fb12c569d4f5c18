"""A manual that is kept once for each release, and which of its copies describe this code."""

import re
from functools import lru_cache

from truelore.core.patterns import lazy
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import basename, folder_of, join

Version = tuple[int, ...]

MANUAL_ROOT = r"(?:^|/)(?:docs?|documentation|website|site|content|manual|\w*versioned_docs)/"
_VERSION = r"(?:v|version-)\d+(?:\.[\dx]+)*|\d{1,3}(?:\.[\dx]+)+"
_IN_VERSION = lazy(rf"(.*?{MANUAL_ROOT}(?:[a-z]{{2}}/|versions/)?)({_VERSION})/(.+)")
_UNNUMBERED = ("", "latest", "current", "next", "dev", "main", "master")
_CHANGELOG = lazy(r"(?i)(?:changelog|changes|history|news)(?:\.\w+)?")
_RELEASE_HEADING = lazy(r"(?im)^(?:#+ *)?(?:version |\[)?v?(\d+\.\d+)")
# Where a manifest gives the version that is being worked on.
_DECLARED = {
    "package.json": r'(?s)\A(?!.*"private": *true).*?"version": *"(\d+\.\d+)',
    "composer.json": r'"dev-[\w.-]+": *"v?(\d+\.\d+)',
    "pyproject.toml": r"(?m)^version *= *[\"'](\d+\.\d+)",
    "Cargo.toml": r'(?m)^\[(?:workspace\.)?package\]\s(?:(?!\[).*\n)*?version *= *"(\d+\.\d+)',
    "gradle.properties": r"(?im)^version(?:_name)? *= *(\d+\.\d+)",
    "mix.exs": r'version:? "(\d+\.\d+)',
    "VERSION": r"\Av?(\d+\.\d+)",
}


def without_version(path: str) -> str | None:
    """Return the path that a page of one release's copy would have in an unversioned manual."""
    match = _IN_VERSION.fullmatch(path)
    return match[1].replace("versioned_docs/", "docs/") + match[3] if match else None


def is_superseded(checkout: Checkout, path: str) -> bool:
    """Say whether the page is in the copy for an older release than the code's."""
    match = _IN_VERSION.fullmatch(path)
    if not match:
        return False
    parent, version, page = match[1], _numbers(match[2]), match[3]
    versions, line = _versions_in(checkout, parent.rstrip("/")), _release_line(checkout)
    # A release line that no copy is for may be that of some other part of the project.
    is_known = line and any(line[: len(each)] == each[:2] for each in versions)
    if is_known and version[:2] >= line[: len(version)]:
        return False
    copies = [parent + join(name, page) for name in _UNNUMBERED]
    if line and version[:2] < line[: len(version)]:
        copies.append(without_version(path) or "")
    return version < max(versions, default=()) or any(map(checkout.version, copies))


def _numbers(text: str) -> Version:
    return tuple(map(int, re.findall(r"\d{1,9}", text)))


@lru_cache(maxsize=16)
def _versions_in(checkout: Checkout, parent: str) -> list[Version]:
    names = (basename(folder) for folder in checkout.names.folders if folder_of(folder) == parent)
    return [_numbers(name) for name in names if re.fullmatch(_VERSION, name)]


@lru_cache(maxsize=2)
def _release_line(checkout: Checkout) -> Version:
    """Return the last release's major and minor number, or the next one's if that will break it."""
    logs = filter(_CHANGELOG.fullmatch, checkout.names.by_folder.get("", ()))
    matches = [_RELEASE_HEADING.search(checkout.text(path)) for path in logs]
    matches += [re.search(pattern, checkout.text(path)) for path, pattern in _DECLARED.items()]
    git, commit = checkout.project.git, checkout.commit or checkout.project.head.commit
    if git and commit and not any(matches):
        tag = git.run("describe", "--tags", "--always", "--abbrev=0", commit)
        matches.append(re.match(r"v?(\d+\.\d+)", tag))
    found = sorted(_numbers(match[1]) for match in matches if match)
    return max(found, key=lambda each: each[:1] if each[0] else each, default=())
