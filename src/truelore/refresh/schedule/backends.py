"""Add and remove a daily job for the current user in systemd, cron or launchd."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, Protocol

from truelore.core.errors import TrueloreError
from truelore.system.dirs import cache_home, user_config
from truelore.system.files import write_atomically
from truelore.system.lock import locked

_MAX_CRON_LINE = 990


class DailyJob(NamedTuple):
    name: str
    command: list[str]
    variables: dict[str, str]
    hour: int
    minute: int

    @property
    def full_command(self) -> list[str]:
        """The command, with its environment."""
        return ["/usr/bin/env", *(f"{k}={v}" for k, v in self.variables.items()), *self.command]


class Scheduler(Protocol):
    def is_usable(self) -> bool: ...
    def definition(self, job: DailyJob) -> str: ...
    def has(self, job: DailyJob) -> bool: ...
    def add(self, job: DailyJob) -> None: ...
    def remove(self, job: DailyJob) -> None: ...


def _run(*command: str, stdin: bytes = b"") -> bytes:
    try:
        environment = os.environ | {"LC_ALL": "C"}
        result = subprocess.run(
            command, input=stdin, capture_output=True, timeout=30, env=environment
        )
    except FileNotFoundError:
        raise TrueloreError(f"{command[0]} is not installed. Choose another schedule.") from None
    except subprocess.TimeoutExpired:
        raise TrueloreError(f"{command[0]} does not answer.") from None
    if result.returncode:
        raise TrueloreError(
            f"{command[0]} failed: {result.stderr.decode(errors='replace').strip()}"
        )
    return result.stdout


@contextmanager
def _written(files: dict[str, str]) -> Iterator[None]:
    """Write files for a scheduler, and delete the new ones if it rejects them."""
    new = [path for path in files if not os.path.exists(path)]
    try:
        for path, text in files.items():
            os.makedirs(os.path.dirname(path), exist_ok=True)
            write_atomically(path, text.encode())
        yield
    except (OSError, TrueloreError):
        for path in filter(os.path.exists, new):
            os.unlink(path)
        raise


class Systemd:
    def is_usable(self) -> bool:
        with suppress(TrueloreError):
            _run("systemctl", "--user", "show", "--property=Version")
            return True
        return False

    def _files(self, job: DailyJob) -> dict[str, str]:
        stem = os.path.join(user_config(), "systemd", "user", job.name)
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
        command = " ".join(f'"{word.translate(escapes)}"' for word in job.full_command)
        unit = "[Unit]\nDescription=Refresh truelore's approved sources\n\n"
        return {
            f"{stem}.service": f"{unit}[Service]\nType=oneshot\nNice=10\nExecStart={command}\n",
            f"{stem}.timer": f"{unit}[Timer]\nOnCalendar=*-*-* {job.hour:02}:{job.minute:02}:00\n"
            "Persistent=true\n\n[Install]\nWantedBy=timers.target\n",
        }

    def definition(self, job: DailyJob) -> str:
        return "\n".join(f"# {path}\n{text}" for path, text in self._files(job).items())

    def has(self, job: DailyJob) -> bool:
        return any(map(os.path.exists, self._files(job)))

    def add(self, job: DailyJob) -> None:
        with _written(self._files(job)):
            _run("systemctl", "--user", "daemon-reload")
            _run("systemctl", "--user", "enable", "--now", f"{job.name}.timer")

    def remove(self, job: DailyJob) -> None:
        with suppress(TrueloreError):  # With no session it is not running, and the files must go.
            _run("systemctl", "--user", "disable", "--now", f"{job.name}.timer")
        for path in filter(os.path.exists, self._files(job)):
            os.unlink(path)
        with suppress(TrueloreError):
            _run("systemctl", "--user", "daemon-reload")


class Cron:
    def is_usable(self) -> bool:
        return bool(shutil.which("crontab"))

    def definition(self, job: DailyJob) -> str:
        command = shlex.join(job.full_command)
        # Cron takes a bare % for a line break, and its implementations disagree about a backslash.
        escaped = command.replace("%", "\\%")
        line = f"{job.minute} {job.hour} * * * {escaped} >/dev/null # {job.name}\n"
        if "\\" in command or len(line.encode()) > _MAX_CRON_LINE:
            raise TrueloreError("cron cannot take so long a path, or one with a backslash in it.")
        return line

    def _lines(self) -> list[bytes]:
        try:
            table = _run("crontab", "-l")
        except TrueloreError as error:
            # A table that could not be read must not be written over.
            if "no crontab" not in str(error) and "No such file" not in str(error):
                raise
            return []
        return [line + b"\n" for line in table.removesuffix(b"\n").split(b"\n")] if table else []

    def has(self, job: DailyJob) -> bool:
        with suppress(TrueloreError):
            return any(line.endswith(f"# {job.name}\n".encode()) for line in self._lines())
        return False

    def _replace_line(self, job: DailyJob, new_line: str) -> None:
        os.makedirs(cache_home(), mode=0o700, exist_ok=True)
        with locked(os.path.join(cache_home(), "crontab.lock")):
            marker = f"# {job.name}\n".encode()
            others = [line for line in self._lines() if not line.endswith(marker)]
            _run("crontab", "-", stdin=b"".join(others) + new_line.encode())

    def add(self, job: DailyJob) -> None:
        self._replace_line(job, self.definition(job))

    def remove(self, job: DailyJob) -> None:
        self._replace_line(job, "")


class Launchd:
    def is_usable(self) -> bool:
        return sys.platform == "darwin"

    def _path(self, job: DailyJob) -> str:
        return os.path.expanduser(f"~/Library/LaunchAgents/{job.name}.plist")

    def definition(self, job: DailyJob) -> str:
        import plistlib

        agent = {
            "Label": job.name,
            "ProgramArguments": job.command,
            "EnvironmentVariables": job.variables,
            "StartCalendarInterval": {"Hour": job.hour, "Minute": job.minute},
            "Nice": 10,
        }
        return plistlib.dumps(agent).decode()

    def has(self, job: DailyJob) -> bool:
        return os.path.exists(self._path(job))

    def _unload(self, job: DailyJob) -> None:
        with suppress(TrueloreError):  # It may not be loaded.
            _run("launchctl", "unload", self._path(job))

    def add(self, job: DailyJob) -> None:
        self._unload(job)
        with _written({self._path(job): self.definition(job)}):
            _run("launchctl", "load", "-w", self._path(job))

    def remove(self, job: DailyJob) -> None:
        self._unload(job)
        os.unlink(self._path(job))


# In order of preference: the first two make up for a run that a sleeping machine missed.
SCHEDULERS: dict[str, Scheduler] = {"launchd": Launchd(), "systemd": Systemd(), "cron": Cron()}
