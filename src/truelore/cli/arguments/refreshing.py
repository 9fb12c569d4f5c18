"""The commands for approved sources and their releases, and for retracting text."""

import argparse

from truelore.cli.options import Command, add_access, positive

_SCHEDULERS = ("auto", "systemd", "cron", "launchd", "github", "off")


def _minutes(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or len(text) > 9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0")
    return float(text)


def add_commands(command: Command) -> None:
    add = command(
        "source",
        "approve, list and remove the sources that refresh reads",
        "source add ../handbook --owner platform",
        "source add https://docs.example.com/sitemap.xml --max-age 2d --access staff",
        "source remove handbook",
    ).add_argument
    add("action", nargs="?", choices=("add", "list", "remove", "approve"), default="list")
    add(
        "names",
        nargs="*",
        metavar="PATH_URL_OR_ID",
        help="a folder, file, git repository, page or sitemap",
    )
    add("--id", metavar="NAME", help="its name (default: from its location)")
    add(
        "--kind", choices=("folder", "git", "page", "sitemap"), help="if the location does not tell"
    )
    add("--ref", metavar="BRANCH", help="a git source's branch or tag")
    add("--owner", metavar="NAME", help="who answers for it (default: you)")
    add("--authority", metavar="LEVEL", help="authoritative, reference (default) or informal")
    add("--access", metavar="CLASS", help="who may read it (default: public)")
    add("--max-age", metavar="TIME", help="how long it may go unread, as in 12h (default: 7d)")
    add("--retention", metavar="TIME", help="purge text this long after it was last seen")
    add(
        "--required",
        action=argparse.BooleanOptionalAction,
        help="refuse a release while it is past its age (default)",
    )
    add("--include", action="append", metavar="PATTERN", help="read only these; repeatable")
    add("--exclude", action="append", metavar="PATTERN", help="leave these out; repeatable")
    add("--allow", action="append", metavar="PATTERN", help="never quarantine these; repeatable")
    add("--all", action="store_true", help="with approve: every source in the registry")
    add("--json", action="store_true", help="print JSON")

    refresh = command(
        "refresh",
        "build a release from the approved sources, and promote it if it passes the gates",
        "refresh",
        "refresh --schedule",
        "refresh --import handbook.release",
    )
    add, add_mode = refresh.add_argument, refresh.add_mutually_exclusive_group().add_argument
    add("--minutes", type=_minutes, metavar="N", help="stop after this long (default: 120)")
    add("--retries", type=int, choices=range(11), metavar="N", help="for each fetch (default: 2)")
    add("--questions", metavar="FILE", help="the question set (default: .truelore/questions.json)")
    add("--keywords", action="store_true", help="skip the embeddings")
    add("--unattended", action="store_true", help="do not bring back what was rolled back")
    add(
        "--drop",
        action="append",
        default=[],
        metavar="ID",
        help="on a shared database, remove another repository's source; repeatable",
    )
    add_mode("--import", dest="file", metavar="FILE", help="take the documents from an export")
    add("--approve", action="store_true", help="with --import, add its sources to the registry")
    add_mode(
        "--schedule", nargs="?", const="auto", choices=_SCHEDULERS, help="set up the daily run"
    )
    add("--dry-run", action="store_true", help="with --schedule, show it and change nothing")
    add("--json", action="store_true", help="print the receipt as JSON")

    releases = command(
        "releases",
        "list releases and runs, compare two releases, or export one",
        "releases",
        "releases 3 5",
        "releases --run 12 --json",
        "releases --export handbook.release",
    )
    add, add_mode = releases.add_argument, releases.add_mutually_exclusive_group().add_argument
    add(
        "numbers",
        nargs="*",
        type=positive,
        metavar="RELEASE",
        help="compare two, or one with the live one",
    )
    add_mode("--run", type=positive, metavar="N", help="show this run's receipt")
    add_mode("--export", metavar="FILE", help="write the live release to one file")
    add_access(add)
    add("--json", action="store_true", help="print JSON")

    add = command("rollback", "make an earlier release live", "rollback", "rollback 3").add_argument
    add("release", nargs="?", type=positive, metavar="RELEASE", help="default: the one before")
    add("--json", action="store_true", help="print JSON")

    add = command(
        "database",
        "show or migrate the shared PostgreSQL database, or import this clone's releases into it",
        "database",
        "database import",
    ).add_argument
    add("action", nargs="?", choices=("status", "migrate", "import"), default="status")
    add("--json", action="store_true", help="print JSON")

    add = command(
        "retract",
        "remove text from everywhere it went, for good",
        "retract handbook/refunds.md --dry-run",
        "retract docs/wiki/deploy.md:14-16",
        "retract 3f9c2ab41d07",
    ).add_argument
    add(
        "target",
        metavar="PATH_OR_ID",
        help="a document, PATH:LINES, an accepted proposal, or a source",
    )
    add("--dry-run", action="store_true", help="show what would go, and change nothing")
    add("--yes", action="store_true", help="do not ask at a terminal")
    add("--json", action="store_true", help="print JSON")
