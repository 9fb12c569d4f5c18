"""`truelore pulse`."""

import os
from argparse import Namespace
from collections import Counter
from typing import TYPE_CHECKING, Any

from truelore.cli import input
from truelore.cli.output import as_json, notice, one_line, plain
from truelore.core.errors import DocumentError, TrueloreError
from truelore.core.formatting import counted
from truelore.project import vaults
from truelore.project.presets import hq
from truelore.project.project import Project
from truelore.pulse import state, target
from truelore.pulse.target import PulseTarget, Request
from truelore.system import process

if TYPE_CHECKING:
    from truelore.conflicts.finder import Finder

_SHOWN_OF_A_KIND = 5
_MAX_ITEMS = 1000


def run(project: Project, options: Namespace) -> int:
    if options.opt_in:
        from truelore.pulse import opt_in

        folder = opt_in.opt_in(project, options.opt_in)
        told = f"The pulse may now edit {folder}. See how with: truelore pulse --dry-run"
        print(as_json({"opted_in": folder}) if options.json else plain(told))
        return 0
    request = _request(project, options)
    garden = target.locate(project, request)
    if options.undo:
        return _undo(garden, options)
    if options.background and not process.in_foreground():
        return _start(project, request, options)
    from truelore.pulse import daily
    from truelore.pulse import run as running

    def finder() -> "Finder":
        from truelore.cli import conflict_finder

        return conflict_finder.make(project, options)

    result: dict[str, Any]
    if options.dry_run:
        outcome = running.Pulse(garden, request, finder, dry_run=True).run()
        result = outcome.as_json(outcome.health(garden, request)) | {"diff": outcome.diff}
    elif isinstance(done := daily.run(garden, request, finder, options.force), str):
        notice("--force runs it again.")
        last = state.health_lines(garden)[-1:] or [{"company": garden.slug}]
        print(
            as_json(last[0] | {"skipped": True, "reason": done, "findings": []})
            if options.json
            else done
        )
        return 0
    else:
        result = done
    for message in [*result["notices"], *result["failures"]]:
        notice(f"{message}.")
    print(as_json(result) if options.json else plain(_render(garden, result)))
    return int(
        bool(result["failures"]) or any(f["verdict"] == "broken" for f in result["findings"])
    )


def _request(project: Project, options: Namespace) -> Request:
    given = input.handed_in(project, options.input, is_proposal=False) if options.input else {}
    if unknown := given.keys() - set(Request._fields):
        raise DocumentError(
            options.input, f"`{min(unknown)}` is not one of: {', '.join(Request._fields)}"
        )
    flags = [options.company, options.knowledge, options.policies, options.caller]
    flags += [options.collection, options.hit, options.fact, options.gap]
    fields: dict[str, Any] = {}
    for name, flag in zip(Request._fields, flags, strict=True):
        if value := flag or given.get(name):
            is_a_list = Request._field_defaults[name] == ()
            items = value if isinstance(value, list) else str(value).splitlines()
            fields[name] = (
                [str(each) for each in items if each][:_MAX_ITEMS] if is_a_list else str(value)
            )
    if options.focus and not os.path.exists(os.path.join(vaults.home_of(project), hq.MANIFEST)):
        fields.setdefault("knowledge_path", ".")  # As everywhere, -C narrows the work to a folder.
    request = Request(**fields)
    if not vaults.SLUG.fullmatch(request.caller):
        raise TrueloreError("--caller takes one word, such as startwork, brainstorm or plan.")
    return request._replace(caller=request.caller.lower())


def _start(project: Project, request: Request, options: Namespace) -> int:
    arguments = ["pulse", "--input", "-"]
    arguments += [
        f"--{name.replace('_', '-')}"
        for name in ("force", "rules_only", "download_model")
        if vars(options)[name]
    ]
    arguments += [
        f"--{name}={vars(options)[name]}" for name in ("judge", "budget") if vars(options)[name]
    ]
    if options.dry_run:
        raise TrueloreError("--dry-run only prints, so it cannot go with --background.")
    arguments = ["-C", project.folder] * bool(options.folder) + arguments
    process.start_command(arguments, as_json(request._asdict()).encode(errors="replace"))
    print(as_json({"started": True}) if options.json else "The pulse has started.")
    return 0


def _undo(garden: PulseTarget, options: Namespace) -> int:
    from truelore.pulse.edits import apply

    if options.dry_run:
        raise TrueloreError("--undo cannot go with --dry-run.")
    with state.claim(garden) as is_ours:
        if not is_ours:
            raise TrueloreError(
                f"a pulse of {garden.slug} is running. Undo it when it has finished."
            )
        restored, refused = apply.undo(garden)
    for error in refused:
        notice(f"{error}.")
    result = {"restored": restored, "refused": [error.path for error in refused]}
    print(as_json(result) if options.json else f"Restored {counted(len(restored), 'file')}.")
    return int(bool(refused))


def _render(garden: PulseTarget, result: dict[str, Any]) -> str:
    lines, counts = [result["diff"], ""] if result.get("diff") else [], Counter[str]()
    for each in result["findings"]:
        counts[each["kind"]] += 1
        if counts[each["kind"]] <= _SHOWN_OF_A_KIND:
            lines.append(
                one_line(f"{each['file']}:{each['line']}: {each['kind']}: {each['evidence']}")[:300]
            )
    hidden = [
        f"{n - _SHOWN_OF_A_KIND:,} more {kind}"
        for kind, n in counts.items()
        if n > _SHOWN_OF_A_KIND
    ]
    lines += [f"… and {', '.join(hidden)}."] * bool(hidden) + [""] * bool(counts)
    verb = "would change" if "diff" in result else "changed"
    read = f"{counted(result['documents'], 'document')}, {result['policies_validated']} policies"
    found, changed = (
        counted(len(result["findings"]), "finding"),
        counted(len(result["changed"]), "file"),
    )
    lines.append(
        f"{garden.slug}: {read}, {found}; {verb} {changed} "
        f"({result['docs_tagged']} tagged, {result['stale_flagged']} marked stale)."
    )
    if not garden.writable:
        lines.append(
            "It only reports here. `truelore pulse --opt-in FOLDER` lets it index, tag and mark a "
            "folder."
        )
    return "\n".join(lines + [f"Report: {result.get('report')}"] * ("report" in result))
