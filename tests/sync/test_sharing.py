"""What is shared, when it is committed, and what people are told."""

import json
import os

import pytest
from agents import Agent
from folders import Folder
from teams import EXCHANGE, GUIDE, GUIDE_TEXT, Team, settle

from truelore.sync.repo.git_dir import GitDir

NOTE, OTHER = "docs/wiki/note.md", "docs/wiki/other.md"
CONFIG = ".truelore/config.toml"


def test_only_knowledge_is_pushed_and_only_to_the_exchange_branch(team, first, second):
    shared = [
        NOTE,
        "docs/attachments/a.txt",
        "01-TOOLS/tool/README.md",
        "docs/solutions/build-errors/cache.md",
        "docs/knowledge-base.md",
        ".truelore/decisions/0123456789ab.accepted.json",
    ]
    private = [
        "docs/wiki/harness/user-profile.md",
        "01-TOOLS/_TEMPLATE/README.md",
        "01-TOOLS/tool/.env",
        "docs/wiki-drafts/a.md",
        "docs/wiki/private/a.md",
        ".truelore/sources.json",
        "app.py",
    ]
    main = team.tip("main")
    first.write({CONFIG: '[sync]\nexclude = ["private/"]\n'})
    first.commit({name: f"{name}\n" for name in (*shared, *private)})
    first.git("tag", "-am", "Private", "v1")
    first.git("config", "push.followTags", "true")
    assert first.report("sync", "now")["sent"] == sorted(shared)
    assert second.report("sync", "now")["brought"] == sorted(shared)
    assert team.remote.git("diff", "--name-only", main, EXCHANGE).split() == sorted(shared)
    refs = team.remote.git("for-each-ref", "--format=%(refname:short)").split()
    assert refs == ["main", EXCHANGE] and team.tip("main") == main


def test_a_turn_commits_knowledge_alone_and_runs_no_hook(team, first, second):
    for hook in ("pre-commit", "commit-msg", "post-commit", "pre-push", "reference-transaction"):
        first.script(f".git/hooks/{hook}", "touch hooked; exit 1")
    names = [f"docs/wiki/{name}.md" for name in ("a", "b [skip ci]", "c", "d")]
    first.write(dict.fromkeys(names, "Text.\n") | {".claude/settings.json": "{}"}).turn()
    assert first.changes() == ["?? .claude/settings.json"]
    subject = first.git("log", "-1", "--format=%s")
    assert subject == "Update knowledge: a.md, b (skip ci).md, c.md and 1 more"
    before = second.git("rev-parse", "HEAD")
    second.sync()
    assert second.git("log", "-1", "--format=%P") == before and second.changes() == []
    assert "[skip ci]" in team.remote.git("log", "-1", "--format=%s", EXCHANGE)
    assert "[skip ci]" not in first.git("log") + second.git("log")


def test_knowledge_waits_for_the_code_that_it_describes(team, first):
    first.write({"staged.py": "staged = 1\n"}).git("add", "staged.py")
    first.write({"app.py": "changed = 1\n", NOTE: "One.\n"}).turn()
    first.write({OTHER: "Two.\n"}).turn()
    assert first.changes() == [" M app.py", "A  staged.py", f"?? {NOTE}", f"?? {OTHER}"]
    assert team.remote.git("show", "--format=", "--name-only", EXCHANGE) == OTHER
    tip = team.tip()
    first.git("rm", "-qf", "staged.py")
    first.write({"app.py": ""}).turn()
    assert first.changes() == [] and team.tip() == tip


def test_committed_knowledge_is_pushed_with_its_author_and_date(team, first):
    first.write({NOTE: "One.\n"}).git("add", "-A")
    first.git("commit", "-qm", "Add", "--author=author <a@example.invalid>", "--date=1700000000")
    first.append(NOTE, "Two.\n").turn()
    authors = team.remote.git("log", "--format=%an %at", f"main..{EXCHANGE}").splitlines()
    assert authors[0].startswith("first ") and authors[1:] == ["author 1700000000"]


def test_an_amendment_and_a_commit_made_before_a_rebase_are_pushed(team, first):
    first.write({NOTE: "One.\nTwo.\n"}).turn()
    team.on_main({"app.py": "moved = 1\n"})
    first.write({NOTE: "One.\n"}).git("commit", "-qa", "--amend", "-m", "Shorten")
    first.commit({GUIDE: None})
    first.git("pull", "-q", "--rebase", "origin", "main")
    first.sync()
    assert team.shared(NOTE) == first.read(NOTE) == "One.\n" and not team.shared(GUIDE)


def test_a_commit_on_another_branch_is_pushed_and_an_abandoned_one_is_not(team, first):
    first.turn()
    first.commit({OTHER: "Given up.\n"})
    first.git("reset", "-q", "--hard", "HEAD^")
    first.commit({NOTE: "One.\n"})
    first.git("switch", "-q", "main")
    first.turn()
    assert team.shared(NOTE) and "Given up" not in team.everything()
    assert '"branch":"work-first"' in team.remote.git("log", "-1", EXCHANGE)


def test_decisions_are_shared_without_a_notice_and_never_named_by_id(team, first, second):
    third = team.join("third", branch=False)
    decisions = {f".truelore/decisions/{n * 12}.rejected.json": "{}\n" for n in "abc"}
    for member in (second, third):
        member.sync()
    first.write(decisions).sync()
    assert (second.sync(), third.sync()) == ("", "") and all(map(second.has, decisions))
    first.write({NOTE: "One.\n", ".truelore/decisions/dddddddddddd.accepted.json": "{}\n"}).sync()
    subject = first.git("log", "-1", "--format=%s")
    assert subject == f"Update knowledge: {NOTE.rpartition('/')[2]}, 1 review decision"
    for notices in (second.sync(), third.sync()):
        assert f'1 file, from "first": "{NOTE}".' in notices
    for action in ("status", "now"):
        shown = third.run("sync", action).out
        assert f"next branch: {NOTE}" in shown and "next branch: 4 review decisions" in shown


def test_a_clash_shows_only_the_lines_that_clash(first, second):
    first.edit(GUIDE, "Top", "Upper").append(GUIDE, "- Three\n").sync()
    second.edit(GUIDE, "Top", "Highest").sync()
    (item,) = second.report("review", "show", "--all")["items"]
    assert "-Upper line." in item["description"] and "+Highest line." in item["description"]
    assert "Three" not in item["description"] and "+- Three" in item["diff"]


def test_a_closed_trunk_sends_snapshots_and_takes_nothing(team, first):
    second = team.join("second", branch=False)
    first.write({NOTE: "One.\n"}).sync()
    head = second.git("rev-parse", "HEAD")
    notices = second.edit(GUIDE, "Top", "New top").sync()
    assert f'from "first": "{NOTE}"' in notices and f"git show origin/{EXCHANGE}:FILE" in notices
    assert second.git("show", f"origin/{EXCHANGE}:{NOTE}") == "One."
    assert second.edit(GUIDE, "New top", "Newer top").sync() == ""
    assert "Newer top" in team.shared(GUIDE) and second.status()["waiting"] == [NOTE]
    assert second.changes() == [f" M {GUIDE}"] and second.git("rev-parse", "HEAD") == head
    second.git("switch", "-qc", "opened")
    assert NOTE in second.request() and second.read(NOTE) == "One.\n"


@pytest.mark.parametrize(
    ("files", "authors", "is_closed"),
    [
        ({}, 1, False),
        ({}, 2, True),
        ({".github/workflows/ci.yml": ""}, 1, True),
        ({"Dockerfile": "", CONFIG: '[sync]\ntrunk = "open"\n'}, 2, False),
        ({CONFIG: '[sync]\ntrunk = "closed"\n'}, 1, True),
    ],
)
def test_when_the_trunk_is_closed(repo, files, authors, is_closed):
    repo.commit(files)
    if authors > 1:
        repo.git("commit", "-qm", "More", "--allow-empty", "--author=b <b@example.invalid>")
    assert repo.report("sync", "status")["trunk_closed"] == is_closed


def test_an_open_trunk_is_a_branch_like_any_other(tmp_path, team):
    team = Team(tmp_path / "alone", {GUIDE: GUIDE_TEXT})
    first, main = team.join("first", branch=False), team.tip("main")
    first.write({NOTE: "One.\n"}).turn()
    assert first.changes() == [] and team.shared(NOTE) and team.tip("main") == main


def test_each_branch_catches_up_and_a_switch_deletes_nothing(team, first, second):
    first.write({NOTE: "One.\n"}).sync()
    second.write({OTHER: "Two.\n"}).sync()
    tip = team.tip()
    second.git("switch", "-qc", "next", "main")
    notices = second.sync()
    assert f'from "first": "{NOTE}"; from you, from another branch: "{OTHER}"' in notices
    assert second.has(NOTE) and second.has(OTHER) and team.tip() == tip and second.sync() == ""


@pytest.mark.parametrize("clearing", [("stash",), ("reset", "--hard")])
def test_a_stash_or_reset_is_not_an_undo(team, first, clearing):
    first.write({"app.py": "unfinished"}).edit(GUIDE, "Top", "New top").turn()
    first.git(*clearing)
    first.turn()
    first.edit(GUIDE, "Bottom", "New bottom").sync()
    assert first.read(GUIDE) == team.shared(GUIDE) and first.read(GUIDE).count("New") == 2


def test_discarding_a_file_keeps_the_teammates_text_in_it(team, first, second):
    second.edit(GUIDE, "Bottom", "New bottom").sync()
    first.write({"app.py": "unfinished"}).edit(GUIDE, "Top", "New top").sync()
    first.git("checkout", GUIDE)
    first.edit(GUIDE, "Middle", "New middle").sync()
    assert "New bottom" in team.shared(GUIDE) and "New middle" in team.shared(GUIDE)


def test_any_name_and_any_bytes_arrive(first, second):
    names = ["a b", "ü 備份", "*?[x]", ":(top)", "-n", 'q"\\', "line\nbreak", os.fsdecode(b"\xe9")]
    contents = [b"", b"\0\xff\x89PNG", b"a\r\nb\r\n", "é\n".encode("utf-16"), b"no end", b"\xe9\n"]
    files = {f"docs/wiki/{n}.md": contents[i % len(contents)] for i, n in enumerate(names)}
    first.write(files).script("01-TOOLS/run", "touch ran")
    assert first.run("sync", "now").code == 0
    assert 'read before running: "01-TOOLS/run"' in second.sync()
    assert {name: (second.path / name).read_bytes() for name in files} == files
    assert os.access(second.path / "01-TOOLS/run", os.X_OK) and not second.has("ran")
    assert first.changes() == second.changes() == []


def test_gits_own_line_ending_conversion_is_kept(team, first):
    second = team.join("second", "-c", "core.autocrlf=true")
    first.edit(GUIDE, "Top", "New top").sync()
    second.edit(GUIDE, "Bottom", "New bottom").sync()
    assert second.read(GUIDE) == team.shared(GUIDE).replace("\n", "\r\n")
    assert second.read(GUIDE).count("New") == 2 and second.changes() == []


def test_an_edit_follows_a_rename_whichever_is_pushed_first(first, second):
    os.rename(first.path / GUIDE, first.path / NOTE)
    second.edit(GUIDE, "Top", "New top")
    settle(first, second)
    os.rename(first.append(NOTE, "- New item\n").path / NOTE, first.path / OTHER)
    second.edit(NOTE, "Bottom", "New bottom")
    settle(second, first)
    for member in (first, second):
        assert os.listdir(member.path / "docs/wiki") == ["other.md"]
        assert member.read(OTHER).count("New") == 3


def test_a_folder_may_take_a_files_name(first, second):
    first.write({"docs/wiki/topic": "File.\n"})
    settle(first, second)
    first.write({"docs/wiki/topic": None, "docs/wiki/topic/a.md": "Inside.\n"}).sync()
    second.sync()
    assert second.read("docs/wiki/topic/a.md") == "Inside.\n" and second.changes() == []
    first.write({"docs/wiki/both": "File.\n"}).sync()
    second.write({"docs/wiki/both/a.md": "Inside.\n"}).sync()
    assert second.held()["docs/wiki/both/a.md"] == "name" and second.has("docs/wiki/both/a.md")


def test_the_first_prompt_announces_it_and_hooks_carry_it_all(team, first, second):
    Agent(first.write({NOTE: "One.\n"}), "claude").stop()
    reply = json.dumps(Agent(second, "claude").ask("hello"))
    assert reply.count("Sync is on") == reply.count(NOTE) == 2  # To the person and the model.
    assert EXCHANGE in reply and "truelore sync off" in reply
    assert "Sync" not in json.dumps(Agent(second, "claude").ask("hello"))


def test_nothing_is_pushed_without_consent(team):
    first = team.join("first", consents=False).write({NOTE: "One.\n"})
    assert first.turn() + first.request() == "" and first.status()["reason"] == "not-set-up"
    assert first.run("sync", "now").code == 2
    notices = first.run("sync", "on").out
    assert str(team.remote.path) in notices and EXCHANGE in notices and "docs/wiki/" in notices
    assert first.report("sync", "off")["reason"] == "opted-out" and first.sync() == ""
    first.run("sync", "on")
    first.write({CONFIG: "[sync]\nenabled = false\n"})
    assert first.sync() == "" and first.status()["reason"] == "project-off"
    assert not team.tip() and first.changes()[-1] == f"?? {NOTE}"


@pytest.mark.parametrize("setting", ['paths = ["app.py"]', 'branch = "release"'])
def test_wider_settings_wait_for_consent(team, first, setting):
    first.commit({CONFIG: f"[sync]\n{setting}\n", "app.py": "private = 1\n", NOTE: "One.\n"})
    assert "agree with `truelore sync on`" in first.sync() and first.sync() == ""
    assert first.status()["reason"] == "needs-consent"
    assert team.remote.git("for-each-ref", "--format=%(refname:short)") == "main"
    first.run("sync", "on")
    assert len(first.report("sync", "now")["sent"]) == 1


@pytest.mark.parametrize(
    "setting",
    ['paths = ["../x"]', 'paths = ["."]', 'branch = "a b"', 'branch = "main"', "trunk = 1"],
)
def test_bad_settings_are_named(repo, setting):
    repo.write({CONFIG: f"[sync]\n{setting}\n"}).git("remote", "add", "origin", repo.path)
    result = repo.run("sync", "on")
    assert result.code == 2 and (CONFIG in result.err or "[sync]" in result.err)
    assert not GitDir(str(repo.path)).is_on


def test_status_says_why_sync_is_not_running(folder, repo):
    assert folder.report("sync")["reason"] == "not-a-repository"
    repo.commit({f"inner/{CONFIG}": ""})
    assert repo.report("sync")["reason"] == "no-origin"
    assert Folder(repo.path / "inner").report("sync")["reason"] == "not-at-root"
    repo.git("remote", "add", "origin", "https://user:" + "word@git.example.invalid/a.git")
    assert "https://git.example.invalid/a.git" in repo.report("sync", "on")["consent"]
    assert "is on, but there is nothing to share yet" in repo.run("sync", "status").out


def test_sync_pauses_while_git_is_busy_and_in_the_cloud(team, first, monkeypatch):
    first.git("worktree", "add", "-q", "-b", "other", "../linked")
    linked = type(first)(team.path / "linked").write({NOTE: "One.\n"})

    def is_paused():
        return linked.turn() + linked.request() == "" and linked.status()["reason"] == "paused"

    for name in ("rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"):
        marker = first.path / ".git/worktrees/linked" / name
        marker.touch()
        assert is_paused()
        marker.unlink()
    with monkeypatch.context() as cloud:
        cloud.setenv("CLAUDE_CODE_REMOTE", "true")
        assert is_paused()
    linked.git("switch", "-q", "--detach")
    assert is_paused() and not team.tip()
    linked.git("switch", "-q", "other")
    linked.turn()
    assert team.shared(NOTE) and NOTE in first.request() and first.read(NOTE) == "One.\n"


def test_an_idle_hook_starts_one_git_process_at_most(team, first, second, processes):
    second.write({OTHER: "Two.\n"}).sync()
    first.write({"app.py": "unfinished", NOTE: "One.\n"}).sync()
    first.turn()
    assert processes(first.request) == 0 and processes(first.turn) == 1
    first.append(NOTE, "Two.\n").turn()
    assert team.shared(NOTE) == "One.\nTwo.\n" and processes(first.request) == 0


def test_processes_do_not_grow_with_the_files(first, second, processes):
    counts = []
    for size in (1, 3, 120):
        first.write({f"docs/wiki/{size}/{number}.md": f"{number}\n" for number in range(size)})
        counts.append((processes(first.turn), processes(second.sync)))
    assert counts[1] == counts[2] and second.has("docs/wiki/120/119.md")


def test_a_fetch_is_made_at_most_once_a_minute(team, first, second):
    second.request()
    first.write({NOTE: "One.\n"}).turn()
    assert second.request() == ""
    for name in ("tried", "fetched"):
        path = GitDir(str(second.path)).file(name)
        os.utime(path, (os.path.getmtime(path) - 61,) * 2)
    assert NOTE in second.request()


def test_pulse_and_sync_make_no_commit_that_only_moves_a_time(team, first, second):
    team.on_main({CONFIG: '[pulse]\nfolders = ["docs/wiki"]\n'})
    heads = []
    for member in (first, second):
        member.git("pull", "-q", "origin", "main")
    for _ in range(3):
        for member in (first, second):
            member.run("pulse", "--force")
            assert member.report("sync", "now")["held"] == member.changes() == []
        heads.append((team.tip(), *(each.git("rev-parse", "HEAD") for each in (first, second))))
    assert heads[0] == heads[2] and team.shared("docs/wiki/INDEX.md")


def test_syncs_commits_are_not_finished_work(first):
    from truelore.capture.compound import commits
    from truelore.project.project import Project

    first.commit({"app.py": "fixed = 1\n"}, "Fix the export")
    first.write({NOTE: "One.\n"}).turn()
    with Project(str(first.path)) as project:
        work = commits.gather(project, None, None, False)
    assert [commit.text.strip() for commit in work.commits] == ["Fix the export"]
    assert work.paths == ["app.py"]


def test_nothing_is_committed_on_a_branch_with_no_common_history(team, first, second):
    first.write({NOTE: "One.\n"}).sync()
    second.git("switch", "-q", "--orphan", "pages")
    second.commit({"index.html": ""})
    assert second.sync() == "" and second.git("ls-files") == "index.html"
    assert "no history in common" in second.status()["explanation"]
    second.git("switch", "-q", "work-second")
    second.sync()
    assert second.has(NOTE) and team.shared(GUIDE) == GUIDE_TEXT


def test_editors_own_files_stay_at_home(first):
    names = ".a.md.swp .a.md.swo a.md~ #a.md# .#a.md ~$a.docx .~lock.a.odt# a.md.bak a.md.orig 4913"
    first.write({f"docs/wiki/{name}": "Draft.\n" for name in (*names.split(), "a.md", "a.swift")})
    assert first.report("sync", "now")["sent"] == ["docs/wiki/a.md", "docs/wiki/a.swift"]


@pytest.mark.parametrize("rules", [("--cone", "01-TOOLS"), ("--no-cone", "/*", "!/docs/")])
def test_a_sparse_clone_gets_only_its_part_and_no_notice_of_the_rest(team, first, second, rules):
    second.sync()
    second.git("update-index", "--refresh")  # Git keeps a copied file, whose stat data is stale.
    second.git("sparse-checkout", "set", *rules)
    assert not second.has("docs")
    first.append(GUIDE, "- Three\n").write({NOTE: "One.\n", "01-TOOLS/a.md": "A.\n"}).sync()
    report = second.report("sync", "now")
    assert report["brought"] == ["01-TOOLS/a.md"] and "docs/wiki" not in str(report["notices"])
    assert not second.has("docs") and "- Three" in team.shared(GUIDE)


def test_a_subject_is_short_whatever_the_names(team, first):
    first.write({f"docs/wiki/{letter * 80}.md": "Text.\n" for letter in "abcd"}).turn()
    for subject in (each.git("log", "-1", "--format=%s", "--all") for each in (first, team.remote)):
        assert len(subject) <= 72 and "more" in subject


def test_sync_now_says_when_all_is_shared_already(first):
    assert "Sent 1 file" in first.write({NOTE: "One.\n"}).run("sync", "now").out
    first.append(NOTE, "Two.\n").turn()
    assert "already shared" in first.run("sync", "now").out


def test_the_rsc_harness_can_switch_it_off(team, first, monkeypatch):
    first.sync()
    first.write({".rsc/.no-knowledge-sync": "", NOTE: "One.\n"}).sync()
    assert first.status()["reason"] == "opted-out"
    monkeypatch.setenv("RSC_REMOTE_AGENT", "1")
    first.write({".rsc/.no-knowledge-sync": None}).sync()
    assert first.status()["reason"] == "paused" and not team.tip()
    monkeypatch.delenv("RSC_REMOTE_AGENT")
    first.turn()
    assert team.shared(NOTE)
