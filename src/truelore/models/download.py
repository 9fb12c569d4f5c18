"""Download pretrained models at pinned revisions, and verify their checksums.

A few pinned files do not need a hub client's size and import time.
"""

import os
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from truelore.core.errors import TrueloreError
from truelore.system import progress
from truelore.system.dirs import cache_home
from truelore.system.files import write_atomically

_HUB = "https://huggingface.co"
_TIMEOUT_SECONDS = 60


class ModelError(TrueloreError):
    """A model cannot be downloaded or loaded. Callers continue without it."""


def may_download() -> bool:
    return not (_is_on("TRUELORE_OFFLINE") or _is_on("HF_HUB_OFFLINE"))


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false")


def endpoint() -> str:
    """Return where models come from, fit to be shown: it has no user name or password."""
    return re.sub(r"(?s)^(\w+://)?.*@", r"\1", _address())


def _address() -> str:
    return os.environ.get("HF_ENDPOINT", "").strip().rstrip("/") or _HUB


def _headers() -> dict[str, str]:
    """Return HF_TOKEN for a mirror. The models are public, so Hugging Face itself needs none."""
    from urllib.parse import urlsplit

    from truelore.system.loopback import is_loopback

    # With a `/`, `?` or `#` in the password, part of it would be taken for the host.
    if not re.fullmatch(r"(?i)https?://([^/?#]*@)?[^@]+", _address()):
        raise ValueError("HF_ENDPOINT must be an http or https URL, with any password URL-encoded")
    mirror, token = urlsplit(endpoint()), os.environ.get("HF_TOKEN", "").strip()
    is_private = mirror.scheme == "https" or is_loopback(mirror.hostname or "")
    if not (token and is_private) or endpoint() == _HUB or _is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"):
        return {}
    if not (token.isascii() and token.isprintable()):
        raise ValueError("HF_TOKEN must be printable ASCII")
    return {"Authorization": f"Bearer {token}"}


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
        from truelore.system.http import HttpError, Unauthorized

        for file in self.files:
            try:
                if not self._has(file):
                    os.makedirs(os.path.dirname(self.path(file)), exist_ok=True)
                    write_atomically(self.path(file), self._chunks(file))
            except Unauthorized as error:
                fix = "a mirror that needs a token gets HF_TOKEN, over https only"
                raise ModelError(f"cannot download {self.name}: {error}; {fix}") from None
            except (OSError, ValueError, HttpError) as error:
                raise ModelError(f"cannot download {self.name}: {error}") from None

    def _chunks(self, file: str) -> Iterator[bytes]:
        from hashlib import sha256

        from truelore.system import http

        (size, checksum), hasher, received = self.files[file], sha256(), 0
        url = f"{_address()}/{self.name}/resolve/{self.revision}/{file}"
        with progress.step("Downloading the model (kB)", size // 1000) as step:
            for chunk in http.download(url, _TIMEOUT_SECONDS, _headers()):
                hasher.update(chunk)
                if (received := received + len(chunk)) > size:
                    break
                step.done = received // 1000
                yield chunk
        if received < size:
            raise ValueError(f"the file was cut short, at {received:,} of {size:,} bytes")
        if hasher.hexdigest() != checksum:
            raise ValueError("the file has the wrong checksum")
