"""The tasks that Makefiles, justfiles, package scripts, Rakefiles and Taskfiles define."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from truelore.core.encoding import decode_loosely
from truelore.documents import frontmatter
from truelore.project.discovery import is_vendored
from truelore.verify.code.filetypes import basename, is_fixture
from truelore.verify.code.tree import Names, Tree


class Tasks(NamedTuple):
    bodies: dict[str, str]  # Each task's name, and what it runs.
    is_complete: bool  # False if includes, patterns or code may define more.


Parsed = tuple[dict[str, str], bool]


def _with_bodies(pattern: str, text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for rule in re.finditer(pattern + r"(.*(?:\n[ \t]+\S.*)*)", text, re.MULTILINE):
        for name in rule[1].split():
            found[name] = found.get(name, "") + " ".join(rule[2].split())
    return found


def _makefile(text: str) -> Parsed:
    text = text.replace("\\\n", " ")
    bodies = _with_bodies(r"^([^\s#:=][^\n#:=]*+):(?![=:]*=)", text)
    generated = any("%" in name or "$" in name or name == ".DEFAULT" for name in bodies)
    return bodies, not generated and not re.search(r"(?m)^\s*[-s]?include |\$\(eval ", text)


def _justfile(text: str) -> Parsed:
    bodies = _with_bodies(r"^@?([\w-]++)(?: (?:[^\n:'\"]|'[^'\n]*'|\"[^\"\n]*\")*+)?:(?!=)", text)
    bodies |= {
        name: f"alias {name}" for name in re.findall(r"(?m)^(?:alias|mod\??) +([\w-]+)", text)
    }
    return bodies, not re.search(r"(?m)^import\b|^set fallback", text)


def _package_json(text: str) -> Parsed:
    try:
        manifest = json.loads(text)
        return {name: str(body) for name, body in manifest.get("scripts", {}).items()}, True
    except (ValueError, AttributeError, RecursionError):
        return {}, False


def _taskfile(text: str) -> Parsed:
    fields = frontmatter.parse(f"---\n{text.removeprefix('---')}\n---\n").fields
    tasks: Any = fields.get("tasks")
    if not isinstance(tasks, dict):
        return {}, False
    bodies = {str(name): "" for name in tasks}
    for task in tasks.values():
        aliases = task.get("aliases") if isinstance(task, dict) else None
        bodies |= dict.fromkeys(map(str, aliases) if isinstance(aliases, list) else (), "")
    return bodies, "includes" not in fields


def _rakefile(text: str) -> Parsed:
    bodies = {}
    namespaces: list[tuple[int, str]] = []
    pattern = r"(?m)^([ \t]*)(namespace|task|multitask)[ (]+[:\"']*([\w:-]*\w)(.*(?:\n.*){0,3})"
    for match in re.finditer(f"(?={pattern.removeprefix('(?m)')})", text, re.MULTILINE):
        indent = len(match[1])
        namespaces = [entry for entry in namespaces if entry[0] < indent]
        if match[2] == "namespace":
            namespaces.append((indent, match[3]))
        else:
            bodies[":".join([*(name for _, name in namespaces), match[3]])] = " ".join(
                match[4].split()
            )
    return bodies, False  # Every gem can add tasks.


class Runner(NamedTuple):
    files: str  # A pattern for the names of its manifests.
    parse: Callable[[str], Parsed]
    noun: str


RUNNERS = {
    "make": Runner(r"(?:GNUm|M|m)akefile|.*\.mk|Makefile\.\w+", _makefile, "target"),
    "just": Runner(r"\.?[Jj]ustfile|.*\.just", _justfile, "recipe"),
    "npm": Runner(r"package\.json", _package_json, "script"),
    "task": Runner(r"[Tt]askfile(?:\.dist)?\.ya?ml", _taskfile, "task"),
    "rake": Runner(r"Rakefile|.*\.rake", _rakefile, "task"),
}


@lru_cache(maxsize=32)
def manifests_among(names: Names, runner: str) -> list[str]:
    is_manifest = re.compile(RUNNERS[runner].files).fullmatch
    paths = (
        path for name in filter(is_manifest, names.by_basename) for path in names.by_basename[name]
    )
    return sorted(path for path in paths if not is_vendored(path))


def defined_in(tree: Tree, runner: str, path: str) -> Tasks:
    def compute(data: bytes) -> Parsed:
        return RUNNERS[runner].parse(decode_loosely(data).replace("\r\n", "\n"))

    return Tasks(*tree.derive(f"tasks {runner}", path, compute))


def is_fragment(path: str) -> bool:
    """Say whether the file is loaded by another manifest, and so belongs to no one folder."""
    name = basename(path)
    is_loaded = name.endswith((".mk", ".just", ".rake")) or name.startswith("Makefile.")
    return is_loaded and not is_fixture(path)
