"""The commands that show pages."""

import argparse

from truelore.cli.options import Command, add_access


def _port(text: str) -> int:
    if not text.isdecimal() or len(text) > 5 or int(text) > 65_535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port, from 0 to 65535")
    return int(text)


def add_commands(command: Command) -> None:
    ui = command("ui", "open the review page in a browser", "ui", "ui --port 8765 --no-open")
    ui.add_argument("--port", type=_port, default=0, help="on 127.0.0.1 (default: a free one)")
    ui.add_argument("--no-open", action="store_true", help="only print the page's address")

    report = command("report", "print health and findings", "report --html > health.html")
    add_format = report.add_mutually_exclusive_group(required=True).add_argument
    add_format("--html", action="store_true", help="as one page that needs no other file")
    add_format("--json", action="store_true", help="as JSON")

    for parser in (ui, report):
        parser.add_argument("--company", metavar="SLUG", help="the company")
        add_access(parser.add_argument)
