"""What `init` leaves to the user: consent to sync, and the steps that only they can take."""

import os
from collections.abc import Sequence
from contextlib import suppress

from truelore.hosts.base import Host
from truelore.hosts.registry import HOSTS
from truelore.install import launcher
from truelore.install.plan import Change
from truelore.project import paths
from truelore.project.project import Project
from truelore.refresh.schedule import install
from truelore.sync import consent
from truelore.sync.repo.git_dir import GitDir

ADD_TO_PATH = f"Add {os.path.dirname(launcher.LINK)} to your PATH, so that skills can run truelore."
INSTALL = f"Put truelore on your PATH, or link it as {launcher.LINK}; until then no hook runs."
INSTALL_FOR_GOOD = (
    "This truelore runs from an installer's cache, and hooks stop when that is cleaned. "
    f"Delete {launcher.LINK}, install it with `uv tool install` or `pipx install`, "
    "and run `truelore init` again."
)
NAME_A_HOST = f"Name your agent with `truelore init --host NAME`: {', '.join(HOSTS)}."


def sync_offer(project: Project) -> str | None:
    """Return what sync would push where, unless it cannot run or the user has decided."""
    obstacle = consent.find_obstacle(project)
    is_undecided = obstacle and obstacle.reason in ("not-set-up", "needs-consent")
    return consent.text(project) if is_undecided else None


def sync_state(project: Project) -> str:
    obstacle = consent.find_obstacle(project)
    return f"Sync is off: {obstacle.explanation}." if obstacle else "Sync is on."


def background_work(project: Project) -> list[str]:
    """Name the sync and the scheduled refresh that `uninstall` ends, as its preview names files."""
    planned = install.install(project.root, "off", dry_run=True).split("\n")
    removals = [
        line.removeprefix("Would ").rstrip(".")
        for line in planned
        if line.startswith("Would remove")
    ]
    return ["switch sync off", *removals] if consent.is_given(project) else removals


def end_background_work(project: Project) -> None:
    install.install(project.root, "off")
    if consent.is_given(project):
        # Unlike `sync off`, this leaves the next `init` free to ask again.
        with suppress(FileNotFoundError):
            os.unlink(GitDir(project.root).consent_file)


def remaining(project: Project, hosts: Sequence[Host], changes: Sequence[Change]) -> list[str]:
    if not hosts:
        return [f"No coding agent was found. {NAME_A_HOST}"]
    steps = [f"{host.title}: {host.first_step}." for host in hosts]
    if not (launcher.for_hooks() or any(change.file == launcher.LINK for change in changes)):
        steps.append(INSTALL)
    elif launcher.is_in_a_cache(launcher.for_hooks() or launcher.this_program() or ""):
        steps.append(INSTALL_FOR_GOOD)
    elif not (launcher.on_path() or launcher.is_link_on_path()):
        steps.append(ADD_TO_PATH)
    if project.git and any(not paths.is_outside(change.file) for change in changes):
        steps.append(
            "Commit the project's files. Teammates without truelore see no error; "
            "those with it run `truelore init` once."
        )
    return [*steps, "After a first prompt, `truelore doctor` confirms that the hooks fire."]
