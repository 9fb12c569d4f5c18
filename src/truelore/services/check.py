"""What `check` reports by default, for callers other than the command line."""

import os
from collections import Counter
from collections.abc import Callable, Sequence

from truelore.project import source_registry
from truelore.project.project import Project
from truelore.search.store import View
from truelore.verify import baseline, since
from truelore.verify.check import Report, check


def hidden_from(project: Project, view: View) -> Callable[[str], bool]:
    """Return a test for the paths of documents whose source is of another access class."""
    closed = [s for s in source_registry.load(project.root).values() if s.access not in view.access]
    starts = [s.location.rpartition("/")[0] + "/" for s in closed if s.kind == "sitemap"]
    starts += [s.address("") or s.location for s in closed if not s.is_in_project]
    return lambda path: path.startswith(tuple(starts)) or any(s.holds(path) for s in closed)


def report(
    project: Project, view: View, paths: Sequence[str], revision: str | None, strict: bool = False
) -> Report:
    """Leave out what the baseline accepts, what was so at `revision`, and what `view` hides."""
    is_hidden = hidden_from(project, view)
    base = since.base_commit(project, revision) if revision is not None else None
    found = check(project, [project.relative(path) for path in paths] or [""], strict)
    findings = since.newly(project, found.findings, base, strict) if base else found.findings
    findings = [each for each in findings if not is_hidden(each.file)]
    accepted = baseline.load(os.path.join(project.root, baseline.DEFAULT_PATH))
    return found._replace(findings=baseline.without(findings, Counter(accepted)))
