"""`--tasks` and `--answers`, which let any model be the judge through files.

A command calls `add_options`, asks its questions within `open_client`, and passes over each one
that raises Unanswered. With `--tasks` it stores nothing, and prints only what `--json` asks for.
"""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from truelore.cli import input_files
from truelore.cli.output import notice, notice_each, plain
from truelore.core.errors import TrueloreError
from truelore.core.formatting import pluralize
from truelore.git import file_listing
from truelore.judge.llm import answers
from truelore.judge.llm.answers import AnswerReader
from truelore.judge.llm.privacy import PrivacyFilter
from truelore.judge.llm.tasks import FileClient, TaskWriter
from truelore.project import paths
from truelore.project.project import Project
from truelore.system.files import write_atomically

_EXCLUSIVE = ("tasks", "answers", "judge", "proposal", "rules_only", "setup", "review", "schema")
_SHOWN = 20


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--tasks", metavar="FILE", help="write the judge's questions, and ask no one (- is stdout)")
    add("--answers", metavar="FILE", help="verify any judge's answers to them (- is stdin)")


def check_options(options: Namespace) -> None:
    """Refuse options that contradict each other. `open_client` does this too."""
    if options.tasks is None and options.answers is None:
        return
    given = [name for name in _EXCLUSIVE if getattr(options, name, None) not in (None, False)]
    flags = [f"--{name.replace('_', '-')}" for name in given]
    if len(flags) > 1:
        raise TrueloreError(f"{flags[0]} cannot go with {flags[1]}. Give only one of them.")
    if "" in (options.tasks, options.answers):
        raise TrueloreError(f"{flags[0]} needs a file's name, or `-`.")
    if options.tasks == "-" and options.json:
        raise TrueloreError("--tasks - and --json both need standard output. Give --tasks a file.")


@contextmanager
def open_client(project: Project, options: Namespace) -> Iterator[FileClient | None]:
    """Yield None if neither option is given. At the end, write the tasks or report on answers."""
    check_options(options)
    if options.tasks or options.answers:
        _hide_own_files(project)
    if options.tasks:
        target = _tasks_path(project, options.tasks)
        yield (writer := TaskWriter(_privacy(project)))
        _write_tasks(writer, target, options)
    elif options.answers:
        yield (reader := _read_answers(project, options.answers))
        _report_answers(reader, options)
    else:
        yield None


def report(client: FileClient | None, options: Namespace) -> dict[str, Any]:
    """Return the keys to add to the command's JSON."""
    if isinstance(client, TaskWriter):
        return {"tasks": {"file": options.tasks, "questions": len(client.questions)}}
    if isinstance(client, AnswerReader):
        refused = [{"line": line, "reason": cause} for line, cause in client.problems]
        outcome = {"used": len(client.used), "refused": refused, "missing": client.missing}
        return {"answers": {"file": options.answers, **outcome}}
    return {}


def refused_lines(client: FileClient | None) -> int:
    """Count the lines of answers that were not used. With any, the command exits 1."""
    return len(client.problems) if isinstance(client, AnswerReader) else 0


def _privacy(project: Project) -> PrivacyFilter:
    """A file can go anywhere, so it gets only public text, whatever the user may read."""
    return PrivacyFilter(project, notice, public_only=True)


def _is_own_file(path: str, key: bytes) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return bool(re.match(rb'\W*id\W+[0-9a-f]{16}\W+(?:%s)"' % key, file.read(100)))
    return False


def _hide_own_files(project: Project) -> None:
    """Tasks and answers that were saved in the project are no part of its code or documents."""
    versions = project.files.versions
    for path in [path for path, version in versions.items() if file_listing.on_disk(version)]:
        if path not in project.files.symlinks and _is_own_file(
            f"{project.root}/{path}", b"prompt|answer"
        ):
            del versions[path]


def _tasks_path(project: Project, name: str) -> str | None:
    if name == "-":
        return None
    path = os.path.join(project.folder, name)
    if os.path.exists(path) and not os.path.isfile(path):  # It would be replaced, not written to.
        raise TrueloreError(f"{name} is not a regular file. Give --tasks a file's name, or `-`.")
    if os.path.exists(path) and os.path.getsize(path) and not _is_own_file(path, b"prompt"):
        raise TrueloreError(
            f"{name} exists and holds no tasks, so it was not replaced. Give --tasks another name."
        )
    if not os.path.isdir(os.path.dirname(path)):
        raise TrueloreError(f"{name}: its folder does not exist. Create it first.")
    return path


def _write_tasks(writer: TaskWriter, path: str | None, options: Namespace) -> None:
    if path:
        write_atomically(path, (line.encode() for line in writer.lines()))
    else:
        sys.stdout.writelines(writer.lines())
    place = options.tasks if path else "standard output"
    advice = (
        'Have a model answer each `prompt`, and save lines of {"id": ..., "answer": ...}. Then run '
        f"`truelore {options.command} --answers FILE`, with the same other arguments."
        if writer.questions
        else "Nothing waits for a judge."
    )
    summary = plain(f"Wrote {pluralize(len(writer.questions), 'question')} to {place}. {advice}")
    print(summary, file=sys.stdout if path and not options.json else sys.stderr)


def _read_answers(project: Project, name: str) -> AnswerReader:
    try:
        data = input_files.read_bytes(project, name, answers.MAX_MEGABYTES)
        reader = AnswerReader(_privacy(project), data)
    except OSError as error:
        cause, fix = error.strerror, "Give a file of JSON lines, or - for standard input"
    except ValueError as error:
        cause, fix = str(error), "Split it, and give the parts one by one"
    else:
        if name != "-":  # The file must be no evidence for the names in its own answers.
            listed = paths.name_of(project.root, input_files.locate(project, name))
            project.files.versions.pop(listed, None)
        return reader
    raise TrueloreError(f"{_shown(name)}: cannot read the answers: {cause}. {fix}.")


def _report_answers(reader: AnswerReader, options: Namespace) -> None:
    name, problems, missing = _shown(options.answers), reader.problems, reader.missing
    notice_each(f"{name}:{line}: {cause}" for line, cause in problems[:_SHOWN])
    if len(problems) > _SHOWN:
        notice(f"{name}: {len(problems) - _SHOWN:,} more lines were refused, which --json lists.")
    if missing:
        ids = ", ".join(missing[:_SHOWN]) + (", …" if len(missing) > _SHOWN else "")
        notice(
            f"{name}: an answer is missing for {pluralize(len(missing), 'question')} ({ids}). "
            "What is unanswered stays open, and --tasks writes it again."
        )


def _shown(name: str) -> str:
    return "standard input" if name == "-" else name
