"""`truelore source`."""

from argparse import Namespace
from typing import Any

from truelore.cli.output import as_json, notice, one_line
from truelore.core.errors import TrueloreError
from truelore.project import source_registry
from truelore.project.project import Project
from truelore.project.source_registry import Source
from truelore.refresh import registry
from truelore.releases import factory as corpora
from truelore.retrieval.hits import moment


def run(project: Project, options: Namespace) -> int:
    fields = {
        key: value for key in Source._fields if (value := getattr(options, key, None)) is not None
    }
    if options.action == "list":
        return _list(project, options)
    if not options.names and not (options.all and options.action == "approve"):
        wanted = "a path or URL" if options.action == "add" else "a source's id"
        raise TrueloreError(
            f"`source {options.action}` needs {wanted}. See `truelore source --help`."
        )
    if options.action == "add":
        added = [registry.add(project, typed, fields) for typed in options.names]
        done = [(source, "Added" if is_new else "Updated") for source, is_new in added]
    elif options.action == "remove":
        done = [(source, "Removed") for source in registry.remove(project, options.names)]
    else:
        approved = registry.approve(project, None if options.all else options.names)
        done = [(source, "Approved") for source in approved]
    if options.json:
        listed = [source._asdict() for source, _ in done]
        print(as_json((listed[0] if len(listed) == 1 else {}) | {"sources": listed}))
        return 0
    for source, verb in done:
        print(one_line(f"{verb} {source.id}: {source.kind} {source.location}"))
        if source.is_in_project and verb == "Added":
            notice("Its documents are now searched as released, and no longer as they are on disk.")
    print("`truelore refresh` brings the release in line.")
    return 0


def _list(project: Project, options: Namespace) -> int:
    known = list(source_registry.load(project.root).values())
    approved, standings = source_registry.approved(project, known), {}
    if corpora.exists(project):
        with corpora.opened(project) as corpus:
            standings = corpus.standings()
    rows: list[dict[str, Any]] = []
    for source in known:
        standing = standings.get(source.id)
        read = moment(standing.listed) if standing and standing.listed else None
        state = {"approved": source in approved, "read": read}
        rows.append(source._asdict() | state | {"problem": standing.problem if standing else ""})
    if options.json:
        print(as_json({"sources": rows}))
        return 0
    for row in rows:
        state_of_it = (
            f"last read {row['read'] or 'never'}" if row["approved"] else "not approved here"
        )
        terms = (
            row["authority"],
            row["access"],
            f"max age {row['max_age']}",
            row["retention"] and f"retention {row['retention']}",
            row["owner"] and f"owner {row['owner']}",
            state_of_it,
            row["problem"],
        )
        print(one_line(f"{row['id']}: {row['kind']} {row['location']}"))
        print(f"  {one_line(', '.join(filter(None, terms)))}")
    if not rows:
        notice("There are no approved sources. Add one: truelore source add PATH_OR_URL")
    return 0
