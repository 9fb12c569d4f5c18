"""What `init` and `uninstall` share: show the changes, ask for consent, and report the result."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

from truelore.cli import prompts
from truelore.cli.options import add_json
from truelore.cli.output import as_json, bold, notice, notice_each, plain
from truelore.core.errors import TrueloreError
from truelore.core.formatting import pluralize
from truelore.install.plan import Change, InstallPlan

_OWN_FILES = ("SKILL.md", ".js")


def add_consent_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--yes", action="store_true", help="agree to all that is shown, without being asked")
    add("--dry-run", action="store_true", help="show every change, and make none")
    add_json(parser)


def tell(text: str, options: Namespace) -> None:
    if text and not options.json:
        print(plain(text))
    elif text and not (options.yes or options.dry_run):
        notice(text)  # A question follows, and stdout is for the JSON.


def preview(changes: Sequence[Change], options: Namespace) -> None:
    """Show the diffs. Deleted files and truelore's own are only named, except in a dry run."""
    lines = []
    for change in changes:
        lines.append(bold(f"{change.action} {change.file}"))
        if options.dry_run or not (change.file.endswith(_OWN_FILES) or change.action == "delete"):
            lines += [f"  {plain(line)}" for line in change.diff.split("\n")]
    if options.json:
        tell("\n".join(lines), options)
    elif lines:
        print("\n".join(lines), end="\n\n")


def confirm(question: str, options: Namespace) -> bool:
    answer = "y" if options.yes else prompts.ask(f"{question} [Y/n]")
    if answer is None:
        raise TrueloreError("nobody answered, and nothing was changed. Agree with --yes.")
    return answer.lower() in ("", "y", "yes")


def summary(changes: Sequence[Change]) -> str:
    return f"Made {pluralize(len(changes), 'change')}." if changes else "No file was changed."


def finish(plan: InstallPlan, changes: Sequence[Change], options: Namespace, **more: Any) -> int:
    """Print the plan's notes and errors, and any JSON with `more` keys. Return the exit code."""
    for note in plan.notes:
        notice(note)
    notice_each(f"error: {error}" for error in plan.errors)
    if options.json:
        listed = {"changes": [change._asdict() for change in changes], "dry_run": options.dry_run}
        print(as_json(listed | more | {"notes": plan.notes, "errors": plan.errors}))
    return 2 if plan.errors else 0
