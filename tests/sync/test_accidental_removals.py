"""Text leaves the team's copy only by a deliberate act of someone who had seen it."""

import os

import pytest
from teams import GUIDE, GUIDE_TEXT, settle

NOTE = "docs/wiki/note.md"
CODE = {"app.py": "unfinished"}  # While code is uncommitted, so is knowledge.
REMOVAL = [("sync-removal", GUIDE)]


@pytest.mark.parametrize("command", [("restore", "."), ("reset", "--hard")])
@pytest.mark.parametrize("later", ["", "- Four\n"])
def test_discarding_a_shared_edit_is_a_question(team, first, command, later):
    first.write(CODE).append(GUIDE, "- Three\n").sync()
    first.git(*command)
    assert "unsure" in first.append(GUIDE, later).sync()
    assert first.read(GUIDE) == team.shared(GUIDE) == f"{GUIDE_TEXT}- Three\n{later}"
    assert first.asked() == REMOVAL
    assert "-- Three" in first.run("review", "show", first.waiting()[0]["id"]).out
    first.accept_all()
    first.sync()
    assert first.read(GUIDE) == team.shared(GUIDE) == GUIDE_TEXT + later and first.asked() == []
    first.report("review", "undo")
    first.sync()
    assert "- Three" in team.shared(GUIDE) and first.asked() == REMOVAL


def test_a_cleaned_file_comes_back_and_a_renamed_one_does_not(team, first):
    first.write(CODE | {NOTE: "One.\n", "docs/wiki/old.md": "Two.\n"}).sync()
    os.rename(first.path / "docs/wiki/old.md", first.path / "docs/wiki/new.md")
    first.git("clean", "-qf", NOTE)
    first.sync()
    assert first.asked() == [("sync-removal", NOTE)]
    first.reject_all()
    first.sync()
    assert first.read(NOTE) == team.shared(NOTE) == "One.\n" and first.asked() == []
    assert team.shared("docs/wiki/new.md") and not team.shared("docs/wiki/old.md")


def test_a_deleted_file_that_git_brings_back_stays_until_the_answer(team, first):
    first.write(CODE | {GUIDE: None}).sync()
    first.git("restore", GUIDE)
    first.sync()
    assert first.has(GUIDE) and not team.shared(GUIDE)
    first.accept_all()
    first.sync()
    assert team.shared(GUIDE) == GUIDE_TEXT


@pytest.mark.parametrize("code", [{}, CODE])
def test_rewording_and_removing_ones_own_text_asks_nothing(team, first, code):
    first.write(code).append(GUIDE, "- Draft\n").sync()
    first.edit(GUIDE, "- Draft", "- Final").edit(GUIDE, "Top", "New top").sync()
    first.edit(GUIDE, "- Final\n", "").edit(GUIDE, "- One\n", "").sync()
    assert team.shared(GUIDE) == first.read(GUIDE) and "Final" not in first.read(GUIDE)
    assert first.waiting() == []


@pytest.mark.parametrize("own", [("Top", "New top"), ("- Two\n", "- Two\n- From second\n")])
def test_a_stale_buffer_adds_its_edit_and_removes_nothing(team, first, second, own):
    first.append(GUIDE, "- From first\n").sync()
    second.sync()
    first.edit(GUIDE, "Middle", "New middle").sync()
    second.sync()
    second.write({GUIDE: GUIDE_TEXT.replace(*own)}).sync()
    shared = team.shared(GUIDE)
    assert "- From first" in shared and "New middle" in shared and own[1][-8:] in shared
    assert second.read(GUIDE) == shared and second.asked() == REMOVAL


def test_a_stale_buffer_that_changes_the_same_line_is_a_conflict(team, first, second):
    first.edit(GUIDE, "Top line", "Limit is 50").sync()
    second.sync()
    second.write({GUIDE: GUIDE_TEXT.replace("Top line", "Limit is 90")}).sync()
    assert second.held() == {GUIDE: "clash"} and "50" in team.shared(GUIDE)


def test_a_teammates_text_that_was_plainly_seen_can_be_changed(team, first, second):
    first.append(GUIDE, "- Three\n").write({NOTE: "Gone soon.\n"}).sync()
    second.sync()
    second.edit(GUIDE, "- Three", "- Three, corrected").write({NOTE: None}).sync()
    assert team.shared(GUIDE).endswith("- Two\n- Three, corrected\n") and not team.shared(NOTE)
    first.sync()
    first.edit(GUIDE, "Top", "New top").sync()
    first.edit(GUIDE, "- Three, corrected\n", "").sync()
    assert "Three" not in team.shared(GUIDE) and first.waiting() == second.waiting() == []


@pytest.mark.parametrize(
    "command", [("revert", "--no-edit", "HEAD"), ("checkout", "main", "--", GUIDE)]
)
def test_a_revert_or_an_old_version_on_ones_own_branch_is_a_question(team, first, command):
    first.append(GUIDE, "- Three\n").sync()
    first.git(*command)
    first.sync()
    assert "- Three" in team.shared(GUIDE) and first.asked() == REMOVAL


@pytest.mark.parametrize("message", [None, "Back out the change"])
def test_a_reverted_pull_request_removes_nobodys_notes(team, first, second, message):
    second.append(GUIDE, "- Three\n").write({NOTE: "One.\n"}).sync()
    first.sync()
    team.merge(first, squash=True)
    team.maintainer.git("revert", "--no-commit" if message else "--no-edit", "HEAD")
    team.maintainer.commit(message=message or "Nothing")
    team.maintainer.git("push", "-q", "origin", "main")
    settle(first, second)
    for member in (first, second):
        assert member.has(NOTE) and "- Three" in member.read(GUIDE)
    assert first.asked() == [] and len(second.asked()) == 2
    second.accept_all()
    settle(second, first)
    assert not first.has(NOTE) and first.read(GUIDE) == GUIDE_TEXT


def test_a_deletion_made_on_the_default_branch_arrives(team, first):
    first.append(GUIDE, "- Three\n- Four\n").sync()
    team.merge(first, squash=True)
    team.on_main({GUIDE: f"{GUIDE_TEXT}- Four\n"})
    first.edit(GUIDE, "Top", "New top").sync()
    assert team.shared(GUIDE).endswith("- Two\n- Four\n") and first.waiting() == []


@pytest.mark.parametrize("rounds_between", [0, 1])
@pytest.mark.parametrize("edit", [("Frozen", "Open"), ("- One\n- Two\n", "- Two\n- One\n")])
def test_an_edit_that_passes_through_a_stash_is_shared(team, first, edit, rounds_between):
    first.write(CODE).edit(GUIDE, "Top line", "Open").sync()
    first.edit(GUIDE, "Open", "Frozen").sync()
    wanted = first.edit(GUIDE, *edit).read(GUIDE)
    first.git("stash", "-q")
    for _ in range(rounds_between):
        first.sync()
    first.git("stash", "pop", "-q")
    first.sync()
    assert first.read(GUIDE) == team.shared(GUIDE) == wanted and first.waiting() == []


def test_nothing_gets_in_the_way_of_a_pop_and_the_pop_revives_nothing(team, first, second):
    first.write(CODE | {NOTE: "One.\nTwo.\n"}).append(GUIDE, "- Three\n").sync()
    first.git("stash", "-uq")
    second.sync()
    second.edit(NOTE, "Two.\n", "").edit(GUIDE, "- Three", "- Three, reworded").sync()
    assert "until you pop or drop the stash" in first.sync() and first.changes() == []
    first.git("stash", "pop", "-q")
    first.sync()
    assert first.read(NOTE) == "One.\n" and first.read(GUIDE) == second.read(GUIDE)
    assert first.waiting() == []


def test_a_dropped_stash_lets_the_shared_text_back(first):
    first.write(CODE | {NOTE: "One.\n"}).sync()
    first.git("stash", "-uq")
    first.sync()
    first.git("stash", "drop", "-q")
    first.request()
    assert first.read(NOTE) == "One.\n"


@pytest.mark.parametrize("mode", ["--soft", "--mixed"])
def test_an_edit_after_a_reset_that_keeps_the_files_revives_nothing(team, first, second, mode):
    first.append(GUIDE, "- Three\n- Four\n").sync()
    second.sync()
    second.edit(GUIDE, "- Three\n", "").sync()
    first.git("reset", "-q", mode, "HEAD^")
    first.edit(GUIDE, "Top", "New top").sync()
    assert team.shared(GUIDE) == GUIDE_TEXT.replace("Top", "New top") + "- Four\n"
    assert first.waiting() == []


def test_a_rebase_and_then_a_reset_is_no_edit(team, first):
    first.append(GUIDE, "- Three\n").sync()
    team.merge(first, squash=True)
    first.git("fetch", "-q")
    first.git("reset", "-q", "--hard", "origin/main")
    first.edit(GUIDE, "Top", "New top").sync()
    team.maintainer.git("revert", "--no-edit", "HEAD")
    team.maintainer.git("push", "-q", "origin", "main")
    first.git("fetch", "-q")
    first.git("rebase", "-q", "origin/main")
    first.git("reset", "-q", "HEAD~2")
    first.sync()
    assert team.shared(GUIDE) == GUIDE_TEXT.replace("Top", "New top") + "- Three\n"


def test_a_buffer_from_between_a_restore_and_syncs_repair_removes_nothing(team, first):
    first.write({"app.py": "unfinished"}).append(GUIDE, "- Three\n").sync()
    first.git("restore", GUIDE)
    first.sync()
    assert "- Three" in first.read(GUIDE)
    first.write({GUIDE: GUIDE_TEXT.replace("Top", "New top")}).sync()
    assert team.shared(GUIDE) == GUIDE_TEXT.replace("Top", "New top") + "- Three\n"


def test_reverting_a_shared_move_on_the_default_branch_doubles_nothing(team, first):
    first.edit(GUIDE, "- One\n- Two\n", "- Two\n- One\n").sync()
    team.merge(first, squash=True)
    team.maintainer.git("revert", "--no-edit", "HEAD")
    team.maintainer.git("push", "-q", "origin", "main")
    first.sync()
    assert sorted(first.read(GUIDE).splitlines()) == sorted(GUIDE_TEXT.splitlines())


@pytest.mark.parametrize("is_by_hand", [True, False])
def test_undoing_a_received_change_is_a_question_only_if_done_by_hand(
    team, first, second, is_by_hand
):
    second.sync()
    first.append(GUIDE, "- Three\n").sync()
    team.merge(first, squash=True)
    first.append(GUIDE, "- Four\n").sync()
    second.sync()  # It commits the default branch's version, and leaves the last line modified.
    second.edit(GUIDE, "- Four\n", "") if is_by_hand else second.git("restore", GUIDE)
    second.sync()
    assert second.asked() == ([("sync-removal", GUIDE)] if is_by_hand else [])
    assert "- Four" in second.read(GUIDE)


def test_a_stale_buffer_that_also_gains_a_code_block_removes_nothing(team, first, second):
    first.append(GUIDE, "\n```\nmake first\n```\n").sync()
    second.sync()
    second.write({GUIDE: GUIDE_TEXT.replace("Top line.\n", "Top line.\n\n```\nmake second\n```\n")})
    second.sync()
    assert "make first" in team.shared(GUIDE) and "make second" in team.shared(GUIDE)


@pytest.mark.parametrize("then", ["commit", "edit"])
def test_checking_out_the_default_branchs_version_removes_nothing_unasked(team, first, then):
    first.append(GUIDE, "- Three\n").sync()
    first.git("checkout", "origin/main", "--", GUIDE)
    first.commit() if then == "commit" else first.edit(GUIDE, "Top", "New top")
    first.sync()
    assert "- Three" in team.shared(GUIDE) and first.asked() == [("sync-removal", GUIDE)]


def test_text_from_an_undone_commit_survives_what_comes_in_before_it_is_sent(team, first, second):
    second.sync()
    second.append(GUIDE, "- Three\n").commit()
    team.on_main({"app.py": "more"})
    second.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    second.git("reset", "-q", "--soft", "origin/main")
    first.edit(GUIDE, "Top", "New top").sync()
    second.git("config", "remote.origin.receivepack", "false")
    second.sync()
    second.git("config", "--unset", "remote.origin.receivepack")
    settle(second, first)
    assert first.read(GUIDE) == GUIDE_TEXT.replace("Top", "New top") + "- Three\n"


def test_a_question_about_a_binary_file_says_how_to_see_both_versions(team, first):
    name = "docs/attachments/logo.png"
    first.write({"app.py": "unfinished", name: b"\x89PNG\0\0\0one"}).sync()
    first.git("clean", "-qfd")
    first.sync()
    shown = first.run("review", "show", first.waiting()[0]["id"]).out
    assert f"from `git show {first.git('hash-object', name)[:12]}` to no file" in shown
