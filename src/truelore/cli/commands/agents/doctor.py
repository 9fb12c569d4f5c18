"""`truelore doctor`."""

from argparse import Namespace

from truelore.cli.output import as_json, one_line, styled
from truelore.core.formatting import counted
from truelore.install import doctor
from truelore.project.project import Project

_STYLES = {doctor.FINE: "holds", doctor.NOTE: "unchecked", doctor.PROBLEM: "broken"}


def run(project: Project, options: Namespace) -> int:
    checks = doctor.examine(project)
    problems = sum(check.status == doctor.PROBLEM for check in checks)
    if options.json:
        print(as_json({"checks": [check._asdict() for check in checks], "problems": problems}))
        return int(bool(problems))
    for check in checks:
        mark = styled(check.status.ljust(7), _STYLES[check.status])
        print(mark, one_line(f"{check.subject}: {check.detail}."))
        if check.fix:
            print(" " * 7, one_line(check.fix))
    print(f"\n{counted(problems, 'problem')}." if problems else "\nNothing is wrong.")
    return int(bool(problems))
