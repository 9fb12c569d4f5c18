"""The commands that only read: check, search, read and index."""

from truelore.cli.options import Command, add_access, positive


def add_commands(command: Command) -> None:
    add = command(
        "check",
        "find what is no longer true",
        "check",
        "check docs/ --fix",
        "check --since origin/main --format github",
    ).add_argument
    add("paths", nargs="*", metavar="PATH", help="documents or folders (default: all)")
    add("--since", metavar="REF", help="report only what broke since this work left REF")
    add("--fix", action="store_true", help="apply the renames that are certain, and show the diff")
    add("--dry-run", action="store_true", help="with --fix, show the diff and write nothing")
    add("--strict", action="store_true", help="also list unresolved, elsewhere and changed claims")
    add(
        "--format",
        choices=("terminal", "json", "sarif", "github"),
        default="terminal",
        help="how to print findings",
    )
    add("--json", dest="format", action="store_const", const="json", help="short for --format json")
    add("--baseline", metavar="FILE", help="accepted findings (default: .truelore/baseline.json)")
    add("--write-baseline", action="store_true", help="accept all current findings")
    add("--no-baseline", action="store_true", help="report accepted findings too")

    add = command(
        "search",
        "rank passages, each with a verdict",
        'search "how do signing keys rotate?"',
        "search retry_queue.py -k 3 --budget 300",
    ).add_argument
    add(
        "query",
        nargs="*",
        metavar="QUERY",
        help="words or a whole question; nothing in it is syntax",
    )
    add("-k", type=positive, default=10, metavar="N", help="how many hits (default: 10)")
    add(
        "--budget",
        type=positive,
        metavar="TOKENS",
        help="shorten the output to fit this many tokens",
    )
    add("--keywords", action="store_true", help="rank by keywords alone, and load no model")
    add("--batch", metavar="FILE", help="one query a line (- is stdin); waits for a complete index")
    add_access(add)
    add("--json", action="store_true", help="print JSON")

    add = command(
        "read",
        "show more of a hit, with its verdicts and links",
        "read docs/deploy.md:14",
        "read AGENTS.md:10-40",
    ).add_argument
    add(
        "address",
        metavar="PATH[:LINES]",
        help="a document, FIRST-LAST, or one line for its section",
    )
    add_access(add)
    add("--json", action="store_true", help="print JSON")

    add = command("index", "finish the search index now, with progress", "index").add_argument
    add("--keywords", action="store_true", help="skip the embeddings")
    add("--json", action="store_true", help="print JSON")
