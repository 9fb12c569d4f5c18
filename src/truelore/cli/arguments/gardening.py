"""The commands that garden: pulse, conflicts, policies and status."""

from truelore.cli.options import JUDGES, Command, positive

_EVENTS = """
    start request tool SessionStart UserPromptSubmit PreToolUse PostToolUse AssistantIntent
    """.split()


def add_commands(command: Command) -> None:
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
        add("--judge", choices=JUDGES, help="who judges (default: local)")
        add("--budget", type=positive, metavar="SECONDS", help="for contradictions (default: 600)")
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
