"""The command that shares knowledge over git."""

from truelore.cli.arguments.common import Command


def add_commands(command: Command) -> None:
    return
