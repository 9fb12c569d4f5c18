"""A shallow clone that lasts for one run, so that no retracted text outlives it."""

import os
import re
import shutil
import sys
from contextlib import ExitStack, suppress
from tempfile import gettempdir, mkdtemp
from time import monotonic

from truelore.git import proxies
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
_TRANSIENT = re.compile(r"(?i)timed out|too slow|connect|resolve host|early eof|error: (?:5|429)")


def run(folder: str, arguments: list[str], deadline: float, stdin: str = "") -> str:
    """Run a git command that may use the network, without prompts. Failures raise Unavailable."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_PASSED_ON)
    }
    if arguments[0] in ("ls-remote", "fetch"):
        remote = "origin" if arguments[0] == "fetch" else arguments[arguments.index("--") + 1]
        url = _run(folder, ["ls-remote", "--get-url", "--", remote], environment, deadline)
        environment |= proxies.bypass_for_loopback(environment, [url.strip()])
    return _run(folder, arguments, environment, deadline, stdin)


def _run(
    folder: str, arguments: list[str], environment: dict[str, str], deadline: float, stdin: str = ""
) -> str:
    settings = [part for setting in _SETTINGS for part in ("-c", setting)]

    def limit_size() -> None:
        if _pack_size(folder) > MAX_CLONE_BYTES:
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
        message = next((line for line in lines if not line.startswith(("warning", "hint"))), "")
        cause = "".join(filter(str.isprintable, secrets.redact(message.removeprefix("fatal: "))))
        raise Unavailable(f"git failed: {cause[:300]}", 1.0 if _TRANSIENT.search(cause) else None)
    return result.output


def _pack_size(folder: str) -> int:
    try:
        with os.scandir(os.path.join(folder, "objects", "pack")) as packs:
            return sum(pack.stat().st_size for pack in packs)
    except OSError:
        return 0


def _temporary_root() -> str:
    with suppress(OSError):
        os.makedirs(cache_home(), mode=0o700, exist_ok=True)
    return cache_home() if os.access(cache_home(), os.W_OK) else gettempdir()


def new_folder(cleanup: ExitStack) -> str:
    """Return a folder for a clone, which is deleted when `cleanup` closes."""
    parent = mkdtemp(prefix=_PREFIX, dir=_temporary_root())
    cleanup.callback(_remove, parent)
    cleanup.enter_context(locked(os.path.join(parent, "lock")))
    return os.path.join(parent, ".git")


def sweep() -> None:
    """Remove the clones that killed runs left behind."""
    root = _temporary_root()
    for parent in (os.path.join(root, n) for n in os.listdir(root) if n.startswith(_PREFIX)):
        # A folder with no clone in it yet may be about to be locked by its creator.
        if os.path.isdir(os.path.join(parent, ".git")) and not os.path.islink(parent):
            with suppress(OSError), try_lock(os.path.join(parent, "lock")) as is_abandoned:
                if is_abandoned:
                    _remove(parent)


def _remove(parent: str) -> None:
    if sys.platform == "win32":  # It will not delete git's read-only files.
        for folder, _, names in os.walk(parent):
            for name in names:
                os.chmod(os.path.join(folder, name), 0o600)
    shutil.rmtree(parent, ignore_errors=True)
