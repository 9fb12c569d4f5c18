"""`truelore pulse`."""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Any

from truelore.cli import input_files
from truelore.cli.formatters import chores
from truelore.cli.options import add_access, add_conflict_options
from truelore.cli.output import as_json, notice, notice_each, one_line, plain
from truelore.core.errors import DocumentError, TrueloreError
from truelore.core.formatting import pluralize
from truelore.project import vaults
from truelore.project.config import CONFIG_PATH
from truelore.project.presets import hq
from truelore.project.project import Project
from truelore.pulse import state
from truelore.pulse.chores.chore import SHOWN
from truelore.pulse.target import PulseRequest, PulseTarget, locate
from truelore.system import process

if TYPE_CHECKING:
    from truelore.conflicts.finder import ConflictFinder

EXAMPLES = (
    "pulse --dry-run",
    "pulse --opt-in docs",
    "pulse --company acme --caller plan --background",
)
_SHOWN_OF_A_KIND = 5
_MAX_ITEMS = 1000


def add_arguments(parser: ArgumentParser) -> None:
    add, add_mode = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("--company", metavar="SLUG", help="the company whose vault to maintain")
    add("--knowledge", metavar="DIR", help="its knowledge folder, if not the usual one")
    add("--policies", metavar="DIR", help="its policies folder, if not the usual one")
    add("--caller", metavar="NAME", help="startwork, brainstorm or plan (default: manual)")
    add("--collection", metavar="NAME", help="the company's search collection")
    add("--hit", action="append", metavar="PATH", help="a search hit to compare first; repeatable")
    add("--gap", action="append", metavar="TEXT", help="a gap in the docs, to report; repeatable")
    add("--input", metavar="FILE", help="these inputs as JSON (- is stdin)")
    add("--force", action="store_true", help="run although today's pulse is done")
    add("--dry-run", action="store_true", help="show the diff and write nothing")
    add_mode("--background", action="store_true", help="start it, and return at once")
    add_mode("--undo", action="store_true", help="revert the last run's edits")
    add_mode("--opt-in", metavar="DIR", help="let the pulse edit this folder from now on")
    add_access(parser)
    add_conflict_options(parser)


def run(project: Project, options: Namespace) -> int:
    if options.opt_in:
        return _opt_in(project, options)
    options.judge = _judge(options)
    request = _request(project, options)
    target = locate(project, request)
    if options.undo:
        return _undo(target, options)
    if options.background and not process.in_foreground():
        return _start_in_background(project, request, options)
    from truelore.pulse import daily
    from truelore.pulse.run import Pulse
    from truelore.services.chores import after_pulse

    finder = partial(_finder, target, options)
    result: dict[str, Any] | str
    reader = target.reader(options.access)
    if options.dry_run:
        outcome = Pulse(target, request, finder, reader, dry_run=True).run(after_pulse)
        shown = outcome.readable(reader)
        result = shown.as_json(outcome.health(target, request)) | {"diff": shown.diff}
    else:
        result = daily.run(target, request, finder, after_pulse, reader, options.force)
    if isinstance(result, str):  # Why it was skipped.
        last = (state.health_lines(target) or [{"company": target.slug}])[-1]
        skipped = last | {"skipped": True, "reason": result, "findings": []}
        print(as_json(skipped) if options.json else result, flush=True)
        if not options.force and os.path.exists(state.report_path(target)):
            notice("--force runs it again.")
        return 0
    notice_each([*result["notices"], *result["failures"]])
    print(as_json(result) if options.json else plain(_render(target, result)))
    is_broken = any(finding["verdict"] == "broken" for finding in result["findings"])
    return 1 if result["failures"] or is_broken else 0


def _opt_in(project: Project, options: Namespace) -> int:
    from truelore.pulse import opt_in

    folder = opt_in.opt_in(project, options.opt_in, options.dry_run)
    settings = project.config._replace(folders=(*project.config.folders, folder))
    with Project(project.folder, settings) as opted_in:
        try:
            effect = _effect_of_opting_in(opted_in, folder, options)
        except TrueloreError as error:  # Such as a tree with several companies, and none named.
            effect = {"notices": [f"What the pulse would edit is not known: {error}"]}
    name = "the whole project" if folder == "." else folder
    lines = [
        f"The pulse may now edit {name}. See how with: truelore pulse --dry-run",
        f"To opt out, take it out of `folders` in {CONFIG_PATH}.",
    ]
    if options.dry_run:
        lines = [f"Would let the pulse edit {name}, in {CONFIG_PATH}. Nothing was changed."]
    if "diff" in effect:
        lines = [effect["diff"], *lines] if effect["diff"] else lines
        lines.append(f"The next pulse would change {_changes(effect)}.")
    lines += [f"{one_line(each).rstrip('.')}." for each in effect["notices"]]
    done = {"opted_in": folder, "dry_run": options.dry_run, **effect}
    print(as_json(done) if options.json else plain("\n".join(lines)))
    return 0


def _effect_of_opting_in(project: Project, folder: str, options: Namespace) -> dict[str, Any]:
    """Return the notices, and for a dry run the next pulse's edits too."""
    from truelore.pulse import opt_in
    from truelore.pulse.run import Pulse

    request = _request(project, options)
    target = locate(project, request)
    reader = target.reader(options.access)
    if not options.dry_run:
        return {"notices": list(filter(None, [opt_in.site_notice(target, folder, reader)]))}
    result = Pulse(target, request, partial(_finder, target, options), reader, True).edit()
    result = result.readable(reader)
    return {
        "diff": result.diff,
        "changed": result.changed,
        "docs_tagged": len(result.tagged),
        "stale_flagged": len(result.marked),
        "notices": [*result.notices, *result.failures],
    }


def _finder(target: PulseTarget, options: Namespace) -> "ConflictFinder":
    from truelore.cli import conflict_options

    return conflict_options.make(target.project, options)


def _judge(options: Namespace) -> str | None:
    """Timers and agents start the pulse, so only `--judge` in the foreground starts an agent."""
    from truelore.judge import factory

    if factory.chosen_name(options.judge) not in factory.PROGRAMS:
        return str(options.judge) if options.judge else None
    if options.judge and options.background:
        raise TrueloreError(
            f"--judge {options.judge} runs only in the foreground. Leave out --background."
        )
    return str(options.judge or "local")


def _request(project: Project, options: Namespace) -> PulseRequest:
    """Merge the options over the JSON of `--input`."""
    given = input_files.read_json(project, options.input) if options.input else {}
    if unknown := given.keys() - set(PulseRequest._fields):
        known = ", ".join(PulseRequest._fields)
        raise DocumentError(options.input, f"`{min(unknown)}` is not one of: {known}")
    flags = [options.company, options.knowledge, options.policies, options.caller]
    flags += [options.collection, options.hit, options.fact, options.gap]
    fields: dict[str, Any] = {}
    for name, flag in zip(PulseRequest._fields, flags, strict=True):
        value = flag or given.get(name)
        if value and PulseRequest._field_defaults[name] == ():
            items = value if isinstance(value, list) else str(value).splitlines()
            fields[name] = [str(each) for each in items if each][:_MAX_ITEMS]
        elif value:
            fields[name] = str(value)
    if options.focus and not os.path.exists(os.path.join(vaults.home_of(project), hq.MANIFEST)):
        fields.setdefault("knowledge_path", ".")  # As everywhere, -C limits the work to a folder.
    request = PulseRequest(**fields)
    if not vaults.SLUG.fullmatch(request.caller):
        raise TrueloreError("--caller takes one word, such as startwork, brainstorm or plan.")
    return request._replace(caller=request.caller.lower())


def _start_in_background(project: Project, request: PulseRequest, options: Namespace) -> int:
    if options.dry_run:
        raise TrueloreError("--dry-run only prints, so it cannot go with --background.")
    arguments = ["-C", project.folder] if options.folder else []
    arguments += ["pulse", "--input", "-", *(f"--access={name}" for name in options.access or ())]
    for name in ("force", "rules_only", "download_model", "judge", "budget"):
        if value := getattr(options, name):
            flag = f"--{name.replace('_', '-')}"
            arguments.append(flag if value is True else f"{flag}={value}")
    process.start_command(arguments, as_json(request._asdict()).encode(errors="replace"))
    print(as_json({"started": True}) if options.json else "The pulse has started.")
    return 0


def _undo(target: PulseTarget, options: Namespace) -> int:
    from truelore.pulse.edits import apply

    if options.dry_run:
        raise TrueloreError("--undo cannot go with --dry-run.")
    with state.try_pulse_lock(target) as has_lock:
        if not has_lock:
            raise TrueloreError(f"a pulse of {target.slug} is running. Undo it once it ends.")
        restored, refused = apply.undo(target)
    notice_each(refused)
    result = {"restored": restored, "refused": [error.path for error in refused]}
    print(as_json(result) if options.json else f"Restored {pluralize(len(restored), 'file')}.")
    return 1 if refused else 0


def _changes(result: dict[str, Any]) -> str:
    counts = f"{result['docs_tagged']} tagged, {result['stale_flagged']} marked stale"
    return f"{pluralize(len(result['changed']), 'file')} ({counts})"


def _render(target: PulseTarget, result: dict[str, Any]) -> str:
    lines = [result["diff"], ""] if result.get("diff") else []
    counts = Counter[str]()
    shown = {(chore["file"], chore["line"]) for chore in result["chores"][:SHOWN]}
    findings = [each for each in result["findings"] if each["kind"] != "stale"]
    for each in findings:
        if (each["file"], each["line"]) in shown:
            continue
        counts[each["kind"]] += 1
        if counts[each["kind"]] <= _SHOWN_OF_A_KIND:
            line = f"{each['file']}:{each['line']}: {each['kind']}: {each['evidence']}"
            lines.append(one_line(line)[:300])
    excess = {kind: count - _SHOWN_OF_A_KIND for kind, count in counts.items()}
    if hidden := [f"{count:,} more {kind}" for kind, count in excess.items() if count > 0]:
        lines.append(f"… and {', '.join(hidden)}.")
    if counts:
        lines.append("")
    lines += [chores.render(result), ""]
    verb = "would change" if "diff" in result else "changed"
    lines.append(
        f"{target.slug}: {pluralize(result['documents'], 'document')}, "
        f"{pluralize(result['policies_validated'], 'policy', 'policies')}; "
        f"{verb} {_changes(result)}."
    )
    if not target.writable:
        advice = "`truelore pulse --opt-in FOLDER` lets it index, tag and mark a folder."
        lines.append(f"It only reports here. {advice}")
    if "report" in result:
        lines.append(f"Report: {result['report']}")
    return "\n".join(lines)
