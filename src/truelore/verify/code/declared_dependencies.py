"""The dependencies and language versions that package manifests declare."""

import re
from functools import lru_cache
from itertools import chain
from typing import Any

from truelore.core.encoding import decode_loosely
from truelore.core.patterns import lazy
from truelore.verify.code.filetypes import basename, folder_of, is_fixture, is_test
from truelore.verify.code.tree import Tree
from truelore.verify.languages import registry
from truelore.verify.languages.base import Manifest, Package

_MANIFEST = registry.pattern(lambda language: "|".join(each.files for each in language.manifests))
_EXAMPLES = lazy(r"(?i)(?:^|[/_-])(?:examples?|samples?|demos?|cookbooks?|tutorials?)[/_-]")
_TEMPLATES = lazy(r"(?:^|/)_?(?:templates?|skeletons?|boilerplates?)/|\{\{")


def normal_name(name: str) -> str:
    name = re.sub(r"[-_.]+", "-", name.lower())
    language = registry.by_name().get(name)
    return language.name if language else name


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST().fullmatch(basename(path)))


def is_imitation(path: str) -> bool:
    """Say whether a manifest is test data, or a template for the projects of users."""
    return is_fixture(path) or bool(_TEMPLATES.search(path))


def is_incidental(path: str) -> bool:
    """Say whether a manifest is that of a test, an example or a documentation site."""
    return is_test(path) or bool(_EXAMPLES.search(path)) or is_site(folder_of(path))


def is_site(folder: str) -> bool:
    return basename(folder) in ("doc", "docs", "documentation", "site", "website", "www")


@lru_cache(maxsize=64)
def by_folder(tree: Tree) -> dict[str, list[str]]:
    """Return the manifests in each folder that has some."""
    found: dict[str, list[str]] = {}
    for path in tree.files_named(_MANIFEST().pattern):
        if not is_imitation(path):
            found.setdefault(folder_of(path), []).append(path)
    return found


def _manifests(tree: Tree) -> list[str]:
    """Return every manifest, the topmost first."""
    return sorted(chain(*by_folder(tree).values()), key=lambda path: path.count("/"))


def release_parts(name: str) -> int:
    """Return how many numbers tell a toolchain's releases apart, or 0 if `name` is a library."""
    return registry.release_parts().get(normal_name(name), 0)


@lru_cache(maxsize=1024)
def _reader(name: str) -> Manifest:
    readers = (each for language in registry.languages() for each in language.manifests)
    return next(each for each in readers if re.fullmatch(each.files, name))


def _text(data: bytes) -> str:
    return decode_loosely(data).replace("\r\n", "\n")


def package(tree: Tree, path: str) -> Package:
    """Return what a manifest says of its own package. An invalid one says nothing."""
    name = basename(path)
    read = _reader(name).package if is_manifest(path) else None
    if not read:
        return Package()

    def compute(data: bytes) -> tuple[Any, ...]:
        try:
            return tuple(read(_text(data)))
        except (ValueError, RecursionError):
            return ()

    return Package(*tree.derive(f"package {name}", path, compute))


def dependencies(tree: Tree, path: str) -> dict[str, list[str]]:
    """Return the version constraints that a manifest puts on each name. An invalid one has none."""
    name = basename(path)

    def compute(data: bytes) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        try:
            for needed, spec in _reader(name).read(_text(data)):
                found.setdefault(normal_name(needed), []).append(spec.strip())
        except (ValueError, RecursionError):
            return {}
        return found

    return tree.derive(f"dependencies {name}", path, compute) if is_manifest(path) else {}


@lru_cache(maxsize=64)
def declared(tree: Tree) -> dict[str, dict[str, list[str]]]:
    """Return, for each dependency of any package, its constraints by manifest."""
    found: dict[str, dict[str, list[str]]] = {}
    for path in _manifests(tree):
        for name, specs in dependencies(tree, path).items():
            found.setdefault(name, {})[path] = specs
    return found


@lru_cache(maxsize=64)
def own_packages(tree: Tree) -> dict[str, list[str]]:
    """Return the manifests of the packages that the project makes, by name, the topmost first."""
    found: dict[str, list[str]] = {}
    for path in _manifests(tree):
        if name := package(tree, path).name:
            found.setdefault(normal_name(name), []).append(path)
    return found


def is_declared(tree: Tree, name: str) -> bool:
    return normal_name(name) in declared(tree)
