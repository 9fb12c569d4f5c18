"""The commands that wire truelore into coding agents."""

from truelore.cli.options import Command, add_access

_HOSTS = ("claude", "codex", "gemini", "cursor", "opencode")


def add_commands(command: Command) -> None:
    init = command(
        "init",
        "wire truelore into your coding agents",
        "init",
        "init --dry-run",
        "init --yes --host claude --no-sync",
    ).add_argument
    init(
        "--host",
        action="append",
        type=str.lower,
        choices=_HOSTS,
        metavar="NAME",
        help=f"{', '.join(_HOSTS)}; may be repeated (default: all that are found)",
    )
    init("--no-sync", action="store_true", help="decline sharing over git")
    uninstall = command(
        "uninstall", "undo init, and keep the knowledge", "uninstall", "uninstall --yes"
    ).add_argument
    for add in (init, uninstall):
        add("--yes", action="store_true", help="agree to all that is shown, without being asked")
        add("--dry-run", action="store_true", help="show every change, and make none")
        add("--json", action="store_true", help="print JSON")

    add = command("doctor", "see whether truelore runs in your agents", "doctor").add_argument
    add("--json", action="store_true", help="print JSON")
    add_access(
        command("mcp", "serve a coding agent over MCP", "mcp", "mcp --access finance").add_argument
    )
