"""`truelore init`."""

from argparse import Namespace

from truelore.cli.input import agrees, finish, preview, tell
from truelore.core.formatting import counted
from truelore.hosts import registry as hosts
from truelore.install import next_steps
from truelore.install import run as wiring
from truelore.project.project import Project
from truelore.sync import consent


def run(project: Project, options: Namespace) -> int:
    named = [hosts.HOSTS[name] for name in dict.fromkeys(options.host or ())]
    chosen = named or hosts.detected(project.root)
    plan, offer = wiring.installation(project, chosen), next_steps.sync_offer(project)
    changes = plan.changes()
    if chosen:
        tell(f"Setting up {', '.join(host.title for host in chosen)} in {project.root}.\n", options)
    preview(changes, options)
    if not options.dry_run and changes and not agrees("Make these changes?", options):
        tell("Nothing was changed.", options)
        return finish(plan, [], options, hosts=[], sync=next_steps.sync_state(project), steps=[])
    if offer and not options.no_sync:
        tell(offer, options)
    if options.dry_run:
        tell("This was a dry run. Nothing was changed.", options)
    else:
        shares = offer and not options.no_sync and agrees("Switch sync on?", options)
        plan, changes = wiring.install(project, chosen)
        if offer:
            (consent.switch_on if shares else consent.switch_off)(project)
        done = f"Made {counted(len(changes), 'change')}." if changes else "No file was changed."
        tell(f"{done} {next_steps.sync_state(project)}", options)
    left = next_steps.remaining(project, chosen, changes)
    tell("\n- ".join(["\nLeft to you:", *left]), options)
    sync = {"sync": next_steps.sync_state(project), "sync_offer": offer}
    return finish(plan, changes, options, hosts=[host.name for host in chosen], **sync, steps=left)
