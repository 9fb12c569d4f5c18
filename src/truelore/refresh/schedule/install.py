"""Set up or remove the daily refresh, run by the system's scheduler or by a CI workflow."""

import os
import re
import shutil
import sys

from truelore.core.errors import TrueloreError
from truelore.refresh.schedule import backends, github_actions
from truelore.releases import factory
from truelore.system.cache import digest

METHODS = ("auto", "systemd", "cron", "launchd", "github", "off")

# A scheduler starts with a bare environment. API keys are not copied into its files.
_COPIED_VARIABLES = (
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
    if how not in METHODS:
        raise TrueloreError(f"a schedule is one of: {', '.join(METHODS)}.")
    try:
        if how == "github" and factory.is_shared():
            raise TrueloreError(
                "that workflow keeps its own releases. For a shared database, write one that sets "
                "TRUELORE_DATABASE_URL from a secret, and runs `truelore refresh --unattended`."
            )
        if how == "github":
            return github_actions.install(root, dry_run)
        job = _job(os.path.realpath(root))
        return _remove(root, job, dry_run) if how == "off" else _install(job, how, dry_run)
    except OSError as error:
        target = error.filename or "the schedule"
        raise TrueloreError(f"cannot change {target} ({error.strerror}).") from None


def _job(root: str) -> backends.DailyJob:
    name = digest(os.fsencode(root))[:10]
    hour, minute = divmod(int(name, 16) % 180, 60)  # So that projects do not all start at once.
    variables = {key: os.environ[key] for key in _COPIED_VARIABLES if os.environ.get(key)}
    folders = [os.path.dirname(shutil.which("git") or "/usr/bin/git"), "/usr/bin", "/bin"]
    variables["PATH"] = os.pathsep.join(dict.fromkeys(folders))
    command = [sys.executable, "-P", "-m", "truelore", "-C", root, "refresh", "--unattended"]
    return backends.DailyJob(f"truelore-refresh-{name}", command, variables, 9 + hour, minute)


def _install(job: backends.DailyJob, how: str, dry_run: bool) -> str:
    if not all(word.isprintable() for word in (*job.command, *job.variables.values())):
        raise TrueloreError("a path with a control character in it cannot be scheduled.")
    if re.search(r"://[^/@]*:.*@|password=", job.variables.get("TRUELORE_DATABASE_URL", "")):
        raise TrueloreError(
            "a schedule must not hold the database's password. Move it from "
            "TRUELORE_DATABASE_URL to ~/.pgpass, and try again."
        )
    how = _choose_scheduler(job) if how == "auto" else how
    scheduler, when = backends.SCHEDULERS[how], f"every day at {job.hour:02}:{job.minute:02}"
    if dry_run:
        return f"Would refresh {when}, through {how}:\n\n{scheduler.definition(job)}"
    scheduler.add(job)
    for other in backends.SCHEDULERS.values():  # One run a day, whichever way it was set up before.
        if other is not scheduler and other.has(job):
            other.remove(job)
    return (
        f"A refresh will run {when}, through {how} ({job.name}).\n"
        "`truelore releases` shows each run, and `truelore refresh --schedule off` ends them."
    )


def _choose_scheduler(job: backends.DailyJob) -> str:
    if sys.platform == "win32":
        from subprocess import list2cmdline

        task = ["schtasks", "/Create", "/F", "/SC", "DAILY", "/ST", "09:00", "/TN", job.name]
        line = list2cmdline([*task, "/TR", list2cmdline(job.command)])
        raise TrueloreError(f"on Windows, nothing was set up. Run this in cmd.exe:\n  {line}")
    usable = [name for name, scheduler in backends.SCHEDULERS.items() if scheduler.is_usable()]
    if not usable:
        raise TrueloreError(
            "this machine has no systemd user session, cron or launchd. Nothing was changed. "
            "Install cron, or use `--schedule github`."
        )
    return next((name for name in usable if backends.SCHEDULERS[name].has(job)), usable[0])


def _remove(root: str, job: backends.DailyJob, dry_run: bool) -> str:
    messages = []
    for name, scheduler in backends.SCHEDULERS.items():
        if scheduler.has(job):
            if not dry_run:
                scheduler.remove(job)
            messages.append(
                f"{'Would remove' if dry_run else 'Removed'} the daily run from {name}."
            )
    messages += github_actions.remove(root, dry_run)
    if sys.platform == "win32":
        messages.append(f"To remove a Windows task, run: schtasks /Delete /TN {job.name}")
    return "\n".join(messages) or "No daily refresh is set up for this project."
