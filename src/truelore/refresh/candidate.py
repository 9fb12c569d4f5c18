"""The next release: each item's last good version, with duplicates folded."""

from collections.abc import Collection
from functools import cached_property

from truelore.project.source_registry import AUTHORITIES
from truelore.refresh import near_duplicates
from truelore.refresh.context import RefreshRun
from truelore.releases.store import DocumentVersion, SourceItem
from truelore.system.cache import digest

# In a large group with one signature, a document is compared with only this many others.
_COMPARISONS = 8


class Candidate:
    def __init__(self, run: RefreshRun) -> None:
        self._run, corpus = run, run.corpus
        number, self.releases = corpus.live(), corpus.releases()
        self.live = next((r for r in self.releases if r.number == number), None)
        self.live_number = self.live.number if self.live else None
        self.statuses = corpus.source_statuses()
        self.items: list[SourceItem] = [
            i for name in run.sources for i in corpus.items(name).values()
        ]
        offered = {item.document: item.source for item in self.items if item.document}
        offered |= self._carried()
        self.offered = sorted(offered)
        authorities = sorted((name, run.authorities[name]) for name in set(offered.values()))
        # Candidates with equal inputs are equal, which can be told without reading any text.
        self.inputs = digest(repr((self.offered, authorities)).encode())

    def _carried(self) -> dict[int, str]:
        """Return the source of each version that other repositories put in the live release."""
        if not (self.live and self._run.other_sources):
            return {}
        numbers = self._run.corpus.members(self.live.number)
        numbers = numbers.union(self.live.details.get("folded", ()))
        found = filter(None, map(self.versions.get, numbers))
        return {
            each.number: each.source for each in found if each.source in self._run.other_sources
        }

    @cached_property
    def versions(self) -> dict[int, DocumentVersion]:
        return self._run.corpus.versions()

    @cached_property
    def before(self) -> dict[tuple[str, str], DocumentVersion]:
        """The live release's documents, by source and name."""
        return self._by_name(self._run.corpus.members(self.live.number) if self.live else ())

    @cached_property
    def after(self) -> dict[tuple[str, str], DocumentVersion]:
        """The candidate's documents, by source and name."""
        return self._by_name([n for n in self.offered if n not in self.folded])

    @cached_property
    def new(self) -> list[DocumentVersion]:
        return [version for key, version in self.after.items() if self.before.get(key) != version]

    @cached_property
    def folded(self) -> dict[int, int]:
        """Map each duplicate to the version that is kept for it, within one access class."""
        live = {version.number for version in self.before.values()}
        authorities = self._run.authorities

        def precedence(number: int) -> tuple[int, bool, int, str]:
            version = self.versions[number]
            authority = AUTHORITIES.index(authorities[version.source])
            return authority, number not in live, len(version.path), version.path

        offered = (n for n in self.offered if n in self.versions)
        folded: dict[int, int] = {}
        for group in near_duplicates.groups({n: self.versions[n].signature for n in offered}):
            kept: dict[str, list[int]] = {}
            same: dict[tuple[str, str], int] = {}
            for number in sorted(group, key=precedence):
                version = self.versions[number]
                others = kept.setdefault(version.access, [])
                near = (n for n in others[:_COMPARISONS] if self._is_duplicate(number, n))
                if original := same.get((version.access, version.digest)) or next(near, None):
                    folded[number] = original
                else:
                    others.append(number)
                same[version.access, version.digest] = original or number
        return folded

    def _is_duplicate(self, copy: int, original: int) -> bool:
        key = f"duplicate {self.versions[copy].digest} {self.versions[original].digest}"
        memo, text = self._run.project.memo, self._run.corpus.text
        if (known := memo.get(key)) is None:
            known = near_duplicates.are_duplicates(text(copy), text(original))
            memo.put(key, known)
        return bool(known)

    def _by_name(self, numbers: Collection[int]) -> dict[tuple[str, str], DocumentVersion]:
        found = filter(None, map(self.versions.get, numbers))
        return {(version.source, version.name): version for version in found}
