"""The commands for approved sources and their releases."""

from truelore.cli.arguments.common import Command


def add_commands(command: Command) -> None:
    return
