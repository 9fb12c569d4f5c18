"""A daily refresh, run by the system's scheduler or by a CI workflow."""

import os
import re
import shutil
import sys

from truelore.core.errors import TrueloreError
from truelore.refresh.schedule import backends, github_actions
from truelore.releases import factory as corpora
from truelore.system.cache import digest

WAYS = ("auto", "systemd", "cron", "launchd", "github", "off")

# A scheduler starts with a bare environment. Keys are not copied into its files.
_CARRIED = (
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "TRUELORE_COMPANY",
    "TRUELORE_DATABASE_URL",
    "PGPASSFILE",
    "TRUELORE_MODEL_DIR",
    "TRUELORE_OFFLINE",
    "SSL_CERT_FILE",
)


def install(root: str, how: str = "auto", dry_run: bool = False) -> str:
    """Set up the daily run, or with "off" remove it. Return what was done, for the user."""
    if how not in WAYS:
        raise TrueloreError(f"a schedule is one of: {', '.join(WAYS)}.")
    try:
        if how == "github" and corpora.is_shared():
            raise TrueloreError(
                "that workflow keeps its own releases. For a shared database, write one that sets "
                "TRUELORE_DATABASE_URL from a secret, and runs `truelore refresh --unattended`."
            )
        if how == "github":
            return github_actions.install(root, dry_run)
        job = _job(os.path.realpath(root))
        return _remove(root, job, dry_run) if how == "off" else _install(job, how, dry_run)
    except OSError as error:
        place = error.filename or "the schedule"
        raise TrueloreError(f"cannot change {place} ({error.strerror}).") from None


def _job(root: str) -> backends.Job:
    name = digest(os.fsencode(root))[:10]
    hour, minute = divmod(int(name, 16) % 180, 60)  # So that projects do not all start at once.
    variables = {key: os.environ[key] for key in _CARRIED if os.environ.get(key)}
    folders = [os.path.dirname(shutil.which("git") or "/usr/bin/git"), "/usr/bin", "/bin"]
    variables["PATH"] = os.pathsep.join(dict.fromkeys(folders))
    command = [sys.executable, "-P", "-m", "truelore", "-C", root, "refresh", "--unattended"]
    return backends.Job(f"truelore-refresh-{name}", command, variables, 9 + hour, minute)


def _install(job: backends.Job, how: str, dry_run: bool) -> str:
    if not all(word.isprintable() for word in (*job.command, *job.variables.values())):
        raise TrueloreError("a path with a control character in it cannot be scheduled.")
    if re.search(r"://[^/@]*:.*@|password=", job.variables.get("TRUELORE_DATABASE_URL", "")):
        raise TrueloreError(
            "a schedule must not hold the database's password. Move it from "
            "TRUELORE_DATABASE_URL to ~/.pgpass, and try again."
        )
    how = _fitting(job) if how == "auto" else how
    scheduler, when = backends.ALL[how], f"every day at {job.hour:02}:{job.minute:02}"
    if dry_run:
        return f"Would refresh {when}, through {how}:\n\n{scheduler.definition(job)}"
    scheduler.add(job)
    for other in backends.ALL.values():  # One run a day, whichever way it was set up before.
        if other is not scheduler and other.has(job):
            other.remove(job)
    return (
        f"A refresh will run {when}, through {how} ({job.name}).\n"
        "`truelore releases` shows each run, and `truelore refresh --schedule off` ends them."
    )


def _fitting(job: backends.Job) -> str:
    if sys.platform == "win32":
        from subprocess import list2cmdline

        task = ["schtasks", "/Create", "/F", "/SC", "DAILY", "/ST", "09:00", "/TN", job.name]
        line = list2cmdline([*task, "/TR", list2cmdline(job.command)])
        raise TrueloreError(f"on Windows, nothing was set up. Run this in cmd.exe:\n  {line}")
    usable = [name for name, scheduler in backends.ALL.items() if scheduler.is_usable()]
    if not usable:
        raise TrueloreError(
            "this machine has no systemd user session, cron or launchd. Nothing was changed. "
            "Install cron, or use `--schedule github`."
        )
    return next((name for name in usable if backends.ALL[name].has(job)), usable[0])


def _remove(root: str, job: backends.Job, dry_run: bool) -> str:
    said = []
    for name, scheduler in backends.ALL.items():
        if scheduler.has(job):
            if not dry_run:
                scheduler.remove(job)
            said.append(f"{'Would remove' if dry_run else 'Removed'} the daily run from {name}.")
    said += github_actions.remove(root, dry_run)
    if sys.platform == "win32":
        said.append(f"To remove a Windows task, run: schtasks /Delete /TN {job.name}")
    return "\n".join(said) or "No daily refresh is set up for this project."
