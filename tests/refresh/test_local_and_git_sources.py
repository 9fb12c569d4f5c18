"""Folders and git repositories as sources, and what a user may type to name one."""

import errno
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest
from folders import Folder, Repository
from sites import Reply, Site, redirect

from truelore.core.errors import TrueloreError
from truelore.refresh.sources import base, git_clone
from truelore.refresh.sources.base import FetchStatus, SourceSpec, Unavailable
from truelore.refresh.sources.kinds import connect, recognize


def opened(spec):
    return closing(connect(spec, time.monotonic() + 600))


def listed(spec):
    with opened(spec) as connector:
        return connector.list()


def contains(spec, name):
    return connect(spec, 0).contains(name)


def folder_spec(folder, **patterns):
    return SourceSpec("folder", str(folder.path), **patterns)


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
    assert recognize(typed, str(tmp_path)) == SourceSpec(*expected)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("https://user:hidden@docs.invalid/", "credential"),
        ("https://hidden@git.invalid/a.git", "credential"),
        ("ssh://git:hidden@git.invalid/a", "credential"),
        ("https://docs.invalid/a?access_token=hidden", "credential"),
        ("ftp://docs.invalid/a", "not a kind of source"),
        ("ext::true", "not a kind of source"),
        ("ssh://-oOption/a", "not the address"),
        ("https://git.invalid/a.git#--option", "not a branch or tag name"),
        ("https://", "not a valid web address"),
        ("https://docs.invalid:port/", "not a valid web address"),
        ("docs.invalid/guide", "starts with https://"),
        ("", "give a folder"),
    ],
)
def test_a_bad_address_is_refused_without_repeating_its_credential(typed, cause, tmp_path):
    with pytest.raises(TrueloreError, match=cause) as raised:
        recognize(typed, str(tmp_path))
    assert "hidden" not in str(raised.value)


def test_paths_are_recognised(repo, tmp_path):
    repo.commit({"docs/a.md": "A", "logo.png": "x"})
    bare, root = str(repo.clone(tmp_path / "bare", "--bare").path), str(repo.path)
    assert recognize("docs/", root) == SourceSpec("folder", f"{root}/docs")
    assert recognize("docs/a.md", root) == SourceSpec("folder", f"{root}/docs/a.md")
    assert recognize(".", root) == SourceSpec("folder", root)
    assert recognize(bare, root) == SourceSpec("git", bare)
    assert recognize(repo.path.as_uri(), root) == SourceSpec("git", root)
    assert recognize(".#main", root) == SourceSpec("git", root, "main")
    with pytest.raises(TrueloreError, match="not in a supported format"):
        recognize("logo.png", root)


@pytest.mark.parametrize(
    "spec",
    [
        SourceSpec("git", "ext::true"),
        SourceSpec("git", "-x"),
        SourceSpec("page", "file:///"),
        SourceSpec("ftp", "a"),
    ],
)
def test_a_location_from_a_committed_file_is_checked_too(spec):
    with pytest.raises(Unavailable):
        opened(spec)


def test_a_folder_lists_its_documents(folder):
    wanted = ["a.md", "B.TXT", "deep/er/c.html", "d é.pdf", "e.docx"]
    others = ["x.png", ".hidden/a.md", "node_modules/a.md", "~$e.docx", "v/pyvenv.cfg", "v/a.md"]
    folder.write(dict.fromkeys(wanted + others, "text"))
    with opened(folder_spec(folder)) as connector:
        before = connector.list()
        assert sorted(before) == sorted(wanted)
        assert connector.fetch("a.md").data == b"text"
        folder.write({"a.md": "next", "B.TXT": None})
        assert connector.list()["a.md"] != before["a.md"]
        assert connector.fetch("B.TXT") is FetchStatus.GONE


def test_patterns_narrow_the_scope(folder):
    names = ["a.md", "docs/b.md", "docs/old/c.md", "docs/old/keep.md", ".github/d.md"]
    folder.write(dict.fromkeys(names, "text"))
    spec = folder_spec(folder, include=("docs/", ".github/"), exclude=("docs/old/*", "!keep.md"))
    chosen = {"docs/b.md", "docs/old/keep.md", ".github/d.md"}
    assert set(listed(spec)) == {name for name in names if contains(spec, name)} == chosen
    for name in ("../a.md", "/a.md", "docs/../../a.md", "..\\a.md", ".git/a.md", ""):
        assert not contains(folder_spec(folder), name)


def test_approving_one_file_does_not_approve_its_neighbours(folder):
    folder.write({"a.md": "A", "b.md": "B"})
    spec = recognize("a.md", str(folder.path))
    with opened(spec) as connector:
        assert list(connector.list()) == ["a.md"]
        assert (contains(spec, "a.md"), contains(spec, "b.md")) == (True, False)
        with pytest.raises(Unavailable):
            connector.fetch("b.md")


def test_ignored_files_are_skipped_unless_their_folder_is_the_source(repo):
    repo.commit({".gitignore": "build/\n*.local.md\n", "docs/a.md": "A"})
    repo.write({"docs/new.md": "N", "docs/my.local.md": "M", "docs/build/b.md": "B"})
    Repository.create(repo.path / "docs/inner").write({".gitignore": "c.md", "c.md": "C"})
    assert set(listed(folder_spec(repo))) == {"docs/a.md", "docs/new.md"}
    assert set(listed(folder_spec(Folder(repo.path / "docs")))) == {"a.md", "new.md"}
    assert set(listed(folder_spec(Folder(repo.path / "docs/build")))) == {"b.md"}


def test_symlinks_and_pipes_are_never_read(folder, tmp_path):
    outside = Folder(tmp_path / "outside").write({"a.md": "Private"}).path
    folder.write({"a.md": "A"})
    (folder.path / "link.md").symlink_to(outside / "a.md")
    (folder.path / "linked").symlink_to(outside)
    os.mkfifo(folder.path / "pipe.md")
    with opened(folder_spec(folder)) as connector:
        assert list(connector.list()) == ["a.md"]
        for name in ("link.md", "linked/a.md", "../outside/a.md", "pipe.md"):
            with pytest.raises(Unavailable):
                connector.fetch(name)


def test_a_missing_or_empty_folder_is_not_a_deletion(folder):
    with opened(folder_spec(folder)) as connector:
        for _ in ("empty", "missing"):
            with pytest.raises(Unavailable, match=str(folder.path)):
                connector.list()
            with pytest.raises(Unavailable):
                connector.fetch("a.md")
            shutil.rmtree(folder.path, ignore_errors=True)


def test_unreadable_parts_of_a_folder_are_reported(folder, monkeypatch):
    def scandir(path, real=os.scandir):  # Permissions would not stop root.
        if "locked" in path:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path)

    folder.write({"a.md": "A", "locked/b.md": "B", "two\nlines.md": "C", "large.md": "x" * 99})
    with monkeypatch.context() as patch, opened(folder_spec(folder)) as connector:
        patch.setattr(os, "scandir", scandir)
        patch.setattr(base, "MAX_BYTES", 50)
        assert set(connector.list()) == {"a.md", "large.md"}
        assert set(connector.unlisted) == {"locked/", "two\\nlines.md"}
        with pytest.raises(Unavailable, match="larger than"):
            connector.fetch("large.md")


@pytest.fixture
def upstream(repo):
    (repo.path / "link.md").symlink_to("a.md")
    repo.commit({"a.md": "Refunds take 5 days.", "docs/b.md": "B", "code.py": "pass"})
    return repo


@pytest.fixture
def commands(monkeypatch):
    """The git commands that a source runs, and what each is given."""
    calls, run = [], git_clone.run

    def recording(folder, arguments, deadline, stdin=""):
        calls.append((arguments[0], stdin.split()))
        return run(folder, arguments, deadline, stdin)

    monkeypatch.setattr(git_clone, "run", recording)
    return calls


def test_only_what_changed_in_a_repository_is_downloaded(upstream, commands):
    spec = SourceSpec("git", str(upstream.path))
    first = listed(spec)
    assert set(first) == {"a.md", "docs/b.md"}
    commands.clear()
    with opened(spec) as connector:
        assert connector.list() == first
        assert connector.fetch("a.md", first["a.md"]) is FetchStatus.UNCHANGED
    assert commands == [("ls-remote", [])]
    upstream.commit({"c.md": "C", "d.md": "D", "docs/b.md": None})
    with opened(spec) as connector:
        second = connector.list()
        assert [connector.fetch(name).data for name in ("c.md", "d.md")] == [b"C", b"D"]
        assert [set(blobs) for _, blobs in commands if blobs] == [{second["c.md"], second["d.md"]}]
        assert connector.fetch("docs/b.md") is FetchStatus.GONE
        assert connector.fetch("a.md").data == b"Refunds take 5 days."


@pytest.mark.parametrize("setting", ["uploadpack.allowFilter false", "protocol.version 0"])
def test_a_git_server_without_partial_clones_works(upstream, setting):
    upstream.git("config", "--global", *setting.split())
    upstream.git("config", "--global", "safe.bareRepository", "explicit")
    for _ in ("first", "remembered"):
        with opened(SourceSpec("git", str(upstream.path))) as connector:
            assert [connector.fetch(name).data[:1] for name in connector.list()] == [b"R", b"B"]


def test_a_branch_a_tag_or_a_commit(upstream):
    old = upstream.git("rev-parse", "HEAD")
    upstream.git("tag", "-a", "v1", "-m", "First")
    upstream.git("branch", "stable")
    upstream.commit({"a.md": "Refunds take 7 days."})
    for ref in ("v1", "stable", old):
        with opened(SourceSpec("git", str(upstream.path), ref)) as connector:
            assert b"5 days" in connector.fetch("a.md").data
    with pytest.raises(Unavailable, match="no branch or tag v2"):
        listed(SourceSpec("git", str(upstream.path), "v2"))


def test_a_missing_empty_or_oversized_repository(upstream, tmp_path, monkeypatch):
    with pytest.raises(Unavailable, match="git failed"):
        listed(SourceSpec("git", str(tmp_path / "missing")))
    with pytest.raises(Unavailable, match="no document"):
        listed(SourceSpec("git", str(upstream.path), include=("*.pdf",)))
    monkeypatch.setattr(base, "MAX_BYTES", 5)
    with opened(SourceSpec("git", str(upstream.path))) as connector:
        with pytest.raises(Unavailable, match="larger than"):
            connector.fetch("a.md")
        assert connector.fetch("docs/b.md").data == b"B"


def test_no_clone_outlives_its_run_even_a_killed_one(upstream, cache):
    spec = SourceSpec("git", str(upstream.path))
    with opened(spec) as connector:
        connector.fetch("a.md")
        git_clone.sweep()
        assert list(cache.rglob("*.pack"))
    assert [path.name for path in cache.iterdir()] == ["listings"]
    (listing,) = (cache / "listings").iterdir()
    assert b"Refunds" not in listing.read_bytes()
    script = (
        "import os; from truelore.refresh.sources.kinds import *\n"
        f"connector = connect({spec!r}, 1e12); connector.fetch('a.md'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert list(cache.rglob("*.pack"))
    listed(folder_spec(upstream))
    assert not list(cache.rglob("*.pack"))


def test_git_does_not_prompt_follow_redirects_or_run_hooks(upstream, home, monkeypatch):
    home.write({"hooks/reference-transaction": f"#!/bin/sh\ntouch {home.path}/ran\n"})
    program = home.path / "hooks/reference-transaction"
    program.chmod(0o755)
    upstream.git("config", "--global", "core.hooksPath", str(program.parent))
    upstream.git("config", "--global", "core.askPass", str(program))
    monkeypatch.setenv("GIT_DIR", str(home.path))  # As inside a hook.
    assert listed(SourceSpec("git", str(upstream.path)))
    with Site() as site, Site() as other:
        path = "/a.git/info/refs?service=git-upload-pack"
        for answer in (
            Reply(401, headers={"WWW-Authenticate": "Basic"}),
            redirect(other.url(path)),
        ):
            site.pages[path] = answer
            with pytest.raises(Unavailable, match="git failed"):
                listed(SourceSpec("git", site.url("/a.git")))
        assert (len(site.requests), other.requests) == (2, [])
        answered = threading.Event()
        site.pages[path] = lambda _: answered.wait(10)
        with pytest.raises(Unavailable, match="timed out"):
            connect(SourceSpec("git", site.url("/a.git")), time.monotonic() + 0.3).list()
        answered.set()
    assert not (home.path / "ran").exists()
