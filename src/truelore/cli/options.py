"""Options and argument types that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError

JUDGES = ("local", "claude", "codex", "gemini", "openai", "anthropic")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_access(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--access", action="append", metavar="CLASS", help="also read this class; repeatable")


def add_capture_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--schema", action="store_true", help="print the JSON Schema of one such proposal")
    add("--judge", choices=JUDGES, help="who judges (default: local)")
    add("--dry-run", action="store_true", help="show the proposals and store nothing")
    add_json(parser)


def add_conflict_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--fact", action="append", metavar="TEXT", help="a new fact to compare; repeatable")
    add("--download-model", action="store_true", help="does nothing; kept for old scripts")
    add("--rules-only", action="store_true", help="ask no model, and ignore its verdicts")
    add("--judge", choices=JUDGES, help="who judges (default: local)")
    add("--budget", type=positive, metavar="SECONDS", help="for contradictions (default: 600)")
    add_json(parser)


def positive(text: str) -> int:
    if not text.isdecimal() or len(text) > 9 or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def port(text: str) -> int:
    if not text.isdecimal() or len(text) > 5 or int(text) > 65_535:
        raise ArgumentTypeError(f"{text!r} is not a port, from 0 to 65535")
    return int(text)
