"""Knowledge reaches the default branch in ordinary pull requests, and that branch changes too."""

import pytest
from teams import GUIDE, Member, settle

NOTE, OTHER = "docs/wiki/note.md", "docs/wiki/other.md"


@pytest.mark.parametrize("squash", [False, True])
def test_two_branches_that_carry_different_versions_both_merge(team, first, second, squash):
    first.write({NOTE: "One.\n"}).edit(GUIDE, "Top", "New top")
    settle(first, second)
    second.append(NOTE, "Two.\n").edit(GUIDE, "Bottom", "New bottom").sync()
    team.merge(first, squash)
    assert f'"{NOTE}" stays uncommitted' in second.sync()
    assert second.read(NOTE) == "One.\nTwo.\n" and second.changes() == [f" M {NOTE}"]
    team.merge(second, squash)
    assert team.maintainer.read(GUIDE).count("New") == 2
    tip = team.tip()
    second.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    second.sync()
    team.merge(second, squash)
    assert team.maintainer.read(NOTE) == "One.\nTwo.\n"
    assert second.changes() == [] and team.tip() == tip


def test_what_the_default_branch_has_is_left_to_a_merge_and_not_sent_again(team, first, second):
    first.write({NOTE: "One.\n"}).sync()
    team.merge(first, squash=True)
    team.on_main({OTHER: "From someone without sync.\n"})
    tip = team.tip()
    assert "brought" not in second.sync() and not second.has(NOTE)
    second.git("pull", "-q", "origin", "main")
    assert second.sync() == "" and second.has(OTHER) and team.tip() == tip
    second.write({OTHER: None}).append(NOTE, "Two.\n").sync()
    first.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    first.sync()
    assert first.read(NOTE) == "One.\nTwo.\n" and not first.has(OTHER)


def test_a_reviewers_change_on_the_host_is_kept_without_conflict(team, first, second):
    first.write({NOTE: "One.\n\nTwo.\n\nThree.\n"})
    settle(first, second)
    team.on_main({NOTE: "One, corrected.\n\nTwo.\n\nThree.\n"})
    second.edit(NOTE, "Three", "Three, at length").sync()
    first.sync()
    assert first.read(NOTE) == second.read(NOTE) == "One, corrected.\n\nTwo.\n\nThree, at length.\n"


def test_a_change_on_the_default_branch_follows_a_rename(team, first, second):
    first.write({NOTE: first.read(GUIDE), GUIDE: None}).sync()
    first.edit(NOTE, "Top line", "New top").sync()
    team.on_main({GUIDE: team.maintainer.read(GUIDE) + "- Three\n"})
    settle(first, second)
    assert second.read(NOTE).endswith("- Three\n") and "New top" in second.read(NOTE)
    second.edit(NOTE, "- Three", "- Three, reworded").sync()
    first.sync()
    assert first.read(NOTE).endswith("- Two\n- Three, reworded\n") and first.held() == {}
    team.merge(first)


def test_a_different_change_on_the_default_branch_is_a_conflict(team, first):
    first.edit(GUIDE, "Top line", "Shared top").sync()
    team.on_main({GUIDE: team.maintainer.read(GUIDE).replace("Top line", "Main's top")})
    assert "clashes with a change on main" in first.sync()
    assert first.status()["contested"] == [GUIDE]
    first.git("switch", "-qc", "next", "origin/main")
    assert "clashes" in first.sync() and "Main's top" in first.read(GUIDE)
    first.accept_all()
    first.sync()
    assert first.read(GUIDE) == team.shared(GUIDE) and first.held() == {}
    assert "Shared top.\nMain's top.\n" in first.read(GUIDE)


@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_a_careless_rebase_neither_drops_nor_revives_a_line(team, first, second, side):
    first.append(GUIDE, "- Old\n").sync()
    second.sync()
    first.edit(GUIDE, "- Old\n", "- New\n- More\n").sync()
    team.merge(first, squash=True)
    wanted, tip = team.shared(GUIDE), team.tip()
    second.git("pull", "-q", "--rebase", "-X", side, "origin", "main")
    second.sync()
    assert second.read(GUIDE) == wanted and team.tip() == tip and second.held() == {}


def test_markers_that_a_merge_commits_are_cleared_and_its_new_line_is_kept(team, first, second):
    first.append(GUIDE, "- Old\n").sync()
    second.sync()
    first.edit(GUIDE, "- Old\n", "- New\n").sync()
    team.merge(first, squash=True)
    assert second.git("pull", "-q", "--no-rebase", "origin", "main", check=False)
    second.append(GUIDE, "- Added meanwhile\n").git("commit", "-qam", "Merge")
    settle(second, first)
    assert second.read(GUIDE) == first.read(GUIDE) and second.held() == {}
    assert first.read(GUIDE).endswith("- Two\n- New\n- Added meanwhile\n")


def test_a_rebase_cannot_turn_syncs_deletion_of_an_old_name_on_the_new_one(team, first, second):
    first.write({GUIDE: None}).sync()
    second.sync()
    team.on_main({GUIDE: None, NOTE: team.maintainer.read(GUIDE)})
    assert second.git("pull", "-q", "--rebase", "origin", "main", check=False)
    second.git("rm", "-q", NOTE)
    second.git("-c", "core.editor=true", "rebase", "--continue")
    second.sync()
    assert second.read(NOTE) == team.maintainer.read(NOTE) and second.changes() == []


def test_a_pull_request_does_not_resolve_an_open_conflict(team, first, second):
    first.edit(GUIDE, "Top line", "First's top").sync()
    team.merge(first, squash=True)
    second.edit(GUIDE, "Top line", "Second's top").sync()
    second.git("pull", "-q", "--rebase", "-X", "theirs", "origin", "main")
    second.sync()
    team.merge(second)
    assert "First's top" in team.maintainer.read(GUIDE) and "Second's top" in second.read(GUIDE)
    second.accept_all()
    settle(second, first)
    assert "First's top.\nSecond's top.\n" in first.read(GUIDE) and second.changes() == []


@pytest.mark.parametrize("change", [None, "Ours.\n"])
def test_a_careless_merge_does_not_drop_the_default_branchs_side(team, first, change):
    team.on_main({NOTE: "Old.\n"})
    first.git("pull", "-q", "origin", "main")
    first.write({NOTE: change}).sync()
    team.on_main({NOTE: "Theirs.\n"})
    first.git("fetch", "-q")
    first.git("merge", "-q", "-s", "ours", "origin/main")
    assert "clashes" in first.sync()
    team.merge(first)
    assert team.maintainer.read(NOTE) == "Theirs.\n"
    first.accept_all()
    settle(first, first)
    assert first.read(NOTE) == team.shared(NOTE) == f"{change or ''}Theirs.\n"


def test_a_conflict_stays_open_when_its_side_reaches_the_default_branch(team, first, second):
    first.write({GUIDE: None}).sync()
    second.append(GUIDE, "- Three\n").sync()
    team.merge(second, squash=True)
    second.sync()
    assert second.held() == {GUIDE: "clash"} and second.read(GUIDE).endswith("- Three\n")
    second.accept_all()
    settle(second, first)
    assert team.shared(GUIDE).endswith("- Three\n") and second.held() == {}


def test_a_resolution_keeps_what_the_default_branch_has_added_since(team, first):
    first.write({GUIDE: None}).sync()
    team.on_main({GUIDE: team.maintainer.read(GUIDE) + "- Three\n"})
    first.git("fetch", "-q")
    first.git("switch", "-qc", "next", "origin/main")
    assert "clashes" in first.sync()
    first.accept_all()
    team.on_main({GUIDE: team.maintainer.read(GUIDE) + "- Four\n"})
    first.sync()
    assert team.shared(GUIDE).endswith("- Three\n- Four\n")


def test_clearing_the_way_for_a_pull_is_no_deletion(team, first):
    second = team.join("second", branch=False)
    second.write({NOTE: "One.\n"}).turn()
    first.sync()
    team.merge(first)
    second.fetch()
    second.write({NOTE: None}).turn()
    assert team.shared(NOTE) == "One.\n"


def test_knowledge_keeps_the_branch_that_it_was_learned_on(team, first, second):
    def verdicts(member):
        found = member.findings("--strict")
        return {each["text"]: (each["verdict"], each["evidence"].split()[-1]) for each in found}

    first.git("switch", "-qc", "fast")
    first.commit({"Makefile": "all:\nquick:\n", "tools/quick.py": ""})
    links = "See [it](../../tools/quick.py) and [a slip](../../tools/none.py).\n"
    first.write({NOTE: f"Run `make quick` before pushing.\n\n{links}"}).sync()
    first.git("worktree", "add", "-q", "-b", "other", "../linked", "main")
    for member in (second, Member(team.path / "linked")):
        member.sync()
        found = verdicts(member)
        assert found.pop("../../tools/none.py")[0] == "broken"
        assert len(found) == 2 and set(found.values()) == {("elsewhere", "fast")}
    assert second.hits("quick pushing")[0]["path"] == NOTE
    first.write({NOTE: "Run `make quick` before pushing.\n"}).sync()
    second.sync()
    assert second.hits("quick pushing")[0]["verdict"] == "elsewhere"
    team.merge(first, squash=True)
    second.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    assert second.hits("quick pushing")[0]["verdict"] == "holds"


def test_the_exchange_branch_is_not_where_code_is(team, first, second):
    team.on_main({"tools/new.py": ""})
    first.write({NOTE: "One.\n"}).sync()
    second.fetch()
    (finding,) = second.write({"README.md": "See [it](tools/new.py).\n"}).findings("--strict")
    assert finding["evidence"].endswith("origin/main")


def test_a_repeated_line_that_git_removes_twice_is_removed_once(team, first):
    text = "- Same\n- One\n- Same\n- Two\n- Same\n"
    team.on_main({NOTE: text})
    first.git("pull", "-q", "origin", "main")
    first.write({NOTE: text.removeprefix("- Same\n")}).sync()
    team.merge(first, squash=True)
    team.on_main({NOTE: "- One\n- Same\n- Two\n"})
    first.append(NOTE, "- Three\n").sync()
    assert team.shared(NOTE).count("Same") == 2
