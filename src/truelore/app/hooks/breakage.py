"""Broken references: in the files that instruct the agent, and those that a turn has made."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence, Set

from truelore.app.hooks.occasion import Occasion
from truelore.core.findings import Finding
from truelore.core.glance import Glance
from truelore.core.project import Project

_PATIENCE = 3
_IN_EACH_FOLDER = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")
_AT_THE_ROOT = (".claude/CLAUDE.md", ".claude/rules", ".cursor/rules", ".cursorrules")


def _broken(project: Project, scopes: Sequence[str]) -> list[Finding]:
    from truelore.verify import baseline, check

    accepted = baseline.load(os.path.join(project.root, baseline.DEFAULT_PATH))
    return baseline.without(check.check(project, scopes).broken, Counter(accepted))


def in_instructions(occasion: Occasion) -> list[Finding] | None:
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
    occasion: Occasion, before: Glance, base: str, changed: Set[str]
) -> list[Finding] | None:
    """Return what is broken now and was not when the turn began, or None for want of time."""

    def steps(project: Project) -> Iterator[list[Finding]]:
        from truelore.verify import since

        found = _broken(project, [""])
        found = since.newly(project, found, base, strict=False) if base else found
        # The commit does not show what was uncommitted already; then the finding must name a cause.
        earlier = before.stamps.keys() - changed
        yield [
            each
            for each in found
            if _concerns(each, changed) or (base and not _concerns(each, earlier))
        ]

    return occasion.wait("checking the turn's changes", steps, _PATIENCE)


def _concerns(finding: Finding, paths: Set[str]) -> bool:
    said = f"{finding.text} {finding.evidence}"
    return finding.file in paths or any(
        path in said or path.rpartition("/")[2] in finding.text for path in paths
    )
