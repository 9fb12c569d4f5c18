"""The commands that make proposals and decide on them: distill, compound and review."""

from truelore.cli.options import JUDGES, Command


def add_commands(command: Command) -> None:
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
        add("--judge", choices=JUDGES, help="who judges (default: local)")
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
