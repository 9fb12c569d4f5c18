"""Fetch the exchange and default branches, and push the first. No other ref is ever written."""

import os
import re
import time
from contextlib import suppress

from truelore.core.errors import TrueloreError
from truelore.git.plumbing import Repository
from truelore.git.process import GitResult
from truelore.sync import messages, state
from truelore.sync.repo.branch_state import DEFAULT_FILE, KEPT, SEEN, TRACKING, BranchState
from truelore.sync.settings import REMOTE, TRUNK_NAMES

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


def _failure(outcome: GitResult) -> NetworkError:
    rejection = re.search(r"\[remote rejected\] (.*)", outcome.output)
    cause = re.sub(
        r"(?<=://)[^/\s]*@| after \d+ ms", "", rejection[1] if rejection else outcome.cause
    )
    said = messages.quoted(cause, 200)
    if rejection:
        return NetworkError(f"{REMOTE} rejected sync's push: {said}. Your edits wait here.")
    if _CREDENTIALS.search(outcome.errors):
        advice = f"Sign in again, as with `git fetch {REMOTE}`"
        return NetworkError(
            f"{REMOTE} refused sync's credentials: {said}. {advice}; your edits wait."
        )
    return NetworkError(f"Sync cannot reach {REMOTE}: {said}. Your edits wait here.", True)


def _online(repository: Repository, deadline: float, *arguments: str) -> GitResult:
    seconds = min(_SECONDS, deadline - time.monotonic())
    settings = ("-c", f"remote.{REMOTE}.mirror=false", "-c", "fetch.pruneTags=false")
    return repository.attempt(*settings, *arguments, seconds=seconds, online=True)


def _ask_for_default(situation: BranchState, deadline: float) -> str:
    names = [f"refs/heads/{name}" for name in TRUNK_NAMES]
    asked = _online(situation.repository, deadline, "ls-remote", "--symref", REMOTE, "HEAD", *names)
    if asked.code != 0:
        raise _failure(asked)
    found = re.findall(r"(?m)^ref: refs/heads/(\S+)\tHEAD$", asked.output)
    found += [name for name in TRUNK_NAMES if f"\trefs/heads/{name}\n" in asked.output]
    if not found:  # A host would make the exchange branch its default one.
        raise NetworkError(f"{REMOTE} has no default branch. Push yours first; your edits wait.")
    state.write(situation.site.file(DEFAULT_FILE), found[0])
    return str(found[0])


def fetch(situation: BranchState, deadline: float) -> None:
    repository, branch = situation.repository, situation.settings.branch
    _remove_stale_locks(situation)
    is_partial = repository.is_set(f"remote.{REMOTE}.promisor")

    def attempt(default: str) -> GitResult:
        return _online(
            repository,
            deadline,
            *("fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--refmap="),
            *("--no-recurse-submodules", "--no-auto-gc", *["--no-filter"] * is_partial, REMOTE),
            # With a pattern, a branch that is not there is no failure, and its copy is pruned.
            f"+refs/heads/{branch}*:{TRACKING}{branch}*",
            f"+refs/heads/{default}:{TRACKING}{default}",
        )

    is_known = situation.default and (situation.pointed or situation.site.time_of(DEFAULT_FILE))
    outcome = attempt(situation.default_name if is_known else _ask_for_default(situation, deadline))
    if "couldn't find remote ref" in outcome.errors:
        outcome = attempt(_ask_for_default(situation, deadline))
    if outcome.code != 0:
        raise _failure(outcome)


def complete(situation: BranchState, deadline: float) -> None:
    """In a partial clone, have git fetch all the shared files that it lacks, in one request."""
    repository, tip = situation.repository, situation.exchange_tip
    if tip and repository.is_set(f"remote.{REMOTE}.promisor"):
        for other in {situation.history.life.base, situation.default} - {""}:
            options = ("--shortstat", "--no-ext-diff", "--no-textconv", other, tip)
            _online(repository, deadline, "diff", *options, "--", *repository.places)


def push(situation: BranchState, commit: str, deadline: float) -> bool:
    """Return False if someone else moved or deleted the branch first."""
    ref, known = f"refs/heads/{situation.settings.branch}", situation.exchange_tip
    outcome = _online(
        situation.repository,
        deadline,
        *("push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed"),
        # The commit follows the tip that we know, so the lease forces nothing. It only keeps a
        # branch that was deleted meanwhile from coming back with its whole history.
        *(
            "--recurse-submodules=no",
            f"--force-with-lease={ref}:{known}",
            REMOTE,
            f"{commit}:{ref}",
        ),
    )
    if outcome.code == 0:  # A clone of one branch does not track this one by itself.
        situation.repository.attempt("update-ref", situation.settings.exchange_ref, commit, known)
    elif not _RACE.search(outcome.output) or "exists; cannot create" in outcome.errors:
        raise _failure(outcome)
    return outcome.code == 0


def _remove_stale_locks(situation: BranchState) -> None:
    """A git that was killed leaves these, and no later one would get past them."""
    for ref in (situation.settings.exchange_ref, KEPT, SEEN):
        path = os.path.join(situation.site.common_folder, f"{ref}.lock")
        with suppress(OSError):
            if time.time() - os.path.getmtime(path) > _STALE_LOCK_SECONDS:
                os.unlink(path)
