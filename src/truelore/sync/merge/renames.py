"""Pair deleted files with new ones, as git does: by identical and then by similar content."""

from collections.abc import Mapping

from truelore.sync.repo.objects import Contents

_MAX_PAIRS = 10_000


def pair(contents: Contents, gone: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """Given the versions of deleted and of new files, return the old name of each that moved."""
    by_version = {version: path for path, version in gone.items()}
    pairs = {
        path: by_version.pop(version) for path, version in new.items() if version in by_version
    }
    olds, news = gone.keys() - pairs.values(), new.keys() - pairs.keys()
    if not 0 < len(olds) * len(news) <= _MAX_PAIRS:
        return pairs
    words = {}
    for path, version in (*((p, gone[p]) for p in olds), *((p, new[p]) for p in news)):
        text = contents.text(version)
        words[path] = set(filter(bytes.strip, text.lines if text else ()))
    scores = [
        (shared / max(len(words[old]), len(words[path])), old, path)
        for old in olds
        for path in news
        if (shared := len(words[old] & words[path])) > 1
    ]
    for score, old, path in sorted(scores, reverse=True):
        if score >= 0.5 and old in olds and path not in pairs:
            pairs[path] = old
            olds.remove(old)
    return pairs
