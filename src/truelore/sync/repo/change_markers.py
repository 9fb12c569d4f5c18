"""Tell cheaply that nothing has happened since the last round, as is true of most hooks."""

import os

from truelore.sync.repo.git_dir import GitDir, read
from truelore.system.stat import signature, stat_key

STATUS = ("status", "--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty")
REQUEST, TURN = "request", "turn"
NEWS = "news"  # The worker has something to say.
UNSENT, WORKER = "unsent", "worker"
TRIED, ANSWERED, FETCHED = "tried", "answered", "fetched"
INACTIVE = "inactive"

# The files of truelore and of the agents' hosts may stay uncommitted for good.
_NOT_CODE = tuple(
    """
    .truelore/ .ema/ .claude/ .codex/ .cursor/ .gemini/ .opencode/ .agents/ .worktrees/ .mcp.json
    opencode.json AGENTS.md CLAUDE.md CLAUDE.local.md GEMINI.md .DS_Store
    """.split()
)


def load(site: GitDir, event: str) -> list[str] | None:
    """Return what was noted, unless HEAD has moved since or the settings have changed."""
    position, *noted = read(os.path.join(site.own_folder, event)).split("\0")
    return noted[:-1] if noted[-1:] == ["."] and position == site.position() else None


def save(site: GitDir, event: str, position: str, *noted: str) -> None:
    os.makedirs(site.own_folder, mode=0o700, exist_ok=True)
    with open(os.path.join(site.own_folder, event), "wb") as file:  # Half of one is none.
        file.write(os.fsencode("\0".join((position, *noted, "."))))


def discard(site: GitDir, event: str) -> None:
    save(site, event, "")


def of_remote(site: GitDir, refs: list[str]) -> str:
    return f"{site.marks(refs)}|{signature(site.file(NEWS))}"


def of_files(root: str, status: str) -> str:
    """A file that is modified stays so in git's status, however often it is edited."""
    rows = status.split("\0")[:-1]
    return "\n".join((*rows, *(stat_key(os.path.join(root, path_in(row))) or "" for row in rows)))


def path_in(row: str) -> str:
    return row.split(" ", {"1": 8, "u": 10}.get(row[0], 1))[-1]


def is_code(path: str, knowledge: tuple[str, ...]) -> bool:
    return not (path.startswith(_NOT_CODE) or f"{path}/".startswith(knowledge))
