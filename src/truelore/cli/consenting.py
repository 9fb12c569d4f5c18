"""Show a plan and have it agreed to, as `init` and `uninstall` both do."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from truelore.app.setup.plan import Change, Plan
from truelore.cli import input
from truelore.cli.formats.changes import render_changes
from truelore.cli.output import as_json, notice, plain
from truelore.core.errors import TrueloreError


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
    answer = "y" if options.yes else input.ask(f"{question} [Y/n]")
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
