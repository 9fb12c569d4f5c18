"""Every version of every file along a branch's first parents, read once and then extended."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from truelore.core.patterns import lazy
from truelore.git import file_listing
from truelore.git.runner import Git

MAX_COMMITS = 20_000
_RECENT = 100
_ENTRY = lazy(r":\d+ \d+ \w+ (\w+) (\w)\d*\0([^\0]*)\0|([0-9a-f]{40,})[\0\n]")
RAW_DIFF = ("diff-tree", "--stdin", "-r", "-z", "--no-renames", "--no-abbrev", "--always")


class Timeline(NamedTuple):
    """Step N is the Nth commit, oldest first. Plain data, so that it can be cached as it is."""

    commits: list[str]
    times: list[int]
    changed: list[str]  # For each step, the paths that it touched, joined by NUL.
    steps: dict[str, list[int]]  # For each path, the steps that touched it,
    versions: dict[str, str]  # and its blob after each, joined by commas; nothing once deleted.


def raw_changes(output: str) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Yield each commit in RAW_DIFF's output, with the new blob of each path that it touched."""
    commit = ""
    changes: list[tuple[str, str]] = []
    for blob, status, path, header in _ENTRY.findall(output):
        if header:
            if commit:
                yield commit, changes
            commit, changes = header, []
        else:
            changes.append((path, "" if status == "D" else blob))
    if commit:
        yield commit, changes


def extend(git: Git, head: str, known: Timeline | None) -> Timeline:
    """Return the timeline up to `head`, reusing as much of `known` as leads there."""
    commits, times = _first_parents(git, head, known)
    # The window moves in strides, so that a new commit rarely shifts its start.
    first = max(0, len(commits) - MAX_COMMITS) // 1000 * 1000
    commits, times = commits[first:], times[first:]
    old = known.commits if known else []
    shared = next(
        (step for step, pair in enumerate(zip(old, commits, strict=False)) if pair[0] != pair[1]),
        min(len(old), len(commits)),
    )
    if known and shared:
        timeline = _truncated(known, shared)
    else:
        timeline, shared = Timeline([], [], [], {}, {}), 1
        _append(timeline, {0: list(file_listing.of_commit(git, commits[0]).versions.items())})
    pairs = [f"{commits[step]} {commits[step - 1]}\n" for step in range(shared, len(commits))]
    output = git.run(*RAW_DIFF, stdin="".join(pairs).encode()) if pairs else ""
    _append(timeline, {n: changes for n, (_, changes) in enumerate(raw_changes(output), shared)})
    return timeline._replace(commits=commits, times=times)


def _first_parents(git: Git, head: str, known: Timeline | None) -> tuple[list[str], list[int]]:
    """Return the commits, oldest first, and their times. Usually a few follow the known ones."""
    listing = ("rev-list", "--first-parent", "--timestamp")
    if known and len(known.commits) < MAX_COMMITS - _RECENT:
        recent = git.run(*listing, f"-{_RECENT}", head, "--").split()
        commits, times = recent[:0:-2], [int(time) for time in recent[-2::-2]]
        if commits[0] in known.commits:
            older = known.commits.index(commits[0])
            return known.commits[:older] + commits, known.times[:older] + times
    listed = git.run(*listing, head, "--").split()
    return listed[:0:-2], [int(time) for time in listed[-2::-2]]


def _append(timeline: Timeline, changes_by_step: dict[int, list[tuple[str, str]]]) -> None:
    added: dict[str, list[str]] = {}
    for step, changes in changes_by_step.items():
        timeline.changed.append("\0".join(path for path, _ in changes))
        for path, blob in changes:
            timeline.steps.setdefault(path, []).append(step)
            added.setdefault(path, []).append(blob)
    for path, blobs in added.items():
        earlier = [timeline.versions[path]] if path in timeline.versions else []
        timeline.versions[path] = ",".join(earlier + blobs)


def _truncated(timeline: Timeline, length: int) -> Timeline:
    touched = {path for paths in timeline.changed[length:] if paths for path in paths.split("\0")}
    for path in touched:
        count = bisect_left(timeline.steps[path], length)
        if count:
            del timeline.steps[path][count:]
            timeline.versions[path] = ",".join(timeline.versions[path].split(",")[:count])
        else:
            del timeline.steps[path], timeline.versions[path]
    del timeline.changed[length:]
    return timeline
