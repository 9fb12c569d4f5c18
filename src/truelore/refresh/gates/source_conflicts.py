"""Statements on which two authoritative sources disagree."""

import os
import time
from contextlib import closing
from tempfile import TemporaryDirectory

from truelore.refresh.candidate import Candidate
from truelore.refresh.context import OutOfTime, Run
from truelore.refresh.gates.escalations import CONFLICT, Concern
from truelore.review.proposal import identify


def find(run: Run, candidate: Candidate) -> list[Concern]:
    trusted = {name for name, authority in run.authorities.items() if authority == "authoritative"}
    # The finder tells cases apart by their files' names, so each keeps its own.
    documents = {
        f"{version.source}/{version.number}/{os.path.basename(version.name)[-100:]}.md": version
        for version in candidate.after.values()
        if version.source in trusted
    }
    if len({version.source for version in documents.values()}) < 2:
        return []
    from truelore.conflicts.finder import Finder
    from truelore.conflicts.index import Index
    from truelore.judge import factory as choice
    from truelore.judge.embeddings import Meaning

    meaning = Meaning(run.notify, run.project.config.embeddings and not run.request.keywords)
    finder = Finder(choice.choose("local", meaning), meaning, run.deadline - time.monotonic())
    versions = {name: version.digest for name, version in documents.items()}
    with (
        closing(Index(os.path.join(run.project.cache_folder, "disputes.db"))) as index,
        TemporaryDirectory(dir=run.project.cache_folder) as folder,
    ):
        for name in index.touched(versions):
            os.makedirs(os.path.dirname(path := os.path.join(folder, name)))
            with open(path, "w", encoding="utf-8", newline="") as file:
                file.write(run.corpus.text(documents[name].number))
        conflicts = finder.among(index, folder, versions)
    if not finder.is_complete:
        raise OutOfTime
    return [
        Concern(
            CONFLICT, "", identify(*each.key), f"{a.path}:{each.a.line} and {b.path}:{each.b.line}"
        )
        for each in conflicts
        if (a := documents[each.a.file]).source != (b := documents[each.b.file]).source
    ]
