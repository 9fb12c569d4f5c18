"""Remove retracted text from truelore's own state: releases, records and caches."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from glob import escape, glob
from typing import Any, NamedTuple

from truelore.core.encoding import decode_loosely
from truelore.core.errors import DocumentError, TrueloreError
from truelore.project import paths, tombstones
from truelore.project.project import Project
from truelore.project.tombstones import Tombstones
from truelore.refresh import purge
from truelore.refresh.sources import git_clone
from truelore.releases import factory
from truelore.review.inbox import PENDING, Inbox
from truelore.system import json_records, sqlite_cache
from truelore.system.dirs import cache_home
from truelore.system.files import write_atomically

_HANDLED_SEPARATELY = ("releases", "tombstones", "inbox")
_PATCH_KEYS = {"before", "after", "old", "new"}


class PurgeResult(NamedTuple):
    versions: int  # In the releases.
    proposals: int
    problems: list[str]


def everywhere(
    project: Project, ids: Collection[str] = (), is_personal: bool = False
) -> PurgeResult:
    """Proposals in `ids` are deleted. If the text `is_personal`, other projects index it too."""
    retracted, problems, versions = tombstones.load(project), [], 0
    proposals = _purge_inbox(project, retracted, ids)
    for folder in (paths.clone_state(project), paths.personal_state()):
        for path in _state_files(folder):
            with suppress(OSError, DocumentError):
                _purge_file(path, retracted)
    if factory.exists(project):
        with factory.opened(project) as store:
            store.sync_tombstones(retracted)
            versions = len(purge.retracted(store, retracted))
            if not purge.erase(project, store):
                problems.append(
                    "bytes of it may remain in the releases' files, which were in use or are "
                    "another role's. Retract the tombstone's id to try again"
                )
    git_clone.sweep()
    _drop_caches(project, is_personal)
    return PurgeResult(versions, proposals, problems)


def _purge_inbox(project: Project, retracted: Tombstones, ids: Collection[str]) -> int:
    inbox, count = Inbox(project), 0
    for item in inbox.items():
        proposal = item.proposal
        with inbox.locked(proposal.is_personal):
            record = json.loads(json.dumps(proposal.as_json()))
            is_affected = proposal.id in ids or _cleared(record, retracted) != record
            if is_affected and (item.state == PENDING or proposal.id in ids):
                os.unlink(inbox.path_of(proposal))
            else:
                _purge_file(inbox.path_of(proposal), retracted)
            if is_affected:
                count += 1
    return count


def _state_files(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name for name in folders if parent != folder or name not in _HANDLED_SEPARATELY
        ]
        texts = (name for name in names if name.endswith((".json", ".jsonl", ".md", ".log")))
        yield from (os.path.join(parent, name) for name in texts)


def _purge_file(path: str, retracted: Tombstones) -> None:
    if path.endswith(".json"):
        record = json_records.load(path)
        if (cleared := _cleared(record, retracted)) != record:
            json_records.save(path, cleared)
        return
    with open(path, "rb") as file:
        text = file.read().decode(errors="surrogateescape")
    if path.endswith(".jsonl"):
        cleared = "\n".join(line for line in text.split("\n") if not retracted.covers(line))
    else:
        cleared = retracted.without_retracted(text)
    if cleared != text:
        write_atomically(path, cleared.encode(errors="surrogateescape"))


def _cleared(value: Any, retracted: Tombstones) -> Any:
    if isinstance(value, str):
        return retracted.without_retracted(value)
    if isinstance(value, list):
        return [_cleared(each, retracted) for each in value]
    if not isinstance(value, dict):
        return value
    if not value.keys() >= _PATCH_KEYS:
        return {key: _cleared(each, retracted) for key, each in value.items()}
    sides = (str(value[side]).encode("latin-1", "replace") for side in ("old", "new"))
    if any(retracted.covers(decode_loosely(side)) for side in sides):
        # The patch matches no file now, so an undo cannot bring the text back.
        return value | {"before": "retracted", "after": "retracted", "old": "", "new": ""}
    return value


def _drop_caches(project: Project, is_personal: bool) -> None:
    folders = {project.cache_folder}
    listed = project.git.run("worktree", "list", "--porcelain") if project.git else ""
    for line in listed.split("\n"):
        if line.startswith("worktree "):
            with suppress(TrueloreError):
                folders.add(Project(line.removeprefix("worktree ")).cache_folder)
    caches = [os.path.join(cache_home(), "judge.db")]
    if is_personal:
        caches += glob(f"{escape(cache_home())}/projects/*/passages.db")
    for folder in folders:
        for parent, _, names in os.walk(folder):
            # A conversation's state is hashes, and without it passages would be shown twice.
            if os.path.basename(parent) != "conversations":
                caches += [os.path.join(parent, n) for n in names if not n.endswith(".lock")]
    for path in caches:
        sqlite_cache.discard(path)
