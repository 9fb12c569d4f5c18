"""Remove retracted text from what truelore keeps for itself: releases, records and caches."""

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
from truelore.releases import factory as corpora
from truelore.review.inbox import PENDING, Inbox
from truelore.system import json_records, sqlite_cache
from truelore.system.dirs import cache_home
from truelore.system.files import write_atomically

_SCRUBBED_APART = ("releases", "tombstones", "inbox")
_PATCH_KEYS = {"before", "after", "old", "new"}


class Scrubbed(NamedTuple):
    versions: int  # In the releases.
    proposals: int
    problems: list[str]


def everywhere(project: Project, ids: Collection[str] = (), is_personal: bool = False) -> Scrubbed:
    """`ids` names proposals that go whole. Other projects index what `is_personal` too."""
    retracted, problems, versions = tombstones.load(project), [], 0
    proposals = _inbox(project, retracted, ids)
    for folder in (paths.clone_state(project), paths.personal_state()):
        for path in _files(folder):
            with suppress(OSError, DocumentError):
                _scrub_file(path, retracted)
    if corpora.exists(project):
        with corpora.opened(project) as corpus:
            corpus.sync_tombstones(retracted)
            versions = len(purge.retracted(corpus, retracted))
            if not purge.erase(project, corpus):
                problems.append(
                    "bytes of it may remain in the releases' files, which were in use or are "
                    "another role's. Retract the tombstone's id to try again"
                )
    git_clone.sweep()
    _drop_caches(project, is_personal)
    return Scrubbed(versions, proposals, problems)


def _inbox(project: Project, retracted: Tombstones, ids: Collection[str]) -> int:
    inbox, count = Inbox(project), 0
    for item in inbox.items():
        proposal = item.proposal
        with inbox.locked(proposal.is_personal):
            stated = proposal.as_json()
            is_void = proposal.id in ids or _cleared(stated, retracted) != json.loads(
                json.dumps(stated)
            )
            if is_void and (item.state == PENDING or proposal.id in ids):
                os.unlink(inbox.path_of(proposal))
            else:
                _scrub_file(inbox.path_of(proposal), retracted)
            count += is_void
    return count


def _files(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if parent != folder or name not in _SCRUBBED_APART]
        texts = (name for name in names if name.endswith((".json", ".jsonl", ".md", ".log")))
        yield from (os.path.join(parent, name) for name in texts)


def _scrub_file(path: str, retracted: Tombstones) -> None:
    if path.endswith(".json"):
        record = json_records.load(path)
        if (cleared := _cleared(record, retracted)) != record:
            json_records.save(path, cleared)
        return
    with open(path, "rb") as file:
        text = file.read().decode(errors="surrogateescape")
    lines = text.split("\n") if path.endswith(".jsonl") else []
    kept = (
        "\n".join(x for x in lines if not retracted.covers(x)) if lines else retracted.cleared(text)
    )
    if kept != text:
        write_atomically(path, kept.encode(errors="surrogateescape"))


def _cleared(value: Any, retracted: Tombstones) -> Any:
    if isinstance(value, str):
        return retracted.cleared(value)
    if isinstance(value, list | tuple):
        return [_cleared(each, retracted) for each in value]
    if not isinstance(value, dict):
        return value
    if not value.keys() >= _PATCH_KEYS:
        return {key: _cleared(each, retracted) for key, each in value.items()}
    sides = (str(value[side]).encode("latin-1", "replace") for side in ("old", "new"))
    if any(retracted.covers(decode_loosely(side)) for side in sides):
        # It fits no file now, so an undo cannot bring the text back.
        return value | {"before": "retracted", "after": "retracted", "old": "", "new": ""}
    return value


def _drop_caches(project: Project, is_personal: bool) -> None:
    folders = {project.cache_folder}
    listed = project.git.run("worktree", "list", "--porcelain") if project.git else ""
    for line in listed.split("\n"):
        if line.startswith("worktree "):
            with suppress(TrueloreError):
                folders.add(Project(line.removeprefix("worktree ")).cache_folder)
    doomed = [os.path.join(cache_home(), "judge.db")]
    doomed += glob(f"{escape(cache_home())}/projects/*/passages.db") * is_personal
    for folder in folders:
        for parent, _, names in os.walk(folder):
            # A conversation's state is hashes, and without it passages would be shown twice.
            if os.path.basename(parent) != "conversations":
                doomed += [os.path.join(parent, n) for n in names if not n.endswith(".lock")]
    for path in doomed:
        sqlite_cache.discard(path)
