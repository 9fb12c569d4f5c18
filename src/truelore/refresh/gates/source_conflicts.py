"""Find statements on which two authoritative sources disagree."""

import os
import time
from contextlib import closing
from tempfile import TemporaryDirectory

from truelore.refresh.candidate import Candidate
from truelore.refresh.context import OutOfTime, RefreshRun
from truelore.refresh.gates.escalations import CONFLICT, Concern
from truelore.review.proposal import content_id


def find(run: RefreshRun, candidate: Candidate) -> list[Concern]:
    trusted = {name for name, authority in run.authorities.items() if authority == "authoritative"}
    # The finder uses file names to tell subjects apart, so each document keeps its name.
    documents = {
        f"{version.source}/{version.number}/{os.path.basename(version.name)[-100:]}.md": version
        for version in candidate.after.values()
        if version.source in trusted
    }
    if len({version.source for version in documents.values()}) < 2:
        return []
    from truelore.conflicts.finder import ConflictFinder
    from truelore.conflicts.index import ConflictIndex

    finder = ConflictFinder(seconds=run.deadline - time.monotonic())
    versions = {name: version.digest for name, version in documents.items()}
    index_path = os.path.join(run.project.cache_folder, "disputes.db")
    with (
        closing(ConflictIndex(index_path, run.retracted)) as index,
        TemporaryDirectory(dir=run.project.cache_folder) as folder,
    ):
        for name in index.touched(versions):
            path = os.path.join(folder, name)
            os.makedirs(os.path.dirname(path))
            with open(path, "w", encoding="utf-8", newline="") as file:
                file.write(run.corpus.text(documents[name].number))
        conflicts = finder.among(index, folder, versions)
    if not finder.is_complete:
        raise OutOfTime
    concerns = []
    for conflict in conflicts:
        a, b = documents[conflict.a.file], documents[conflict.b.file]
        if a.source != b.source:
            line = f"{a.path}:{conflict.a.line} and {b.path}:{conflict.b.line}"
            concerns.append(Concern(CONFLICT, "", content_id(*conflict.key), line))
    return concerns
