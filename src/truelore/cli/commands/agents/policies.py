"""`truelore policies`."""

from argparse import ArgumentParser, Namespace

from truelore.cli.options import add_access, add_json
from truelore.cli.output import as_json, notice_each, one_line, styled
from truelore.core.formatting import pluralize
from truelore.project import access_classes
from truelore.project.project import Project
from truelore.services.policies import EVENTS, explain

EXAMPLES = ("policies", 'policies --event PreToolUse "git push origin main"')


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("text", nargs="*", metavar="TEXT", help="the prompt, the shell command or its output")
    add("--event", choices=EVENTS, metavar="NAME", help=f"one of: {', '.join(EVENTS)}")
    add("--intent", metavar="TEXT", default="", help="what the assistant has said it will do")
    add("--company", metavar="SLUG", help="the active company")
    add("--all", action="store_true", help="also show those that do not apply")
    add_access(parser)
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    text = " ".join(options.text)
    reader = access_classes.reader(project, options.access)
    found = explain(project, options.event, text, options.intent, options.company, reader)
    notice_each(found.problems)
    applying = [each for each in found.policies if each["applies"]]
    shown = found.policies if options.all else applying
    if options.json:
        print(as_json({"event": found.event, "company": found.company, "policies": shown}))
        return 0
    for each in shown:
        heading = one_line(f"{each['id']} ({each['enforcement']}, {each['scope']}) {each['file']}")
        print(styled(heading, "bold" if each["applies"] else "unchecked"))
        verdict = "applies" if each["applies"] else "does not apply"
        print(f"  {verdict}: {one_line(each['reason'])}")
    total = pluralize(found.total, "policy", "policies")
    verb = "applies" if 1 in (len(applying), found.total) else "apply"
    hint = " `--all` says why the rest do not." if len(shown) < found.total else ""
    print(f"{len(applying)} of {total} {verb} on {found.event}.{hint}")
    return 0
