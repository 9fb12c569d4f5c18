"""The command that answers questions."""

from truelore.cli.arguments.common import Command


def add_commands(command: Command) -> None:
    return
