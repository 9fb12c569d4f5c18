"""One run a day, for one company, always with a report."""

import itertools
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import time
from datetime import date

import pytest
from vaults import HEALTH, KNOWLEDGE, POLICIES, REPORT, TAGGED, of_kind, policy

from truelore.pulse.edits import plan

KEYS = """timestamp company caller repo_type index_refreshed docs_tagged stale_flagged
    company_info_age_days contradictions policies_validated policies_invalid policies_stale_refs
    policy_conflicts policies_orphaned""".split()
QUICK_PULSE = ("pulse", "--company", "acme", "--caller", "startwork")
FORK = multiprocessing.get_context("fork")  # Much cheaper than starting Python anew.


def test_the_report_and_the_health_line(vault):
    vault.put(
        {"a.md": "# A\n\nText.\n", "company-info.md": "The Pro plan costs $20 a month.\n"},
        days_old=100,
    )
    inputs = {
        "company_slug": "acme",
        "caller": "plan",
        "doc_scout_gaps": ["No <b>runbook"],
        "search_results_summary": "a.md",
    }
    vault.write({"in.json": json.dumps(inputs)})
    result = vault.report(
        "pulse", "--input", "in.json", "--fact", "The Pro plan costs $30 a month.", code=1
    )
    (line,) = vault.health()
    assert list(line) == KEYS
    assert [line[key] for key in KEYS[1:9]] == ["acme", "plan", "company-vault", True, 1, 1, 100, 1]
    assert line.items() <= result.items()
    report = vault.read(REPORT)
    assert "company-info.md: stale (100d old)" in report and "- No \\<b>runbook" in report
    assert '"The Pro plan costs $30 a month." (newer)' in report
    vault.pulse()
    assert "runbook" in vault.read(REPORT)
    assert vault.get("company-info.md") == "The Pro plan costs $20 a month.\n"
    assert (
        vault.run("pulse", "--company", "acme").out
        == "Pulse already ran for acme today. Skipping.\n"
    )


@pytest.mark.parametrize(
    "deleted",
    [
        [REPORT],
        [REPORT, HEALTH],
        [REPORT, "workspace/reports/knowledge-pulse/.state/acme.claim.json"],  # As once written.
    ],
)
def test_the_day_stays_claimed_without_its_report(vault, deleted):
    vault.put({"a.md": "# A\n"}).report(*QUICK_PULSE)
    before = vault.write(dict.fromkeys(deleted)).put({"b.md": "# B\n"}).snapshot()
    assert vault.report(*QUICK_PULSE)["skipped"] and vault.snapshot() == before
    said = vault.run(*QUICK_PULSE).out
    assert said.startswith("Pulse already ran for acme today.") and "--force" in said
    assert vault.pulse()["docs_tagged"] == 1


def test_yesterdays_claim_does_not_count(vault):
    vault.put({"a.md": "# A\n"}).report(*QUICK_PULSE)
    for name in (HEALTH, "workspace/reports/knowledge-pulse/.state/acme.claim.json"):
        vault.write({name: vault.read(name).replace(str(date.today()), "2020-01-01")})
    assert not vault.write({REPORT: None}).report(*QUICK_PULSE)["skipped"]


def test_startwork_skips_the_slow_checks(vault):
    vault.put({"a.md": "Logs are kept for 30 days.", "b.md": "Logs are kept for 90 days."})
    assert vault.pulse("--caller", "startwork")["contradictions"] == 0
    assert "Skipped (startwork caller)" in vault.read(REPORT)
    assert vault.pulse("--caller", "brainstorm")["contradictions"] == 1


def test_the_collection_is_named_in_the_report(vault):
    vault.put({"a.md": "# A\n"}).pulse("--collection", "acme-notes")
    assert "Collection: acme-notes" in vault.read(REPORT)


def test_a_run_is_skipped_while_another_is_running(vault, monkeypatch):
    printed = []
    monkeypatch.setattr(
        plan.EditPlanner,
        "tag",
        lambda _: printed.append(vault.run("pulse", "--company", "acme").out),
    )
    vault.put({"a.md": "# A\n"}).pulse()
    assert printed == ["Pulse already running or ran for acme today. Skipping.\n"]


def test_boilerplate_and_templates_need_no_review(repo):
    template = "---\ntitle: {{title}}\n---\nText.\n"
    repo.commit({"CODE_OF_CONDUCT.md": "Be kind.\n", "templates/a.md": template, "a.md": "Old.\n"})
    assert [each["file"] for each in repo.report("pulse")["findings"]] == ["a.md"]


def test_twenty_simultaneous_runs_make_one_pulse(vault):
    vault.put({"a.md": "# A\n"})
    start, printed = FORK.Barrier(20), FORK.Queue()

    def run():
        start.wait(60)
        printed.put(vault.run(*QUICK_PULSE).out)

    processes = [FORK.Process(target=run) for _ in range(20)]
    for process in processes:
        process.start()
    outputs = [printed.get(timeout=60) for _ in processes]
    for process in processes:
        process.join()
    assert (sum("Skipping" in output for output in outputs), len(vault.health())) == (19, 1)


@pytest.mark.parametrize("writes", [1, 2, 4, 7, 9, 10, 11, 12, 13])
def test_a_killed_run_leaves_whole_files_and_does_not_block_the_day(vault, tmp_path, writes):
    vault.put({f"{name}.md": f"# {name}\n\nInvoices.\n" for name in "abcd"}, days_old=70)
    before, clean = vault.knowledge(), type(vault)(tmp_path / "clean")
    shutil.copytree(vault.path, clean.path, dirs_exist_ok=True)
    clean.pulse("--caller", "startwork")
    after = {
        vault.path / path.relative_to(clean.path): data for path, data in clean.knowledge().items()
    }
    count, replace = itertools.count(1), os.replace

    def replace_or_die(*paths):
        if next(count) == writes:
            os.kill(os.getpid(), signal.SIGKILL)
        replace(*paths)

    def run():
        os.replace = replace_or_die
        vault.run(*QUICK_PULSE)

    killed = FORK.Process(target=run)
    killed.start()
    killed.join()
    assert killed.exitcode == -signal.SIGKILL or writes > 9
    documents = {path: data for path, data in vault.knowledge().items() if path.suffix == ".md"}
    assert all(data in (before.get(path), after[path]) for path, data in documents.items())
    time.sleep(0.15)  # A temporary file younger than this may be another process's.
    vault.report(*QUICK_PULSE)
    assert (vault.knowledge(), len(vault.health())) == (after, 1)
    assert (vault.path / REPORT).exists()


def test_in_the_background(vault):
    vault.put({"a.md": "# A\n"})
    started = vault.spawn("pulse", "--company", "acme", "--gap", "A gap", "--background")
    assert started.communicate()[0] == "The pulse has started.\n"
    for _ in range(600):
        if (vault.path / REPORT).exists():
            break
        time.sleep(0.1)
    assert "A gap" in vault.read(REPORT)


def test_a_failed_step_is_reported_and_the_rest_go_on(vault, monkeypatch):
    monkeypatch.setattr(plan.EditPlanner, "tag", lambda _: 1 / 0)
    vault.put({"a.md": "# A\n", "bad.md": b"\0\1\0\0\2"}).write({HEALTH: '{"cut'})
    result = vault.pulse()
    assert (result["index_refreshed"], len(of_kind(result, "unreadable"))) == (True, 1)
    assert "tagging failed" in vault.read(REPORT)
    assert json.loads(vault.read(HEALTH).splitlines()[1])["company"] == "acme"


@pytest.mark.parametrize("link", [KNOWLEDGE, "companies/acme"])
def test_nothing_is_written_through_a_symlink(vault, tmp_path, link):
    vault.put({"a.md": "# A\n"})
    os.rename(vault.path / link, tmp_path / "moved")
    os.symlink(tmp_path / "moved", vault.path / link)
    assert vault.pulse()["repo_type"] == "symlink"
    assert [path.read_text() for path in (tmp_path / "moved").rglob("*.md")] == ["# A\n"]
    assert "migration violation" in vault.read(REPORT)


def test_one_company_only(vault):
    vault.put({"a.md": "Logs are kept for 30 days."})
    vault.write({"companies/other/knowledge/a.md": "Logs are kept for 90 days."})
    os.symlink(vault.path / "companies/other/knowledge", vault.path / KNOWLEDGE / "theirs")
    os.symlink(vault.path / "companies/other/knowledge/a.md", vault.path / KNOWLEDGE / "INDEX.md")
    assert vault.pulse()["changed"] == [f"{KNOWLEDGE}/a.md"]
    assert vault.report("conflicts")["conflicts"] == []
    for wrong in (
        ("--knowledge", "companies/other/knowledge"),
        ("--collection", "o"),
        ("--company", "../x"),
        ("--company", "nobody"),
    ):
        assert vault.run("pulse", "--company", "acme", *wrong).code == 2
    assert "acme, other" in vault.run("pulse").err


def test_no_git_command_runs(vault, tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q", vault.path], check=True)
    vault.put(
        {"a.md": "Logs are kept for 30 days.", "b.md": "Logs are kept for 90 days."}, days_old=99
    )
    vault.write({f"{POLICIES}/p.md": policy("p")})
    monkeypatch.setenv("PATH", str(tmp_path))
    result = vault.run("-C", vault.path / KNOWLEDGE, "pulse", "--json").json
    assert (result["failures"], result["company"], result["contradictions"]) == ([], "acme", 1)


def test_a_dry_run_shows_the_diff_and_writes_nothing(vault):
    before = vault.put({"a.md": "# A\n"}).snapshot()
    assert "+status: draft" in vault.run("pulse", "--company", "acme", "--dry-run").out
    assert vault.snapshot() == before


def test_undo_restores_all_and_keeps_later_edits(vault):
    before = vault.put({"a.md": "# A\r\n", "sub/b.md": TAGGED}, days_old=70).knowledge()
    vault.pulse()
    vault.report("pulse", "--company", "acme", "--undo")
    assert vault.knowledge() == before
    vault.pulse()
    vault.put({"a.md": vault.get("a.md") + "Mine."}).report("pulse", "--company", "acme", "--undo")
    assert vault.get("a.md") == "# A\r\nMine."


def test_status_gives_the_trend_and_three_tasks(vault):
    assert "no trend yet" in vault.run("status", "--company", "acme").out
    vault.put(
        {"a.md": "Logs are kept for 30 days.", "b.md": "Logs are kept for 90 days."}, days_old=99
    )
    vault.write({f"{POLICIES}/p.md": policy("p", "Run `core/gone.sh`.", title=None)})
    vault.write(
        {HEALTH: '{"timestamp": "2020-01-01T00:00:00", "company": "acme", "contradictions": 7}\n'}
    ).pulse()
    status = vault.report("status", "--company", "acme")
    assert [(run["contradictions"], run.get("stale")) for run in status["history"]] == [
        (7, None),
        (1, 2),
    ]
    assert [task["what"].split()[0] for task in status["next"]] == ["Settle", "Correct", "Fill"]
    now, past = vault.run("status", "--company", "acme").out.split("Past pulses")
    assert "Settle" in now and "2020-01-01" in past and "Over 90 days old" in past


def test_a_dry_opt_in_shows_what_the_pulse_would_then_change(repo):
    repo.commit({"docs/a.md": "# A\n\nInvoices.\n", "notes/b.md": "# B\n"})
    text = repo.run("pulse", "--opt-in", "docs", "--dry-run").out
    assert "+status: draft" in text and "would change 2 files (1 tagged" in text
    preview = repo.report("pulse", "--opt-in", "docs", "--dry-run")
    assert ".truelore/config.toml" in repo.run("pulse", "--opt-in", "docs").out
    assert preview["diff"] == repo.report("pulse", "--dry-run", "--rules-only")["diff"]
    assert preview["changed"] == repo.report("pulse", "--rules-only")["changed"]
