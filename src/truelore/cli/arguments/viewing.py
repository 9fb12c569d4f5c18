"""The commands that show pages."""

from truelore.cli.arguments.common import Command


def add_commands(command: Command) -> None:
    return
