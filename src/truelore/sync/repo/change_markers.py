"""Small files that let a hook see cheaply that nothing has changed since the last round."""

import os

from truelore.hosts.registry import all_files
from truelore.sync.repo.git_dir import GitDir, read
from truelore.system.stat import signature, stat_key

STATUS = ("status", "--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty")
REQUEST, TURN = "request", "turn"
NEW_ERROR = "news"  # Touched when the worker reports an error.
UNSENT, WORKER = "unsent", "worker"
TRIED, ANSWERED, FETCHED = "tried", "answered", "fetched"
INACTIVE = "inactive"

# The files of truelore and of the agents' hosts may stay uncommitted for good.
_HOSTS = all_files()
_NOT_CODE = (
    *(".truelore/", ".ema/", ".worktrees/", ".DS_Store"),
    *_HOSTS.settings,
    *_HOSTS.instructions,
)


def load(git_dir: GitDir, event: str) -> list[str] | None:
    """Return the saved values, or None if HEAD has moved since or the settings have changed."""
    position, *marker = read(os.path.join(git_dir.own_folder, event)).split("\0")
    return marker[:-1] if marker[-1:] == ["."] and position == git_dir.position() else None


def save(git_dir: GitDir, event: str, position: str, *marker: str) -> None:
    os.makedirs(git_dir.own_folder, mode=0o700, exist_ok=True)
    with open(os.path.join(git_dir.own_folder, event), "wb") as file:
        # The final "." shows that the write was not cut short.
        file.write(os.fsencode("\0".join((position, *marker, "."))))


def discard(git_dir: GitDir, event: str) -> None:
    save(git_dir, event, "")


def of_remote(git_dir: GitDir, refs: list[str]) -> str:
    return f"{git_dir.refs_key(refs)}|{signature(git_dir.file(NEW_ERROR))}"


def remote_changed(git_dir: GitDir, marker: list[str] | None) -> bool:
    """Say whether the refs or errors differ from those in a request's marker."""
    return not marker or marker[0] != of_remote(git_dir, marker[1:])


def of_files(root: str, status: str) -> str:
    """Return git's status with stat keys, as a second edit to a file leaves its status as is."""
    rows = status.split("\0")[:-1]
    return "\n".join((*rows, *(stat_key(os.path.join(root, path_in(row))) or "" for row in rows)))


def path_in(row: str) -> str:
    return row.split(" ", {"1": 8, "u": 10}.get(row[0], 1))[-1]


def is_code(path: str, knowledge: tuple[str, ...]) -> bool:
    return not (path.startswith(_NOT_CODE) or f"{path}/".startswith(knowledge))
