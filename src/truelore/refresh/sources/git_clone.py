"""A shallow clone that lasts for one run, so that no retracted text outlives it."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile, gettempdir, mkdtemp
from time import monotonic

from truelore.refresh.sources.base import Unavailable
from truelore.system.cache import cache_home
from truelore.system.files import lock
from truelore.text import secrets

MAX_SECONDS = 600
MAX_CLONE_BYTES = 2 << 30

_PREFIX = "truelore-clone-"
# Of git's variables, only those that say how to reach and trust a server are passed on.
_PASSED_ON = ("GIT_SSH", "GIT_SSL", "GIT_CONFIG_", "GIT_PROXY", "GIT_HTTP", "GIT_EXEC_PATH")
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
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
    with TemporaryFile() as source:
        source.write(stdin.encode())
        source.seek(0)
        try:
            # With no terminal, ssh cannot ask for a passphrase either.
            process = subprocess.Popen(
                ["git", f"--git-dir={folder}", *settings, *arguments],
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment | _ENVIRONMENT,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise Unavailable("git is not installed") from None
    with process:
        output, errors = _finish(process, folder, min(deadline, monotonic() + MAX_SECONDS))
    if process.returncode:
        lines = [line for line in errors.decode(errors="replace").splitlines() if line.strip()]
        said = next((line for line in lines if not line.startswith(("warning", "hint"))), "")
        cause = "".join(filter(str.isprintable, secrets.redact(said.removeprefix("fatal: "))))
        may_pass = any(sign in cause.lower() for sign in _PASSING)
        raise Unavailable(f"git failed: {cause[:300]}", 1.0 if may_pass else None)
    return os.fsdecode(output)


def _finish(process: subprocess.Popen[bytes], folder: str, end: float) -> tuple[bytes, bytes]:
    try:
        while (left := end - monotonic()) > 0:
            with suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=min(left, 0.5))
            if _size(folder) > MAX_CLONE_BYTES:
                raise Unavailable(f"the repository is larger than {MAX_CLONE_BYTES >> 30} GB")
        raise Unavailable("git timed out")
    except BaseException:
        if sys.platform == "win32":
            process.kill()
        else:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        raise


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
    cleanup.enter_context(lock(os.path.join(holder, "lock"), wait=True))
    return os.path.join(holder, ".git")


def sweep() -> None:
    """Remove the clones that killed runs left behind."""
    home = _home()
    for holder in (os.path.join(home, n) for n in os.listdir(home) if n.startswith(_PREFIX)):
        # A holder with no clone yet may be one whose lock is about to be taken.
        if os.path.isdir(os.path.join(holder, ".git")) and not os.path.islink(holder):
            with suppress(OSError), lock(os.path.join(holder, "lock"), wait=False) as is_left:
                if is_left:
                    _remove(holder)


def _remove(holder: str) -> None:
    if sys.platform == "win32":  # It will not delete git's read-only files.
        for folder, _, names in os.walk(holder):
            for name in names:
                os.chmod(os.path.join(folder, name), 0o600)
    shutil.rmtree(holder, ignore_errors=True)
