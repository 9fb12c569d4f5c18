"""Look for conflicts on request, in a whole project or around some of its documents."""

import os
import posixpath
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from truelore.conflicts.finder import Finder
from truelore.conflicts.index import Index
from truelore.core import knowledge, listing
from truelore.core.project import MANIFEST, Project
from truelore.pulse import contradictions, indexes, vaults
from truelore.pulse.ages import Ages


def in_project(
    project: Project, scopes: Sequence[str], facts: Sequence[str], finder: Finder
) -> list[dict[str, Any]]:
    """Return the conflicts with a side under `scopes`; if there are facts, only theirs."""
    has_vaults = os.path.exists(os.path.join(project.root, MANIFEST))
    files = listing.of_folder(project.root) if has_vaults else project.files
    versions = {
        path: files.versions[path]
        for path in knowledge.documents(project, files)
        if posixpath.basename(path) != indexes.NAME
        and "workspace/reports/knowledge-pulse/" not in path
    }
    if company := vaults.company_at(project.root, project.folder):
        scopes = [scope or f"companies/{company}" for scope in scopes]
    chosen = {path for path in versions if knowledge.within(path, scopes)}
    with closing(Index(contradictions.index_path(project, ""))) as index:
        if facts:
            index.update(project.root, versions)
            found = finder.with_facts(index, facts)
        else:
            found = finder.among(index, project.root, versions, chosen, only_first=True)
        problems = [(path, cause) for path, cause in index.problems().items() if path in chosen]
    finder.notices += [f"{path} was skipped: {cause}" for path, cause in problems[:10]]
    found = [each for each in found if each.a.file in chosen or each.b.file in chosen]
    ages = Ages(project, bool(found and project.git) and not has_vaults, {})
    return contradictions.filed(project, found, finder.name, ages, lambda _: True)
