"""A folder, or one file, on this machine. No symlink inside it is followed."""

import os
import stat
from collections.abc import Iterator, Sequence

from truelore.git.process import GitError
from truelore.git.runner import Git
from truelore.project.project import nearest
from truelore.refresh.converters.registry import is_supported
from truelore.refresh.sources.base import MAX_BYTES, TOO_LARGE, Answer, Fetched, Place, Unavailable
from truelore.refresh.sources.scope import holds_path, may_hold_paths
from truelore.system.stat import stat_key

# A file may turn into a symlink or a pipe after it was listed.
_CAREFULLY = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


class FolderOrigin:
    def __init__(self, place: Place) -> None:
        self._place = place
        self._root = os.path.realpath(place.location)
        self._only = ""
        if os.path.isfile(self._root):
            self._root, self._only = os.path.split(self._root)
        self.unlisted: Sequence[str] = ()

    def list(self) -> dict[str, str]:
        self.unlisted = ()
        names = [self._only] if self._only else self._walk()
        versions = {}
        for name in names:
            version = stat_key(f"{self._root}/{name}")
            if version and name.isprintable():
                versions[name] = version
            else:  # It cannot be looked at, or its name cannot be stored.
                self.unlisted = (*self.unlisted, printable(name))
        if not versions:
            raise Unavailable(f"{self._place.location} holds no document that can be read")
        return versions

    def _walk(self) -> Iterator[str]:
        ignored = _ignored_around(self._root)
        pending = [""]
        while pending:
            prefix = pending.pop()
            try:
                with os.scandir(f"{self._root}/{prefix}") as scan:
                    entries = {entry.name: entry for entry in scan}
            except OSError as error:
                if not prefix:
                    cause = f"cannot list {self._place.location} ({error.strerror})"
                    raise Unavailable(cause) from None
                self.unlisted = (*self.unlisted, printable(prefix))
                continue
            if prefix and "pyvenv.cfg" in entries:
                continue
            if ".git" in entries:
                ignored |= {prefix + path for path in _ignored(f"{self._root}/{prefix}")}
            for name, entry in entries.items():
                path = prefix + name
                if entry.is_dir(follow_symlinks=False):
                    if f"{path}/" not in ignored and may_hold_paths(self._place, f"{path}/"):
                        pending.append(f"{path}/")
                elif (
                    is_supported(name)
                    and path not in ignored
                    and entry.is_file(follow_symlinks=False)
                    and holds_path(self._place, path)
                ):
                    yield path

    def fetch(self, name: str, validator: str = "") -> Fetched | Answer:
        path = os.path.normpath(os.path.join(self._root, name))
        is_inside = name == self._only if self._only else holds_path(self._place, name)
        folder = os.path.dirname(path)
        if not is_inside or os.path.realpath(folder) != folder:
            raise Unavailable(f"{name} lies outside {self._place.location}")
        try:
            with open(path, "rb", opener=lambda at, how: os.open(at, how | _CAREFULLY)) as file:
                status = os.fstat(file.fileno())
                if not stat.S_ISREG(status.st_mode):
                    raise Unavailable(f"{name} is no regular file")
                if status.st_size > MAX_BYTES:
                    raise Unavailable(f"{name}: {TOO_LARGE}")
                data = file.read(status.st_size + 1)
                if os.fstat(file.fileno()).st_mtime_ns != status.st_mtime_ns:
                    raise Unavailable(f"{name} was being written as it was read", retry_after=0.2)
        except OSError as error:
            if isinstance(error, FileNotFoundError) and self._is_mounted():
                return Answer.GONE
            raise Unavailable(f"cannot read {name} ({error.strerror})") from None
        return Fetched(data)

    def _is_mounted(self) -> bool:
        try:
            with os.scandir(self._root) as scan:
                return not self._only and any(scan)
        except OSError:
            return False

    def close(self) -> None:
        pass


def printable(name: str) -> str:
    return name if name.isprintable() else ascii(name)[1:-1]


def _ignored_around(folder: str) -> set[str]:
    """Return what a repository around `folder` ignores in it, unless it disowns the folder."""
    top = nearest(folder, ".git")
    if top is None or top == folder or not os.path.isdir(folder):
        return set()
    return _ignored(folder, top)


def _ignored(folder: str, top: str | None = None) -> set[str]:
    # The repository may be another's, and its file monitor is a program of their choosing.
    listing = ("-c", "core.fsmonitor=", "ls-files", "-z", "--others", "--ignored", "--directory")
    try:
        if top and Git(top).ignored([os.path.relpath(folder, top) + "/"]):
            return set()
        return set(Git(folder).run(*listing, "--exclude-standard").split("\0"))
    except GitError as error:
        raise Unavailable(f"cannot tell which files are ignored: {error}") from None
