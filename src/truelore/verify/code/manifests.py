"""The dependencies and language versions that package manifests declare."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from truelore.core.encoding import decode_loosely
from truelore.project.discovery import is_vendored
from truelore.verify.code.filetypes import basename, is_fixture
from truelore.verify.code.tree import Names, Tree

Pairs = Iterator[tuple[str, str]]

_ALIASES = {"node-js": "node", "nodejs": "node", "golang": "go"}
_REQUIREMENTS = re.compile(r"requirements[\w.-]*\.(?:txt|in)")


def normal_name(name: str) -> str:
    name = re.sub(r"[-_.]+", "-", name.lower())
    return _ALIASES.get(name, name)


def _table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _package_json(text: str) -> Pairs:
    manifest = _table(json.loads(text))
    for section in manifest:
        if section.lower().endswith("dependencies") or section in (
            "engines",
            "require",
            "require-dev",
        ):
            yield from ((name, str(spec)) for name, spec in _table(manifest, section).items())
    name, _, version = str(manifest.get("packageManager", "")).partition("@")
    if name:
        yield name, version


def _requirement_lines(lines: Any) -> Pairs:
    for line in lines if isinstance(lines, list) else ():
        if match := re.match(r"\s*([A-Za-z][\w.-]*)(?:\[.*?\])?\s*([^;#]*)", str(line)):
            yield match[1], match[2]


def _versioned(table: dict[str, Any]) -> Pairs:
    for name, spec in table.items():
        yield name, str(spec.get("version", "") if isinstance(spec, dict) else spec)


def _pyproject(text: str) -> Pairs:
    import tomllib

    manifest = tomllib.loads(text)
    project, poetry = _table(manifest, "project"), _table(manifest, "tool", "poetry")
    groups = _table(project, "optional-dependencies"), _table(manifest, "dependency-groups")
    lists = [project.get("dependencies"), _table(manifest, "tool", "uv").get("dev-dependencies")]
    for lines in (*lists, *groups[0].values(), *groups[1].values()):
        yield from _requirement_lines(lines)
    for group in (poetry, *_table(poetry, "group").values()):
        yield from _versioned(_table(group, "dependencies") | _table(group, "dev-dependencies"))
    if "requires-python" in project:
        yield "python", str(project["requires-python"])


def _cargo(text: str) -> Pairs:
    import tomllib

    manifest = tomllib.loads(text)
    for scope in (manifest, _table(manifest, "workspace"), *_table(manifest, "target").values()):
        for section in ("dependencies", "dev-dependencies", "build-dependencies"):
            yield from _versioned(_table(scope, section))
        if isinstance(version := _table(scope, "package").get("rust-version"), str):
            yield "rust", f">={version}"


def _go_mod(text: str) -> Pairs:
    yield from (("go", f">={version}") for version in re.findall(r"(?m)^go (\S+)", text))
    for module, version in re.findall(r"(?m)^(?:require)?[ \t]+([\w.-]+\.\w+/\S+) (v\S+)", text):
        yield module, version
        yield basename(re.sub(r"/v\d+$", "", module)), version


def _matches(pattern: str) -> Callable[[str], Pairs]:
    return lambda text: iter(re.findall(pattern, text, re.MULTILINE))


def _runtime(name: str) -> Callable[[str], Pairs]:
    return lambda text: iter([(name, text.strip())])


_GRADLE = _matches(r"[\"'][\w.-]+:([\w.-]+)(?::([\w.-]+))?[\"']")
_READERS: dict[str, Callable[[str], Pairs]] = {
    "package.json": _package_json,
    "composer.json": _package_json,
    "pyproject.toml": _pyproject,
    "requirements.txt": lambda text: _requirement_lines(text.splitlines()),
    "Cargo.toml": _cargo,
    "go.mod": _go_mod,
    "Gemfile": _matches(r"^[ \t]*gem [\"']([\w.-]+)[\"'](?:, *[\"']([^\"']*))?"),
    "pom.xml": _matches(r"<artifactId>([\w.-]+)</artifactId>(?:\s*<version>([^<]*))?"),
    "build.gradle": _GRADLE,
    "build.gradle.kts": _GRADLE,
    ".nvmrc": _runtime("node"),
    ".node-version": _runtime("node"),
    ".ruby-version": _runtime("ruby"),
}


def _reader_name(path: str) -> str:
    return "requirements.txt" if _REQUIREMENTS.fullmatch(name := basename(path)) else name


def is_manifest(path: str) -> bool:
    return _reader_name(path) in _READERS


def dependencies(tree: Tree, path: str) -> dict[str, list[str]]:
    """Return the version constraints that a manifest puts on each name. An invalid one has none."""
    name = _reader_name(path)

    def compute(data: bytes) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        try:
            for package, spec in _READERS[name](decode_loosely(data)):
                found.setdefault(normal_name(package), []).append(spec.strip())
        except (ValueError, RecursionError):
            return {}
        return found

    return tree.derive(f"dependencies {name}", path, compute) if name in _READERS else {}


def declares_dependency(tree: Tree, path: str, name: str) -> bool:
    return normal_name(name) in dependencies(tree, path)


@lru_cache(maxsize=4)
def _ever_listed(names: Names) -> list[str]:
    files = filter(is_manifest, names.by_basename)
    paths = (path for name in files for path in names.by_basename[name])
    return sorted(path for path in paths if not is_fixture(path) and not is_vendored(path))


@lru_cache(maxsize=64)
def declared(tree: Tree) -> dict[str, dict[str, list[str]]]:
    """Return, for each dependency of any package, its constraints by manifest."""
    found: dict[str, dict[str, list[str]]] = {}
    for path in filter(tree.version, _ever_listed(tree.names)):
        for name, specs in dependencies(tree, path).items():
            found.setdefault(name, {})[path] = specs
    return found
