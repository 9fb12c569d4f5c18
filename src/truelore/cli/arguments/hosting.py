"""The commands that wire truelore into coding agents."""

from truelore.cli.arguments.common import Command


def add_commands(command: Command) -> None:
    return
