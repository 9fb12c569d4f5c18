"""The command that coding agents call."""

from truelore.cli.options import Command


def add_commands(command: Command) -> None:
    """This is for `--help` alone: a real call never reaches the parser."""
    hook = command(
        "hook",
        "answer a coding agent's hook, whose payload comes on stdin; it always exits 0",
        "hook claude request < payload.json",
    )
    hook.add_argument("host", metavar="HOST", help="claude, codex, gemini, cursor or opencode")
    hook.add_argument("event", metavar="EVENT", help="start, request, tool or turn")
