"""`truelore uninstall`."""

from argparse import Namespace

from truelore.cli.input import agrees, finish, preview, tell
from truelore.core.formatting import counted
from truelore.install import next_steps
from truelore.install import run as wiring
from truelore.project.project import Project


def run(project: Project, options: Namespace) -> int:
    plan, running = wiring.removal(project), next_steps.background_work(project)
    changes = plan.changes()
    preview(changes, options)
    tell("\n".join(running), options)
    if options.dry_run:
        tell("This was a dry run. Nothing was changed.", options)
    elif (changes or running) and not agrees("Make these changes?", options):
        changes = []
        tell("Nothing was changed.", options)
    else:
        next_steps.end_background_work(project)
        plan, changes = wiring.uninstall(project)
        done = f"Made {counted(len(changes), 'change')}." if changes else "No file was changed."
        tell(f"{done} Your knowledge, decisions and inbox are kept.", options)
    return finish(plan, changes, options)
