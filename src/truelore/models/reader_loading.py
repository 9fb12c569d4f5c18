"""Get the reader of `ask`, without making a single question wait for its download."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

from truelore.models import reader
from truelore.models.download import ModelError, endpoint, may_download
from truelore.models.reader import Reader
from truelore.system import process
from truelore.system.dirs import cache_home
from truelore.system.files import write_atomically

_RETRY_SECONDS = 3600

Notify = Callable[[str], None]


def without_reader(cause: object) -> str:
    return f"`ask` matches words without its reader, and so answers less often: {cause}."


def load(notify: Notify, wait: bool) -> Reader | None:
    """Return None, and say why, if there is no reader yet. With `wait`, download it now."""
    try:
        if not all(model.is_installed() for model in reader.MODELS):
            _install(notify, wait or process.in_foreground())
        return Reader()
    except ModelError as error:
        notify(without_reader(error))
    except OSError as error:
        notify(without_reader(f"cannot write to {cache_home()}: {error.strerror}"))
    return None


def _install(notify: Notify, wait: bool) -> None:
    if not may_download():
        raise ModelError("it is not installed, and downloads are off")
    missing = [model for model in reader.MODELS if not model.is_installed()]
    names = ", ".join(model.name for model in missing)
    announcement = (
        f"Downloading the reader ({names}, {sum(model.megabytes for model in missing)} MB) "
        f"from {endpoint()}, once. TRUELORE_OFFLINE=1 turns this off."
    )
    if wait:
        notify(announcement)
        for model in missing:
            model.download()
        return
    failure, lock = (
        os.path.join(cache_home(), f"reader{end}") for end in ("-failure.txt", ".lock")
    )
    with suppress(OSError):
        if time.time() - os.path.getmtime(failure) < _RETRY_SECONDS:
            with open(failure, encoding="utf-8", errors="replace") as file:
                raise ModelError(f"{file.read()}. It tries again in an hour, or with --batch")
    if process.start_singleton(download_in_background, failure, lock):
        notify(announcement)
    raise ModelError("it is being downloaded in the background")


def download_in_background(failure_file: str) -> None:
    try:
        for model in reader.MODELS:
            model.download()
    except ModelError as error:
        write_atomically(failure_file, str(error).encode())
