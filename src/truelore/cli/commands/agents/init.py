"""`truelore init`."""

from argparse import ArgumentParser, Namespace

from truelore.cli.install_dialog import add_consent_options, confirm, finish, preview, summary, tell
from truelore.hosts.registry import HOSTS, detected
from truelore.install import next_steps
from truelore.install.run import install, plan_install
from truelore.project.project import Project
from truelore.sync import consent

EXAMPLES = ("init", "init --dry-run", "init --yes --host claude --no-sync")
_HOOK_COMMANDS = (
    "Each hook's command only runs `truelore hook`. The rest of it finds truelore in any shell, "
    "and keeps quiet for a teammate who lacks it.\n"
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    names = f"{', '.join(HOSTS)}; may be repeated (default: all that are found)"
    add("--host", action="append", type=str.lower, choices=HOSTS, metavar="NAME", help=names)
    add("--no-sync", action="store_true", help="decline sharing over git")
    add_consent_options(parser)


def run(project: Project, options: Namespace) -> int:
    hosts = [HOSTS[name] for name in dict.fromkeys(options.host or ())] or detected(project.root)
    plan, offer = plan_install(project, hosts), next_steps.sync_offer(project)
    changes = plan.changes()
    if hosts:
        tell(f"Setting up {', '.join(host.title for host in hosts)} in {project.root}.\n", options)
    preview(changes, options)
    if any(" hook " in change.diff for change in changes if change.file.endswith(".json")):
        tell(_HOOK_COMMANDS, options)
    if not options.dry_run and changes and not confirm("Make these changes?", options):
        tell("Nothing was changed.", options)
        return finish(plan, [], options, hosts=[], sync=next_steps.sync_state(project), steps=[])
    if offer and not options.no_sync:
        tell(offer, options)
    if options.dry_run:
        tell("This was a dry run. Nothing was changed.", options)
    else:
        wants_sync = offer and not options.no_sync and confirm("Switch sync on?", options)
        plan, changes = install(project, hosts)
        if wants_sync:
            consent.switch_on(project)
        elif offer:
            consent.switch_off(project)
        tell(f"{summary(changes)} {next_steps.sync_state(project)}", options)
    steps = next_steps.remaining(project, hosts, changes)
    tell("\n- ".join(["\nLeft to you:", *steps]), options)
    sync = {"sync": next_steps.sync_state(project), "sync_offer": offer}
    return finish(plan, changes, options, hosts=[host.name for host in hosts], **sync, steps=steps)
