"""The knowledge in a work tree: committed, staged and as it is on disk."""

import os
import re
import stat
from collections.abc import Iterable
from functools import cached_property

from truelore.git.plumbing import Versions, is_regular, version
from truelore.sync.hold_back import MAX_BYTES, TOO_LARGE
from truelore.sync.repo import change_markers
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.settings import is_safe

LINK = "120000 "
_MAX_ARGUMENTS = 50
_INDEX_ENTRY = re.compile(r"\d+ (\w+) \d\t([^\0]*)\0.*\n *mtime: (\S+)")


class WorktreeScan:
    def __init__(self, branches: BranchState, also: Iterable[str] = ()) -> None:
        """`also` names files to look at even if git has come to ignore them."""
        self._branches, repository = branches, branches.repository
        self.committed = repository.listing(branches.head)
        self.status = repository.run(*change_markers.STATUS, "--", *repository.folders)
        self.stat_key = change_markers.of_files(branches.git_dir.root, self.status)
        self.staged: Versions = {}
        self.has_unmerged = False
        self.unreadable: dict[str, str] = {}
        paths = set(also)
        for row in self.status.split("\0")[:-1]:
            fields, path = row.split(" "), change_markers.path_in(row)
            paths.add(path)
            self.has_unmerged |= fields[0] == "u"
            if fields[0] == "1" and fields[1][0] != ".":
                self.staged[path] = version(fields[4], fields[7])
        found = self.on_disk(p for p in paths if p in branches.scope and is_safe(p))
        self.changed = {p: file for p, file in found.items() if file != self.committed.get(p, "")}

    def __getitem__(self, path: str) -> str:
        return self.changed.get(path, self.committed.get(path, ""))

    @cached_property
    def index(self) -> dict[str, str]:
        """The index's entry for each modified file, with the time at which git last wrote it."""
        paths = [path for path in self.changed if path in self.committed]
        scope = paths if len(paths) <= _MAX_ARGUMENTS else self._branches.repository.folders
        listed = (
            self._branches.repository.run("ls-files", "-sz", "--debug", "--", *scope)
            if paths
            else ""
        )
        found = {path: f"{blob} {time}" for blob, path, time in _INDEX_ENTRY.findall(listed)}
        return {path: found.get(path, "") for path in paths}

    def git_wrote(self, path: str, earlier_index: dict[str, str]) -> bool:
        """Say whether git may have written a modified file since `earlier_index` was read.

        `git restore` leaves nothing in the reflog, but it does renew the file's entry.
        """
        return path not in earlier_index or self.index.get(path) != earlier_index[path]

    def is_as_git_left_it(self, path: str) -> bool:
        """For a file with its committed contents, tell git's write from a person's by its time."""
        return bool(self.committed.get(path)) and path not in self._touched

    @cached_property
    def _touched(self) -> set[str]:
        repository = self._branches.repository
        listed = repository.run("diff-files", "--name-only", "-z", "--", *repository.folders)
        return set(listed.split("\0"))

    def on_disk(self, paths: Iterable[str]) -> Versions:
        """Return these files' versions. One that cannot be read is left out."""
        found, modes, root = {}, {}, self._branches.git_dir.root
        for path in sorted(paths):
            place = os.path.join(root, path)
            try:
                entry = os.lstat(place)
            except (FileNotFoundError, NotADirectoryError):
                found[path] = ""
                continue
            except OSError as error:
                self.unreadable[path] = f"it cannot be read ({error.strerror})"
                continue
            if stat.S_ISDIR(entry.st_mode):
                found[path] = ""
            elif not stat.S_ISREG(entry.st_mode) or is_behind_link(root, path):
                found[path] = LINK
            elif entry.st_size > MAX_BYTES:
                self.unreadable[path] = TOO_LARGE
            elif os.access(place, os.R_OK):
                modes[path] = self._mode(path, entry.st_mode)
            else:
                self.unreadable[path] = "it cannot be read (Permission denied)"
        blobs = self._branches.repository.hashes(list(modes))
        return found | {p: f"{modes[p]} {blob}" for p, blob in zip(modes, blobs, strict=True)}

    def _mode(self, path: str, mode: int) -> str:
        known = self.committed.get(path, "")
        found = "100755" if mode & stat.S_IXUSR else "100644"
        usual = known[:6] if known and is_regular(known) else "100644"
        trusts_disk = found == usual or self._branches.repository.is_set("core.filemode", "true")
        return found if trusts_disk else usual

    def has_uncommitted_code(self) -> bool:
        status = self._branches.repository.run(*change_markers.STATUS)
        paths = map(change_markers.path_in, status.split("\0")[:-1])
        return any(change_markers.is_code(path, self._branches.scope.prefixes) for path in paths)


def is_behind_link(root: str, path: str) -> bool:
    while path := path.rpartition("/")[0]:
        if os.path.islink(os.path.join(root, path)):
            return True
    return False
