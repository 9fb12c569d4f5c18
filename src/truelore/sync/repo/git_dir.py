"""One work tree, as far as it can be known without starting git. Every hook loads this."""

import os

from truelore.git import git_dir
from truelore.system.stat import signature

SYNC_FOLDER = "truelore/sync"
_OPERATIONS = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a cherry-pick or revert",
}
_CLOUD_SIGNS = (
    "CLAUDE_CODE_REMOTE",
    "CURSOR_CLOUD_AGENT",
    "CODEX_CLOUD_AGENT",
    "TRUELORE_CLOUD_AGENT",
)


def read(path: str) -> str:
    """Return a small file's text, or nothing if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


class GitDir:
    def __init__(self, root: str) -> None:
        self.root = root
        self.git_folder, self.common_folder = git_dir.own(root), git_dir.common(root)
        self.folder = os.path.join(self.common_folder, SYNC_FOLDER)  # Shared by worktrees.
        self.own_folder = os.path.join(self.git_folder, SYNC_FOLDER)
        self.name = os.path.relpath(self.git_folder, self.common_folder)
        self.consent_file = os.path.join(self.folder, "consent.json")
        self.state_file = os.path.join(self.folder, "state.json")

    @property
    def is_on(self) -> bool:
        return os.path.exists(self.consent_file)

    def pause(self) -> str:
        """Return why sync must stand still for now, or nothing."""
        if any(os.environ.get(sign, "").lower() in ("1", "true") for sign in _CLOUD_SIGNS):
            return "this is a cloud agent"
        for name, operation in _OPERATIONS.items():
            if os.path.exists(os.path.join(self.git_folder, name)):
                return f"{operation} is under way"
        is_on_branch = read(f"{self.git_folder}/HEAD").startswith("ref:")
        return "" if is_on_branch else "HEAD is detached"

    def position(self) -> str:
        """Return a string that changes when HEAD moves, or the settings do."""
        head = read(f"{self.git_folder}/HEAD").strip()
        paths = (
            f"{self.common_folder}/{head.removeprefix('ref: ')}",
            f"{self.git_folder}/logs/HEAD",
            f"{self.git_folder}/reftable/tables.list",
            f"{self.root}/.truelore/config.toml",
            f"{self.common_folder}/config",
            self.consent_file,
        )
        return "|".join((head, *map(signature, paths)))

    def marks(self, names: list[str]) -> str:
        """Return a string that changes when one of these refs does."""
        files = (*names, "packed-refs", "reftable/tables.list")
        return "|".join(signature(f"{self.common_folder}/{name}") for name in files)

    def file(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def time_of(self, event: str) -> float:
        """Return when this last happened in the clone, or 0."""
        try:
            return os.stat(self.file(event)).st_mtime
        except OSError:
            return 0.0

    def record(self, event: str) -> None:
        with open(self.file(event), "wb"):
            os.utime(self.file(event))

    def forget(self, event: str) -> None:
        if os.path.exists(self.file(event)):
            os.unlink(self.file(event))
