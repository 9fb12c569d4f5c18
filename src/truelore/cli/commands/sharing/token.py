"""`truelore token`."""

from argparse import ArgumentParser, Namespace

from truelore.cli.options import add_access, add_json
from truelore.cli.output import as_json, notice, one_line
from truelore.core.errors import TrueloreError
from truelore.project.project import Project
from truelore.releases import factory
from truelore.web.server import tokens

EXAMPLES = ("token create payroll-bot --access finance", "token list", "token revoke payroll-bot")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", choices=("create", "list", "revoke"), default="list")
    add("name", nargs="?", metavar="NAME", help="who holds it; revoke also takes its id")
    add_access(parser)
    add("--company", metavar="SLUG", help="whose releases it reads (default: TRUELORE_COMPANY)")
    add_json(parser)
    add("--tokens", metavar="FILE", help="where the tokens' hashes are kept")


def run(project: Project, options: Namespace) -> int:
    path = tokens.location(project, options.tokens)
    if options.action != "create" and (options.access or options.company):
        raise TrueloreError("--access and --company go with `token create`.")
    if options.action == "list":
        known = list(tokens.load(path).values())
        if options.json:
            print(as_json({"tokens": [token.as_json() for token in known], "file": path}))
        else:
            print("\n".join(map(_line, known)) or "No tokens. `truelore token create` makes one.")
        return 0
    if not options.name:
        raise TrueloreError(f"`token {options.action}` needs a name. See `truelore token --help`.")
    if options.action == "revoke":
        token = tokens.revoke(path, options.name)
        print(as_json(token.as_json()) if options.json else _line(token))
        return 0
    company = options.company or factory.company()
    token, secret = tokens.create(path, options.name, company, options.access or ())
    print(as_json(token.as_json() | {"token": secret}) if options.json else secret)
    notice(f"Created {_line(token)}. The token is not shown again.")
    return 0


def _line(token: tokens.Token) -> str:
    state = f"revoked {token.revoked[:10]}" if token.revoked else f"since {token.created[:10]}"
    reads = f"reads {', '.join(token.access)} of company {token.company}"
    return one_line(f"{token.id} {token.name}: {reads}, {state}")
