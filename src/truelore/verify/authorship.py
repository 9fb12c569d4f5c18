"""When a document's text was written, found by bisecting the document's own versions."""

from bisect import bisect_left
from collections.abc import Callable

from truelore.core.encoding import decode_loosely
from truelore.verify import moves
from truelore.verify.history import History


class Authorship:
    """Unlike blame, this can follow one name through edits of the line around it."""

    def __init__(self, history: History, path: str) -> None:
        self._history = history
        self._versions: list[tuple[int, str, str]] = []  # Step, path and version; oldest first.
        self._texts: dict[str, str] = {}
        self._earlier: tuple[str, int] | None = None
        self._add_life(path, history.now)

    def _add_life(self, path: str, until: int) -> None:
        life = [(s, path, v) for s, v in zip(*self._history.life(path), strict=True) if s <= until]
        born = max((index + 1 for index, entry in enumerate(life) if not entry[2]), default=0)
        self._versions[:0] = life[born:]
        self._earlier = (path, life[born][0]) if life[born:] else None

    def text(self, index: int = -1) -> str:
        if not self._versions:
            return ""
        _, path, version = self._versions[index]
        if version not in self._texts:
            text = decode_loosely(self._history.checkout.contents.read_once(path, version))
            self._texts[version] = text.replace("\r\n", "\n").replace("\r", "\n")
        return self._texts[version]

    def since(self, holds: Callable[[str], bool]) -> int:
        """Return the step from which the document's text has satisfied `holds`."""
        while self._earlier and holds(self.text(0)):
            (path, born), self._earlier = self._earlier, None
            if origin := moves.origin(self._history, path, born):
                self._add_life(origin, born - 1)
        indexes = range(len(self._versions))
        index = bisect_left(indexes, True, key=lambda index: holds(self.text(index)))
        return self._versions[index][0] if index in indexes else self._history.now
