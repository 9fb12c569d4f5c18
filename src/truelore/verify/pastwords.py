"""Find words in past trees, reading each old version of a file at most once."""

from bisect import bisect_left
from collections.abc import Iterable

from truelore.verify.filetypes import is_code, is_sample
from truelore.verify.history import History
from truelore.verify.tree import on_disk
from truelore.verify.wordindex import is_searchable, words_in

# Above this many words, splitting a file into words once beats scanning it for each.
_FEW_WORDS = 12


def look_for(history: History, requests: Iterable[tuple[str, int]]) -> None:
    """Record in `history.word_places` which files held each word at each step."""
    memo = history.checkout.project.memo
    wanted: dict[int, set[str]] = {}
    for word, step in set(requests) - history.word_places.keys():
        known = memo.get(f"word {word} {history.commit_id(step)}")
        history.word_places[word, step] = known or []
        if known is None:
            wanted.setdefault(step, set()).add(word)
    if not wanted:
        return
    _scan_old_versions(history, wanted)
    for step, words in wanted.items():
        for word in words:
            places = history.word_places[word, step]
            current = history.checkout.files_with(word)
            places += [p for p in current if history.version(p, step) == history.checkout.version(p)]
            places.sort()
            memo.put(f"word {word} {history.commit_id(step)}", places)


def _scan_old_versions(history: History, wanted: dict[int, set[str]]) -> None:
    asked = sorted(wanted)
    encoded = {step: {word.encode() for word in words} for step, words in wanted.items()}
    jobs: list[tuple[str, str, list[int]]] = []
    for path in history.timeline.steps:
        if not is_code(path) or is_sample(path):
            continue
        steps, versions = history.life(path)
        # Newest first, one file at a time: that is the order in which git stores its deltas.
        for index in reversed(range(len(steps) - 1)):
            alive = asked[bisect_left(asked, steps[index]) : bisect_left(asked, steps[index + 1])]
            if alive and versions[index] and not on_disk(versions[index]):
                jobs.append((path, versions[index], alive))
    blobs = history.git.blobs([version for _, version, _ in jobs])
    for (path, _, alive), data in zip(jobs, blobs, strict=True):
        if not data or not is_searchable(path, data):
            continue
        needles: set[bytes] = set().union(*(encoded[step] for step in alive))
        for needle in _present(needles, data):
            for step in alive:
                if needle in encoded[step]:
                    history.word_places[needle.decode(), step].append(path)


def _present(needles: set[bytes], data: bytes) -> set[bytes]:
    if len(needles) <= _FEW_WORDS:
        return {needle for needle in needles if needle in data}
    compound = {needle for needle in needles if b"-" in needle and needle in data}
    return needles.intersection(words_in(data)) | compound
