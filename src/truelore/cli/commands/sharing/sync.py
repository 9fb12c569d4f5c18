"""`truelore sync`."""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from truelore.cli.options import add_access, add_json
from truelore.cli.output import one_line
from truelore.core.errors import TrueloreError
from truelore.core.formatting import pluralize
from truelore.project import access_classes
from truelore.project.project import Project
from truelore.sync import consent, messages, replaced, status
from truelore.sync.remote.purge import purge
from truelore.sync.repo.git_dir import GitDir
from truelore.sync.run import now

EXAMPLES = ("sync on", "sync now", "sync status --json", "sync log", "sync restore 3f9c2a")
_ACTIONS = {
    "on": "agree to share",
    "off": "stop sharing",
    "now": "exchange at once",
    "status": "show the status (the default)",
    "log": "list what sync replaced or removed in your files",
    "restore": "take one of those back",
    "purge": "erase the exchange branch's history",
}
_SHOWN = 20

_Output = tuple[dict[str, Any], list[str]]  # The report for --json, and the lines to print.


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    actions = "; ".join(f"{name}: {what}" for name, what in _ACTIONS.items())
    add("action", nargs="?", choices=_ACTIONS, default="status", help=actions)
    add("id", nargs="?", metavar="ID", help="for restore: an id from `sync log`")
    add("--yes", action="store_true", help="for purge: confirm it")
    add_access(parser)
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    if bool(options.id) != (options.action == "restore"):
        raise TrueloreError(
            "an ID goes with `sync restore`, which needs one. See `truelore sync log`."
        )
    if options.action in ("log", "restore") and not project.git:
        raise TrueloreError("this folder is not in a git repository, so sync has replaced nothing.")
    action = {"now": _now, "log": _log, "restore": _restore, "purge": _purge}.get(
        options.action, _status
    )
    report, lines = action(project, options)
    # In ASCII, since a file's name need not be Unicode.
    print(json.dumps(report) if options.json else "\n".join(map(one_line, filter(None, lines))))
    return 1 if options.action == "now" and (report["held"] or report["problems"]) else 0


def _status(project: Project, options: Namespace) -> _Output:
    if options.action == "on":
        consent.switch_on(project)
    elif options.action == "off":
        consent.switch_off(project)
    report = status.of(project)
    if options.action == "on":
        report["consent"] = consent.text(project)
    return report, [report.get("consent", ""), *_status_lines(report)]


def _now(project: Project, options: Namespace) -> _Output:
    report = now(project)
    return report, _exchange_lines(report)


def _log(project: Project, options: Namespace) -> _Output:
    may_read = access_classes.reader(project, options.access).may_read
    entries = [
        each.as_json() for each in replaced.load(GitDir(project.root)) if may_read(each.path)
    ]
    lines = [
        f"{each['id']}  {each['time']}  {each['path']}: {each['action']}, "
        f"for a change by {messages.person(each['author'])}"
        for each in entries
    ]
    last = "`truelore sync restore ID` takes one back." if lines else "Sync has replaced nothing."
    return {"entries": entries}, [*lines, last]


def _restore(project: Project, options: Namespace) -> _Output:
    entry, has_changed = replaced.restore(project, options.id)
    line = f"Restored {entry.path}. The next sync shares it."
    report = {"restored": entry.as_json(), "changed": has_changed}
    return report, [line if has_changed else f"{entry.path} already has that text."]


def _purge(project: Project, options: Namespace) -> _Output:
    if not options.yes:
        raise TrueloreError(
            "a purge erases the exchange branch's history for the whole team, and keeps its files. "
            "Remove the leaked text first, then run `truelore sync purge --yes`."
        )
    report = now(project)
    if not report["active"] or any(
        report[key] for key in ("queued", "held", "questions", "problems")
    ):
        raise TrueloreError(
            "not all of your edits are shared, so the leak may still be in the team's files. "
            "Nothing was erased. See `truelore sync status`, then try again."
        )
    erased = purge(GitDir(project.root))
    branch = report["exchange_branch"]
    lines = [
        f"Replaced {pluralize(erased, 'commit')} on {branch} by the files as they are now.",
        "Clones and other branches may still have the text. If it was a credential, rotate it.",
    ]
    return report | {"erased": erased}, lines


def _exchange_lines(report: dict[str, Any]) -> list[str]:
    if report["reason"] == "paused":
        return [f"Nothing was exchanged: {report['explanation']}."]
    lines = list(dict.fromkeys([*report["notices"], *report["problems"]]))
    sent = pluralize(len(report["sent"]), "file")
    if report["already_shared"]:
        brought = pluralize(len(report["brought"]), "file")
        lines.append(f"Your knowledge is already shared. Brought in {brought}.")
    else:
        lines.append(f"Sent {sent}, and brought in {len(report['brought']):,}.")
    if not any(text.startswith("Waiting on") for text in report["notices"]):
        lines += _waiting(report)
    if not any("unsure" in text for text in report["notices"]):
        lines += _questions(report)
    if not any("held back" in text for text in report["notices"]):
        lines += _held(report)
    return lines


def _waiting(report: dict[str, Any]) -> list[str]:
    is_closed = report["trunk_closed"] and report["branch"] == report["default_branch"]
    label = "Waiting for your next branch" if is_closed else "Waiting to come in"
    return _first([f"{label}: {name}" for name in messages.named(report["waiting"])])


def _held(report: dict[str, Any]) -> list[str]:
    return _first([f"Held: {each['path']}: {each['detail']}." for each in report["held"]])


def _questions(report: dict[str, Any]) -> list[str]:
    asked = report["questions"]
    return _first([f"To decide: {q['path']}; see `truelore review show {q['id']}`." for q in asked])


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _SHOWN
    return [*lines[:_SHOWN], f"… and {more:,} more."] if more > 0 else lines


def _status_lines(report: dict[str, Any]) -> list[str]:
    state = "Sync is on." if report["active"] else f"Sync is not running: {report['explanation']}."
    if report["reason"] == "no-knowledge-folders":
        state = f"Sync is on, but {report['explanation']}."
    if not report["remote"]:
        return [state]
    trunk = "open: sync commits on it"
    if report["trunk_closed"]:
        trunk = "closed: it takes pull requests, so sync writes nothing on it"
    return [
        state,
        f"Branch: {report['branch'] or 'none'}",
        f"Default branch: {report['default_branch'] or 'unknown'} ({trunk})",
        f"Exchange branch: {report['exchange_branch']} on {report['remote']}",
        f"Paths: {', '.join(report['paths'])}",
        f"Last fetch: {report['last_fetch'] or 'never'}",
        f"Queued: {pluralize(report['queued'], 'file')}. New edits are picked up when a turn ends, "
        "or by `truelore sync now`.",
        *(f"To be told at the next prompt: {text}" for text in report["notices"]),
        *_held(report),
        *_questions(report),
        *_waiting(report),
        *_first([f"Uncommitted until you merge: {path}" for path in report["uncommitted"]]),
        *_first([f"Clashes with the default branch: {path}" for path in report["contested"]]),
        *(f"Problem: {problem}" for problem in report["problems"]),
    ]
