"""`truelore uninstall`."""

from argparse import Namespace

from truelore.app.setup import steps, wiring
from truelore.cli.consenting import agrees, finish, preview, tell
from truelore.cli.output import counted
from truelore.core.project import Project
from truelore.sync import consent


def run(project: Project, options: Namespace) -> int:
    plan, shares = wiring.removal(project), consent.is_given(project)
    changes = plan.changes()
    preview(changes, options)
    tell("Sync will stop." * shares, options)
    if options.dry_run:
        tell("This was a dry run. Nothing was changed.", options)
    elif (changes or shares) and not agrees("Make these changes?", options):
        changes = []
        tell("Nothing was changed.", options)
    else:
        steps.withdraw_consent(project)
        plan, changes = wiring.uninstall(project)
        done = f"Made {counted(len(changes), 'change')}." if changes else "No file was changed."
        tell(f"{done} Your knowledge, decisions and inbox are kept.", options)
    return finish(plan, changes, options)
