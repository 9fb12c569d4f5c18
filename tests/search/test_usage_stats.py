"""Counting what is served must never keep it from being served."""

import errno

from truelore.project.project import Project
from truelore.retrieval import usage_stats
from truelore.system import lock


def test_without_locks_nothing_is_counted_and_nothing_fails(repo, monkeypatch):
    def unsupported(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    project = Project(repo.path)
    usage_stats.record(project, [("a.md", "Text.")])
    monkeypatch.setattr(lock, "_lock", unsupported)
    usage_stats.record(project, [("a.md", "Text.")])
    assert usage_stats.load(project).counts == {("a.md", ""): 1}
