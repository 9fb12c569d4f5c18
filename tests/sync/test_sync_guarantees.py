"""Ways in which a simpler design loses edits, leaks text or holds up the agent."""

import os
import time

import pytest
from teams import EXCHANGE, GUIDE, GUIDE_TEXT, TOKEN, settle, until

from truelore.sync import hooks
from truelore.sync.repo.git_dir import GitDir

NOTE, OTHER = "docs/wiki/note.md", "docs/wiki/other.md"


def test_edits_to_two_ends_of_a_file_reach_both_and_outlast_the_next_edit(first, second):
    first.edit(GUIDE, "Top", "New top")
    second.edit(GUIDE, "Bottom", "New bottom")
    first.sync()
    assert "clash" not in second.sync()
    first.sync()
    both = GUIDE_TEXT.replace("Top", "New top").replace("Bottom", "New bottom")
    assert first.read(GUIDE) == second.read(GUIDE) == both


def test_an_edit_is_merged_from_the_version_that_it_started_from(team, first, second):
    first.edit(GUIDE, "Top", "New top").sync()
    second.edit(GUIDE, "Bottom", "New bottom").turn()
    second.edit(GUIDE, "Middle", "New middle").turn()
    settle(second, first)
    assert first.read(GUIDE) == second.read(GUIDE) == team.shared(GUIDE)
    assert first.read(GUIDE).count("New ") == 3


def test_recovering_a_deleted_branch_deletes_nothing(team, first, second):
    first.write({NOTE: "Before.\n"})
    settle(first, second)
    team.delete_exchange()
    first.write({OTHER: "After.\n"})
    assert "deleted" not in first.sync() + second.sync()
    for read in (first.read, second.read, team.shared):
        assert (read(NOTE), read(OTHER)) == ("Before.\n", "After.\n")


@pytest.mark.parametrize("staged", [False, True])
def test_a_rename_is_shared_and_sync_goes_on(first, second, staged):
    if staged:
        first.git("mv", GUIDE, NOTE)
    else:
        os.rename(first.path / GUIDE, first.path / NOTE)
    first.sync()
    first.write({OTHER: "Later.\n"})
    settle(first, second)
    assert not second.has(GUIDE)
    assert (second.read(NOTE), second.read(OTHER)) == (GUIDE_TEXT, "Later.\n")


@pytest.mark.parametrize("code", [{}, {"app.py": "unfinished"}])
def test_an_undo_arrives(first, second, code):
    first.write(code).edit(GUIDE, "Top", "Wrong top")
    settle(first, second)
    assert "Wrong" in second.read(GUIDE)
    first.write({GUIDE: GUIDE_TEXT}).turn()
    # Back at its committed state, the file may have been restored by git.
    assert len(first.accept_all()) == len(code)
    settle(first, second)
    assert first.read(GUIDE) == second.read(GUIDE) == GUIDE_TEXT


@pytest.mark.parametrize("code", [{}, {"app.py": "unfinished"}])
def test_any_number_of_files_arrives(first, second, code):
    notes = {f"docs/wiki/many/{number}.md": f"Note {number}.\n" for number in range(250)}
    first.write(notes | code).turn()
    assert "and 245 more" in second.sync()
    assert {name: second.read(name) for name in notes} == notes


def test_only_the_conflicting_file_waits(team, first, second):
    first.edit(GUIDE, "Top line", "First's top").sync()
    notices = second.edit(GUIDE, "Top line", "Second's top").write({NOTE: "Also.\n"}).sync()
    assert GUIDE in notices and NOTE not in notices
    first.sync()
    assert first.read(NOTE) == "Also.\n"
    assert "First's top" in first.read(GUIDE) and first.read(GUIDE) == team.shared(GUIDE)
    assert second.read(GUIDE) == GUIDE_TEXT.replace("Top line", "Second's top")
    assert second.sync() == "" and second.held() == {GUIDE: "clash"}
    second.accept_all()
    settle(second, first)
    assert "First's top.\nSecond's top.\n" in first.read(GUIDE)
    assert first.read(GUIDE) == second.read(GUIDE) and second.held() == {}


def test_bytes_are_never_decoded(first, second):
    first.write({NOTE: b"Caf\xe9\n\nTwo\n\nThree\n"})
    settle(first, second)
    first.write({NOTE: b"Caf\xe9\n\nTwo \x81\n\nThree\n"})
    second.write({NOTE: b"Caf\xe9\n\nTwo\n\nTh\xe9\n"})
    settle(first, second)
    for member in (first, second):
        assert (member.path / NOTE).read_bytes() == b"Caf\xe9\n\nTwo \x81\n\nTh\xe9\n"


def test_a_secret_holds_back_its_file_alone(team, first):
    notices = first.write({NOTE: f"# Access\n\nUse {TOKEN}\n", OTHER: "Fine.\n"}).sync()
    assert f'"{NOTE}": line 3 looks like a secret' in notices and TOKEN not in notices
    assert team.shared(OTHER) == "Fine.\n" and first.held() == {NOTE: "secret"}
    assert first.changes() == [f"?? {NOTE}"]
    first.edit(NOTE, TOKEN, "the vault").sync()
    assert "the vault" in team.shared(NOTE) and TOKEN not in team.everything()
    assert first.held() == {}


def test_a_secret_in_an_earlier_commit_stays_here(team, first):
    first.write({NOTE: f"Use {TOKEN}\n"}).git("add", "-A")
    first.git("commit", "-qm", "Add", "--author", "author <author@example.invalid>")
    first.commit({NOTE: "Use the vault.\n"})
    first.sync()
    assert team.shared(NOTE) == "Use the vault.\n" and TOKEN not in team.everything()


def test_hooks_work_during_a_slow_push(team, first, second, monkeypatch):
    second.write({"docs/wiki/news.md": "News.\n"}).sync()
    gate = team.remote.path / "gate"
    team.remote.script("hooks/pre-receive", f"touch busy; until [ -e {gate} ]; do sleep 0.05; done")
    monkeypatch.delenv("TRUELORE_FOREGROUND")
    try:
        first.write({NOTE: "One.\n"}).turn()
        until(lambda: team.remote.has("busy"))
        first.write({OTHER: "Two.\n"}).turn()
        assert "news.md" in first.request()
        assert first.changes() == [] and not team.shared(NOTE)
    finally:
        gate.touch()
    until(lambda: team.shared(OTHER) and not GitDir(str(first.path)).time_of("unsent"))
    assert team.shared(NOTE) == "One.\n"


def test_a_silent_remote_gets_one_deadline_and_one_fetch(team, first, second, monkeypatch):
    first.write({NOTE: "One.\n"}).sync()
    gate, calls = team.remote.path / "gate", team.remote.path / "calls"
    wait = f'echo >> {calls}; until [ -e {gate} ]; do sleep 0.05; done; exec git upload-pack "$@"'
    second.git("config", "remote.origin.uploadpack", team.remote.script("slow", wait))
    monkeypatch.delenv("TRUELORE_FOREGROUND")
    try:
        for _ in range(2):  # Each returns while the remote has still not answered.
            hooks.on_request(str(second.path), time.monotonic() + 0.6)
        until(calls.exists)
        assert not second.has(NOTE)
    finally:
        gate.touch()
    until(lambda: second.request() and second.has(NOTE))
    assert calls.read_text() == "\n"


def test_in_the_foreground_too_a_silent_remote_is_given_up(team, first):
    first.git("config", "remote.origin.uploadpack", team.remote.script("never", "exec sleep 600"))
    assert hooks.on_request(str(first.path), time.monotonic() + 0.6)
    assert "no answer in time" in first.status()["problems"][0]


def test_a_staged_version_survives(team, first, second):
    first.edit(GUIDE, "Top", "Staged top").git("add", GUIDE)
    staged = first.git("ls-files", "--stage")
    second.edit(GUIDE, "Bottom", "New bottom").sync()
    first.edit(GUIDE, "Staged top", "Working top").sync()
    assert first.git("ls-files", "--stage") == staged
    assert "Working top" in team.shared(GUIDE) and "New bottom" in first.read(GUIDE)


def test_failed_signing_leaves_the_index_as_it_was(team, first, second):
    second.git("config", "commit.gpgsign", "true")
    second.git("config", "gpg.program", "false")
    first.write({NOTE: "One.\n"}).sync()
    index = (second.path / ".git/index").read_bytes()
    assert "cannot sign" in second.sync()
    assert (second.path / ".git/index").read_bytes() == index and second.changes() == []
    assert "cannot sign" not in second.write({OTHER: "Two.\n"}).sync()
    assert team.shared(OTHER) == "Two.\n" and "cannot sign" in second.status()["problems"][0]
    second.git("config", "commit.gpgsign", "false")
    second.sync()
    assert second.has(NOTE) and second.changes() == second.status()["problems"] == []


def test_a_symlink_neither_leaves_nor_arrives(team, first, second):
    os.symlink("../../app.py", first.path / NOTE)
    assert "symbolic links are not shared" in first.sync() and not team.tip()
    outsider = team.by_hand()
    os.symlink("../../../outside", outsider.path / OTHER)
    outsider.commit()
    outsider.git("push", "-q", "origin", EXCHANGE)
    assert f'"{OTHER}": it came as a symbolic link' in second.sync()
    assert not second.has(OTHER) and second.held() == {OTHER: "refused"}


def test_the_subject_of_an_unpushed_commit_stays_private(team, first):
    first.commit({NOTE: "One.\n", "app.py": "unreleased = 1\n"}, "Prepare the takeover")
    first.sync()
    assert team.shared(NOTE) == "One.\n"
    assert "takeover" not in team.everything() and "unreleased" not in team.everything()
