"""What was purged stays purged, and nothing else is lost with it."""

import json

import pytest
from teams import EXCHANGE, GUIDE, GUIDE_TEXT, settle

NOTE = "docs/wiki/note.md"
LEAK = "- The door code is swordfish\n"


def history(team):
    return team.remote.git("log", "-p", EXCHANGE)


def test_a_clone_sends_again_only_its_own_lines(team, first, second):
    first.append(GUIDE, LEAK).sync()
    second.sync()
    second.append(GUIDE, "- From second\n").sync()
    first.sync()
    first.edit(GUIDE, LEAK, "").edit(GUIDE, "Top", "New top").sync()
    team.delete_exchange()
    second.sync()
    assert team.shared(GUIDE) == f"{GUIDE_TEXT}- From second\n"
    settle(first, second)
    wanted = GUIDE_TEXT.replace("Top", "New top") + "- From second\n"
    assert team.shared(GUIDE) == first.read(GUIDE) == wanted and "swordfish" not in history(team)


def test_a_teammates_text_stays_in_the_files_until_it_is_sent_again(team, first, second):
    first.append(GUIDE, "- From first\n").write({NOTE: "One.\n"}).sync()
    second.sync()
    team.delete_exchange()
    second.edit(GUIDE, "Top", "New top").sync()
    assert second.has(NOTE) and "From first" in second.read(GUIDE)
    assert "From first" not in history(team)


@pytest.mark.parametrize("is_before_deletion", [True, False])
def test_a_line_that_its_author_sends_again_unaware_is_removed_again(
    team, first, second, is_before_deletion
):
    first.append(GUIDE, "- Wrong\n- Right\n").sync()
    second.sync()
    if not is_before_deletion:
        team.delete_exchange()
    second.edit(GUIDE, "- Wrong\n", "").sync()
    team.delete_exchange()
    settle(first, second)
    assert first.read(GUIDE) == second.read(GUIDE) == f"{GUIDE_TEXT}- Right\n"


@pytest.mark.parametrize("accepts", [True, False])
def test_what_a_rewrite_dropped_waits_in_its_authors_inbox(team, first, second, accepts):
    second.write({NOTE: "One.\n"}).sync()
    kept = team.tip()
    first.append(GUIDE, LEAK).sync()
    second.sync()
    team.remote.git("update-ref", f"refs/heads/{EXCHANGE}", kept)
    settle(second, first)
    assert team.tip() == kept and LEAK in first.read(GUIDE) and second.read(GUIDE) == GUIDE_TEXT
    assert (first.asked(), second.asked()) == ([("sync-resend", GUIDE)], [])
    first.accept_all() if accepts else first.reject_all()
    settle(first, second)
    assert first.read(GUIDE) == second.read(GUIDE) == GUIDE_TEXT + (LEAK if accepts else "")
    assert first.asked() == []


def test_a_purge_erases_a_leak_even_if_its_author_is_away(team, first, second):
    second.append(GUIDE, LEAK).write({NOTE: "One.\n", "docs/wiki/gone.md": "Gone.\n"}).sync()
    first.sync()
    first.edit(GUIDE, LEAK, "").write({"docs/wiki/gone.md": None})
    assert "--yes" in first.run("sync", "purge").err
    # It had only just come in, so its removal is a question, and the purge would keep the leak.
    assert first.run("sync", "purge", "--yes").code == 2
    first.accept_all()
    assert first.report("sync", "purge", "--yes")["erased"] > 1
    second.edit(GUIDE, "Top", "New top")
    settle(second, first)
    assert "swordfish" not in history(team) + second.read(GUIDE) and team.shared(NOTE)
    assert "New top" in first.read(GUIDE) and not second.has("docs/wiki/gone.md")
    team.delete_exchange()
    settle(second, first)
    assert "swordfish" not in history(team) and team.shared(NOTE) and second.waiting() == []


def test_an_old_version_that_the_record_lacks_is_a_question(team, first):
    first.write({NOTE: "Old.\n"}).sync()
    team.delete_exchange()
    later = team.join("later")
    later.git("pull", "-q", first.path, "HEAD")
    later.sync()
    assert later.asked() == [("sync-resend", NOTE)] and later.has(NOTE) and not team.tip()
    later.reject_all()
    later.sync()
    assert not later.has(NOTE) and not team.shared(NOTE)


def test_a_line_that_was_typed_again_is_not_removed_by_an_older_change(team, first, second):
    first.edit(GUIDE, "Top line", "Draft").append(GUIDE, "- Three\n").sync()
    second.sync()
    second.edit(GUIDE, "Draft", "Top line").sync()
    first.sync()
    team.delete_exchange()
    first.sync()
    assert team.shared(GUIDE) == f"{GUIDE_TEXT}- Three\n"


def test_an_edit_follows_a_rename_that_has_yet_to_be_sent_again(team, first, second):
    first.write({GUIDE: None, NOTE: GUIDE_TEXT}).sync()
    second.sync()
    team.delete_exchange()
    second.append(NOTE, "- Three\n").sync()
    assert team.shared(NOTE) == f"{GUIDE_TEXT}- Three\n" and second.waiting() == []
    settle(first, second)
    assert first.read(NOTE) == f"{GUIDE_TEXT}- Three\n" and not team.shared(GUIDE)


def test_a_teammates_line_can_be_changed_before_it_is_sent_again(team, first, second):
    first.append(GUIDE, f"{LEAK}- Draft\n- Kept\n").sync()
    second.sync()
    team.delete_exchange()
    second.edit(GUIDE, LEAK, "").edit(GUIDE, "Draft", "Final").sync()
    assert team.shared(GUIDE) == f"{GUIDE_TEXT}- Final\n" and second.held() == {}
    assert 'from "second"' in first.sync()
    second.sync()
    wanted = f"{GUIDE_TEXT}- Final\n- Kept\n"
    assert first.read(GUIDE) == second.read(GUIDE) == team.shared(GUIDE) == wanted
    assert "swordfish" not in history(team)


def test_a_new_clones_edit_keeps_the_lines_that_it_never_saw(team, first, second):
    first.append(GUIDE, "- From first\n").sync()
    second.sync()
    second.append(GUIDE, "- From second\n").sync()
    team.delete_exchange()
    second.sync()
    later = team.join("later")
    later.sync()
    assert later.read(GUIDE) == f"{GUIDE_TEXT}- From second\n"
    later.edit(GUIDE, "Top", "New top")
    settle(later, second, first)
    wanted = GUIDE_TEXT.replace("Top", "New top") + "- From first\n- From second\n"
    assert {member.read(GUIDE) for member in (first, second, later)} == {wanted}


def test_a_structured_file_parses_while_lines_of_it_are_awaited(team, first, second):
    name, table = "docs/wiki/table.json", {"theirs": ["a"], "both": ["b"]}
    first.write({name: json.dumps(table, indent=2)}).sync()
    second.sync()
    table["both"].append("c")
    second.write({name: json.dumps(table, indent=2)}).sync()
    team.delete_exchange()
    second.sync()
    assert json.loads(team.shared(name)) == {"both": ["c"]}
    settle(first, second)
    assert json.loads(team.shared(name)) == json.loads(first.read(name)) == table


def test_sending_again_keeps_an_edit_that_has_reached_the_default_branch(team, first, second):
    first.append(GUIDE, "- From first\n").sync()
    team.delete_exchange()
    second.edit(GUIDE, "Top", "New top").sync()
    team.merge(second, squash=True)
    settle(first, second)
    assert team.shared(GUIDE) == GUIDE_TEXT.replace("Top", "New top") + "- From first\n"


@pytest.mark.parametrize("accepts", [True, False])
def test_a_line_that_was_sent_again_and_then_forced_away_is_a_question(
    team, first, second, accepts
):
    first.append(GUIDE, LEAK).sync()
    second.sync()
    team.delete_exchange()
    second.edit(GUIDE, "Top", "New top").sync()
    kept = team.tip()
    first.sync()
    team.remote.git("update-ref", f"refs/heads/{EXCHANGE}", kept)
    settle(first, second)
    assert team.tip() == kept and first.asked() == [("sync-resend", GUIDE)]
    first.accept_all() if accepts else first.reject_all()
    settle(first, second)
    assert {LEAK in text for text in (team.shared(GUIDE), second.read(GUIDE))} == {accepts}


def test_a_purge_keeps_what_a_deleted_branch_has_yet_to_get_back(team, first, second):
    first.append(GUIDE, f"{LEAK}- Kept\n").write({NOTE: "One.\n"}).sync()
    second.sync()
    team.delete_exchange()
    second.edit(GUIDE, LEAK, "").report("sync", "purge", "--yes")
    settle(first, second)
    assert team.shared(GUIDE) == f"{GUIDE_TEXT}- Kept\n" and team.shared(NOTE) == "One.\n"


def test_a_dropped_change_that_a_pull_request_carried_is_taken_from_there(team, first, second):
    first.edit(GUIDE, "Top", "New top").sync()
    kept = team.tip()
    first.append(GUIDE, "- Three\n").sync()
    second.sync()
    team.merge(first, squash=True)
    team.remote.git("update-ref", f"refs/heads/{EXCHANGE}", kept)
    later = team.join("later")
    settle(second, later)
    assert second.read(GUIDE) == later.read(GUIDE) == first.read(GUIDE)


def test_removing_ones_own_dropped_line_holds_when_the_rest_is_sent_again(team, first):
    first.edit(GUIDE, "Top", "New top").sync()
    kept = team.tip()
    first.append(GUIDE, f"{LEAK}- Kept\n").sync()
    team.remote.git("update-ref", f"refs/heads/{EXCHANGE}", kept)
    first.sync()
    first.edit(GUIDE, LEAK, "").sync()
    first.sync()
    first.accept_all()
    first.sync()
    assert team.shared(GUIDE).endswith("- Two\n- Kept\n") and "swordfish" not in history(team)
