"""Verdicts that outlive an edit elsewhere, so that a hook seldom has to work one out.

A passage whose references resolve keeps its verdict while its witnesses, the files that answered
them, are untouched. Any other verdict may turn on any file, and lasts only as long as the glance.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from truelore.core.findings import Finding, Verdict
from truelore.project.config import CONFIG_PATH
from truelore.project.project import Project
from truelore.retrieval.verdicts import UNCHECKED, Judged, Verdicts
from truelore.search.store import PROJECT, Entry, Passage
from truelore.system.stat import signature, stat_key

if TYPE_CHECKING:
    from truelore.verify.code.tree import Tree

_MAX_USERS = 30  # Of a symbol. The verifier looks no closer at one that more files use.


class Witnessed(NamedTuple):
    judged: Judged
    named: Sequence[str] = ()  # The code that the passage names: by path, or by what is in it.
    paths: Sequence[str] = ()  # Its witnesses.


class VerdictCache:
    """`state` gives the key of a glance that was taken before the project listed its files."""

    def __init__(self, project: Project, state: Callable[[], str]) -> None:
        self._project, self._state = project, state
        self._seen: dict[str, str] = {}

    def recall(self, entry: Entry, passage: Passage) -> Witnessed | None:
        if entry.source != PROJECT or not passage.claims:
            return Witnessed(UNCHECKED)
        stored = self._project.memo.get(_key(entry, passage), passage.id)
        if not stored:
            return None
        verdict, rows, named, witnesses, lasts, state = stored
        stands = lasts and all(self._look(path) == seen for path, seen in witnesses.items())
        if not stands and state != self._state():
            return None
        return Witnessed(
            Judged(Verdict(verdict), list(map(Finding.from_row, rows))), named, witnesses
        )

    def judge(self, verdicts: Verdicts, pairs: Sequence[tuple[Entry, Passage]]) -> list[Witnessed]:
        state, results = self._state(), []
        for (entry, passage), judged in zip(pairs, verdicts.of_passages(pairs), strict=True):
            paths, named = _answering(verdicts, entry, passage)
            witnesses = {path: self._look(path) for path in (entry.path, CONFIG_PATH, *paths)}
            lasts = not judged.findings
            rows = [finding.as_row() for finding in judged.findings]
            stored = str(judged.verdict), rows, named, witnesses, lasts, state
            self._project.memo.put(_key(entry, passage), stored, passage.id)
            results.append(Witnessed(judged, named, list(witnesses)))
        return results

    def _look(self, path: str) -> str:
        """Return a file's stat key, which never repeats if it changed since the project opened."""
        if path not in self._seen:
            full = f"{self._project.root}/{path}"
            self._seen[path] = stat_key(full, self._project.opened_ns) or signature(full)
        return self._seen[path]


def _key(entry: Entry, passage: Passage) -> str:
    return f"witnessed {entry.path} {passage.line}"


def _answering(verdicts: Verdicts, entry: Entry, passage: Passage) -> tuple[list[str], list[str]]:
    """Return the files on which the claims rest, and those of them that it names."""
    from truelore.documents.parsers import is_document
    from truelore.verify.code.declarations import last_part, owner_of
    from truelore.verify.filters.document_type import DocumentType, by_path
    from truelore.verify.kinds.base import Status
    from truelore.verify.kinds.registry import kind_named

    checkout, paths, named = verdicts.verifier.checkout, [], []
    if (by_path(entry.path, checkout.project.config) or entry.genre) in (
        DocumentType.RECORD,
        DocumentType.SAMPLE,
    ):
        return [], []
    for claim in passage.claims:
        status, place = kind_named(claim.kind).resolve(checkout, entry.path, claim)
        if status not in (Status.FOUND, Status.LOOSE):
            continue
        paths.append(place.rstrip("/"))
        if claim.kind == "symbol":
            for word in filter(None, (last_part(claim), owner_of(claim))):
                paths += sorted(checkout.files_with(word))[:_MAX_USERS]
            named += _home(checkout, last_part(claim))
        elif claim.kind in ("path", "link") and not is_document(place):
            named.append(place)
    return paths, list(dict.fromkeys(named))


def _home(tree: "Tree", name: str) -> list[str]:
    """Return the file that defines a symbol, if just one seems to."""
    from truelore.verify.code import definitions, usages

    users = [path for path in tree.files_with(name) if definitions.is_parsed(path)]
    homes = [
        path
        for path in (users if len(users) <= _MAX_USERS else ())
        if definitions.may_define(usages.lines_using(path, tree.read(path), name), name)
    ]
    return homes if len(homes) == 1 else []
