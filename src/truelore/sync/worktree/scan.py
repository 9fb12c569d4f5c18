"""The knowledge in a work tree: committed, staged and as it is on disk."""

import os
import stat
from collections.abc import Iterable
from operator import itemgetter

from truelore.git.plumbing import Versions, is_regular, version
from truelore.sync.filters import MAX_BYTES, TOO_LARGE
from truelore.sync.repo import change_markers
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.settings import is_safe

LINK = "120000 "


class Survey:
    def __init__(self, situation: BranchState, also: Iterable[str] = ()) -> None:
        """`also` names files to look at even if git has come to ignore them."""
        self._situation, repository = situation, situation.repository
        self.committed = repository.listing(situation.head)
        self.status = repository.run(*change_markers.STATUS, "--", *repository.places)
        self.stamp = change_markers.of_files(situation.site.root, self.status)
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
        found = self.on_disk(p for p in paths if p in situation.scope and is_safe(p))
        self.changed = {p: file for p, file in found.items() if file != self.committed.get(p, "")}

    def __getitem__(self, path: str) -> str:
        return self.changed.get(path, self.committed.get(path, ""))

    def on_disk(self, paths: Iterable[str]) -> Versions:
        """Return these files' versions. One that cannot be read is left out."""
        found, modes, root = {}, {}, self._situation.site.root
        for path in sorted(paths):
            place = os.path.join(root, path)
            try:
                mode, size = itemgetter(stat.ST_MODE, stat.ST_SIZE)(os.lstat(place))
            except (FileNotFoundError, NotADirectoryError):
                mode, size = stat.S_IFDIR, 0
            except OSError as error:
                self.unreadable[path] = f"it cannot be read ({error.strerror})"
                continue
            if stat.S_ISDIR(mode):
                found[path] = ""
            elif not stat.S_ISREG(mode) or is_behind_link(root, path):
                found[path] = LINK
            elif size > MAX_BYTES:
                self.unreadable[path] = TOO_LARGE
            elif os.access(place, os.R_OK):
                modes[path] = self._mode(path, mode)
            else:
                self.unreadable[path] = "it cannot be read (Permission denied)"
        blobs = self._situation.repository.hashes(list(modes))
        return found | {p: f"{modes[p]} {blob}" for p, blob in zip(modes, blobs, strict=True)}

    def _mode(self, path: str, mode: int) -> str:
        known = self.committed.get(path, "")
        found = "100755" if mode & stat.S_IXUSR else "100644"
        usual = known[:6] if known and is_regular(known) else "100644"
        trusts_disk = found == usual or self._situation.repository.is_set("core.filemode", "true")
        return found if trusts_disk else usual

    def has_uncommitted_code(self) -> bool:
        status = self._situation.repository.run(*change_markers.STATUS)
        paths = map(change_markers.path_in, status.split("\0")[:-1])
        return any(change_markers.is_code(path, self._situation.scope.prefixes) for path in paths)


def is_behind_link(root: str, path: str) -> bool:
    while path := path.rpartition("/")[0]:
        if os.path.islink(os.path.join(root, path)):
            return True
    return False
