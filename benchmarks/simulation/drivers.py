"""Running truelore in a clone. No other module of the simulation imports it."""

import io
import json
import os
import signal
import subprocess
import sys
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from truelore.cli.main import main
from truelore.sync import hooks
from truelore.sync.remote import worker
from truelore.sync.repo.git_dir import GitDir

_KILL_POINTS = ("subprocess.Popen", "os.posix_spawn", "os.rename", "os.remove", "os.utime")


class Driver:
    """This checkout's code, in this process."""

    def __init__(self, clone: Path) -> None:
        self.clone = str(clone)

    def turn(self) -> None:
        hooks.on_turn(self.clone)

    def prompt(self) -> None:
        worker.work(GitDir(self.clone))
        hooks.on_request(self.clone, time.monotonic() + 60)

    def exchange(self) -> None:
        self.report("sync", "now")

    def report(self, *arguments: str) -> dict[str, Any]:
        code, output, errors = self.run(*arguments, "--json")
        if code not in (0, 1):
            raise RuntimeError(f"truelore {' '.join(arguments)} failed in {self.clone}: {errors}")
        return json.loads(output)

    def run(self, *arguments: str) -> tuple[int, str, str]:
        with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
            code = main(["-C", self.clone, *arguments])
        return code, output.getvalue(), errors.getvalue()

    def kill(self, countdown: int) -> bool:
        """SIGKILL a turn and a prompt before their nth process or file operation, if any."""
        if not (child := os.fork()):

            def count(event: str, _: object) -> None:
                nonlocal countdown
                if event in _KILL_POINTS and not (countdown := countdown - 1):
                    os.kill(os.getpid(), signal.SIGKILL)

            sys.addaudithook(count)
            try:
                self.turn()
                self.prompt()
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) > 0:
            raise RuntimeError(f"a round in {self.clone} raised the error above")
        return code < 0


class ReleasedDriver(Driver):
    """Another checkout's command. Each round is a `sync now`, and none is killed."""

    def __init__(self, clone: Path, checkout: Path) -> None:
        super().__init__(clone)
        self.command = checkout / "bin/truelore"

    def turn(self) -> None:
        self.exchange()

    def prompt(self) -> None:
        self.exchange()

    def run(self, *arguments: str) -> tuple[int, str, str]:
        command = [self.command, "-C", self.clone, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        return done.returncode, done.stdout, done.stderr

    def kill(self, countdown: int) -> bool:
        return False
