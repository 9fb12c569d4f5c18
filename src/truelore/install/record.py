"""What `init` must remember for `uninstall`. It holds none of the settings' own content."""

import os
from contextlib import suppress
from typing import Any

from truelore.core.errors import DocumentError
from truelore.hosts.base import non_empty
from truelore.install.config_files import Originals
from truelore.system import json_records

FORMAT_VERSION = 1


class InstallRecord:
    """There is one for a clone's files, and one for the user's."""

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, "setup.json")
        stored = json_records.load(self._path, FORMAT_VERSION) or {}
        try:
            files, projects = dict(stored.get("files", {})), dict(stored.get("projects", {}))
            self.files: dict[str, Originals] = {name: dict(each) for name, each in files.items()}
            # The projects that rely on each host's server, which serves them all.
            self.projects = {host: list(map(str, roots)) for host, roots in projects.items()}
            # The program that each server or link of ours leads to.
            self.programs: dict[str, str] = dict(stored.get("programs", {}))
        except (TypeError, ValueError) as error:
            cause = f"it is damaged ({error}); correct or remove it"
            raise DocumentError(self._path, cause) from None
        self._saved = json_records.encode(self._content())

    def _content(self) -> dict[str, Any]:
        sections = non_empty(files=self.files, projects=self.projects, programs=self.programs)
        return non_empty(**{name: non_empty(**section) for name, section in sections.items()})

    def save(self) -> None:
        if json_records.encode(content := self._content()) == self._saved:
            return
        if content:
            json_records.save(self._path, {"version": FORMAT_VERSION, **content})
        else:
            with suppress(FileNotFoundError):
                os.unlink(self._path)
