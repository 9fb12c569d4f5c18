"""Broken references: those in the agent's instruction files, and those that a turn has caused."""

import os
import re
from collections.abc import Iterator, Set

from truelore.core.findings import Finding
from truelore.documents.parsers import is_document
from truelore.hooks.context import LONG_WAIT, HookContext
from truelore.hooks.turn_changes import is_code
from truelore.hosts import registry
from truelore.project import access_classes
from truelore.project.project import Project
from truelore.project.worktree_snapshot import WorktreeSnapshot
from truelore.retrieval.context import precomputed_cache
from truelore.system import portable_paths
from truelore.system.cache import cached
from truelore.system.stat import stat_key

_MAX_FILES = 200


def in_instructions(hook: HookContext) -> list[Finding] | None:
    """Check the instruction files from the agent's folder up. Return None on a timeout."""
    root, files = hook.project.root, registry.all_files()
    parts = portable_paths.relative(hook.folder, root).split("/")
    folders = {"", *("/".join(parts[: n + 1]) + "/" for n in range(len(parts)))} - {"./"}
    paths = [folder + name for folder in folders for name in files.instructions]
    paths += files.root_instructions
    scopes = sorted(path for path in paths if os.path.exists(os.path.join(root, path)))

    def steps(project: Project) -> Iterator[list[Finding]]:
        from truelore.verify import check

        yield _to_report(project, check.check(project, scopes).broken)

    return hook.wait_for("checking instructions", steps, LONG_WAIT) if scopes else []


def caused_by_turn(
    hook: HookContext, before: WorktreeSnapshot, base: str, changed: Set[str]
) -> list[Finding] | None:
    """Return what is broken now and was not when the turn began, or None on a timeout."""

    def steps(project: Project) -> Iterator[list[Finding]]:
        found = _to_report(project, _affected(project, base, changed))
        if found and base:
            from truelore.verify import since

            found = since.introduced_since(project, found, base, strict=False)
        # The commit does not show what was uncommitted already. Then a cause must be found.
        if found and (not base or any(map(is_code, before.stat_keys.keys() - changed))):
            old_code = _old_code(project, base, changed)
            found = [finding for finding in found if _is_caused_by(finding, changed, old_code)]
        yield found

    return hook.wait_for("checking the turn's changes", steps, LONG_WAIT)


def _affected(project: Project, base: str, changed: Set[str]) -> list[Finding]:
    """Return what is broken, at least where the changed files may be the cause."""
    scopes = precomputed_cache.dependents(project, changed)
    if scopes is not None:
        scopes |= set(filter(is_document, changed))
        if not scopes:
            return []
    from truelore.verify import check

    # Many documents name a central file. Few of their claims rest on what it lost.
    if base and (report := check.check_change(project, base)):
        return [finding for finding in report.broken if finding[:3] not in report.unaffected]
    if scopes is None or len(scopes) > _MAX_FILES:
        scopes = {""}
    return check.check(project, sorted(scopes)).broken


def _to_report(project: Project, found: list[Finding]) -> list[Finding]:
    """Leave out what the baseline accepts, and what the agent may not read."""
    if not found:
        return []
    from truelore.verify import baseline

    path = os.path.join(project.root, baseline.DEFAULT_PATH)
    # Cached, since reading the file would load the encoding detector.
    accepted = cached(
        f"{project.cache_folder}/baseline",
        stat_key(path),
        lambda: [entry[:] for entry in baseline.entries(path)],
    )
    if not (found := baseline.unlisted(project, found, map(baseline.Entry._make, accepted))):
        return []
    may_read = access_classes.reader(project).may_read
    return [finding for finding in found if may_read(finding.file)]


def _old_code(project: Project, base: str, paths: Set[str]) -> list[bytes]:
    names = [f"{base}:{path}" for path in sorted(paths) if is_code(path) and path.isprintable()]
    return list(filter(None, project.git.blobs(names[:_MAX_FILES]))) if project.git and base else []


def _is_caused_by(finding: Finding, paths: Set[str], old_code: list[bytes]) -> bool:
    if finding.file in paths or any(path in finding.evidence for path in paths):
        return True
    from truelore.verify.kinds.registry import kind_named

    if kind_named(finding.kind).names_file:
        return any(path.rpartition("/")[2] in finding.text for path in paths)
    words = re.findall(r"[\w-]+", finding.text) or [""]
    return any(words[-1].encode() in code for code in old_code)
