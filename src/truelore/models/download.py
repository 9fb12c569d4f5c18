"""Download pretrained models at pinned revisions, and verify their checksums."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from truelore.core.errors import TrueloreError
from truelore.system.dirs import cache_home
from truelore.system.files import write_atomically

_TIMEOUT_SECONDS = 60


class ModelError(TrueloreError):
    """A model cannot be downloaded or loaded. Callers continue without it."""


def may_download() -> bool:
    switches = ("TRUELORE_OFFLINE", "HF_HUB_OFFLINE")
    return all(os.environ.get(name, "").lower() in ("", "0", "false") for name in switches)


def endpoint() -> str:
    return os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")


class Model(NamedTuple):
    name: str
    revision: str
    files: Mapping[str, tuple[int, str]]  # Each one's size and SHA-256.

    @property
    def megabytes(self) -> int:
        return sum(size for size, _ in self.files.values()) // 1_000_000

    def path(self, file: str) -> str:
        folder = os.environ.get("TRUELORE_MODEL_DIR") or os.path.join(cache_home(), "models")
        subfolder = f"{self.name.rpartition('/')[2]}-{self.revision[:8]}"
        return os.path.join(folder, subfolder, os.path.basename(file))

    def load_error(self) -> ModelError:
        folder = os.path.dirname(self.path(""))
        return ModelError(f"cannot load the model; delete {folder} to fetch it again")

    def _has(self, file: str) -> bool:
        path = self.path(file)
        return os.path.isfile(path) and os.path.getsize(path) == self.files[file][0]

    def is_installed(self) -> bool:
        return all(map(self._has, self.files))

    def download(self) -> None:
        """Fetch the files that are missing, and keep only those whose checksum is right."""
        from truelore.system.http import HttpError

        for file in self.files:
            try:
                if not self._has(file):
                    os.makedirs(os.path.dirname(self.path(file)), exist_ok=True)
                    write_atomically(self.path(file), self._chunks(file))
            except (OSError, ValueError, HttpError) as error:
                raise ModelError(f"cannot download {self.name}: {error}") from None

    def _chunks(self, file: str) -> Iterator[bytes]:
        from hashlib import sha256

        from truelore.system import http

        (remaining, checksum), hasher = self.files[file], sha256()
        url = f"{endpoint()}/{self.name}/resolve/{self.revision}/{file}"
        for chunk in http.download(url, _TIMEOUT_SECONDS):
            hasher.update(chunk)
            if (remaining := remaining - len(chunk)) < 0:
                break
            yield chunk
        if hasher.hexdigest() != checksum:
            raise ValueError("the file has the wrong checksum")
