"""Run `truelore ui`, with a fault in the request that finds a plan: faulty_page.py PLAN PROJECT.

The plan has the fault, its point and the file that "edit" adds to. It is removed when the fault
strikes. A kill comes before a file of the project is replaced or removed, and the others before
one is made.
"""

import json
import os
import sys
from pathlib import Path

import fork_server

from truelore.cli.main import main

EDIT = "\t\n"  # It suits both Markdown and JSON.


def arm(plan, project):
    if not plan.exists():
        return
    (fault, point, edited), points = json.loads(plan.read_text()), 0

    def inject(event, details):
        nonlocal points
        if fault == "kill":
            is_point = event in ("os.rename", "os.remove")
        else:
            is_point = event == "open" and details[2] & os.O_CREAT
        points += bool(is_point and str(details[0]).startswith(project))
        if points == point and plan.exists():
            points += 1
            plan.unlink()
            if fault == "edit":
                with open(os.path.join(project, edited), "a", newline="") as file:
                    file.write(EDIT)
            fork_server.strike(fault)

    sys.addaudithook(inject)


if __name__ == "__main__":
    os.register_at_fork(after_in_child=lambda: arm(Path(sys.argv[1]), sys.argv[2]))
    sys.exit(main(["-C", sys.argv[2], "ui", "--no-open"], owns_process=True))
