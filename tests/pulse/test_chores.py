"""A chore needs evidence, names its place and its command, and is gone once it is done."""

import json
import shlex

import manuals
import pytest
from lessons import EXPORTS, note
from vaults import KNOWLEDGE, POLICIES, policy

from truelore.pulse.chores import outdated

SEEDED = {"scripts/seed.py": "print('sample orders')\n", "run.py": "x = 1\n"}
HELP = 'HELP = "Wait for the slowest worker before closing the batch (default: {})"\n'


def chores(folder, *arguments):
    return folder.report("status", *arguments)["chores"]


def places(folder):
    return [(each["kind"], each["file"], each["line"]) for each in chores(folder)]


def do(folder, chore, *more):
    return folder.run(*shlex.split(chore["command"])[1:], *more)


def test_what_the_baseline_accepts_is_mentioned_and_fails_no_pulse(repo):
    repo._days -= 2000
    repo.commit(SEEDED | {"a.md": "Seed it with `scripts/seed.py`.\n"})
    repo.rename("scripts/seed.py", "tools/seed.py")
    assert "baseline" not in repo.run("status").out
    repo.run("check", "--write-baseline")
    pulse = repo.run("pulse")
    assert pulse.code == 0 and "truelore check --no-baseline" in pulse.out


def test_the_inbox_is_mentioned_behind_other_chores(repo):
    repo.commit({f"{n}.md": f"See [the page](missing-{n}.md).\n" for n in range(4)})
    assert "truelore review" not in repo.run("status").out
    repo.write({"notes/a.md": note(EXPORTS)}).distill()
    assert "`truelore review` has 1 proposal" in repo.run("status").out


def test_a_repositorys_policy_needs_only_its_trigger(repo):
    rule = "---\n{}\n---\n\n## Rule\n\nNever force it.\n"
    repo.commit({".claude/policies/push.md": rule.format("when: push")})
    pulse = repo.run("pulse")
    assert (pulse.code, chores(repo)) == (0, []) and "1 policy;" in pulse.out
    repo.commit({".claude/policies/push.md": rule.format("title: Pushing")})
    assert [each["evidence"] for each in chores(repo)] == ["missing fields: when"]


def test_age_alone_is_no_chore(repo):
    repo._days -= 2000
    repo.commit({"a.md": "# A\n\nOld, and true.\n"})
    repo.commit({"run.py": "x = 1\n"})
    printed = repo.run("pulse", "--caller", "startwork").out
    status = repo.report("status")
    assert (status["next"], status["history"][0]["stale"]) == ([], 1)
    for text in (printed, repo.run("status").out):
        assert text.startswith("Nothing needs doing.\n\nNot examined:\n")
        assert "truelore audit --since" in text and "truelore conflicts" in text


def test_broken_claims_come_by_cause_and_go_once_repaired(repo):
    files = {
        "a b.md": "Seed it with `scripts/seed.py`.\n\nThen run `scripts/seed.py` again.\n",
        "AGENTS.md": "# Rules\n\nStart `run.py` first.\n",
    }
    repo.commit(SEEDED | files)
    renaming = repo.rename("scripts/seed.py", "tools/seed.py")
    repo.commit({"run.py": None})
    pulse = repo.report("pulse", code=1)
    rule, rename = chores(repo)
    assert pulse["chores"] == [rule, rename] and "AGENTS.md:3" in repo.read(pulse["report"])
    assert (rule["start"], rule["command"]) == ("AGENTS.md:3", "truelore check AGENTS.md")
    assert (rename["count"], rename["commit"]) == (2, renaming)
    assert "tools/seed.py" in rename["evidence"]
    do(repo, rename)
    assert chores(repo) == [rule]
    repo.run("check", "--write-baseline")
    assert chores(repo) == []


def test_a_chores_line_allows_for_the_tags_just_written(repo):
    repo.commit({"docs/a.md": "# A\n\nSee [the plan](plan.md).\n"})
    repo.report("pulse", "--opt-in", "docs")
    (chore,) = repo.run("pulse", "--json").json["chores"]
    assert "plan.md" in repo.read("docs/a.md").split("\n")[chore["line"] - 1] and chore["line"] > 3


@pytest.mark.parametrize("name", manuals.HARMFUL)
def test_a_passage_that_a_commit_left_behind(repo, name):
    change, file, line = manuals.HARMFUL[name]
    repo.commit(manuals.PROJECT)
    commit = repo.commit(change, "Simplify")
    repo.commit({"shop/colours.py": "RED = 1\n"})
    (chore,) = chores(repo)
    assert (chore["file"], chore["line"], chore["commit"]) == (file, line, commit)
    assert "Simplify" in chore["evidence"]


def test_harmless_commits_leave_nothing_behind(repo):
    for change in manuals.HARMLESS.values():
        repo.git("switch", "-q", "--orphan", f"from-{repo._days}")
        repo.commit(manuals.PROJECT)
        repo.commit(change)
        assert chores(repo) == [], change


def test_a_copy_of_a_line_that_was_rewritten(repo):
    usage = "# Batches\n\n```\n--wait  Wait for the slowest worker before closing the batch"
    files = {"shop/cli.py": HELP.format("never"), "docs/cli.md": f"{usage} (default: never)\n```\n"}
    repo.commit(manuals.PROJECT | files)
    repo.commit({"shop/cli.py": HELP.format("always")})
    assert places(repo) == [("outdated", "docs/cli.md", 4)]
    repo.commit({"shop/moved.py": HELP.format("never")})
    assert places(repo) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('IMAGE = "registry/shop/worker/slim"', 'IMAGE = f"registry/shop/worker/{kind}"'),
        ("return bool(self.pattern.match(name))", "return bool(self.pattern.fullmatch(name))"),
        (
            "# Batches close right after the slowest worker",
            "# Batches close after the slowest worker",
        ),
        ('IMAGE = "registry/shop/worker:v1.2"', 'IMAGE = "registry/shop/worker:v1.3"'),
        (
            'IMAGE = "registry/shop/worker/slim"',
            'KIND = "slim"\nIMAGE = f"registry/shop/worker/{KIND}"',
        ),
    ],
)
def test_a_copy_that_still_holds(repo, before, after):
    files = {"shop/cli.py": f"{before}\n", "docs/cli.md": f"# Batches\n\n```\n{before}\n```\n"}
    repo.commit(manuals.PROJECT | files)
    repo.commit({"shop/cli.py": f"{after}\n"})
    assert repo.report("impact", "--since", "HEAD~1")["passages"][0]["score"] > 0.3
    assert chores(repo) == []


@pytest.mark.parametrize(("language", "count"), [("text", 1), ("python", 0)])
def test_a_sample_need_not_follow_the_code(repo, language, count):
    line = 'store = open_store("memory", name="batches")\n'
    sample = f"# Batches\n\n```{language}\n{line}```\n"
    repo.commit(manuals.PROJECT | {"shop/cli.py": line, "docs/cli.md": sample})
    repo.commit({"shop/cli.py": line.replace("memory", "disk")})
    assert len(chores(repo)) == count


@pytest.mark.parametrize(("elsewhere", "count"), [("x = 1\n", 1), ("retry = 1\n", 0)])
def test_a_word_that_other_code_has_is_not_lost(repo, elsewhere, count):
    code = "def send(parcel):\n    if parcel.is_late():\n        parcel.{}()\n"
    files = {"shop/post.py": code.format("retry"), "shop/other.py": elsewhere}
    repo.commit(manuals.PROJECT | files | {"docs/post.md": "# Post\n\nWe retry a late parcel.\n"})
    repo.commit({"shop/post.py": code.format("drop")})
    assert len(chores(repo)) == count


@pytest.fixture
def left_behind(repo):
    repo.commit(manuals.PROJECT)
    repo.commit(manuals.NO_REFRESH)
    return repo


CLIENT = manuals.PROJECT["docs/client.md"]
SETTLED = {
    "reworded": {"docs/client.md": CLIENT.replace("never see", "rarely see")},
    "deleted": {"docs/client.md": None},
    "verified": {"docs/client.md": f"---\nlast_verified: 2026-02-01\n---\n{CLIENT}"},
    "silenced": {"docs/client.md": CLIENT.replace("in\n\n", "in\n\n<!-- truelore-ignore -->\n\n")},
    "reverted": {"shop/client.py": manuals.CLIENT},
}


@pytest.mark.parametrize("how", SETTLED)
def test_it_is_gone_once_it_is_settled_and_back_if_that_is_undone(left_behind, how):
    assert len(chores(left_behind)) == 1
    assert chores(left_behind.write(SETTLED[how])) == []
    left_behind.git("restore", ".")
    assert len(chores(left_behind)) == 1


def test_an_edit_that_is_taken_back_was_none(left_behind):
    assert chores(left_behind.write(SETTLED["reworded"])) == []
    left_behind.git("restore", ".")
    assert len(chores(left_behind)) == 1


def test_an_edit_elsewhere_in_the_document_settles_nothing(left_behind):
    left_behind.commit({"docs/client.md": CLIENT.replace("client\n", "client\n\nRead on.\n", 1)})
    assert places(left_behind) == [("outdated", "docs/client.md", 7)]


def test_a_commit_that_edited_the_passage_too_is_no_evidence(repo):
    repo.commit(manuals.PROJECT)
    repo.commit(manuals.NO_REFRESH | SETTLED["reworded"])
    assert chores(repo) == []


@pytest.mark.parametrize("repairs", [(), (manuals.REPAIR,)])
def test_its_command_has_a_judge_settle_it(left_behind, tmp_path, repairs):
    (chore,) = chores(left_behind)
    task = json.loads(do(left_behind, chore, "--tasks", "-").out)
    answer = {"id": task["id"], "answer": manuals.answer(task["prompt"], *repairs)}
    (tmp_path / "answers").write_text(json.dumps(answer))
    assert do(left_behind, chore, "--answers", tmp_path / "answers").code == 0
    assert places(left_behind) == [("proposal", "docs/client.md", 5)] * len(repairs)


def test_only_recent_commits_are_read(left_behind):
    left_behind._days += outdated.MAX_DAYS
    left_behind.commit()
    assert chores(left_behind) == []


def test_commits_that_there_was_no_time_for_are_named_and_read_later(left_behind, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(outdated, "_MAX_SECONDS", 0)
        status = left_behind.report("status")
    assert status["chores"] == [] and any("lack of time" in s for s in status["not_examined"])
    assert len(chores(left_behind)) == 1


def test_a_restricted_document_gives_no_chore_to_others(left_behind):
    left_behind.report("source", "add", "docs", "--access", "staff")
    left_behind.write({"docs/a.md": "See [the plan](plan.md).\n"})
    assert (len(chores(left_behind)), len(chores(left_behind, "--access", "staff"))) == (0, 2)
    pulse = left_behind.run("pulse", "--access", "staff", "--json").json
    assert len(pulse["chores"]) == 2 and "docs/" not in left_behind.read(pulse["report"])


def test_conflicts_and_policies_are_chores_until_they_are_corrected(vault):
    vault.put({"a.md": "Logs are kept for 30 days.", "b.md": "Logs are kept for 90 days."}, 99)
    vault.write({f"{POLICIES}/p.md": policy("p", "Run `core/gone.sh`.", title=None)})
    kinds = ["conflict", "policy-reference", "policy-form"]
    assert [each["kind"] for each in vault.pulse("--dry-run")["chores"]] == kinds
    conflict, *others = found = vault.pulse()["chores"]
    assert [each["kind"] for each in found] == kinds and chores(vault, "--company", "acme") == found
    assert "30 days" in conflict["evidence"] and "90 days" in do(vault, conflict).out
    vault.put({"b.md": "Logs are kept for 30 days."})
    assert chores(vault, "--company", "acme") == others
    vault.write({f"{POLICIES}/p.md": policy("p")})
    assert chores(vault, "--company", "acme") == []


def test_the_chores_add_up_to_the_inbox_through_every_edit(repo):
    logs = "Logs are kept for {} days.".format
    repo.commit({"a.md": logs(30), "b.md": logs(30), "c.md": logs(90), "notes/a.md": note(EXPORTS)})
    repo.distill()
    repo.run("conflicts")
    assert "Contradictions" not in repo.run("status").out
    for edit, start in (
        ({"a.md": f"Hello.\n\n{logs(30)}"}, "a.md:3"),
        ({"a.md": logs(90)}, "b.md:1"),
        ({"a.md": logs(45), "b.md": None}, "a.md:1"),
        ({"a.md": logs(90)}, "notes/a.md:3"),
    ):
        found = chores(repo.write(edit))
        assert (found[0]["start"], sum(c["count"] for c in found)) == (start, len(repo.waiting()))


def test_a_vaults_dead_link_names_no_other_company(vault):
    vault.write({"companies/other/knowledge/merger.md": "See [it](gone.md).\n"})
    (chore,) = vault.put({"a.md": "See [the plan](merger.md).\n"}).pulse()["chores"]
    assert chore["file"] == f"{KNOWLEDGE}/a.md" and "other" not in json.dumps(chore)


def test_waiting_proposals_are_one_chore(repo):
    repo.commit({"notes/a.md": note(EXPORTS)})
    repo.distill()
    (chore,) = chores(repo)
    assert (chore["start"], chore["command"]) == ("notes/a.md:3", "truelore review")
    repo.report("review", "reject", "--all")
    assert chores(repo) == []


def test_a_check_that_cannot_run_is_no_clean_bill(repo):
    repo.commit({"a.md": "# A\n", ".truelore/baseline.json": "{"})
    assert any("baseline.json" in each for each in repo.report("status")["not_examined"])


def test_a_report_without_a_format_says_what_to_run(repo):
    result = repo.run("report")
    assert result.code == 2 and "--html > health.html" in result.err
