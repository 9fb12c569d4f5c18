"""The command that answers questions."""

from truelore.cli.options import JUDGES, Command, add_access


def add_commands(command: Command) -> None:
    add = command(
        "ask",
        "answer a question with citations, or say that the documents do not",
        'ask "how often do signing keys rotate?"',
        "ask --batch questions.txt",
    ).add_argument
    add("question", nargs="*", metavar="QUESTION", help="plain words; nothing in it is syntax")
    add("--judge", choices=JUDGES, help="who writes the answer (default: local, which quotes)")
    add("--keywords", action="store_true", help="go by keywords alone, and load no local model")
    add("--batch", metavar="FILE", help="one question a line (- is stdin); prints JSON lines")
    add_access(add)
    add("--json", action="store_true", help="print JSON")
