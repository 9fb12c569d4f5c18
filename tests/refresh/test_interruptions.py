"""Killed runs, concurrent runs and damaged stores."""

import os
import random
import re
import shutil
import threading
import time
from contextlib import closing

from handbooks import KEYS, REFUNDS, pages

from truelore.project.project import Project
from truelore.releases import factory
from truelore.retrieval.search import Searcher

_PAGES = 12


def test_a_reader_sees_one_whole_release_through_kills_and_rollbacks(team):
    team.release(pages(_PAGES))
    seen, is_over, choose = [], threading.Event(), random.Random(1)
    editions = " ".join(f"edition{number}" for number in range(20))

    def read():
        with Project(team.path) as project, closing(Searcher(project, print)) as searcher:
            while not is_over.wait(0.01):
                seen.append(None)  # It stays if the query fails.
                text = " ".join(hit.text for hit in searcher.search(editions, 50))
                seen[-1] = re.findall(r"edition\d+", text)

    reader = threading.Thread(target=read)
    reader.start()
    try:
        started = time.monotonic()
        team.source.write(pages(_PAGES, 1))
        team.spawn("refresh").communicate()
        whole = time.monotonic() - started
        for edition in range(2, 8):
            team.source.write(pages(_PAGES, edition))
            process = team.spawn("rollback" if edition % 3 == 0 else "refresh")
            time.sleep(choose.uniform(0.5, 1.1) * whole)
            process.kill()
            process.communicate()
        team.refresh(pages(_PAGES, 9))
    finally:
        is_over.set()
        reader.join()
    assert {found and (len(found), len(set(found))) for found in seen} == {(_PAGES, 1)}
    assert len({found[0] for found in seen}) > 1


def test_of_two_runs_at_once_one_promotes(team):
    team.approve(pages(_PAGES))
    for process in [team.spawn("refresh"), team.spawn("refresh")]:
        process.communicate()
        assert process.returncode == 0
    assert [run["decision"] for run in team.report("releases")["runs"]] == ["unchanged", "promoted"]


def test_damaged_releases_are_reported_and_kept_while_the_project_is_searched(team):
    team.write({"keys.md": KEYS}).release({"a.md": REFUNDS})
    path = factory.embedded_path(Project(team.path))
    with open(path, "r+b") as file:
        file.write(b"spoilt" * 20)
    size = os.path.getsize(path)
    search, refresh = team.run("search", "keys"), team.run("refresh")
    assert (search.code, refresh.code, os.path.getsize(path)) == (0, 2, size)
    assert "keys.md" in search.out and path in search.err and path in refresh.err


def test_releases_outlive_the_cache(team, cache):
    team.release({"a.md": REFUNDS})
    shutil.rmtree(cache)
    assert team.paths("refunds") == ["handbook/a.md"]
