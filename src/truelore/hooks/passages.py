"""The passages for a prompt, and for a file that is being edited, found within the time limit."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, islice
from typing import TYPE_CHECKING

from truelore.hooks.context import LONG_WAIT, HookContext
from truelore.hosts import registry
from truelore.project import access_classes, paths
from truelore.project.project import Project
from truelore.retrieval.context import precomputed_cache

if TYPE_CHECKING:
    from truelore.retrieval.context.passages import Excerpt

_DOCUMENTS_PER_FILE = 2
_MAX_FILES = 50
_MAX_FILES_WITH_PASSAGES = 4
_TOOL_WAIT = 0.5  # Times `wait_ms`.


def for_prompt(hook: HookContext, prompt: str) -> list["Excerpt"]:
    from truelore.retrieval.context import select

    def steps(project: Project) -> Iterator[list["Excerpt"]]:
        found: list[Excerpt] = []
        is_eligible = _eligibility(hook, project)
        try:
            for found in select.for_prompt(project, prompt, hook.snapshot, is_eligible):
                yield next(_unseen_with_verdicts(hook, project, found))
        except select.TooManyChanges:
            hook.log("many documents are not yet indexed; that goes on in the background")
        yield from _unseen_with_verdicts(hook, project, found)
        hook.needs_background_job = precomputed_cache.snapshot_key(project) != hook.snapshot().key()

    hook.needs_background_job = True  # Unless the steps finish in time and find otherwise.
    return _wait_for(hook, steps, 1)


def for_tool(hook: HookContext) -> list["Excerpt"]:
    """Return the passages pending from the last prompt, then those that name the edited files."""
    edited = hook.event.files[:_MAX_FILES] if hook.settings.files else ()
    names = [paths.name_of(hook.project.root, path) for path in edited]
    names = [name for name in names if not paths.is_outside(name)]
    pending = hook.conversation.pending_passages

    def steps(project: Project) -> Iterator[list["Excerpt"]]:
        if names and not precomputed_cache.snapshot_key(project):
            from truelore.retrieval.context import precompute

            hook.needs_background_job = True
            precompute.update_if_small(project, hook.snapshot())
            hook.needs_background_job = not precomputed_cache.snapshot_key(project)
        mentions = list(filter(None, (precomputed_cache.mentions(project, name) for name in names)))
        if pending or mentions:
            from truelore.retrieval.context.passages import from_rows

            is_eligible = _eligibility(hook, project)
            found = [e for e in from_rows(project, pending) if is_eligible(e.entry.path)]
            for documents in mentions[:_MAX_FILES_WITH_PASSAGES]:
                current = filter(None, (from_rows(project, rows) for rows in documents))
                eligible = (e for e in current if is_eligible(e[0].entry.path))
                found += chain.from_iterable(islice(eligible, _DOCUMENTS_PER_FILE))
            yield from _unseen_with_verdicts(hook, project, found)

    return _wait_for(hook, steps, _TOOL_WAIT) if names or pending else []


def _eligibility(hook: HookContext, project: Project) -> Callable[[str], bool]:
    """The index may be older than a document's access class, so that is checked here too."""
    reader = cache(lambda: access_classes.reader(project))
    return lambda path: reader().may_read(path) and _is_eligible(hook, project, path)


def _is_eligible(hook: HookContext, project: Project, path: str) -> bool:
    from truelore.retrieval.context.passages import is_superseded

    if path.startswith(registry.all_files().skills) or is_superseded(project, path):
        return False
    if not hook.vault_home:
        return True
    from truelore.project import vaults

    owner = vaults.company_at(hook.vault_home, os.path.join(project.root, path))
    return owner in (None, hook.company)  # One company's vault is not for another's work.


def _unseen_with_verdicts(
    hook: HookContext, project: Project, found: list["Excerpt"]
) -> Iterator[list["Excerpt"]]:
    """The model has seen its own instruction file, so that is shown only with a warning."""
    from truelore.retrieval.context.passages import with_verdicts

    shown, loaded = hook.conversation.shown_passages, hook.host.loaded_instructions
    unseen = [excerpt for excerpt in found if excerpt.passage.id not in shown]
    for excerpts in with_verdicts(project, unseen, hook.snapshot):
        yield [each for each in excerpts if each.entry.path != loaded or each.checked.findings]


def _wait_for(
    hook: HookContext, steps: Callable[[Project], Iterator[list["Excerpt"]]], factor: float
) -> list["Excerpt"]:
    has_index = os.path.exists(os.path.join(hook.project.cache_folder, "passages.db"))
    return hook.wait_for("finding passages", steps, factor if has_index else LONG_WAIT) or []
