"""The command line's grammar. Each module beside this one adds a group of commands."""

import argparse
from collections.abc import Sequence

from truelore import __version__
from truelore.cli.arguments import (
    asking,
    capturing,
    gardening,
    hooking,
    hosting,
    reading,
    refreshing,
    serving,
    sharing,
    viewing,
)

_GROUPS = (
    reading,
    asking,
    capturing,
    gardening,
    refreshing,
    sharing,
    hosting,
    hooking,
    viewing,
    serving,
)


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=96)  # Asking the terminal costs every run an import.


def _examples(*lines: str) -> str:
    return "examples:\n" + "\n".join(f"  truelore {line}" for line in lines)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="truelore",
        description="Keep what a team and its coding agents know true.",
        epilog=_examples("-C ~/shop check", 'search "how do we deploy?"')
        + "\n\nexit codes: 0 fine, 1 something is broken, 2 error",
        formatter_class=_Formatter,
    )
    parser.add_argument("--version", action="version", version=f"truelore {__version__}")
    parser.add_argument(
        "-C", dest="folder", metavar="DIR", help="the project (default: the one around this folder)"
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str, *examples: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=_examples(*examples),
            formatter_class=_Formatter,
            allow_abbrev=False,
        )

    for group in _GROUPS:
        group.add_commands(command)
    return parser


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _parser()
    options, extra = parser.parse_known_args(arguments)
    # A query may well be a flag's name, such as `--force`; paths may follow an option.
    if options.command == "search" and not (
        options.query and any(word.startswith("--") for word in extra)
    ):
        options.query += extra
    elif options.command in ("check", "conflicts") and not any(
        word.startswith("-") for word in extra
    ):
        options.paths += extra
    elif options.command == "review" and not any(word.startswith("-") for word in extra):
        options.ids += extra
    elif extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    return options
