"""`truelore uninstall`."""

from argparse import ArgumentParser, Namespace

from truelore.cli.install_dialog import add_consent_options, confirm, finish, preview, summary, tell
from truelore.install import next_steps
from truelore.install.run import plan_uninstall, uninstall
from truelore.project.project import Project

EXAMPLES = ("uninstall", "uninstall --yes")


def add_arguments(parser: ArgumentParser) -> None:
    add_consent_options(parser)


def run(project: Project, options: Namespace) -> int:
    plan, jobs = plan_uninstall(project), next_steps.background_work(project)
    changes = plan.changes()
    preview(changes, options)
    tell("\n".join(jobs), options)
    if options.dry_run:
        tell("This was a dry run. Nothing was changed.", options)
    elif (changes or jobs) and not confirm("Make these changes?", options):
        changes = []
        tell("Nothing was changed.", options)
    else:
        next_steps.end_background_work(project)
        plan, changes = uninstall(project)
        tell(f"{summary(changes)} Your knowledge, decisions and inbox are kept.", options)
    return finish(plan, changes, options)
