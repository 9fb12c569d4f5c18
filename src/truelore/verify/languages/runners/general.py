"""Build tools that belong to no one language: make, just, Task and mise."""

import re

from truelore.verify.languages import base
from truelore.verify.languages.base import FileType, Invocation, Language, TaskRunner, Tasks

_MAX_WORDS = 100


def _rules(header: str, text: str) -> dict[str, str]:
    """Return the indented body under each name in the first group of the pattern `header`."""
    bodies: dict[str, str] = {}
    for names, body in re.findall(header + r"(.*(?:\n[ \t]+\S.*)*)", text, re.MULTILINE):
        for name in names.split():
            bodies[name] = bodies.get(name, "") + " ".join(body.split())
    return bodies


def _expanded(name: str, values: dict[str, list[str]], depth: int = 2) -> list[str]:
    """Return the targets that a name stands for, if the file spells out its variables."""
    used = re.search(r"\$[({]([\w.-]+)[)}]", name)
    if not used or not depth or used[1] not in values:
        return [name]
    words = (name[: used.start()] + " ".join(values[used[1]]) + name[used.end() :]).split()
    return [each for word in words[:_MAX_WORDS] for each in _expanded(word, values, depth - 1)]


def _variables(text: str) -> dict[str, list[str]]:
    """Return every word that each variable may be given."""
    values: dict[str, list[str]] = {}
    for name, value in re.findall(r"(?m)^(?:export +)?([\w.-]++)[ \t]*+[:?+]*=([^#\n]*)", text):
        if not re.search(r"\$[({][\w-]+\s", value):  # A function's arguments are not its result.
            values.setdefault(name, []).extend(value.split())
    return values


def _makefile(text: str) -> Tasks:
    text = text.replace("\\\n", " ")
    bodies = _rules(r"^([^\s#:=][^\n#:=]*+):(?![=:]*=)", text)
    generated = any("%" in name or "$" in name or name == ".DEFAULT" for name in bodies)
    values = _variables(text)
    bodies = {
        each: body for name, body in bodies.items() for each in _expanded(name, values)
    } | bodies
    return Tasks(
        bodies, not generated and not re.search(r"(?m)^[ \t]*[-s]?include |\$\(eval ", text)
    )


def _justfile(text: str) -> Tasks:
    bodies = _rules(r"^@?([\w-]++)(?: (?:[^\n:'\"]|'[^'\n]*'|\"[^\"\n]*\")*+)?:(?!=)", text)
    for name in re.findall(r"(?m)^(?:alias|mod\??) +([\w-]+)", text):
        bodies[name] = f"alias {name}"
    return Tasks(bodies, not re.search(r"(?m)^import\b|^set fallback", text))


def _taskfile(text: str) -> Tasks:
    from truelore.documents import frontmatter  # Its YAML reader limits size and depth.

    fields = frontmatter.parse(f"---\n{text.removeprefix('---')}\n---\n").fields
    tasks = fields.get("tasks")
    if not isinstance(tasks, dict):
        return Tasks({}, False)
    names = list(tasks)
    for task in tasks.values():
        if isinstance(aliases := base.table(task).get("aliases"), list):
            names += aliases
    return Tasks(dict.fromkeys(map(str, names), ""), "includes" not in fields)


def _mise_toml(text: str) -> Tasks:
    tasks = base.table(base.toml(text), "tasks")
    aliases = (
        name for task in tasks.values() for name in base.strings(base.table(task).get("alias"))
    )
    return Tasks(dict.fromkeys(aliases, "") | base.bodies(tasks), is_complete=False)


def _mise_task_files(name: str) -> list[str]:
    folders = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks")
    endings = ("", ".sh", ".py", ".js", ".ts", "/_default")
    return [f"{folder}/{name.replace(':', '/')}{end}" for folder in folders for end in endings]


_MAKE = TaskRunner(
    name="make",
    programs="make",
    noun="target",
    files="(?:GNUm|M|m)akefile",
    fragments=r".*\.(?:mk|mak|make)|Makefile(?:\.\w+)+",
    parse=_makefile,
    invocation=lambda _, __: Invocation(tasks=slice(None)),
    searches_parents=False,
    builds_files=True,
)
_JUST = TaskRunner(
    name="just",
    programs="just",
    noun="recipe",
    files=r"\.?[Jj]ustfile",
    fragments=r".*\.just",
    parse=_justfile,
)
_TASK = TaskRunner(
    name="task",
    programs="task",
    noun="task",
    files=r"[Tt]askfile(?:\.dist)?\.ya?ml",
    parse=_taskfile,
    invocation=lambda _, __: Invocation(weak=True),
)
_MISE = TaskRunner(
    name="mise",
    programs="mise",
    noun="task",
    files=r"\.?mise(?:\.\w+)?\.toml",
    fragments=r"config\.toml",
    parse=_mise_toml,
    invocation=base.after("run", "r"),
    takes_paths=True,
    task_files=_mise_task_files,
)
LANGUAGE = Language(
    file_types=[FileType("mk just bzl", in_comment=base.in_hash_comment)],
    project_files=["Makefile"],
    task_runners=[_MAKE, _JUST, _TASK, _MISE],
    bare_files="Makefile|[Jj]ustfile",
    script_files=r"Makefile|.+\.(?i:mk)",
)
