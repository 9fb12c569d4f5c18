"""Pair deleted files with new ones, as git does: by identical and then by similar content."""

from collections.abc import Mapping

from truelore.sync.repo.objects import ObjectStore

_MAX_PAIRS = 10_000


def pair(objects: ObjectStore, gone: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """Given the versions of deleted and of new files, return the old name of each that moved."""
    by_version = {version: path for path, version in gone.items()}
    pairs = {
        path: by_version.pop(version) for path, version in new.items() if version in by_version
    }
    old_paths, new_paths = gone.keys() - pairs.values(), new.keys() - pairs.keys()
    if not 0 < len(old_paths) * len(new_paths) <= _MAX_PAIRS:
        return pairs
    words = {}
    for path, version in (*((p, gone[p]) for p in old_paths), *((p, new[p]) for p in new_paths)):
        text = objects.text(version)
        words[path] = set(filter(bytes.strip, text.lines if text else ()))
    scores = [
        (shared / max(len(words[old]), len(words[path])), old, path)
        for old in old_paths
        for path in new_paths
        if (shared := len(words[old] & words[path])) > 1
    ]
    for score, old, path in sorted(scores, reverse=True):
        if score >= 0.5 and old in old_paths and path not in pairs:
            pairs[path] = old
            old_paths.remove(old)
    return pairs
