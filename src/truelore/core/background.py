"""Run one of truelore's own functions in another process."""

import os
import subprocess
import sys
from collections.abc import Callable


def in_foreground() -> bool:
    return os.environ.get("TRUELORE_FOREGROUND", "") not in ("", "0")


def start(
    function: Callable[[str], object], argument: str, detach: bool = False
) -> subprocess.Popen[bytes]:
    """Call `function(argument)` in a silent process. A detached one outlives this one."""
    call = f"import sys, {function.__module__} as module; module.{function.__name__}(sys.argv[1])"
    # Without -P, a file in the user's folder could stand in for a module.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", call, argument],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=detach,
    )


def start_command(arguments: list[str], given: bytes) -> None:
    """Run truelore detached, with `given` as its input. A file, unlike a pipe, never fills."""
    from tempfile import TemporaryFile

    with TemporaryFile() as source:
        source.write(given)
        source.seek(0)
        command = [sys.executable, "-P", "-m", "truelore", *arguments]
        silent = subprocess.DEVNULL
        subprocess.Popen(
            command, stdin=source, stdout=silent, stderr=silent, start_new_session=True
        )


def yield_to_others() -> None:
    if hasattr(os, "nice"):
        os.nice(19)
