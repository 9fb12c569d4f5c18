"""Options that several commands share."""

import argparse
from collections.abc import Callable

# Takes a command's name, its summary and examples, and returns its parser.
Command = Callable[..., argparse.ArgumentParser]

JUDGES = ("local", "openai", "anthropic")


def add_access(add: Callable[..., object]) -> None:
    add("--access", action="append", metavar="CLASS", help="also read this class; repeatable")


def positive(text: str) -> int:
    if not text.isdecimal() or len(text) > 9 or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
