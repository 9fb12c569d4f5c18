"""What a command takes in besides its arguments: answers, JSON, and text from an editor."""

import os
import shlex
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import Any

from truelore.cli.formatters.changes import render_changes
from truelore.cli.output import as_json, notice, plain
from truelore.core.encoding import decode_loosely
from truelore.core.errors import DocumentError, TrueloreError
from truelore.install.plan import Change, Plan
from truelore.project import paths as places
from truelore.project.project import Project
from truelore.system import json_records


def tell(text: str, options: Namespace) -> None:
    if text and not options.json:
        print(plain(text))
    elif text and not (options.yes or options.dry_run):
        notice(text)  # A question follows, and stdout is for the JSON.


def preview(changes: Sequence[Change], options: Namespace) -> None:
    if changes and options.json:
        tell(render_changes(changes, False), options)
    elif changes:
        print(render_changes(changes, options.dry_run), end="\n\n")


def agrees(question: str, options: Namespace) -> bool:
    answer = "y" if options.yes else ask(f"{question} [Y/n]")
    if answer is None:
        raise TrueloreError("nobody answered, and nothing was changed. Agree with --yes.")
    return answer.lower() in ("", "y", "yes")


def finish(plan: Plan, changes: Sequence[Change], options: Namespace, **more: Any) -> int:
    for note in plan.notes:
        notice(note)
    for error in plan.errors:
        notice(f"error: {error}.")
    if options.json:
        listed = {"changes": [change._asdict() for change in changes], "dry_run": options.dry_run}
        print(as_json(listed | more | {"notes": plan.notes, "errors": plan.errors}))
    return 2 if plan.errors else 0


def ask(question: str) -> str | None:
    """Return the answer, or None at the end of the input."""
    sys.stdout.flush()
    print(question, end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        print(file=sys.stderr)
    return line.strip() if line else None


def located(project: Project, name: str) -> str:
    """Return the full path of a file named from the project's folder, or else from this one."""
    paths = [os.path.join(project.folder, name), os.path.abspath(name)]
    return next(filter(os.path.exists, paths), paths[0])


def handed_in(project: Project, name: str, is_proposal: bool = True) -> dict[str, Any]:
    if name == "-":
        return json_records.parse(
            "standard input", sys.stdin.buffer.read(json_records.MAX_BYTES + 1), any_encoding=True
        )
    for path in (os.path.join(project.folder, name), name):
        if (found := json_records.load(path, any_encoding=True)) is not None:
            if is_proposal:  # The names in it must not count as found in the project.
                project.files.versions.pop(places.name_of(project.root, path), None)
            return found
    raise DocumentError(name, "no such file; give a JSON file, or - for standard input")


def from_editor(fields: Mapping[str, str]) -> dict[str, str]:
    """Let the user edit each field under its own marker line."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor:
        raise TrueloreError("no editor is set. Set EDITOR, or use --set FIELD=TEXT.")
    markers = {f"=== {name} ===": name for name in fields}
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "proposal.md")
        with open(path, "w", encoding="utf-8") as file:
            file.writelines(f"{marker}\n{fields[name]}\n\n" for marker, name in markers.items())
        if subprocess.run([*shlex.split(editor), path]).returncode:
            raise TrueloreError(f"{editor} failed. The proposal is unchanged.")
        with open(path, "rb") as saved:
            lines = decode_loosely(saved.read()).splitlines()
    found: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines:
        if line.strip() in markers:
            current = found.setdefault(markers[line.strip()], [])
        else:
            current.append(line)
    edited = {name: "\n".join(text).strip() for name, text in found.items()}
    return {name: text for name, text in edited.items() if text != fields[name].strip()}
