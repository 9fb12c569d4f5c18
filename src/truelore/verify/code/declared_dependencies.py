"""The dependencies and language versions that package manifests declare."""

import re
from functools import lru_cache

from truelore.core.encoding import decode_loosely
from truelore.verify.code.filetypes import basename, is_fixture
from truelore.verify.code.tree import Tree
from truelore.verify.languages import registry

_MANIFEST = registry.pattern(lambda language: "|".join(each.files for each in language.manifests))


def normal_name(name: str) -> str:
    name = re.sub(r"[-_.]+", "-", name.lower())
    language = registry.by_name().get(name)
    return language.name if language else name


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST().fullmatch(basename(path)))


def dependencies(tree: Tree, path: str) -> dict[str, list[str]]:
    """Return the version constraints that a manifest puts on each name. An invalid one has none."""
    name = basename(path)

    def compute(data: bytes) -> dict[str, list[str]]:
        manifests = (each for language in registry.languages() for each in language.manifests)
        manifest = next(each for each in manifests if re.fullmatch(each.files, name))
        found: dict[str, list[str]] = {}
        try:
            for package, spec in manifest.read(decode_loosely(data)):
                found.setdefault(normal_name(package), []).append(spec.strip())
        except (ValueError, RecursionError):
            return {}
        return found

    return tree.derive(f"dependencies {name}", path, compute) if is_manifest(path) else {}


@lru_cache(maxsize=64)
def declared(tree: Tree) -> dict[str, dict[str, list[str]]]:
    """Return, for each dependency of any package, its constraints by manifest."""
    found: dict[str, dict[str, list[str]]] = {}
    for path in tree.files_named(_MANIFEST().pattern):
        if not is_fixture(path):
            for name, specs in dependencies(tree, path).items():
                found.setdefault(name, {})[path] = specs
    return found


def is_declared(tree: Tree, name: str) -> bool:
    return normal_name(name) in declared(tree)
