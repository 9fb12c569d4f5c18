"""The chores, as `pulse` and `status` print them."""

from collections.abc import Mapping
from typing import Any

from truelore.cli.output import one_line
from truelore.core.formatting import pluralize
from truelore.pulse.chores.chore import SHOWN


def render(found: Mapping[str, Any], waiting: int = 0) -> str:
    """`waiting` is the number of proposals in the inbox."""
    lines = ["Most worth doing:" if found["chores"] else "Nothing needs doing."]
    for number, chore in enumerate(found["chores"][:SHOWN], 1):
        place = f"{chore['start']}: " if chore["file"] else ""
        others = 0 if chore["proposal"] else chore["count"] - 1
        more = f", and {pluralize(others, 'more place')}" if others else ""
        lines.append(f"{number}. {one_line(place + chore['what'] + more)}")
        lines += [f"   {one_line(chore['evidence'])}", f"   $ {one_line(chore['command'])}"]
    if (rest := found["chores_in_all"] - SHOWN) > 0:
        lines.append(f"… and {rest:,} more. `truelore ui` and `--json` list them.")
    if waiting and not any(chore["proposal"] for chore in found["chores"][:SHOWN]):
        lines.append(f"`truelore review` has {pluralize(waiting, 'proposal')} to decide.")
    if found["not_examined"]:
        lines += ["", "Not examined:", *(f"- {one_line(each)}" for each in found["not_examined"])]
    return "\n".join(lines)
