"""Put teammates' files in the work tree, each by one rename, and never over an unseen edit.

Files are first written beside git's own. While one is still there it has not arrived, so after
a kill the next round knows exactly which changes in the work tree are not the person's.
"""

import errno
import os
import shutil
import stat
from contextlib import suppress

from truelore.git.plumbing import Versions
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.git_dir import GitDir
from truelore.sync.state import WorktreeState
from truelore.sync.worktree.scan import Survey, is_behind_link
from truelore.system.files import write_atomically
from truelore.system.stat import signature


def _folder(site: GitDir) -> str:
    return os.path.join(site.own_folder, "arriving")


def _mark(path: str) -> str:
    return "" if os.path.isdir(path) else signature(path)  # A folder may be about to give way.


def recover(site: GitDir, look: WorktreeState) -> None:
    for path, version in look.arriving.items():
        if not os.path.lexists(os.path.join(_folder(site) if version else site.root, path)):
            look.mixed[path] = version if look.is_pure(path) else None
            look.files[path] = version
    look.arriving = {}


class Arrival:
    def __init__(self, situation: BranchState, survey: Survey, wanted: Versions) -> None:
        self._site = site = situation.site
        self.refused: dict[str, str] = {}
        self._marks = {path: _mark(os.path.join(site.root, path)) for path in wanted}
        on_disk = survey.on_disk(wanted)
        self.tidy()
        if present := {path: version for path, version in wanted.items() if version}:
            os.makedirs(_folder(site))
            index = {"GIT_INDEX_FILE": f"{_folder(site)}/.index"}
            situation.repository.set_in_index(present, situation.head, index["GIT_INDEX_FILE"])
            # What it cannot write, such as too long a name, is missing below.
            command = ("checkout-index", "--all", f"--prefix={_folder(site)}/")
            self._is_whole = situation.repository.attempt(*command, variables=index).code == 0
        for path, version in wanted.items():
            if is_behind_link(site.root, path):
                self.refused[path] = "its folder is a symbolic link here"
            elif on_disk.get(path) != survey[path]:
                self.refused[path] = "git does not see the file that you have there"
            elif version and not self._is_ready(situation, path, version):
                self.refused[path] = "it cannot be written here"
        self.files = {path: version for path, version in wanted.items() if path not in self.refused}

    def _is_ready(self, situation: BranchState, path: str, version: str) -> bool:
        """After a failure, such as a full disk, a file may be cut short."""
        source = os.path.join(_folder(self._site), path)
        if not os.path.isfile(source) or self._is_whole:
            return os.path.isfile(source)
        with open(source, "rb") as file:
            return file.read() == situation.contents.read(version)

    def carry_out(self) -> None:
        """Afterwards `files` has only those that did arrive."""
        for path, version in sorted(self.files.items(), key=lambda item: bool(item[1])):
            target = os.path.join(self._site.root, path)
            if _mark(target) != self._marks[path]:
                self.refused[path] = "it changed while sync ran"
                continue
            try:
                self._move(path, target) if version else _remove(self._site.root, target)
            except OSError as error:
                self.refused[path] = f"it cannot be written here ({error.strerror})"
        self.files = {p: version for p, version in self.files.items() if p not in self.refused}

    def _move(self, path: str, target: str) -> None:
        source = os.path.join(_folder(self._site), path)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if os.path.isfile(target):
            old, new = os.stat(target).st_mode, os.stat(source).st_mode
            if not (old ^ new) & stat.S_IXUSR:
                os.chmod(source, stat.S_IMODE(old))
        try:
            os.replace(source, target)
        except OSError as error:
            if error.errno != errno.EXDEV:  # A worktree may be on another disk.
                raise
            with open(source, "rb") as file:
                write_atomically(target, file.read())
            shutil.copymode(source, target)
            os.unlink(source)

    def tidy(self) -> None:
        shutil.rmtree(_folder(self._site), ignore_errors=True)


def _remove(root: str, target: str) -> None:
    os.unlink(target)
    with suppress(OSError):
        while (target := os.path.dirname(target)) != root:
            os.rmdir(target)
