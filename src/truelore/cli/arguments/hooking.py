"""The command that coding agents call."""

from truelore.cli.arguments.common import Command


def add_commands(command: Command) -> None:
    return
