"""`truelore source`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from truelore.cli.options import add_json
from truelore.cli.output import as_json, notice, one_line
from truelore.core.errors import TrueloreError
from truelore.project.project import Project
from truelore.project.source_registry import Source
from truelore.refresh import registry
from truelore.services.sources import list_sources

EXAMPLES = (
    "source add ../handbook --owner platform",
    "source add https://example.com/sitemap.xml --max-age 2d",
    "source remove handbook",
    "source lift payroll",
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", choices=("add", "list", "remove", "approve", "lift"), default="list")
    names = "a folder, file, git repository, page or sitemap"
    add("names", nargs="*", metavar="PATH_URL_OR_ID", help=names)
    add("--id", metavar="NAME", help="its name (default: from its location)")
    add("--kind", choices=("folder", "git", "page", "sitemap"), help="if the location is ambiguous")
    add("--ref", metavar="BRANCH", help="a git source's branch or tag")
    add("--owner", metavar="NAME", help="who answers for it (default: you)")
    add("--authority", metavar="LEVEL", help="authoritative, reference (default) or informal")
    add("--access", metavar="CLASS", help="who may read it (default: public)")
    add("--max-age", metavar="TIME", help="how long it may go unread, as in 12h (default: 7d)")
    add("--retention", metavar="TIME", help="purge text this long after it was last seen")
    required = "refuse a release while it is past its age (default)"
    add("--required", action=BooleanOptionalAction, help=required)
    add("--include", action="append", metavar="PATTERN", help="read only these; repeatable")
    add("--exclude", action="append", metavar="PATTERN", help="leave these out; repeatable")
    add("--allow", action="append", metavar="PATTERN", help="never quarantine these; repeatable")
    add("--all", action="store_true", help="with approve: every source in the registry")
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    if options.action == "list":
        return _list(list_sources(project), registry.held_elsewhere(project), options)
    if not options.names and not (options.all and options.action == "approve"):
        wanted = "a path or URL" if options.action == "add" else "a source's id"
        raise TrueloreError(
            f"`source {options.action}` needs {wanted}. See `truelore source --help`."
        )
    if options.action == "add":
        given = {name: getattr(options, name, None) for name in Source._fields}
        fields = {name: value for name, value in given.items() if value is not None}
        added = [registry.add(project, location, fields) for location in options.names]
        done = [(source, "Added" if is_new else "Updated") for source, is_new in added]
    elif options.action == "remove":
        done = [(source, "Removed") for source in registry.remove(project, options.names)]
    elif options.action == "lift":
        done = [(each, "Lifted the class of") for each in registry.lift(project, options.names)]
    else:
        approved = registry.approve(project, None if options.all else options.names)
        done = [(source, "Approved") for source in approved]
    names = {source.id for source, _ in done}
    for held in registry.held_elsewhere(project):
        if held.id in names:
            notice(_still_held(held))
    if options.json:
        listed = [source._asdict() for source, _ in done]
        print(as_json((listed[0] if len(listed) == 1 else {}) | {"sources": listed}))
        return 0
    for source, verb in done:
        print(one_line(f"{verb} {source.id}: {source.kind} {source.location}"))
        if source.is_in_project and verb == "Added":
            notice("Its documents are now searched as released, and no longer as they are on disk.")
        elif verb == "Added" and source.kind == "folder" and project.git:
            notice("Teammates need that folder at the same path. A git address would work for all.")
    print("Search follows this change once you run `truelore refresh`.")
    return 0


def _still_held(source: Source) -> str:
    return one_line(
        f"{source.location} keeps the class `{source.access}` from another registry. It holds "
        f"while the default branch gives it, and then until: truelore source lift {source.id}"
    )


def _list(rows: list[dict[str, Any]], held: list[Source], options: Namespace) -> int:
    if options.json:
        fields = ("id", "kind", "location", "access", "include", "exclude")
        classes = [{name: getattr(source, name) for name in fields} for source in held]
        print(as_json({"sources": rows, "held_classes": classes}))
        return 0
    for source in held:
        notice(_still_held(source))
    for row in rows:
        state = f"last read {row['read'] or 'never'}" if row["approved"] else "not approved here"
        terms = [row["authority"], row["access"], f"max age {row['max_age']}"]
        terms += [f"{key} {row[key]}" for key in ("retention", "owner") if row[key]]
        terms += [state, row["problem"]]
        print(one_line(f"{row['id']}: {row['kind']} {row['location']}"))
        print(f"  {one_line(', '.join(filter(None, terms)))}")
    if not rows:
        notice("There are no approved sources. Add one: truelore source add PATH_OR_URL")
    return 0
