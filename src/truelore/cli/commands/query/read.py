"""`truelore read`."""

from argparse import Namespace

from truelore.cli.formatters.hits import label, reason
from truelore.cli.output import as_json, one_line, plain, styled
from truelore.core.findings import Verdict
from truelore.project.project import Project
from truelore.retrieval import access, read
from truelore.retrieval.hits import origin


def run(project: Project, options: Namespace) -> int:
    page = read.read(project, options.address, access.view(options.access))
    if options.json:
        print(as_json(page.as_json()))
        return 0
    place = styled(f"{one_line(page.path)}:{page.line}-{page.end_line}", "bold")
    parts = [f"{place} of {page.total_lines} {label(page.verdict)}", plain(page.text.strip("\n"))]
    parts += [f"({one_line(origin(page.source, page.age))})"] if page.age else []
    parts.append("\n".join(f"! {reason(finding)}" for finding in page.findings))
    if page.links:
        parts.append("\n  ".join(["Links:", *map(_link, page.links)]))
    print("\n\n".join(filter(None, parts)))
    return 0


def _link(link: read.PageLink) -> str:
    leads_to = f" -> {link.path}" if link.path and link.path != link.target else ""
    mark = "" if link.verdict in (Verdict.HOLDS, Verdict.UNCHECKED) else f" {label(link.verdict)}"
    return one_line(link.target + leads_to) + mark
