"""Python, with pip, Poetry and uv."""

import re
import sys
from collections.abc import Callable
from typing import Any

from truelore.verify.languages import base
from truelore.verify.languages.base import Dependencies, FileType, Grammar, Language, Manifest
from truelore.verify.languages.runners import python as runners

_GRAMMAR = Grammar(
    "tree_sitter_python",
    "python",
    type="class_definition type_alias_statement",
    function="function_definition",
    variable="assignment",
)


def _requirements(lines: Any) -> Dependencies:
    for line in lines if isinstance(lines, list) else ():
        if match := re.match(r"\s*([A-Za-z][\w.-]*)(?:\[.*?\])?\s*([^;#]*)", str(line)):
            yield match[1], match[2]


def _pyproject(text: str) -> Dependencies:
    manifest = base.toml(text)
    project, poetry = base.table(manifest, "project"), base.table(manifest, "tool", "poetry")
    for lines in (
        project.get("dependencies"),
        base.table(manifest, "tool", "uv").get("dev-dependencies"),
        *base.table(project, "optional-dependencies").values(),
        *base.table(manifest, "dependency-groups").values(),
    ):
        yield from _requirements(lines)
    for group in (poetry, *base.table(poetry, "group").values()):
        listed = base.table(group, "dependencies") | base.table(group, "dev-dependencies")
        yield from base.versioned(listed)
    if "requires-python" in project:
        yield "python", str(project["requires-python"])


def _project(text: str) -> base.Package:
    manifest = base.toml(text)
    project, tool = base.table(manifest, "project"), base.table(manifest, "tool")
    poetry = base.table(tool, "poetry")
    extras = base.table(poetry, "extras") | base.table(project, "optional-dependencies")
    groups = base.table(manifest, "dependency-groups") | base.table(tool, "pdm", "dev-dependencies")
    development = [name for lines in groups.values() for name, _ in _requirements(lines)]
    groups |= base.table(poetry, "group")
    for group in base.table(poetry, "group").values():
        development += base.table(group, "dependencies")
    if any("dev-dependencies" in base.table(tool, name) for name in ("uv", "poetry")):
        groups.setdefault("dev", "")
    return base.Package(
        str(project.get("name") or poetry.get("name", "")),
        str(project.get("version") or poetry.get("version", "")),
        extras=base.bodies(extras),
        groups=base.bodies(groups),
        development=development,
    )


def _setup_py(text: str) -> dict[str, Any]:
    """Return the arguments of `setup` as far as they are literal, or variables that are."""
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, MemoryError) as error:
        raise ValueError(error) from None
    assignments = (node for node in nodes if isinstance(node, ast.Assign))
    variables = {ast.unparse(node.targets[0]): node.value for node in assignments}

    def value(node: ast.expr | None, follow: bool = True) -> Any:
        if isinstance(node, ast.Name) and follow:
            return value(variables.pop(node.id, None))
        if isinstance(node, ast.Dict):
            return {
                str(value(key)): value(v) for key, v in zip(node.keys, node.values, strict=True)
            }
        if isinstance(node, ast.List | ast.Tuple):
            return [value(each, follow=False) for each in node.elts]
        return node.value if isinstance(node, ast.Constant) else None

    calls = (node for node in nodes if isinstance(node, ast.Call))
    setups = (call for call in calls if ast.unparse(call.func).endswith("setup"))
    return {each.arg: value(each.value) for call in setups for each in call.keywords if each.arg}


def _setup_cfg(text: str) -> dict[str, Any]:
    """Return what the file says, as the arguments of `setup`."""
    sections = runners.ini(text)
    options: dict[str, Any] = sections.get("metadata", {}) | sections.get("options", {})
    extras = sections.get("options.extras_require", {})
    return options | {
        "install_requires": options.get("install_requires", "").splitlines(),
        "extras_require": {name: lines.splitlines() for name, lines in extras.items()},
    }


def _setuptools(files: str, arguments: Callable[[str], dict[str, Any]]) -> Manifest:
    def read(text: str) -> Dependencies:
        setup = arguments(text)
        for lines in (setup.get("install_requires"), *base.table(setup, "extras_require").values()):
            yield from _requirements(lines)
        yield from (("python", spec) for spec in base.strings(setup.get("python_requires")))

    def package(text: str) -> base.Package:
        setup = arguments(text)
        name, version = (str(setup.get(key) or "") for key in ("name", "version"))
        return base.Package(name, version, extras=base.bodies(base.table(setup, "extras_require")))

    return Manifest(files, read, package)


def _is_standard_function(name: str) -> bool:
    """This covers most system calls too, since Python wraps them under their own names."""
    import builtins
    import os
    import socket

    return any(name in vars(module) for module in (builtins, os, socket))


LANGUAGE = Language(
    name="python",
    aliases=["cpython", "python3"],
    release_parts=2,
    file_types=[
        FileType("py", _GRAMMAR, base.in_hash_comment, docstring_quotes=b'"""'),
        FileType("pyi", _GRAMMAR, base.in_hash_comment),
        FileType("pyx", in_comment=base.in_hash_comment),
    ],
    manifests=[
        Manifest(r"pyproject\.toml", _pyproject, _project),
        _setuptools(r"setup\.py", _setup_py),
        _setuptools(r"setup\.cfg", _setup_cfg),
        Manifest(r"requirements[\w.-]*\.(?:txt|in)", lambda text: _requirements(text.splitlines())),
    ],
    package_files=["pyproject.toml", "setup.py"],
    project_files=["requirements.txt"],
    task_runners=runners.RUNNERS,
    command_wrappers="(?:uv|poetry|pipenv|pdm) run",
    package_launchers="uvx|pipx run",
    code_files="requirements.*",
    conventional_stems="setup|requirements|pyproject|pytest|tox|mypy|conftest|manage",
    route_calls="api_route|(?:re_)?path|url|websocket",
    standard_owners=sys.stdlib_module_names,
    is_standard_function=_is_standard_function,
    standard_variables=r"(?:PIP|UV)_\w+|VIRTUAL_ENV",
)
