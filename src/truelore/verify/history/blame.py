"""When a document's text was written, found by bisecting the document's own versions.

`git blame` costs a process for each file, and loses a name when the line around it is reworded.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property

from truelore.core.encoding import decode_loosely
from truelore.core.findings import Claim
from truelore.documents.parsers import is_document
from truelore.verify.history import file_renames
from truelore.verify.history.history import History

# Text is followed into another document only through a commit that touched this few.
_MAX_SOURCES = 12


class Blame:
    """Unlike `git blame`, this can follow one name through edits of the line around it."""

    def __init__(self, history: History, path: str, until: int | None = None) -> None:
        self._history = history
        self._path = path
        log = zip(*history.file_log(path), strict=True)
        versions = [entry for entry in log if until is None or entry[0] <= until]
        # Only the versions since the file was last deleted count.
        created = max((n + 1 for n, (_, version) in enumerate(versions) if not version), default=0)
        self._versions = versions[created:]
        self._texts: dict[int, str] = {}
        self._sources: dict[int, list[Blame]] = {}

    def _text(self, index: int) -> str:
        if index not in self._texts:
            contents, version = self._history.checkout.contents, self._versions[index][1]
            # Detecting each old version's encoding would cost more than all the rest.
            codec = contents.codec(self._path, self._versions[-1][1])
            text = decode_loosely(contents.read_once(self._path, version), codec)
            self._texts[index] = text.replace("\r\n", "\n").replace("\r", "\n")
        return self._texts[index]

    def _has(self, holds: Callable[[str], bool]) -> bool:
        return bool(self._versions) and holds(self._text(len(self._versions) - 1))

    def since(self, holds: Callable[[str], bool], across_files: bool = False) -> int:
        """Return the step from which the text has satisfied `holds`, following renames."""
        indexes = range(len(self._versions))
        index = bisect_left(indexes, True, key=lambda index: holds(self._text(index)))
        if index not in indexes:
            return self._history.now
        sources = self._sources_at(index) if across_files or index == 0 else []
        source = next((each for each in sources if each._has(holds)), None)
        return source.since(holds, across_files) if source else self._versions[index][0]

    def _sources_at(self, index: int) -> list["Blame"]:
        """Return the documents, as they were before this version, that its text may come from."""
        if index not in self._sources:
            history, step = self._history, self._versions[index][0]
            changed = [path for path in history.changed(step) if is_document(path)] if step else []
            paths = [p for p in changed if p != self._path and history.version(p, step - 1)]
            if len(paths) > _MAX_SOURCES:
                origin = file_renames.origin(history, self._path, step) if index == 0 else None
                paths = [origin] if origin else []
            # A changelog is long, changes with everything, and is no document's source.
            paths = [path for path in paths if "changelog" not in path.lower()]
            self._sources[index] = [Blame(history, path, step - 1) for path in paths]
        return self._sources[index]

    def edit_steps(self, claim: Claim) -> list[int]:
        """Return the steps at which the claim's line was last edited, and the claim first made."""
        if not self._versions:
            return []
        memo, (step, version) = self._history.checkout.project.memo, self._versions[-1]
        key = f"edits {self._path} {claim.line} {claim.text}"
        tag = f"{version} {step} {self._history.commit_id(step)}"
        known: list[int] | None = memo.get(key, tag)
        if known is None:
            line = "".join(self._lines[claim.line - 1 : claim.line]).strip()
            edited = self.since(lambda text: line in text, across_files=len(line) > 20)
            first = min(edited, self.since(lambda text: claim.text in text))
            known = list(dict.fromkeys((edited, first)))
            memo.put(key, known, tag)
        return known

    @cached_property
    def _lines(self) -> list[str]:
        return self._text(len(self._versions) - 1).split("\n")
