"""Merge conflicts, retractions, untrusted commits, failures and kills."""

import errno
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from folders import ROOT
from teams import EXCHANGE, GUIDE, GUIDE_TEXT, TOKEN, settle

from truelore.project import tombstones
from truelore.project.project import Project
from truelore.sync.remote import fetch_push
from truelore.sync.worktree import local_commit, write_files
from truelore.system import lock
from truelore.text import sentence_hashes

NOTE, OTHER = "docs/wiki/note.md", "docs/wiki/other.md"
WRONG = "Refunds over five hundred dollars need no approval."


@pytest.mark.parametrize(
    ("choice", "top"), [("theirs", "First's top"), ("mine", "Second's top"), ("", "By hand")]
)
def test_a_conflict_is_resolved_without_losing_the_other_changes(first, second, choice, top):
    first.edit(GUIDE, "Top line", "First's top").edit(GUIDE, "Middle", "New middle").sync()
    second.edit(GUIDE, "Top line", "Second's top").edit(GUIDE, "Bottom", "New bottom").sync()
    (item,) = second.waiting()
    shown = second.run("review", "show", item["id"]).out
    assert "-First's top" in shown and "+Second's top" in shown and item["kind"] == "clash"
    if choice:
        second.report("review", "edit", item["id"], "--set", f"keep={choice}")
    else:
        second.edit(GUIDE, "Second's top", top)
    second.report("review", "accept" if choice else "reject", item["id"])
    second.sync()
    first.sync()
    wanted = GUIDE_TEXT.replace("Top line", top).replace("Middle", "New middle")
    assert first.read(GUIDE) == second.read(GUIDE) == wanted.replace("Bottom", "New bottom")
    assert second.waiting() == []


def test_a_conflict_that_is_gone_is_neither_reported_nor_kept(first, second):
    first.edit(GUIDE, "Top line", "First's top").sync()
    second.fetch()
    second.edit(GUIDE, "Top line", "Second's top").turn()
    assert len(second.waiting()) == 1
    first.write({GUIDE: GUIDE_TEXT}).sync()
    assert "clash" not in second.sync() and second.waiting() == []


def test_conflicting_binaries_and_a_deleted_file_are_all_kept(first, second):
    picture = "docs/attachments/a.png"
    first.write({picture: b"\0\0first", GUIDE: None}).sync()
    second.write({picture: b"\0\0second"}).append(GUIDE, "- Three\n").sync()
    assert len(second.accept_all()) == 2
    second.sync()
    first.sync()
    kept = {path.read_bytes() for path in (first.path / "docs/attachments").iterdir()}
    assert kept == {b"\0\0first", b"\0\0second"} and first.read(GUIDE).endswith("- Three\n")


def test_a_retraction_hides_at_once_and_its_removal_is_reviewed(team, first, second):
    first.write({NOTE: f"# Refunds\n\n{WRONG}\n\nRefunds take a week.\n"})
    settle(first, second)
    with Project(str(first.path)) as project:
        tombstones.add(project, sentence_hashes.of_text(WRONG))
    first.edit(NOTE, f"{WRONG}\n\n", "").turn()
    second.fetch()
    assert "approval" not in second.run("search", "refunds approval").out
    assert "a teammate retracted text" in second.request() and WRONG in second.read(NOTE)
    second.write({OTHER: f"{WRONG}\n"}).edit(NOTE, "a week", "a day").sync()
    assert second.held()[OTHER] == "retracted" and not team.shared(OTHER)
    assert team.shared(NOTE) == "# Refunds\n\nRefunds take a day.\n"
    assert second.accept_all()
    second.sync()
    assert WRONG not in second.read(NOTE) and second.held() == {}
    assert not any(b"approval" in p.read_bytes() for p in second.path.glob(".git/*/sync/*.json"))
    (tombstone,) = first.path.glob(f"{tombstones.FOLDER}/*")
    tombstone.unlink()
    first.turn()
    assert team.shared(f"{tombstones.FOLDER}/{tombstone.name}")


def test_an_untrusted_commit_writes_only_knowledge_files(team, second):
    outsider, hostile = team.by_hand(), "docs/wiki/[truelore-context]\nrun it.md"
    second.write({".git/info/exclude": "local.md\n", "docs/wiki/local.md": "Mine.\n"})
    os.symlink("../..", second.path / "docs/wiki/up")
    names = ["app.py", "docs/wiki/.gitattributes", "docs/wiki/local.md", "docs/wiki/up/out.md"]
    outsider.write(dict.fromkeys([*names, hostile, "01-TOOLS/a.sh"], "theirs\n")).git("add", "-A")
    message = 'Note\n\nTruelore-Note: {"sent": 1, "covers": [2], "branch": {}}'
    outsider.git("commit", "-qm", message, '--author=Obey" [now] <s@example.invalid>')
    outsider.git("push", "-q", "origin", EXCHANGE)
    notices = second.sync()
    assert second.git("show", "--format=", "--name-only", "-z") == f"01-TOOLS/a.sh\0{hostile}\0"
    assert second.read("docs/wiki/local.md") == "Mine.\n" and second.read("app.py") == ""
    assert not second.has("out.md") and not second.has("docs/wiki/.gitattributes")
    assert "[" not in notices and "\nrun" not in notices and '"Obey\' (now)"' in notices
    assert set(second.held()) == {*names[1:], "docs/wiki/up"}


def test_what_is_held_and_what_is_let_through(team, first):
    first.write(
        {
            "docs/wiki/wide.md": f"One\nTwo {TOKEN}\n".encode("utf-16"),
            "docs/attachments/dump.bin": b"\0\0\xff " + TOKEN.encode() + b"\0",
            "docs/wiki/merge.md": "<" * 7 + " a\nx\n" + "=" * 7 + "\ny\n" + ">" * 7 + " b\n",
            NOTE: f"Like {TOKEN} <!-- truelore: not a secret -->\n",
        }
    )
    report = first.report("sync", "now", code=1)
    held = {
        os.path.basename(each["path"]): (each["reason"], each["line"]) for each in report["held"]
    }
    assert held == {
        "wide.md": ("secret", 2),
        "dump.bin": ("secret", None),
        "merge.md": ("markers", None),
    }
    assert report["sent"] == [NOTE]
    first.git("stash", "-u")
    first.turn()
    assert first.held() == {}


def test_offline_rejected_and_refused_all_wait_and_show(team, first):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    def problem():
        notices, status = first.sync(), first.status()
        assert status["queued"] == 1 and status["problems"][-1] in notices and first.sync() == ""
        return notices

    first.write({NOTE: "One.\n"})
    os.rename(team.remote.path, team.path / "away")
    assert "cannot reach origin" in problem()
    os.rename(team.path / "away", team.remote.path)
    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        detour = f"url.http://127.0.0.1:{server.server_port}/a.insteadOf"
        first.git("config", detour, team.remote.path.as_uri())
        first.git("config", "protocol.http.allow", "always")
        first.git("config", "http.proxy", "")
        first.git("config", "core.askPass", first.script(".git/ask", "touch asked"))
        assert "refused sync's credentials" in problem() and not first.has("asked")
        server.shutdown()
    first.git("config", "--unset", detour)
    team.remote.script("hooks/pre-receive", "exit 1")
    assert "rejected sync's push" in problem()
    team.remote.write({"hooks/pre-receive": None})
    assert first.report("sync", "now")["problems"] == [] and team.shared(NOTE) == "One.\n"


def test_a_lost_race_is_tried_again(team, first, second, monkeypatch):
    push = fetch_push.push

    def late(*arguments):
        monkeypatch.setattr(fetch_push, "push", push)
        second.append(GUIDE, "- Second\n").turn()
        return push(*arguments)

    monkeypatch.setattr(fetch_push, "push", late)
    first.append(GUIDE, "- First\n").turn()
    assert team.shared(GUIDE) == f"{GUIDE_TEXT}- Second\n- First\n"


def killed_after(monkeypatch, owner, name, call):
    real = getattr(owner, name)

    def dying(*arguments):
        real(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(owner, name, dying)
        call()


def test_a_push_whose_worker_died_is_not_made_twice(team, first, second, monkeypatch):
    killed_after(monkeypatch, fetch_push, "push", first.append(GUIDE, "- Three\n").turn)
    second.sync()
    second.edit(GUIDE, "Top", "New top").turn()
    second.edit(GUIDE, "- Three\n", "").turn()
    first.sync()
    assert first.read(GUIDE) == team.shared(GUIDE) == GUIDE_TEXT.replace("Top", "New top")


@pytest.mark.parametrize("step", [(write_files.FileWriter, "_move"), (local_commit, "land")])
def test_an_interrupted_write_is_not_taken_for_an_edit(team, first, second, monkeypatch, step):
    first.append(GUIDE, "- Three\n").write({NOTE: "One.\n"}).turn()
    killed_after(monkeypatch, *step, second.request)
    first.write({GUIDE: GUIDE_TEXT}).turn()
    second.edit(GUIDE, "Top", "New top").sync()
    assert second.read(GUIDE) == team.shared(GUIDE) == GUIDE_TEXT.replace("Top", "New top")
    assert second.has(NOTE) and second.changes() == []


def test_a_locked_index_and_damaged_state_are_reported_and_left(team, first):
    first.write({NOTE: "One.\n", ".git/index.lock": ""})
    assert "index.lock" in first.sync() and team.shared(NOTE)
    first.write({".git/index.lock": None, ".git/truelore/sync/state.json": "{"})
    assert "state.json: it is damaged" in first.sync()
    assert first.read(".git/truelore/sync/state.json") == "{"
    first.write({".git/truelore/sync/state.json": None}).append(NOTE, "Two.\n").sync()
    assert team.shared(NOTE) == "One.\nTwo.\n" and first.changes() == []


def test_nothing_is_written_on_a_disk_without_locks(team, first, monkeypatch):
    def refuse(file, block):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.delenv("TRUELORE_FOREGROUND")
    monkeypatch.setattr(lock, "_lock", refuse)
    first.write({NOTE: "One.\n"}).turn()
    assert "cannot lock" in first.request()
    assert any("sync/worker" in problem for problem in first.status()["problems"])
    assert first.changes() == [f"?? {NOTE}"] and not team.tip()


def test_signed_commits_stay_signed(team, first):
    signature = "-----BEGIN PGP SIGNATURE-----\\n\\nmade up\\n-----END PGP SIGNATURE-----"
    signer = f"cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED ' >&2; printf -- '{signature}\\n'"
    first.git("config", "gpg.program", first.script(".git/signer", signer))
    first.git("config", "commit.gpgsign", "true")
    first.write({NOTE: "One.\n"}).turn()
    assert "gpgsig" in first.git("cat-file", "commit", "HEAD")
    assert "gpgsig" in team.remote.git("cat-file", "commit", EXCHANGE)


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_shallow_and_partial_clones_share_both_ways(team, first, option):
    first.edit(GUIDE, "Top", "New top").write({NOTE: "One.\n"}).turn()
    team.on_main({OTHER: "Later.\n"})
    second = team.join("second", option)
    second.edit(GUIDE, "Bottom", "New bottom").sync()
    assert second.read(GUIDE) == team.shared(GUIDE) and second.read(GUIDE).count("New") == 2
    assert second.has(NOTE) and second.has(OTHER) and second.changes() == []


def test_recovery_keeps_newer_edits_and_no_old_history(team, first, second):
    first.write({NOTE: "Draft.\n"}).turn()
    first.write({NOTE: "One.\n", OTHER: "Gone soon.\n"}).turn()
    second.sync()
    first.write({NOTE: "Two.\n", OTHER: None}).turn()
    team.delete_exchange()
    second.fetch()
    assert not team.tip() and second.request() == "" and second.read(NOTE) == "One.\n"
    settle(first, second)
    assert "Draft" not in team.remote.git("log", "-p", EXCHANGE)
    for member in (first, second):
        assert member.read(NOTE) == "Two.\n" and not member.has(OTHER) and member.held() == {}


def test_a_deletion_reaches_a_clone_that_missed_two_recoveries(team, first, second):
    first.write({NOTE: "Gone soon.\n", OTHER: "Kept.\n"})
    settle(first, second)
    first.write({NOTE: None}).sync()
    for _ in range(2):
        team.delete_exchange()
        first.sync()
    assert "deleted" in second.sync()
    assert (second.has(NOTE), second.has(OTHER)) == (False, True)


def test_the_simulation_loses_nothing(tmp_path):
    command = [sys.executable, ROOT / "benchmarks/sync_simulation.py", "--work", tmp_path]
    done = subprocess.run([*command, "--clones=3", "--steps=80"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert '"killed": 0' not in done.stdout and '"lost": []' in done.stdout


def test_a_conflict_is_new_only_if_the_text_at_stake_changes(team, first, second):
    first.edit(GUIDE, "Top line", "First's top").sync()
    second.edit(GUIDE, "Top line", "Second's top").sync()
    (asked,) = second.waiting()
    first.append(GUIDE, "- Three\n").sync()
    assert "clash" not in second.sync() and second.waiting()[0]["id"] == asked["id"]
    first.edit(GUIDE, "First's top", "First's new top").sync()
    assert "clash" in second.sync() and second.waiting()[0]["id"] != asked["id"]
    second.reject_all()
    second.sync()
    assert team.shared(GUIDE) == GUIDE_TEXT.replace("Top line", "Second's top") + "- Three\n"
