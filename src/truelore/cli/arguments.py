"""The commands and their options."""

import argparse
from collections.abc import Callable, Sequence

from truelore import __version__

_JUDGES = ("local", "openai", "anthropic")
_EVENTS = """
    start request tool SessionStart UserPromptSubmit PreToolUse PostToolUse AssistantIntent
    """.split()


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=96)  # Asking the terminal costs every run an import.


def _positive(text: str) -> int:
    if not text.isdecimal() or len(text) > 9 or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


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
    add("-k", type=_positive, default=10, metavar="N", help="how many hits (default: 10)")
    add(
        "--budget",
        type=_positive,
        metavar="TOKENS",
        help="shorten the output to fit this many tokens",
    )
    add("--keywords", action="store_true", help="rank by keywords alone, and load no model")
    add("--batch", metavar="FILE", help="one query a line (- is stdin); waits for a complete index")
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
    add("--json", action="store_true", help="print JSON")

    add = command("index", "finish the search index now, with progress", "index").add_argument
    add("--keywords", action="store_true", help="skip the embeddings")
    add("--json", action="store_true", help="print JSON")

    _add_capture(command)
    _add_gardening(command)
    return parser


def _add_gardening(command: Callable[..., argparse.ArgumentParser]) -> None:
    pulse = command(
        "pulse",
        "garden the knowledge and its policies, once a day",
        "pulse --dry-run",
        "pulse --opt-in docs",
        "pulse --company acme --caller plan --background",
    )
    add, add_mode = pulse.add_argument, pulse.add_mutually_exclusive_group().add_argument
    add("--company", metavar="SLUG", help="the company whose vault to garden")
    add("--knowledge", metavar="DIR", help="its knowledge folder, if not the usual one")
    add("--policies", metavar="DIR", help="its policies folder, if not the usual one")
    add("--caller", metavar="NAME", help="startwork, brainstorm or plan (default: manual)")
    add("--collection", metavar="NAME", help="the company's search collection")
    add("--hit", action="append", metavar="PATH", help="a search hit to compare first; repeatable")
    add("--gap", action="append", metavar="TEXT", help="a gap in the docs, to report; repeatable")
    add("--input", metavar="FILE", help="these inputs as JSON (- is stdin)")
    add("--force", action="store_true", help="run although today's pulse is done")
    add("--dry-run", action="store_true", help="show the diff and write nothing")
    add_mode("--background", action="store_true", help="start it, and return at once")
    add_mode("--undo", action="store_true", help="take back the last run's edits")
    add_mode("--opt-in", metavar="DIR", help="let the pulse edit this folder from now on")

    conflicts = command(
        "conflicts",
        "find statements that disagree",
        "conflicts --download-model",
        "conflicts docs/refunds.md",
        'conflicts --fact "The Pro plan costs $30 a month."',
    )
    conflicts.add_argument(
        "paths", nargs="*", metavar="PATH", help="one side's documents or folders"
    )

    for add in (pulse.add_argument, conflicts.add_argument):
        add("--fact", action="append", metavar="TEXT", help="a new fact to compare; repeatable")
        add("--download-model", action="store_true", help="agree to fetch the inference model")
        add("--rules-only", action="store_true", help="use no model, even if one is here")
        add("--judge", choices=_JUDGES, help="who judges (default: local)")
        add("--budget", type=_positive, metavar="SECONDS", help="for contradictions (default: 600)")
        add("--json", action="store_true", help="print JSON")

    add = command(
        "policies",
        "show which policies apply, and why",
        "policies",
        'policies --event PreToolUse "git push origin main"',
    ).add_argument
    add("text", nargs="*", metavar="TEXT", help="the prompt, the shell command or its output")
    add("--event", choices=_EVENTS, metavar="NAME", help=f"one of: {', '.join(_EVENTS)}")
    add("--intent", metavar="TEXT", default="", help="what the assistant has said it will do")
    add("--company", metavar="SLUG", help="the active company")
    add("--all", action="store_true", help="also show those that do not apply")
    add("--json", action="store_true", help="print JSON")

    add = command("status", "show health over time, and what to do next", "status").add_argument
    add("--company", metavar="SLUG", help="the company")
    add("--json", action="store_true", help="print JSON")


def _add_capture(command: Callable[..., argparse.ArgumentParser]) -> None:
    distill = command(
        "distill",
        "draw lasting knowledge from notes",
        "distill --source notes --dry-run",
        "distill --setup",
        "distill --yes",
    )
    add, add_mode = distill.add_argument, distill.add_mutually_exclusive_group().add_argument
    add("--source", metavar="DIR", help="the folder of notes (default: from the config)")
    add("--config", metavar="FILE", help="the settings (default: ~/.claude/knowledge-loop.json)")
    add("--yes", action="store_true", help="write to the knowledge base without review")
    add("--all", action="store_true", help="read unchanged notes too")
    add_mode("--setup", action="store_true", help="choose the settings, question by question")
    add_mode("--review", action="store_true", help="propose what to retire, merge or confirm")

    compound = command(
        "compound",
        "draw one learning from finished work",
        "compound",
        "compound --since v1.4 --dry-run",
        'compound --note "It failed because the cache key left out the locale."',
    )
    add_range = compound.add_mutually_exclusive_group().add_argument
    add_range("--since", metavar="REF", help="the commits after REF (default: this branch's own)")
    add_range("--commit", metavar="REF", help="this commit alone")
    compound.add_argument("--note", metavar="TEXT", default="", help="your own account of the work")

    for add, add_source in ((distill.add_argument, add_mode), (compound.add_argument,) * 2):
        add_source("--proposal", metavar="FILE", help="verify an agent's JSON (- is stdin)")
        add("--schema", action="store_true", help="print the JSON Schema of one such proposal")
        add("--judge", choices=_JUDGES, help="who judges (default: local)")
        add("--dry-run", action="store_true", help="show the proposals and store nothing")
        add("--json", action="store_true", help="print JSON")

    add = command(
        "review",
        "decide on proposals; with no action, one by one",
        "review list",
        "review show 3f9c",
        'review edit 3f9c --set key="Refund window"',
        "review accept 3f9c 81ab",
    ).add_argument
    add("action", nargs="?", choices=("list", "show", "edit", "accept", "reject", "undo"))
    add(
        "ids", nargs="*", metavar="ID", help="a proposal's id, or its first four characters or more"
    )
    add("--all", action="store_true", help="list decided items too; accept or reject all that wait")
    add("--set", action="append", metavar="FIELD=TEXT", help="with edit (default: open $EDITOR)")
    add("--reason", metavar="TEXT", default="", help="with reject: a private note on why")
    add("--json", action="store_true", help="print JSON")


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
