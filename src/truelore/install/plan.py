"""Changes to a project's and a person's files, worked out in full before any is made."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import unified_diff
from typing import NamedTuple

from truelore.core.encoding import Encoding, decode, decode_loosely
from truelore.core.errors import DocumentError
from truelore.install import launcher
from truelore.install.config_files import Hollows, JsonSettings, TomlSettings
from truelore.install.receipt import Memory
from truelore.project import paths
from truelore.project.project import Project, nearest
from truelore.review import patches
from truelore.review.changeset import Changeset, locate
from truelore.review.patches import Patch
from truelore.text import secrets

_FOLDER = "folder"  # Among a new file's hollows: the deepest of its folders that was there already.
_MAX_LINE = 400


class Change(NamedTuple):
    file: str
    action: str  # create, edit, delete, link or unlink
    diff: str


class Plan:
    def __init__(self, project: Project) -> None:
        self.root = project.root
        self.workspace = Changeset(project.root)
        self.clone = Memory(paths.clone_state(project))
        self.person = Memory(paths.personal_state())
        self.link: tuple[str, str] | None = None  # The action, and the link's target.
        self.notes: list[str] = []
        self.errors: list[str] = []

    def name(self, path: str) -> str:
        """Give one name to a file that symlinks give several."""
        return paths.name_of(self.root, os.path.realpath(locate(self.root, path)))

    def _hollows(self, name: str) -> Hollows:
        memory = self.person if paths.is_outside(name) else self.clone
        return memory.files.setdefault(name, {})

    @contextmanager
    def collect_errors(self) -> Iterator[None]:
        """Report a file that cannot be used, and go on with the others."""
        try:
            yield
        except DocumentError as error:
            self.errors += [str(error)] * (str(error) not in self.errors)

    @contextmanager
    def settings(self, path: str) -> Iterator[JsonSettings | TomlSettings]:
        name = self.name(path)
        data, kind = self.workspace.read(name), TomlSettings if ".toml" in path else JsonSettings
        try:
            text, encoding = (None, Encoding()) if data is None else decode(data)
            settings = kind(text, self._hollows(name))
            yield settings
            if settings.text != text:
                self.write(name, None if settings.text is None else encoding.encode(settings.text))
        except ValueError as error:
            raise DocumentError(name, f"{error}; correct it, and run this again") from None

    def write(self, name: str, data: bytes | None) -> None:
        if data is not None and self.workspace.read(name) is None:
            self._note_folder(name)
        self.workspace.write(name, data)

    def make_link(self, target: str) -> None:
        self._note_folder(launcher.LINK)
        self.link, self.person.programs[launcher.LINK] = ("link", target), target

    def _note_folder(self, name: str) -> None:
        folder = os.path.dirname(paths.path_of(self.root, name))
        present = nearest(folder, ".") or folder
        # A folder that an earlier run made is not the person's.
        made = [self._folder_of(other) for other in self._made_under(present)]
        kept = min([present, *made], key=len)
        self._hollows(name).setdefault(_FOLDER, os.path.relpath(kept, folder))

    def _made_under(self, folder: str) -> list[str]:
        files = self.clone.files | self.person.files
        return [
            name
            for name, hollows in files.items()
            if _FOLDER in hollows and paths.path_of(self.root, name).startswith(folder + os.sep)
        ]

    def _folder_of(self, name: str) -> str:
        folder = os.path.dirname(paths.path_of(self.root, name))
        return os.path.normpath(os.path.join(folder, self._hollows(name)[_FOLDER]))

    def changes(self) -> list[Change]:
        found = [_change(*each) for each in self.workspace.changes()]
        if self.link:
            found.append(Change(launcher.LINK, self.link[0], f"-> {self.link[1]}"))
        return sorted(found, key=lambda change: (paths.is_outside(change.file), change.file))

    def carry_out(self) -> list[Change]:
        """Return the changes that were made. `errors` names the others."""
        changes, done = self.changes(), []
        contents = {name: (name, old, new) for name, old, new in self.workspace.changes()}
        for change in changes:
            with self.collect_errors():
                if change.file in contents:
                    patches.write(self.root, Patch.between(*contents[change.file]))
                else:
                    self._change_link()
                done.append(change)
                if change.action == "create" and paths.is_outside(change.file):
                    os.chmod(paths.path_of(self.root, change.file), 0o600)  # Keys may follow.
        for change in done:
            if change.action in ("delete", "unlink") and _FOLDER in self._hollows(change.file):
                self._restore_folders(change.file)
        return done

    def _change_link(self) -> None:
        assert self.link
        path = launcher.link_path()
        try:
            if os.path.islink(path):
                os.unlink(path)
            if self.link[0] == "link":
                os.makedirs(os.path.dirname(path), exist_ok=True)
                os.symlink(self.link[1], path)
        except OSError as error:
            raise DocumentError(launcher.LINK, f"cannot change it ({error.strerror})") from None

    def _restore_folders(self, name: str) -> None:
        folder, kept = os.path.dirname(paths.path_of(self.root, name)), self._folder_of(name)
        with suppress(OSError):
            os.makedirs(kept, exist_ok=True)
            while folder != kept:
                with suppress(FileNotFoundError):
                    os.rmdir(folder)
                folder = os.path.dirname(folder)
        del self._hollows(name)[_FOLDER]

    def remember(self) -> None:
        self.clone.save()
        self.person.save()


def _change(name: str, before: bytes | None, after: bytes | None) -> Change:
    action = "create" if before is None else "delete" if after is None else "edit"
    old, new = (decode_loosely(data or b"").splitlines() for data in (before, after))
    # A person's own settings hold keys, so they get no lines of context.
    lines = list(unified_diff(old, new, n=0 if paths.is_outside(name) else 2, lineterm=""))[2:]
    shown = (
        line[:_MAX_LINE] + "…" * (len(line) > _MAX_LINE) for line in map(secrets.redact, lines)
    )
    return Change(name, action, "\n".join(shown))
