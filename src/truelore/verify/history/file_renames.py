"""Where a file or folder went, by content. It works for commits and for uncommitted work alike."""

from collections import Counter
from typing import NamedTuple

from truelore.verify.code.filetypes import basename, extension
from truelore.verify.history.history import History

_SIMILAR = 0.5
_CERTAIN = 0.75
_MAX_COMPARED = 60


class Move(NamedTuple):
    path: str
    certain: bool


def _similarity(old: bytes, new: bytes) -> float:
    """Return the share of text, by whole lines, that two versions have in common."""
    before, after = (set(map(bytes.strip, data.splitlines())) for data in (old, new))
    larger = max(sum(map(len, before)), sum(map(len, after)))
    return sum(map(len, before & after)) / larger if larger else 0.0


def origin(history: History, path: str, step: int) -> str | None:
    """Return the file that `step` renamed to `path`."""
    move = _counterpart(history, path, step, forwards=False) if step else None
    return move.path if move else None


def destination(history: History, path: str, step: int) -> Move | None:
    """Return what a file or folder that vanished at `step` is called now, through later moves."""
    certain = True
    while True:
        is_file = history.version(path, step - 1)
        move = _counterpart(history, path, step, True) if is_file else _folder(history, path, step)
        if move is None:
            return None
        path, certain = move.path, certain and move.certain
        if history.checkout.exists(path):
            return Move(path, certain)
        later = [each for each in history.steps_touching(path) if each > step]
        if not later:
            return None
        step = later[-1]


def _counterpart(history: History, path: str, step: int, forwards: bool) -> Move | None:
    memo, commit = history.checkout.project.memo, history.commit_id(step)
    key = f"move {forwards} {commit} {path}"
    found = memo.get(key) if commit else None
    if found is None:
        here, there = (step - 1, step) if forwards else (step, step - 1)
        found = tuple(_best_match(history, path, step, here, there) or ())
        if commit:
            memo.put(key, found)
    return Move(*found) if found else None


def _best_match(history: History, path: str, step: int, here: int, there: int) -> Move | None:
    """Match `path` as it is at `here` with the files that exist at `there` alone."""
    version, contents = history.version(path, here), history.checkout.contents
    others = {
        other: found
        for other in history.changed(step)
        if (found := history.version(other, there)) and not history.version(other, here)
    }
    if not version or not others:
        return None
    data = contents.read(path, version)
    same_name = [other for other in others if basename(other) == basename(path)]
    if not data.strip():  # Empty files are all alike.
        return Move(same_name[0], False) if len(same_name) == 1 else None
    scores = {other: 1.0 for other, found in others.items() if found == version}
    if not scores:
        likely = sorted(others, key=lambda other: -_path_similarity(path, other))[:_MAX_COMPARED]
        scores = {other: _similarity(data, contents.read(other, others[other])) for other in likely}
    close = [other for other, score in scores.items() if score >= _SIMILAR]
    close = [other for other in close if other in same_name] or close
    if not close:
        return None
    best = max(close, key=lambda other: (scores[other], _path_similarity(path, other)))
    return Move(best, len(close) == 1 and (scores[best] >= _CERTAIN or best in same_name))


def _path_similarity(path: str, other: str) -> int:
    """Score two paths by their common parts, counting the name and the suffix most."""
    score = len(set(path.split("/")) & set(other.split("/")))
    if basename(path) == basename(other):
        score += 4
    if extension(path) == extension(other):
        score += 2
    return score


def _folder(history: History, folder: str, step: int) -> Move | None:
    """Return where most of a sample of the folder's files went."""
    files = [path for path in history.files_under(folder) if history.version(path, step - 1)]
    sample = files[:: len(files) // 12 + 1]
    targets: Counter[str] = Counter()
    for path in sample:
        move, tail = _counterpart(history, path, step, True), path[len(folder) :]
        if move and move.path.endswith(tail):
            targets[move.path.removesuffix(tail)] += 1
    if not targets:
        return None
    target, count = targets.most_common(1)[0]
    certain = len(targets) == 1 and count >= 0.8 * len(sample)
    return Move(target, certain) if count * 2 >= len(sample) else None
