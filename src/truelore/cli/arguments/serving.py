"""The commands for a shared server."""

from truelore.cli.arguments.common import Command


def add_commands(command: Command) -> None:
    return
