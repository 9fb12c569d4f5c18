"""`truelore audit`."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from typing import Any

from truelore.audit.run import AuditRun
from truelore.capture.reference_checker import ReferenceChecker
from truelore.cli import task_files
from truelore.cli.options import JUDGES, add_json, positive
from truelore.cli.output import Progress, as_json, bold, notice, one_line, plain
from truelore.core.errors import TrueloreError
from truelore.core.formatting import pluralize
from truelore.impact.ranking import DEFAULT_LIMIT
from truelore.judge import factory
from truelore.judge.llm.client import Asker
from truelore.project.project import Project
from truelore.verify import since

EXAMPLES = (
    "audit --since origin/main --judge claude",
    "audit AGENTS.md --judge codex",
    "audit --since HEAD --tasks /tmp/tasks.jsonl",
)
_OUTCOMES = {
    "holds": "held",
    "false": "had a false line",
    "unsure": "could not be decided",
    "unanswered": "got no answer",
    "judged_before": "already judged with the same code (`--all` asks again)",
    "without_code": "matched no code",
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="documents or folders (default: all)")
    add("--since", metavar="REF", help="only the passages that `impact --since REF` lists")
    add("-k", type=positive, metavar="N", help="with --since, how many passages (default: 5)")
    add("--all", action="store_true", help="ask about passages that were judged before too")
    add("--judge", choices=JUDGES, help="who judges; the local judge cannot")
    task_files.add_options(parser)
    add("--dry-run", action="store_true", help="show the repairs and store nothing")
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    scopes = [project.relative(path) for path in options.paths] or [options.focus]
    if options.k and options.since is None:
        raise TrueloreError("-k limits the passages of a change. Give --since too.")
    base = since.base_commit(project, options.since) if options.since is not None else None
    with task_files.open_client(project, options) as files:
        report = _audit(project, options, files or _language_model(project, options), scopes, base)
        for message in report["notices"]:
            notice(message)
    if options.json:
        print(as_json(report | task_files.report(files, options)))
    elif not options.tasks:
        print(_render(report, options.dry_run))
    if report["stopped"]:
        raise TrueloreError(f"the judge stopped: {report['stopped']}. What it had done is kept.")
    return 1 if report["refused"] or task_files.refused_lines(files) else 0


def _language_model(project: Project, options: Namespace) -> Asker:
    if client := factory.language_model(project, options.judge, notice):
        return client
    raise TrueloreError(
        "an audit needs a language model. Give --judge claude, codex or gemini to use your "
        "coding agent, --judge openai or anthropic for an endpoint, or --tasks FILE to write "
        "the questions for any model. `truelore impact` needs none."
    )


def _audit(
    project: Project, options: Namespace, client: Asker, scopes: list[str], base: str | None
) -> dict[str, Any]:
    is_slow = not (options.tasks or options.answers)
    progress = Progress("Asked {:,} of {:,} questions.") if is_slow else lambda *_: None
    with closing(ReferenceChecker(project)) as checker:
        audit = AuditRun(checker, client, options.dry_run or bool(options.tasks), options.all)
        if options.since is None:
            return audit.of_documents(scopes, progress)
        return audit.of_change(base, scopes, options.k or DEFAULT_LIMIT, progress)


def _render(report: dict[str, Any], dry_run: bool) -> str:
    refused = [
        one_line(f"Refused, {each['file']}:{each['line']}: {each['reason']}. {each['quote']}")
        for each in report["refused"]
    ]
    parts = [*map(_repair, report["proposals"]), "\n".join(refused), _summary(report, dry_run)]
    return "\n\n".join(filter(None, parts))


def _repair(repair: dict[str, Any]) -> str:
    lines = [f"{bold('{file}:{line}'.format(**repair))} {one_line(repair['why'])}"]
    for mark, text in (("-", repair["before"]), ("+", repair["after"])):
        lines += [plain(f"  {mark} {line}") for line in text.split("\n") if text.strip()]
    for each in repair["code"]:
        place = (
            f"removed from {each['file']}" if each["is_removed"] else "{file}:{line}".format(**each)
        )
        lines.append(f"  {one_line(f'{place}: ' + each['quote'])}")
    return "\n".join(lines)


def _summary(report: dict[str, Any], dry_run: bool) -> str:
    counts, repairs = report["passages"], pluralize(len(report["proposals"]), "repair")
    if not any(counts.values()):
        return "There is no passage to judge."
    outcomes = "; ".join(
        f"{counts[key]:,} {words}" for key, words in _OUTCOMES.items() if counts[key]
    )
    cost = f", about {report['tokens']:,} tokens" if report["tokens"] else ""
    lines = [f"Of {pluralize(sum(counts.values()), 'passage')}: {outcomes}."]
    lines.append(one_line(f"{repairs.capitalize()} (judge: {report['judge']}{cost})."))
    if report["proposals"]:
        lines[-1] += " Nothing was stored." if dry_run else " Decide with `truelore review`."
    return "\n".join(lines)
