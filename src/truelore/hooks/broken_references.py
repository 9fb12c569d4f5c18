"""Broken references: in the files that instruct the agent, and those that a turn has made."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set

from truelore.core.findings import Finding
from truelore.documents.parsers import is_document
from truelore.hooks.context import HookContext
from truelore.hooks.turn_end import is_code
from truelore.project.project import Project
from truelore.project.worktree_snapshot import WorktreeSnapshot
from truelore.retrieval.context import precomputed_cache

_PATIENCE = 3
_MAX_FILES = 200
_IN_EACH_FOLDER = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")
_AT_THE_ROOT = (".claude/CLAUDE.md", ".claude/rules", ".cursor/rules", ".cursorrules")


def _broken(project: Project, scopes: Sequence[str]) -> list[Finding]:
    if not scopes:
        return []
    from truelore.verify import baseline, check

    accepted = baseline.load(os.path.join(project.root, baseline.DEFAULT_PATH))
    return baseline.without(check.check(project, scopes).broken, Counter(accepted))


def in_instructions(occasion: HookContext) -> list[Finding] | None:
    """Return None if there was not time to find out."""
    root = occasion.project.root
    parts = os.path.relpath(occasion.folder, root).split(os.sep)
    folders = {"", *("/".join(parts[: n + 1]) + "/" for n in range(len(parts)))} - {"./"}
    names = [*(folder + name for folder in folders for name in _IN_EACH_FOLDER), *_AT_THE_ROOT]
    scopes = sorted(name for name in names if os.path.exists(os.path.join(root, name)))

    def steps(project: Project) -> Iterator[list[Finding]]:
        yield _broken(project, scopes)

    return occasion.wait("checking instructions", steps, _PATIENCE) if scopes else []


def of_turn(
    occasion: HookContext, before: WorktreeSnapshot, base: str, changed: Set[str]
) -> list[Finding] | None:
    """Return what is broken now and was not when the turn began, or None for want of time."""

    def steps(project: Project) -> Iterator[list[Finding]]:
        scopes = precomputed_cache.resting_on(project, changed)
        if scopes is not None:
            scopes |= {path for path in changed if is_document(path)}
        is_narrow = scopes is not None and len(scopes) <= _MAX_FILES
        found = _broken(project, sorted(scopes or ()) if is_narrow else [""])
        if found and base:
            from truelore.verify import since

            found = since.newly(project, found, base, strict=False)
        # The commit does not show what was uncommitted already. Then a cause must be found.
        if found and (not base or any(map(is_code, before.stamps.keys() - changed))):
            old = _old_texts(project, base, changed)
            found = [each for each in found if _is_caused(each, changed, old)]
        yield found

    return occasion.wait("checking the turn's changes", steps, _PATIENCE)


def _old_texts(project: Project, base: str, paths: Set[str]) -> list[bytes]:
    names = [f"{base}:{path}" for path in sorted(paths) if is_code(path) and path.isprintable()]
    return list(filter(None, project.git.blobs(names[:_MAX_FILES]))) if project.git and base else []


def _is_caused(finding: Finding, paths: Set[str], old_texts: list[bytes]) -> bool:
    if finding.file in paths or any(path in finding.evidence for path in paths):
        return True
    if finding.kind in ("path", "link", "anchor"):
        return any(path.rpartition("/")[2] in finding.text for path in paths)
    word = ["", *re.findall(r"[\w-]+", finding.text)][-1].encode()
    return any(word in text for text in old_texts)
