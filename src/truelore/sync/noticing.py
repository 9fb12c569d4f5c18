"""Tell a person's edits from what git did to the files.

A switch, merge, rebase, reset or stash changes files too. Taken for edits, those changes would
undo teammates' work. While HEAD's reflog shows only commits, every difference since the last
look is an edit. After anything else, only new commits and uncommitted changes are.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from truelore.core.cache import digest
from truelore.core.exchange import LOCAL_TRAILER
from truelore.core.git import GitError
from truelore.sync import lines
from truelore.sync.lineage import Lineage
from truelore.sync.plumbing import Commit, Versions, is_regular
from truelore.sync.settings import TOMBSTONES, is_safe
from truelore.sync.site import Site, mark
from truelore.sync.situation import Situation
from truelore.sync.state import ECHO, EXACT, Edit, Look, State
from truelore.sync.survey import Survey

REFLOG_MESSAGE = "truelore: sync"

_STEADY = re.compile(rf"commit(?: \(amend\))?:|revert:|{REFLOG_MESSAGE}")


class Found(NamedTuple):
    path: str
    old: str
    new: str
    author: Sequence[str] = ()


def log_size(site: Site) -> int:
    with suppress(OSError):
        return os.path.getsize(f"{site.git_folder}/logs/HEAD")
    return 0


def stash_mark(site: Site) -> str:
    return mark(f"{site.common_folder}/logs/refs/stash")


def edit(situation: Situation, found: Found, kind: str = EXACT) -> Edit:
    author = found.author or situation.contents.me
    origin = list(author), situation.branch, situation.site.name
    return Edit(os.urandom(6).hex(), found.path, found.old, found.new, kind, *origin)


def _identity(commit: Commit) -> str:
    """This much of a commit survives a rebase."""
    parts = (*commit.author[1:], commit.message.partition("\n")[0], *commit.changes)
    return digest(os.fsencode("\0".join(parts)))[:12]


class Noticer:
    def __init__(self, situation: Situation, state: State, look: Look, survey: Survey) -> None:
        self._situation, self._state, self._look, self._survey = situation, state, look, survey
        self._before: Versions = {}
        self._moves = self._moves_since()
        self._is_stashed = look.stash != stash_mark(situation.site)
        try:
            self._before = situation.repository.listing(look.head)
        except GitError:  # The commit was given up long ago, and collected.
            self._moves = None

    def _moves_since(self) -> list[str] | None:
        """Return the reflog's new entries, or None if it does not show how HEAD got here."""
        text, at, moves = b"", self._look.head, []
        with suppress(OSError), open(f"{self._situation.site.git_folder}/logs/HEAD", "rb") as file:
            file.seek(self._look.log_size)
            text = file.read()
        for line in os.fsdecode(text).split("\n")[:-1]:
            (old, new, *_), message = f"{line}  ".split(" ", 2), line.partition("\t")[2]
            if old != at:
                return None
            moves += [] if old == new and message.startswith("checkout:") else [message]
            at = new
        return moves if at == self._situation.head else None

    @property
    def _verbs(self) -> set[str]:
        moves = ["reset"] if self._moves is None else self._moves
        return {move.partition(" ")[0].rstrip(":") for move in moves}

    @property
    def _was_reset(self) -> bool:
        """A reset can move HEAD under the files, which makes them look edited."""
        return bool(self._look.head) and "reset" in self._verbs

    def _was(self, path: str) -> str:
        return self._look.files.get(path, self._before.get(path, ""))

    def edits(self) -> list[Edit]:
        situation, look = self._situation, self._look
        commits = self._new_commits() if situation.head != look.head else []
        if (
            self._moves is not None
            and not self._is_stashed
            and all(map(_STEADY.match, self._moves))
        ):
            found = [(each, EXACT) for each in self._differences(commits)]
        else:
            found = list(self._after_a_move(commits))
        return [edit(situation, each, kind) for each, kind in found if self._travels(each)]

    def _travels(self, found: Found) -> bool:
        path, old, new, _ = found
        return (
            old != new
            and path in self._situation.scope
            and is_safe(path)
            and path not in self._survey.unreadable
            and is_regular(old)
            and is_regular(new)
            and not (path.startswith(TOMBSTONES) and old)
        )

    def _new_commits(self) -> list[Commit]:
        seen = set(self._state.commits)
        commits = [
            commit
            for commit in self._situation.own_commits
            if commit.changes and len(commit.parents) == 1 and LOCAL_TRAILER not in commit.message
        ]
        new = [commit for commit in commits if _identity(commit) not in seen]
        self._state.commits += map(_identity, new)
        return new

    def _differences(self, commits: list[Commit]) -> Iterator[Found]:
        look, survey = self._look, self._survey
        made: dict[str, list[Found]] = {}
        for commit in commits:
            for path, (old, new) in commit.changes.items():
                made.setdefault(path, []).append(Found(path, old, new, commit.author))
        moved = {path for path, _ in self._before.items() ^ survey.committed.items()}
        for path in sorted({*look.files, *survey.changed, *moved}):
            was, now = self._was(path), survey[path]
            if was == now or (path not in moved and self._is_discarded(path)):
                continue
            for step in made.get(path, ()):
                if path not in look.files or step.new == now:
                    yield step._replace(old=was)
                    was = step.new
            yield Found(path, was, now)

    def _is_discarded(self, path: str) -> bool:
        """Going back to the committed version is an undo, unless it only clears the way.

        That is so if the file held teammates' text, or if it stood in the way of a pull.
        """
        committed = self._survey.committed.get(path, "")
        return self._survey[path] == committed and (
            path in self._look.mixed
            or self._situation.on_default.get(path) != self._situation.at_fork.get(path)
        )

    def _after_a_move(self, commits: list[Commit]) -> Iterator[tuple[Found, str]]:
        survey, begun = self._survey, set()
        known = Lineage(self._situation.contents, self._situation.history.everything)
        steps = [
            Found(path, old, new, commit.author)
            for commit in commits
            for path, (old, new) in commit.changes.items()
            if not (known.ever_followed(path, old, new) and self._is_old(commit))
        ]
        steps += [
            Found(path, survey.committed.get(path, ""), now)
            for path, now in survey.changed.items()
            if now != self._was(path) or not (path in self._look.files or self._was_reset)
        ]
        for step in steps:
            snapshot = self._look.snapshots.get(step.path) if step.path not in begun else None
            begun.add(step.path)
            if snapshot and snapshot[0] == step.old and self._builds_on(step, snapshot[1]):
                yield step._replace(old=snapshot[1]), EXACT
            else:
                yield step, ECHO if snapshot and snapshot[0] != step.old else EXACT

    def _is_old(self, commit: Commit) -> bool:
        """Say whether a commit may be a teammate's, or one from before the last look."""
        is_mine = commit.author[1] == self._situation.contents.me[1]
        return not (is_mine and self._look.time and commit.time >= int(self._look.time))

    def _builds_on(self, step: Found, snapshot: str) -> bool:
        """Say whether a change was made on top of uncommitted work that has gone up already."""
        was_carried = not (
            self._is_stashed or self._was_reset or {"commit", "checkout"} <= self._verbs
        )
        if step.new == snapshot or (was_carried and self._look.files.get(step.path) == snapshot):
            return True
        old, sent, new = map(self._situation.contents.text, (step.old, snapshot, step.new))
        if not (old and sent and new):
            return False
        return lines.distance(sent.lines, new.lines) < lines.distance(old.lines, new.lines)
