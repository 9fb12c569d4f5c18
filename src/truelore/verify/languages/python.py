"""Python, with pip, Poetry and uv."""

import re
import sys
from typing import Any

from truelore.verify.languages import base
from truelore.verify.languages.base import Dependencies, FileType, Grammar, Language, Manifest

_QUERY = """
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @type
(module (expression_statement (assignment left: (identifier) @name) @value))
(class_definition body: (block (expression_statement (assignment left: (identifier) @name) @field)))
(assignment left: (attribute attribute: (_) @name)) @field
(default_parameter name: (identifier) @name) @field
(typed_default_parameter name: (identifier) @name) @field
"""
_GRAMMAR = Grammar("tree_sitter_python", _QUERY)


def _requirements(lines: Any) -> Dependencies:
    for line in lines if isinstance(lines, list) else ():
        if match := re.match(r"\s*([A-Za-z][\w.-]*)(?:\[.*?\])?\s*([^;#]*)", str(line)):
            yield match[1], match[2]


def _pyproject(text: str) -> Dependencies:
    import tomllib

    manifest = tomllib.loads(text)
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


def _is_standard_function(name: str) -> bool:
    """This covers most system calls too, since Python wraps them under their own names."""
    import builtins
    import os
    import socket

    return any(name in vars(module) for module in (builtins, os, socket))


LANGUAGE = Language(
    name="python",
    release_parts=2,
    file_types=[
        FileType("py", _GRAMMAR, base.in_hash_comment, docstring_quotes=b'"""'),
        FileType("pyi", _GRAMMAR, base.in_hash_comment),
        FileType("pyx"),
    ],
    manifests=[
        Manifest(r"pyproject\.toml", _pyproject),
        Manifest(r"requirements[\w.-]*\.(?:txt|in)", lambda text: _requirements(text.splitlines())),
    ],
    package_files=["pyproject.toml", "setup.py"],
    project_files=["requirements.txt"],
    command_wrappers="(?:uv|poetry|pipenv|pdm) run",
    package_launchers="uvx|pipx run",
    code_files="requirements.*",
    conventional_stems="setup|requirements|pyproject|pytest|tox|mypy|conftest|manage",
    import_lines=r"from [\w.]+ import ([\w, ]+)$",
    route_calls="api_route|(?:re_)?path|url|websocket",
    standard_owners=sys.stdlib_module_names,
    is_standard_function=_is_standard_function,
    standard_variables=r"(?:PIP|UV)_\w+|VIRTUAL_ENV",
)
