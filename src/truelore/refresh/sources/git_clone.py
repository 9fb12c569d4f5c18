"""A shallow clone that lasts for one run, so that no retracted text outlives it."""

import os
import shutil
import sys
from contextlib import ExitStack, suppress
from tempfile import gettempdir, mkdtemp
from time import monotonic

from truelore.git.process import GitError, run_unattended
from truelore.refresh.sources.base import Unavailable
from truelore.system.dirs import cache_home
from truelore.system.lock import locked, try_lock
from truelore.text import secrets

MAX_SECONDS = 600
MAX_CLONE_BYTES = 2 << 30

_PREFIX = "truelore-clone-"
# Of git's variables, only those that say how to reach and trust a server are passed on.
_PASSED_ON = ("GIT_SSH", "GIT_SSL", "GIT_CONFIG_", "GIT_PROXY", "GIT_HTTP", "GIT_EXEC_PATH")
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_SETTINGS = (
    "http.followRedirects=false",
    "http.lowSpeedLimit=100",
    "http.lowSpeedTime=30",
    "fetch.recurseSubmodules=false",
    "fetch.negotiationAlgorithm=noop",
    "fetch.unpackLimit=1",
    "transfer.bundleURI=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
_PASSING = (
    "timed out",
    "too slow",
    "connect",
    "resolve host",
    "early eof",
    "error: 5",
    "error: 429",
)


def run(folder: str, arguments: list[str], deadline: float, stdin: str = "") -> str:
    """Run a git command that may use the network, and never asks a question."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_PASSED_ON)
    }
    settings = [part for setting in _SETTINGS for part in ("-c", setting)]

    def limit_size() -> None:
        if _size(folder) > MAX_CLONE_BYTES:
            raise Unavailable(f"the repository is larger than {MAX_CLONE_BYTES >> 30} GB")

    command = [f"--git-dir={folder}", *settings, *arguments]
    seconds = min(deadline - monotonic(), MAX_SECONDS)
    try:
        result = run_unattended(
            command, environment | _ENVIRONMENT, stdin.encode(), seconds, limit_size
        )
    except GitError:
        raise Unavailable("git is not installed") from None
    if result.code is None:
        raise Unavailable("git timed out")
    if result.code:
        lines = [line for line in result.errors.splitlines() if line.strip()]
        said = next((line for line in lines if not line.startswith(("warning", "hint"))), "")
        cause = "".join(filter(str.isprintable, secrets.redact(said.removeprefix("fatal: "))))
        may_pass = any(sign in cause.lower() for sign in _PASSING)
        raise Unavailable(f"git failed: {cause[:300]}", 1.0 if may_pass else None)
    return result.output


def _size(folder: str) -> int:
    try:
        with os.scandir(os.path.join(folder, "objects", "pack")) as packs:
            return sum(pack.stat().st_size for pack in packs)
    except OSError:
        return 0


def _home() -> str:
    with suppress(OSError):
        os.makedirs(cache_home(), mode=0o700, exist_ok=True)
    return cache_home() if os.access(cache_home(), os.W_OK) else gettempdir()


def new_folder(cleanup: ExitStack) -> str:
    """Return a folder for a clone, which goes when `cleanup` closes."""
    holder = mkdtemp(prefix=_PREFIX, dir=_home())
    cleanup.callback(_remove, holder)
    cleanup.enter_context(locked(os.path.join(holder, "lock")))
    return os.path.join(holder, ".git")


def sweep() -> None:
    """Remove the clones that killed runs left behind."""
    home = _home()
    for holder in (os.path.join(home, n) for n in os.listdir(home) if n.startswith(_PREFIX)):
        # A holder with no clone yet may be one whose lock is about to be taken.
        if os.path.isdir(os.path.join(holder, ".git")) and not os.path.islink(holder):
            with suppress(OSError), try_lock(os.path.join(holder, "lock")) as is_left:
                if is_left:
                    _remove(holder)


def _remove(holder: str) -> None:
    if sys.platform == "win32":  # It will not delete git's read-only files.
        for folder, _, names in os.walk(holder):
            for name in names:
                os.chmod(os.path.join(folder, name), 0o600)
    shutil.rmtree(holder, ignore_errors=True)
