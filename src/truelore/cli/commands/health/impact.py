"""`truelore impact`."""

import shlex
from argparse import ArgumentParser, Namespace

from truelore.cli.options import add_access, add_json, positive
from truelore.cli.output import as_json, bold, notice, one_line
from truelore.core.formatting import pluralize
from truelore.impact.ranking import DEFAULT_LIMIT, AffectedPassage, Impact
from truelore.project import access_classes
from truelore.project.project import Project
from truelore.services import impact

EXAMPLES = ("impact", "impact --since origin/main -k 10")
_MAX_QUOTE = 160
_LOW_SCORE = 0.1


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--since", metavar="REF", help="the work since it left REF (default: what is uncommitted)")
    add("-k", type=positive, default=DEFAULT_LIMIT, metavar="N", help="how many (default: 5)")
    add_access(parser)
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    classes = access_classes.granted(options.access)
    found = impact.run(project, classes, options.since, options.k, [options.focus])
    for message in found.notices:
        notice(message)
    if options.json:
        passages = [each.as_json() for each in found.passages]
        print(as_json({"passages": passages, "files": found.files, "notices": found.notices}))
    else:
        print("\n\n".join([*map(_render, found.passages), _summary(found, options.since)]))
    return 0


def _render(passage: AffectedPassage) -> str:
    place = f"{passage.file}:{passage.line}-{passage.end_line}"
    notes = f"{passage.score:.2f}{', already edited' if passage.is_edited else ''}"
    quote = one_line(passage.closest_text)
    quote = quote if len(quote) <= _MAX_QUOTE else f"{quote[:_MAX_QUOTE]}…"
    return (
        f"{bold(place)} {one_line(f'({notes}) {passage.heading}')}\n"
        f"  {passage.closest_line}: {quote}\n  {one_line(passage.reason)}"
    )


def _summary(found: Impact, revision: str | None) -> str:
    if not found.files:
        if revision:
            return one_line(f"No code has changed since {revision}.")
        return "No code has uncommitted changes. For committed work, give --since REF."
    changed = pluralize(found.files, "changed file")
    if not found.edits:
        return f"The code in {changed} was only moved or formatted."
    if not found.ranked:
        return f"No passage shares a telling word with the {changed}."
    listed = f"{pluralize(len(found.ranked), 'passage')} most at risk from {changed}."
    audit = f"`truelore audit --since {shlex.quote(revision or 'HEAD')}` has a model read them."
    if max(each.score for each in found.passages) < _LOW_SCORE:
        return one_line(f"{listed} None stands out: every score is under {_LOW_SCORE}. {audit}")
    return one_line(f"{listed} This is a ranking, not a verdict: {audit}")
