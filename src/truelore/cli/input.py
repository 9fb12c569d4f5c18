"""What a command takes in besides its arguments: answers, JSON, and text from an editor."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from typing import Any

from truelore.core import places, records
from truelore.core.encoding import decode_loosely
from truelore.core.errors import DocumentError, TrueloreError
from truelore.core.project import Project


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
        return records.parse("standard input", sys.stdin.buffer.read(records.MAX_BYTES + 1))
    for path in (os.path.join(project.folder, name), name):
        if (found := records.load(path)) is not None:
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
