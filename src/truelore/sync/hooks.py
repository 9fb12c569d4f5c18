"""The two moments at which sync acts: before a prompt, and at the end of a turn.

Most of them find nothing to do. That path loads little, and starts one git process at most.
"""

import time

from truelore.sync.repo import change_markers
from truelore.sync.repo.git_dir import GitDir
from truelore.system import process as background
from truelore.system.lock import try_lock
from truelore.system.stat import signature

_FETCH_EVERY = 60
_OLD_FETCH = 180
_FOREGROUND_FETCH = 3.0
_TIME_TO_WRITE = 0.4  # Kept back from the deadline, for bringing in what was fetched.


def on_request(root: str, deadline: float) -> list[str]:
    """Bring in what was fetched, and return notices.

    The network is not waited for past `deadline`, which is a reading of `time.monotonic()`.
    """
    site = GitDir(root)
    if (
        not site.is_on
        or site.pause()
        or (noted := change_markers.load(site, change_markers.REQUEST)) == [change_markers.INACTIVE]
    ):
        return []
    deadline = min(deadline, time.monotonic() + _FOREGROUND_FETCH) - _TIME_TO_WRITE
    age = abs(
        time.time() - max(site.time_of(change_markers.TRIED), site.time_of(change_markers.FETCHED))
    )
    if age > _FETCH_EVERY:
        _start_worker(site, deadline, waits=age > _OLD_FETCH)
    if noted and noted[0] == change_markers.of_remote(site, noted[1:]):
        return []
    from truelore.sync import run as local

    return local.run(site, brings=True, commits_own=False, patience=1.0).notices


def on_turn(root: str) -> list[str]:
    """Queue and commit this person's edits, and start the push. Its news waits for the prompt."""
    site, notices = GitDir(root), []
    if (
        not site.is_on
        or site.pause()
        or (noted := change_markers.load(site, change_markers.TURN)) == [change_markers.INACTIVE]
    ):
        return []
    if not (noted and _is_unchanged(root, *noted)):
        from truelore.sync import run as local

        notices = local.run(site, brings=False, commits_own=True).notices
    if site.time_of(change_markers.UNSENT):
        _start_worker(site, float("inf"), waits=False)
    return notices


def _is_unchanged(root: str, files: str, code: str, *places: str) -> bool:
    """Knowledge that waits for uncommitted code must be looked at again when that is gone."""
    from truelore.git.process import GitError
    from truelore.git.runner import Git

    git = Git(root)
    try:
        status = git.run(
            "--literal-pathspecs", *change_markers.STATUS, "--", *([] if code else places)
        )
    except GitError:
        return False
    if code:
        rows = {change_markers.path_in(row): row for row in status.split("\0")[:-1]}
        inside = tuple(f"{place}/" for place in places)
        if not any(change_markers.is_code(path, inside) for path in rows):
            return False
        status = "".join(f"{row}\0" for path, row in rows.items() if f"{path}/".startswith(inside))
    return change_markers.of_files(root, status) == files


def run_worker(root: str) -> None:
    from truelore.sync.remote import worker

    worker.work(GitDir(root))


def _start_worker(site: GitDir, deadline: float, waits: bool) -> None:
    """A fetch that takes too long goes on without us, and its news comes one prompt later."""
    try:
        site.record(change_markers.TRIED)
        if background.in_foreground():
            from truelore.sync.remote import worker

            worker.work(site, deadline)
            return
        with try_lock(site.file(change_markers.WORKER)) as is_free:
            if not is_free:  # The one at work looks for more before it ends.
                return
        answer = signature(site.file(change_markers.ANSWERED))
        process = background.start(run_worker, site.root, detach=True)
    except OSError:
        return
    while waits and time.monotonic() < deadline and process.poll() is None:
        if signature(site.file(change_markers.ANSWERED)) != answer:
            return
        time.sleep(0.02)
