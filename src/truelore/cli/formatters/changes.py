"""What `init` and `uninstall` change, for the person who must agree to it."""

from collections.abc import Sequence

from truelore.cli.output import one_line, plain, styled
from truelore.install.plan import Change

_OWN_FILES = ("SKILL.md", ".js")


def render_changes(changes: Sequence[Change], in_full: bool) -> str:
    """Truelore's own files are only named, unless they are wanted `in_full`."""
    lines = []
    for change in changes:
        lines.append(styled(one_line(f"{change.action} {change.file}"), "bold"))
        if in_full or not (change.file.endswith(_OWN_FILES) or change.action == "delete"):
            lines += [f"  {plain(line)}" for line in change.diff.split("\n")]
    return "\n".join(lines)
