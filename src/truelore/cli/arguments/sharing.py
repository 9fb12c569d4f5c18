"""The command that shares knowledge over git."""

from truelore.cli.options import Command


def add_commands(command: Command) -> None:
    sync = command(
        "sync",
        "share knowledge with teammates, through one branch",
        "sync on",
        "sync now",
        "sync status --json",
    )
    sync.add_argument(
        "action",
        nargs="?",
        choices=("on", "off", "now", "status"),
        default="status",
        help="agree to share, stop sharing, exchange at once, or show how it stands (the default)",
    )
    sync.add_argument("--json", action="store_true", help="print JSON")
