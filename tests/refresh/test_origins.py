"""Folders and git repositories as sources, and what a user may type to name one."""

import errno
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing

import pytest
from folders import Folder, Repository
from sites import Reply, Site, redirect

from truelore.core.errors import TrueloreError
from truelore.refresh.sources import folder as folders
from truelore.refresh.sources import git, git_clone
from truelore.refresh.sources.base import Answer, Place, Unavailable
from truelore.refresh.sources.factory import contains, open_origin, place_of


def opened(place):
    return closing(open_origin(place, time.monotonic() + 600))


def listed(place):
    with opened(place) as origin:
        return origin.list()


def at(folder, **patterns):
    return Place("folder", str(folder.path), **patterns)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("HTTPS://Docs.invalid:443/a/../b/#top", ("page", "https://docs.invalid/b/")),
        ("http://docs.invalid", ("page", "http://docs.invalid/")),
        ("https://docs.invalid/é x?v=2", ("page", "https://docs.invalid/%C3%A9%20x?v=2")),
        ("https://docs.invalid/sitemap.xml.gz", ("sitemap", "https://docs.invalid/sitemap.xml.gz")),
        ("https://git.invalid/a.git#v2", ("git", "https://git.invalid/a.git", "v2")),
        ("git+https://git.invalid/a", ("git", "https://git.invalid/a")),
        ("git@git.invalid:team/a.git", ("git", "git@git.invalid:team/a.git")),
        ("ssh://git@git.invalid:22/a", ("git", "ssh://git@git.invalid:22/a")),
        ("https://github.com/o/n", ("git", "https://github.com/o/n")),
        ("https://github.com/o/n/tree/v2/doc", ("git", "https://github.com/o/n", "v2", ("/doc",))),
    ],
)
def test_addresses_are_recognised(typed, expected, tmp_path):
    assert place_of(typed, str(tmp_path)) == Place(*expected)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("https://user:hidden@docs.invalid/", "credential"),
        ("https://hidden@git.invalid/a.git", "credential"),
        ("ssh://git:hidden@git.invalid/a", "credential"),
        ("https://docs.invalid/a?access_token=hidden", "credential"),
        ("ftp://docs.invalid/a", "no kind of source"),
        ("ext::true", "no kind of source"),
        ("ssh://-oOption/a", "no address"),
        ("https://git.invalid/a.git#--option", "no name of a branch"),
        ("https://", "no valid web address"),
        ("https://docs.invalid:port/", "no valid web address"),
        ("docs.invalid/guide", "starts with https://"),
        ("", "give a folder"),
    ],
)
def test_others_are_refused_without_an_echo_of_the_credential(typed, cause, tmp_path):
    with pytest.raises(TrueloreError, match=cause) as raised:
        place_of(typed, str(tmp_path))
    assert "hidden" not in str(raised.value)


def test_paths_are_recognised(repo, tmp_path):
    repo.commit({"docs/a.md": "A", "logo.png": "x"})
    bare, root = str(repo.clone(tmp_path / "bare", "--bare").path), str(repo.path)
    assert place_of("docs/", root) == Place("folder", f"{root}/docs")
    assert place_of("docs/a.md", root) == Place("folder", f"{root}/docs/a.md")
    assert place_of(".", root) == Place("folder", root)
    assert place_of(bare, root) == Place("git", bare)
    assert place_of(repo.path.as_uri(), root) == Place("git", root)
    assert place_of(".#main", root) == Place("git", root, "main")
    with pytest.raises(TrueloreError, match="no format"):
        place_of("logo.png", root)


@pytest.mark.parametrize(
    "place",
    [Place("git", "ext::true"), Place("git", "-x"), Place("page", "file:///"), Place("ftp", "a")],
)
def test_a_place_from_a_committed_file_is_checked_too(place):
    with pytest.raises(Unavailable):
        opened(place)


def test_a_folder_lists_its_documents(folder):
    wanted = ["a.md", "B.TXT", "deep/er/c.html", "d é.pdf", "e.docx"]
    others = ["x.png", ".hidden/a.md", "node_modules/a.md", "~$e.docx", "v/pyvenv.cfg", "v/a.md"]
    folder.write(dict.fromkeys(wanted + others, "text"))
    with opened(at(folder)) as origin:
        before = origin.list()
        assert sorted(before) == sorted(wanted)
        assert origin.fetch("a.md").data == b"text"
        folder.write({"a.md": "next", "B.TXT": None})
        assert origin.list()["a.md"] != before["a.md"]
        assert origin.fetch("B.TXT") is Answer.GONE


def test_patterns_narrow_the_scope(folder):
    names = ["a.md", "docs/b.md", "docs/old/c.md", "docs/old/keep.md", ".github/d.md"]
    folder.write(dict.fromkeys(names, "text"))
    place = at(folder, include=("docs/", ".github/"), exclude=("docs/old/*", "!keep.md"))
    chosen = {"docs/b.md", "docs/old/keep.md", ".github/d.md"}
    assert set(listed(place)) == {name for name in names if contains(place, name)} == chosen
    for name in ("../a.md", "/a.md", "docs/../../a.md", "..\\a.md", ".git/a.md", ""):
        assert not contains(at(folder), name)


def test_one_file_approves_no_other(folder):
    folder.write({"a.md": "A", "b.md": "B"})
    place = place_of("a.md", str(folder.path))
    with opened(place) as origin:
        assert list(origin.list()) == ["a.md"]
        assert (contains(place, "a.md"), contains(place, "b.md")) == (True, False)
        with pytest.raises(Unavailable):
            origin.fetch("b.md")


def test_ignored_files_are_skipped_unless_their_folder_is_the_source(repo):
    repo.commit({".gitignore": "build/\n*.local.md\n", "docs/a.md": "A"})
    repo.write({"docs/new.md": "N", "docs/my.local.md": "M", "docs/build/b.md": "B"})
    Repository.create(repo.path / "docs/inner").write({".gitignore": "c.md", "c.md": "C"})
    assert set(listed(at(repo))) == {"docs/a.md", "docs/new.md"}
    assert set(listed(at(Folder(repo.path / "docs")))) == {"a.md", "new.md"}
    assert set(listed(at(Folder(repo.path / "docs/build")))) == {"b.md"}


def test_symlinks_and_pipes_are_never_read(folder, tmp_path):
    outside = Folder(tmp_path / "outside").write({"a.md": "Private"}).path
    folder.write({"a.md": "A"})
    (folder.path / "link.md").symlink_to(outside / "a.md")
    (folder.path / "linked").symlink_to(outside)
    os.mkfifo(folder.path / "pipe.md")
    with opened(at(folder)) as origin:
        assert list(origin.list()) == ["a.md"]
        for name in ("link.md", "linked/a.md", "../outside/a.md", "pipe.md"):
            with pytest.raises(Unavailable):
                origin.fetch(name)


def test_a_missing_or_empty_folder_is_no_deletion(folder):
    with opened(at(folder)) as origin:
        for _ in ("empty", "missing"):
            with pytest.raises(Unavailable, match=str(folder.path)):
                origin.list()
            with pytest.raises(Unavailable):
                origin.fetch("a.md")
            shutil.rmtree(folder.path, ignore_errors=True)


def test_what_cannot_be_seen_is_named(folder, monkeypatch):
    def scandir(path, real=os.scandir):  # Permissions would not stop root.
        if "locked" in path:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path)

    folder.write({"a.md": "A", "locked/b.md": "B", "two\nlines.md": "C", "large.md": "x" * 99})
    with monkeypatch.context() as patch, opened(at(folder)) as origin:
        patch.setattr(os, "scandir", scandir)
        patch.setattr(folders, "MAX_BYTES", 50)
        assert set(origin.list()) == {"a.md", "large.md"}
        assert set(origin.unlisted) == {"locked/", "two\\nlines.md"}
        with pytest.raises(Unavailable, match="larger than"):
            origin.fetch("large.md")


@pytest.fixture
def upstream(repo):
    (repo.path / "link.md").symlink_to("a.md")
    repo.commit({"a.md": "Refunds take 5 days.", "docs/b.md": "B", "code.py": "pass"})
    return repo


@pytest.fixture
def commands(monkeypatch):
    """The git commands that a source runs, and what each is given."""
    noted, run = [], git_clone.run

    def noting(folder, arguments, deadline, stdin=""):
        noted.append((arguments[0], stdin.split()))
        return run(folder, arguments, deadline, stdin)

    monkeypatch.setattr(git_clone, "run", noting)
    return noted


def test_only_what_changed_in_a_repository_is_downloaded(upstream, commands):
    place = Place("git", str(upstream.path))
    first = listed(place)
    assert set(first) == {"a.md", "docs/b.md"}
    commands.clear()
    with opened(place) as origin:
        assert origin.list() == first
        assert origin.fetch("a.md", first["a.md"]) is Answer.UNCHANGED
    assert commands == [("ls-remote", [])]
    upstream.commit({"c.md": "C", "d.md": "D", "docs/b.md": None})
    with opened(place) as origin:
        second = origin.list()
        assert [origin.fetch(name).data for name in ("c.md", "d.md")] == [b"C", b"D"]
        assert [set(blobs) for _, blobs in commands if blobs] == [{second["c.md"], second["d.md"]}]
        assert origin.fetch("docs/b.md") is Answer.GONE
        assert origin.fetch("a.md").data == b"Refunds take 5 days."


@pytest.mark.parametrize("setting", ["uploadpack.allowFilter false", "protocol.version 0"])
def test_an_older_server_serves_too(upstream, setting):
    upstream.git("config", "--global", *setting.split())
    upstream.git("config", "--global", "safe.bareRepository", "explicit")
    for _ in ("first", "remembered"):
        with opened(Place("git", str(upstream.path))) as origin:
            assert [origin.fetch(name).data[:1] for name in origin.list()] == [b"R", b"B"]


def test_a_branch_a_tag_or_a_commit(upstream):
    old = upstream.git("rev-parse", "HEAD")
    upstream.git("tag", "-a", "v1", "-m", "First")
    upstream.git("branch", "stable")
    upstream.commit({"a.md": "Refunds take 7 days."})
    for ref in ("v1", "stable", old):
        with opened(Place("git", str(upstream.path), ref)) as origin:
            assert b"5 days" in origin.fetch("a.md").data
    with pytest.raises(Unavailable, match="no branch or tag v2"):
        listed(Place("git", str(upstream.path), "v2"))


def test_a_missing_empty_or_oversized_repository(upstream, tmp_path, monkeypatch):
    with pytest.raises(Unavailable, match="git failed"):
        listed(Place("git", str(tmp_path / "missing")))
    with pytest.raises(Unavailable, match="no document"):
        listed(Place("git", str(upstream.path), include=("*.pdf",)))
    monkeypatch.setattr(git, "MAX_BYTES", 5)
    with opened(Place("git", str(upstream.path))) as origin:
        with pytest.raises(Unavailable, match="larger than"):
            origin.fetch("a.md")
        assert origin.fetch("docs/b.md").data == b"B"


def test_no_clone_outlives_its_run_even_a_killed_one(upstream, cache):
    place = Place("git", str(upstream.path))
    with opened(place) as origin:
        origin.fetch("a.md")
        git_clone.sweep()
        assert list(cache.rglob("*.pack"))
    assert [path.name for path in cache.iterdir()] == ["origins.db"]
    assert b"Refunds" not in (cache / "origins.db").read_bytes()
    script = (
        "import os; from truelore.refresh.sources.factory import *\n"
        f"origin = open_origin({place!r}, 1e12); origin.fetch('a.md'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert list(cache.rglob("*.pack"))
    listed(at(upstream))
    assert not list(cache.rglob("*.pack"))


def test_git_asks_nothing_follows_nothing_and_runs_no_hook(upstream, home, monkeypatch):
    home.write({"hooks/reference-transaction": f"#!/bin/sh\ntouch {home.path}/ran\n"})
    program = home.path / "hooks/reference-transaction"
    program.chmod(0o755)
    upstream.git("config", "--global", "core.hooksPath", str(program.parent))
    upstream.git("config", "--global", "core.askPass", str(program))
    monkeypatch.setenv("GIT_DIR", str(home.path))  # As inside a hook.
    assert listed(Place("git", str(upstream.path)))
    with Site() as site, Site() as other:
        path = "/a.git/info/refs?service=git-upload-pack"
        for answer in (
            Reply(401, headers={"WWW-Authenticate": "Basic"}),
            redirect(other.url(path)),
        ):
            site.pages[path] = answer
            with pytest.raises(Unavailable, match="git failed"):
                listed(Place("git", site.url("/a.git")))
        assert (len(site.requests), other.requests) == (2, [])
        site.pages[path] = lambda _: time.sleep(2)
        with pytest.raises(Unavailable, match="timed out"):
            open_origin(Place("git", site.url("/a.git")), time.monotonic() + 0.3).list()
    assert not (home.path / "ran").exists()
