"""A rename stays one file, whatever else happens to it."""

from teams import GUIDE, GUIDE_TEXT, settle

MOVED = "docs/wiki/moved.md"


def rename(member):
    return member.write({GUIDE: None, MOVED: member.read(GUIDE)})


def test_renaming_a_file_that_a_teammate_deleted_is_a_conflict(team, first, second):
    first.write({GUIDE: None}).sync()
    rename(second).sync()
    assert second.held() == {GUIDE: "clash"} and not team.shared(MOVED)
    second.accept_all()
    settle(second, first)
    assert first.read(MOVED) == GUIDE_TEXT and not first.has(GUIDE)


def test_a_conflicting_rename_does_not_become_a_second_file(team, first, second):
    first.edit(GUIDE, "Top line", "First's line").sync()
    rename(second).edit(MOVED, "Top line", "Second's line").sync()
    assert second.held() == {GUIDE: "clash"} and not team.shared(MOVED)
    second.accept_all()
    settle(second, first)
    assert "First's" in first.read(MOVED) and "Second's" in first.read(MOVED)
    assert not first.has(GUIDE)


def test_a_resolution_follows_a_rename_that_came_after_it(team, first, second):
    first.edit(GUIDE, "Top line", "First's line").sync()
    second.edit(GUIDE, "Top line", "Second's line").sync()
    second.accept_all()
    rename(first).sync()
    second.fetch()
    settle(second, first)
    assert "Second's" in team.shared(MOVED) and not team.shared(GUIDE) and second.waiting() == []


def test_the_default_branchs_edit_under_an_old_name_is_merged_once(team, first, second):
    rename(first).sync()
    team.on_main({GUIDE: f"{GUIDE_TEXT}- Three\n"})
    first.sync()
    first.append(MOVED, "- Four\n").sync()
    first.edit(MOVED, "- Three\n", "").sync()
    first.accept_all()
    settle(first, second)
    assert first.read(MOVED) == second.read(MOVED) == f"{GUIDE_TEXT}- Four\n"


def test_renaming_a_file_that_came_in_and_is_uncommitted_moves_it(team, first, second):
    new, text = "docs/wiki/new.md", "# New\n\nOne.\n\nTwo.\n"
    first.write({new: text}).sync()
    second.sync()
    second.git("reset", "-q", "HEAD~")
    second.write({"app.py": "unfinished"}).turn()
    second.write({new: None, MOVED: text}).sync()
    assert team.shared(MOVED) == text and not team.shared(new)


def test_the_teams_edits_follow_a_rename_on_the_default_branch(team, first, second):
    first.append(GUIDE, "- Three\n").sync()
    team.on_main({GUIDE: None, MOVED: GUIDE_TEXT.replace("Top", "New top")})
    second.edit(GUIDE, "Middle", "New middle")
    settle(first, second)
    wanted = GUIDE_TEXT.replace("Top", "New top").replace("Middle", "New middle") + "- Three\n"
    assert first.read(MOVED) == second.read(MOVED) == wanted and not first.has(GUIDE)
    assert first.waiting() == second.waiting() == []


def test_two_people_can_make_the_same_rename(team, first, second):
    rename(first).edit(MOVED, "Top", "New top").sync()
    rename(second).append(MOVED, "- Three\n").sync()
    settle(first, second)
    assert first.read(MOVED) == GUIDE_TEXT.replace("Top", "New top") + "- Three\n"
    assert second.waiting() == [] and not team.shared(GUIDE)


def test_a_rename_after_a_restore_takes_no_shared_text_away(team, first):
    first.write({"app.py": "unfinished"}).append(GUIDE, "- Three\n").sync()
    first.git("restore", GUIDE)
    rename(first).sync()
    assert team.shared(MOVED) == f"{GUIDE_TEXT}- Three\n" and not team.shared(GUIDE)
