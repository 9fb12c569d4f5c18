"""The table of commands, and the argument parser, which imports only the chosen command.

A command's module has `EXAMPLES`, `add_arguments(parser)` and `run(project, options)`, which
returns the exit code.
"""

import argparse
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any

from truelore import __version__

# Each command's module under `commands/`, whose last part is the command's name, and its help.
COMMANDS = {
    "health.check": "find what is no longer true",
    "health.impact": "list the passages that a change may have made false",
    "health.audit": "have a model read passages beside their code, and propose repairs",
    "health.conflicts": "find statements that disagree",
    "health.pulse": "maintain the knowledge and its policies, once a day",
    "health.status": "show health over time, and what to do next",
    "health.report": "print health and findings",
    "search.search": "rank passages, each with a verdict",
    "search.read": "show more of a hit, with its verdicts and links",
    "search.ask": "answer a question with citations, or say that the documents do not",
    "search.index": "finish the search index now, with progress",
    "capture.distill": "draw lasting knowledge from notes",
    "capture.compound": "draw one learning from finished work",
    "review.review": "decide on proposals; with no action, one by one",
    "review.ui": "open the review page in a browser",
    "review.retract": "remove text from everywhere it went, for good",
    "sources.source": "approve, list and remove the sources that refresh reads",
    "sources.refresh": (
        "build a release from the approved sources, and promote it if it passes the gates"
    ),
    "sources.releases": "list releases and runs, compare two releases, or export one",
    "sources.rollback": "make an earlier release live",
    "agents.init": "set truelore up in your coding agents",
    "agents.uninstall": "undo init, and keep the knowledge",
    "agents.doctor": "see whether truelore runs in your agents",
    "agents.policies": "show which policies apply, and why",
    "agents.mcp": "serve a coding agent over MCP",
    "agents.hook": "answer a coding agent's hook, whose payload comes on stdin; it always exits 0",
    "sharing.sync": "share knowledge with teammates, through one branch",
    "sharing.serve": "serve the live release over HTTP and MCP",
    "sharing.token": "create, list and revoke the server's tokens",
    "sharing.database": (
        "show or migrate the shared PostgreSQL database, or import this clone's releases into it"
    ),
}

# The width is fixed, since asking the terminal costs every run an import.
_FORMATTER = partial(argparse.RawDescriptionHelpFormatter, width=96)


class _CommandParser(argparse.ArgumentParser):
    """A subparser that gets its arguments only once argparse has chosen it."""

    def parse_known_args(self, *arguments: Any, **keywords: Any) -> Any:
        command = import_module(f"truelore.cli.commands.{self.get_default('module')}")
        command.add_arguments(self)
        self.epilog = _examples(*command.EXAMPLES)
        self.set_defaults(run_command=command.run)
        return super().parse_known_args(*arguments, **keywords)


def _examples(*lines: str) -> str:
    return "examples:\n" + "\n".join(f"  truelore {line}" for line in lines)


def _parser() -> argparse.ArgumentParser:
    examples = _examples("-C ~/shop check", 'search "how do we deploy?"')
    parser = argparse.ArgumentParser(
        prog="truelore",
        description="Keep what a team and its coding agents know true.",
        epilog=f"{examples}\n\nexit codes: 0 fine, 1 something is broken, 2 error",
        formatter_class=_FORMATTER,
    )
    parser.add_argument("--version", action="version", version=f"truelore {__version__}")
    parser.add_argument(
        "-C", dest="folder", metavar="DIR", help="the project (default: the one around this folder)"
    )
    commands = parser.add_subparsers(
        dest="command", metavar="COMMAND", required=True, parser_class=_CommandParser
    )
    for module, summary in COMMANDS.items():
        commands.add_parser(
            module.rpartition(".")[2],
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=_FORMATTER,
            allow_abbrev=False,
        ).set_defaults(module=module)
    return parser


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _parser()
    options, extra = parser.parse_known_args(arguments)
    # argparse leaves over the positional arguments that follow an option.
    is_positional = not any(word.startswith("-") for word in extra)
    has_long_option = any(word.startswith("--") for word in extra)
    if options.command == "search" and not (options.query and has_long_option):
        options.query += extra  # The query itself may be an option's name, such as `--force`.
    elif options.command in ("check", "audit", "conflicts") and is_positional:
        options.paths += extra
    elif options.command == "review" and is_positional:
        options.ids += extra
    elif extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    return options
