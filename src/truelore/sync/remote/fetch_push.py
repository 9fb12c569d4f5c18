"""Fetch the exchange and default branches, and push the first. No other ref is ever written."""

import os
import re
import time
from contextlib import suppress

from truelore.core.errors import TrueloreError
from truelore.git.plumbing import Repository
from truelore.git.process import GitResult
from truelore.sync import messages, state
from truelore.sync.repo.branch_state import (
    DEFAULT_FILE,
    PROTECTED,
    REPLACED,
    SEEN,
    TRACKING,
    BranchState,
)
from truelore.sync.settings import REMOTE, TRUNK_NAMES

_PUSH = "push --porcelain --no-verify --no-follow-tags --no-signed --recurse-submodules=no"
_SECONDS = 120.0
_STALE_LOCK_SECONDS = 120
_CREDENTIALS = re.compile(
    r"Authentication failed|could not read (?:Username|Password)|Permission denied \(|"
    r"returned error: 40[13]|Host key verification|Access denied"
)
_RACE = re.compile(r"stale info|fetch first|non-fast-forward|cannot lock ref|failed to update ref")


class NetworkError(TrueloreError):
    def __init__(self, message: str, is_offline: bool = False) -> None:
        super().__init__(message)
        self.is_offline = is_offline


def _failure(result: GitResult) -> NetworkError:
    rejection = re.search(r"\[remote rejected\] (.*)", result.output)
    cause = rejection[1] if rejection else result.cause
    # Credentials must not be shown, and a duration would make each repeat look like a new error.
    quoted = messages.quoted(re.sub(r"(?<=://)[^/\s]*@| after \d+ ms", "", cause), 200)
    if rejection:
        return NetworkError(f"{REMOTE} rejected sync's push: {quoted}. Your edits wait here.")
    if _CREDENTIALS.search(result.errors):
        advice = f"Sign in again, as with `git fetch {REMOTE}`; your edits wait."
        return NetworkError(f"{REMOTE} refused sync's credentials: {quoted}. {advice}")
    return NetworkError(f"Sync cannot reach {REMOTE}: {quoted}. Your edits wait here.", True)


def _online(repository: Repository, deadline: float, *arguments: str) -> GitResult:
    seconds = min(_SECONDS, deadline - time.monotonic())
    settings = ("-c", f"remote.{REMOTE}.mirror=false", "-c", "fetch.pruneTags=false")
    return repository.attempt(*settings, *arguments, seconds=seconds, online=True)


def _ask_for_default(branches: BranchState, deadline: float) -> str:
    names = [f"refs/heads/{name}" for name in TRUNK_NAMES]
    asked = _online(branches.repository, deadline, "ls-remote", "--symref", REMOTE, "HEAD", *names)
    if asked.code != 0:
        raise _failure(asked)
    found = re.findall(r"(?m)^ref: refs/heads/(\S+)\tHEAD$", asked.output)
    found += [name for name in TRUNK_NAMES if f"\trefs/heads/{name}\n" in asked.output]
    if not found:  # A host would make the exchange branch its default one.
        raise NetworkError(f"{REMOTE} has no default branch. Push yours first; your edits wait.")
    state.write(branches.git_dir.file(DEFAULT_FILE), found[0])
    return str(found[0])


def fetch(branches: BranchState, deadline: float) -> None:
    repository, branch = branches.repository, branches.settings.branch
    _remove_stale_locks(branches)
    unfiltered = ["--no-filter"] if repository.is_set(f"remote.{REMOTE}.promisor") else []

    def attempt(default: str) -> GitResult:
        return _online(
            repository,
            deadline,
            *("fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--refmap="),
            *("--no-recurse-submodules", "--no-auto-gc", *unfiltered, REMOTE),
            # With a pattern, a branch that is not there is no failure, and its copy is pruned.
            f"+refs/heads/{branch}*:{TRACKING}{branch}*",
            f"+refs/heads/{default}:{TRACKING}{default}",
        )

    is_known = branches.default and (branches.origin_head or branches.git_dir.time_of(DEFAULT_FILE))
    result = attempt(branches.default_name if is_known else _ask_for_default(branches, deadline))
    if "couldn't find remote ref" in result.errors:
        result = attempt(_ask_for_default(branches, deadline))
    if result.code != 0:
        raise _failure(result)


def fetch_missing_blobs(branches: BranchState, deadline: float) -> None:
    """In a partial clone, have git fetch all the shared files that it lacks, in one request."""
    repository, tip = branches.repository, branches.exchange_tip
    if tip and repository.is_set(f"remote.{REMOTE}.promisor"):
        for other in {branches.history.current.base, branches.default} - {""}:
            options = ("--shortstat", "--no-ext-diff", "--no-textconv", other, tip)
            _online(repository, deadline, "diff", *options, "--", *repository.folders)


def push(branches: BranchState, commit: str, deadline: float) -> bool:
    """Return False if someone else moved or deleted the branch first."""
    ref, known = f"refs/heads/{branches.settings.branch}", branches.exchange_tip
    # Except in a purge, the commit follows the tip that we know, so the lease forces nothing. It
    # keeps a branch that was deleted meanwhile from coming back with its whole history.
    arguments = *_PUSH.split(), f"--force-with-lease={ref}:{known}", REMOTE, f"{commit}:{ref}"
    result = _online(branches.repository, deadline, *arguments)
    if result.code == 0:  # A clone of one branch does not track this one by itself.
        branches.repository.attempt("update-ref", branches.settings.exchange_ref, commit, known)
    elif not _RACE.search(result.output) or "exists; cannot create" in result.errors:
        raise _failure(result)
    return result.code == 0


def _remove_stale_locks(branches: BranchState) -> None:
    """A git that was killed leaves these, and no later one would get past them."""
    for ref in (branches.settings.exchange_ref, PROTECTED, REPLACED, SEEN):
        path = os.path.join(branches.git_dir.common_folder, f"{ref}.lock")
        with suppress(OSError):
            if time.time() - os.path.getmtime(path) > _STALE_LOCK_SECONDS:
                os.unlink(path)
