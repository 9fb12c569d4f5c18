"""The passages for a prompt, and for a file that is being edited."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from truelore.hooks.context import HookContext
from truelore.project import paths
from truelore.project.project import Project
from truelore.retrieval.context import precomputed_cache

if TYPE_CHECKING:
    from truelore.retrieval.context.passages import Offer

_FOR_A_FILE = 2
_MAX_FILES = 50
_MAX_NAMED_FILES = 4
_TOOL_PATIENCE = 0.5
_FIRST_PATIENCE = 3  # For a small project's first index.
# A host has given these to its model already.
_LOADED = {"claude": "CLAUDE.md", "gemini": "GEMINI.md"}
_SKILL_FOLDERS = tuple(f".{host}/skills/" for host in "agents claude codex cursor gemini".split())


def _is_for(occasion: HookContext, path: str) -> bool:
    from truelore.retrieval.context.passages import is_superseded

    if path.startswith(_SKILL_FOLDERS) or is_superseded(occasion.project, path):
        return False
    if not occasion.vault_home:
        return True
    from truelore.project import vaults

    owner = vaults.company_at(occasion.vault_home, os.path.join(occasion.project.root, path))
    return owner in (None, occasion.company)  # One company's vault is not for another's work.


def _judged(
    occasion: HookContext, project: Project, found: list["Offer"]
) -> Iterator[list["Offer"]]:
    from truelore.retrieval.context import passages

    shown, loaded = occasion.conversation.passages, _LOADED.get(occasion.firing.host, "AGENTS.md")
    fresh = [offer for offer in found if offer.passage.id not in shown]
    for offers in passages.with_verdicts(project, fresh, occasion.look):
        yield [each for each in offers if each.entry.path != loaded or each.judged.findings]


def _wait(
    occasion: HookContext, steps: Callable[[Project], Iterator[list["Offer"]]], patience: float
) -> list["Offer"]:
    is_first = not os.path.exists(os.path.join(occasion.project.cache_folder, "passages.db"))
    patience = _FIRST_PATIENCE if is_first else patience
    return occasion.wait("finding passages", steps, patience) or []


def for_prompt(occasion: HookContext, prompt: str) -> list["Offer"]:
    from truelore.retrieval.context import select as prompting

    def steps(project: Project) -> Iterator[list["Offer"]]:
        found: list[Offer] = []
        try:
            for found in prompting.offers(
                project, prompt, occasion.look, partial(_is_for, occasion)
            ):
                yield next(_judged(occasion, project, found))
        except prompting.Backlog:
            occasion.log("many documents are not yet indexed; that goes on in the background")
        yield from _judged(occasion, project, found)
        occasion.is_prepared = precomputed_cache.prepared(project) == occasion.look().key()

    occasion.is_prepared = False
    return _wait(occasion, steps, 1)


def for_tool(occasion: HookContext) -> list["Offer"]:
    """Return what the last prompt is owed, then what names the files being edited."""
    root, firing = occasion.project.root, occasion.firing
    edited = firing.files[:_MAX_FILES] if occasion.settings.files else ()
    names = [name for path in edited if not paths.is_outside(name := paths.name_of(root, path))]
    owed = occasion.conversation.owed_passages

    def steps(project: Project) -> Iterator[list["Offer"]]:
        if names and not precomputed_cache.prepared(project):
            from truelore.hooks import background_job

            occasion.is_prepared = False
            background_job.prepare_if_small(occasion, project)
            occasion.is_prepared = bool(precomputed_cache.prepared(project))
        groups = list(filter(None, (precomputed_cache.naming(project, name) for name in names)))
        if owed or groups:
            from truelore.retrieval.context.passages import unpacked

            found = unpacked(project, owed)
            for group in groups[:_MAX_NAMED_FILES]:
                current = filter(None, (unpacked(project, rows) for rows in group))
                naming = (each for each in current if _is_for(occasion, each[0].entry.path))
                found += chain.from_iterable(islice(naming, _FOR_A_FILE))
            yield from _judged(occasion, project, found)

    return _wait(occasion, steps, _TOOL_PATIENCE) if names or owed else []
