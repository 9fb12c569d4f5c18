"""The commands for a shared server."""

from truelore.cli.arguments.viewing import _port
from truelore.cli.options import Command, add_access, positive


def add_commands(command: Command) -> None:
    serve = command(
        "serve", "serve the live release over HTTP and MCP", "serve", "serve --port 9000 --rate 120"
    )
    add = serve.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    add("--port", type=_port, default=8377, help="0 takes a free one (default: 8377)")
    add("--workers", type=positive, default=4, metavar="N", help="queries at once (default: 4)")
    add(
        "--rate",
        type=positive,
        default=600,
        metavar="N",
        help="requests a minute for each token (default: 600)",
    )

    token = command(
        "token",
        "create, list and revoke the server's tokens",
        "token create payroll-bot --access finance",
        "token list",
        "token revoke payroll-bot",
    )
    add = token.add_argument
    add("action", nargs="?", choices=("create", "list", "revoke"), default="list")
    add("name", nargs="?", metavar="NAME", help="who holds it; revoke also takes its id")
    add_access(add)
    add("--company", metavar="SLUG", help="whose releases it reads (default: TRUELORE_COMPANY)")
    add("--json", action="store_true", help="print JSON")

    for parser in (serve, token):
        parser.add_argument("--tokens", metavar="FILE", help="where the tokens' hashes are kept")
