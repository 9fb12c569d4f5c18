"""`truelore doctor`."""

from argparse import ArgumentParser, Namespace

from truelore.cli.options import add_json
from truelore.cli.output import as_json, one_line, styled
from truelore.core.formatting import pluralize
from truelore.install import doctor
from truelore.project.project import Project

EXAMPLES = ("doctor",)
_STYLES = {doctor.OK: "holds", doctor.NOTE: "unchecked", doctor.PROBLEM: "broken"}


def add_arguments(parser: ArgumentParser) -> None:
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    checks = doctor.examine(project)
    problems = [check.status for check in checks].count(doctor.PROBLEM)
    if options.json:
        print(as_json({"checks": [check._asdict() for check in checks], "problems": problems}))
    else:
        for check in checks:
            status = styled(check.status.ljust(7), _STYLES[check.status])
            print(status, one_line(f"{check.subject}: {check.detail}."))
            if check.fix:
                print(" " * 7, one_line(check.fix))
        print(f"\n{pluralize(problems, 'problem')}." if problems else "\nNothing is wrong.")
    return 1 if problems else 0
