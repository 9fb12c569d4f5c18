"""Search a project's knowledge, and say of each hit whether it still holds."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from truelore.answers import indexing
from truelore.answers.verdicts import Verdicts
from truelore.core.errors import TrueloreError
from truelore.core.findings import Finding, Verdict
from truelore.core.project import Project
from truelore.search import ranking, terms
from truelore.search.store import View

if TYPE_CHECKING:
    from truelore.core.embedding import Embedder

MAX_QUERY_CHARACTERS = 10_000
MAX_HITS = 1_000
_BROKEN_FACTOR = 0.7
_MANY_DOCUMENTS = 500


class Hit(NamedTuple):
    path: str
    line: int
    end_line: int
    heading: str
    text: str
    score: float
    verdict: Verdict
    findings: list[Finding]  # What stands behind a verdict other than `holds`.

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"findings": [finding.as_json() for finding in self.findings]}


class Searcher:
    """Brings the index up to date once, then answers any number of queries. Close it after use."""

    def __init__(
        self, project: Project, notify: Callable[[str], None], view: View | None = None
    ) -> None:
        self.model: Embedder | None = None  # Without one, search is by keywords.
        self.store = indexing.open_store(project)
        self._project = project
        self._view = view or View()
        self._verdicts = Verdicts(project)
        changed, removed = indexing.outdated(project, self.store)
        if len(changed) > _MANY_DOCUMENTS:
            notify(f"Indexing {len(changed):,} documents.")
        indexing.update(project, self.store, changed, removed)
        indexing.update_personal(project, self.store)
        for path, cause in list(self.store.problems().items())[:10]:
            notify(f"{path} is not searched: {cause}.")
        self.is_empty = self.store.is_empty(self._view)
        if self.is_empty:
            notify(
                f"The index is empty: there are no Markdown documents "
                f"with text in {project.folder}."
            )

    def search(self, query: str, limit: int) -> list[Hit]:
        if len(query) > MAX_QUERY_CHARACTERS:
            raise TrueloreError(
                f"the query is longer than {MAX_QUERY_CHARACTERS:,} characters. Shorten it."
            )
        query = query.encode(errors="replace").decode()
        parsed = terms.parse(query)
        if not parsed.terms:
            return []
        vector = self.model.embed(query) if self.model else None
        ranked = ranking.rank(self.store, parsed, vector, self._view, limit)
        hits: list[Hit] = []
        # Verdicts cost more than ranking, so judge only what may still enter the result.
        while ranked:
            certain = sum(hit.score >= ranked[0][1] for hit in hits)
            if certain >= limit:
                break
            batch, ranked = ranked[: limit - certain], ranked[limit - certain :]
            found = [(*stored, score) for key, score in batch if (stored := self.store.fetch(key))]
            judged = self._verdicts.of_passages([(entry, passage) for entry, passage, _ in found])
            for (entry, passage, score), (verdict, findings) in zip(found, judged, strict=True):
                score *= _BROKEN_FACTOR if verdict is Verdict.BROKEN else 1
                place = entry.path, passage.line, passage.end_line, passage.heading
                hits.append(Hit(*place, passage.text, score, verdict, findings))
        hits.sort(key=lambda hit: -hit.score)
        return [hit._replace(score=round(hit.score, 6)) for hit in hits[:limit]]

    def look_ahead(self) -> None:
        """If verdicts had to be worked out, have the rest ready for the next search."""
        if self._verdicts.had_work:
            from truelore.answers import lookahead

            self._project.memo.save()
            lookahead.start_if_due(self._project, self.store)

    def close(self) -> None:
        self._verdicts.close()
        self.store.close()
