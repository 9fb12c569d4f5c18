"""`init` and `uninstall`, on real files."""

import io
import json
import os
import re
import subprocess
import tomllib

import pytest
from agents import HOSTS
from folders import ROOT, Repository

from truelore.core.errors import DocumentError
from truelore.install import assets
from truelore.review import patches

pytestmark = pytest.mark.usefixtures("bare_path")

ALL = [f"--host={name}" for name in HOSTS]
CLAUDE, SKILL = ".claude/settings.json", ".claude/skills/truelore-pulse/SKILL.md"
THEIRS = {"hooks": [{"type": "command", "command": "make lint"}]}
SETTINGS = json.dumps({"model": "é", "hooks": {"Stop": [THEIRS]}}, indent="\t", ensure_ascii=False)


def tree(*folders):
    """Return every file's bytes and every folder, less git's and truelore's private ones."""
    private = {".git", "state", "cache"}
    return {
        path: path.read_bytes() if path.is_file() else None
        for folder in folders
        for path in folder.path.rglob("*")
        if private.isdisjoint(path.relative_to(folder.path).parts) and path.name != ".local"
    }


def commands(text):
    found = re.findall(r'"(?:command|bash)": ("(?:[^"\\]|\\.)*")', text)
    return [json.loads(each) for each in found if "truelore" in each]


@pytest.fixture
def shared(repo, tmp_path):
    remote = Repository(tmp_path / "remote.git")
    remote.git("init", "-q", "--bare")
    repo.commit({"docs/wiki/a.md": "Staging is called heron.\n"})
    repo.git("remote", "add", "origin", remote.path)
    return remote


def test_hosts_are_found_in_the_project_at_home_and_on_the_path(repo, home, bare_path):
    assert repo.report("init", "--dry-run")["hosts"] == []
    assert "--host NAME" in repo.run("init", "--yes").out
    repo.write({"CLAUDE.md": "Rules.\n"})
    home.write({".codex/config.toml": ""})
    (bare_path / "opencode").symlink_to(bare_path / "sh")
    assert repo.report("init", "--dry-run")["hosts"] == ["claude", "codex", "opencode"]


def test_the_hooks_long_commands_are_explained_once(repo, home):
    first, again = (repo.run("init", "--yes", "--host=claude").out for _ in range(2))
    assert "only runs `truelore hook`" in first and "only runs" not in again


def test_a_dry_run_shows_every_change_and_makes_none(repo, home):
    before = repo.snapshot(), home.snapshot()
    shown, planned = repo.run("init", "--dry-run", *ALL), repo.report("init", "--dry-run", *ALL)
    assert (repo.snapshot(), home.snapshot()) == before
    assert repo.report("init", "--yes", *ALL)["changes"] == planned["changes"]
    assert all(name in shown.out for name in repo.files())
    assert "Codex: trust this folder, then open /hooks" in shown.out


@pytest.mark.parametrize(("typed", "code"), [("n\n", 0), ("", 2)])
def test_nothing_changes_without_agreement(repo, home, monkeypatch, typed, code):
    before = tree(repo, home)
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    result = repo.run("init", *ALL)
    assert (result.code, tree(repo, home)) == (code, before)
    assert f"create {CLAUDE}" in result.out


def test_it_is_safe_to_repeat_and_to_undo(repo, home):
    repo.commit({"AGENTS.md": "Rules.\n", ".cursor/hooks.json": '{"version": 1}'})
    (repo.path / ".gemini").mkdir()
    home.write({".codex/config.toml": "model = 'm'  # Mine", ".claude.json": '{"mcpServers":{}}'})
    before = tree(repo, home)
    repo.report("init", "--yes", *ALL)
    installed = repo.snapshot(), home.snapshot()
    assert repo.report("init", "--yes", *ALL)["changes"] == []
    assert (repo.snapshot(), home.snapshot()) == installed
    assert "CLAUDE.md" not in repo.files()
    assert not any(str(ROOT) in text or str(home.path) in text for text in repo.files().values())
    assert tomllib.loads(home.read(".codex/config.toml"))["mcp_servers"]["truelore"]["args"]
    assert repo.report("uninstall", "--dry-run")["changes"]
    assert (repo.snapshot(), home.snapshot()) == installed
    repo.report("uninstall", "--yes")
    assert tree(repo, home) == before
    assert repo.report("uninstall", "--yes")["changes"] == []


def test_hosts_added_one_by_one_leave_no_folder_behind(repo, home):
    before = tree(repo, home)
    for host in ALL:
        repo.report("init", "--yes", host)
    repo.report("uninstall", "--yes")
    assert tree(repo, home) == before


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_keep_their_encoding_and_line_endings(repo, codec):
    data = f"// Ours.\n{SETTINGS}\n".replace("\n", "\r\n").encode(codec)
    repo.write({CLAUDE: data}).report("init", "--yes", "--host", "claude")
    text = (repo.path / CLAUDE).read_bytes().decode(codec)
    assert text.count("\n") == text.count("\r\n")
    assert json.loads(text.removeprefix("// Ours."))["hooks"]["Stop"][0] == THEIRS
    assert len(commands(text)) == 6
    repo.report("uninstall", "--yes")
    assert (repo.path / CLAUDE).read_bytes() == data


def test_later_edits_and_knowledge_are_kept(repo):
    repo.write({CLAUDE: SETTINGS}).report("init", "--yes", "--host", "claude")
    kept = {SKILL: "Be brief.\n" + repo.read(SKILL), "docs/solutions/a.md": "A lesson.\n"}
    repo.write(kept | {CLAUDE: repo.read(CLAUDE).replace("make lint", "make all")})
    assert repo.report("init", "--yes", "--host", "claude")["changes"] == []
    assert f"{SKILL} was edited by hand" in repo.run("uninstall", "--yes").err
    assert repo.files() == kept | {CLAUDE: SETTINGS.replace("make lint", "make all")}


def test_an_untouched_skill_is_upgraded(repo, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(assets, "_NOTE", "(an earlier release)")
        repo.report("init", "--yes", "--host", "claude")
    assert len(repo.report("init", "--yes", "--host", "claude")["changes"]) == 4
    assert "earlier release" not in repo.read(SKILL)


def test_a_teammate_can_uninstall_with_no_record(repo, tmp_path, monkeypatch):
    repo.commit({CLAUDE: SETTINGS, ".codex/config.toml": "[[hooks.Stop]]\nhooks = []\n"})
    before = repo.files()
    repo.report("init", "--yes", *ALL)
    assert ".codex/hooks.json" not in repo.files()  # Codex would warn of hooks in two files.
    repo.commit()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "second-state"))
    second = repo.clone(tmp_path / "second", "-c", "core.autocrlf=true")
    assert second.report("init", "--dry-run", *ALL)["changes"] == []
    second.report("uninstall", "--yes")
    assert second.files() == {name: text.replace("\n", "\r\n") for name, text in before.items()}


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_hooks_are_silent_without_truelore_and_find_it_off_the_path(repo, home, tmp_path, shell):
    report = repo.report("init", "--yes", *ALL)
    assert (home.path / ".local/bin/truelore").resolve() == ROOT / "bin/truelore"
    assert any("Add ~/.local/bin to your PATH" in step for step in report["steps"])
    found = commands("".join(repo.files().values()))
    assert len(found) == 25
    script = ["-c", "\n".join(f"{command}\necho $?" for command in found)]
    teammate = os.environ | {"HOME": str(tmp_path)}
    done = subprocess.run([shell, *script], env=teammate, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("0\n" * 25, "")
    probe = re.sub(r"hook \w+ \w+", "--version", found[0])
    assert subprocess.check_output([shell, "-c", probe], text=True).startswith("truelore ")


def test_check_finds_nothing_wrong_in_what_init_wrote(repo):
    repo.report("init", "--yes", *ALL)
    repo.commit()
    assert repo.report("check")["findings"] == []


def test_no_link_is_made_when_truelore_is_on_the_path(repo, home, bare_path):
    (bare_path / "truelore").symlink_to(ROOT / "bin/truelore")
    repo.report("init", "--yes", "--host", "gemini")
    assert not (home.path / ".local/bin").exists()
    server = json.loads(home.read(".gemini/settings.json"))["mcpServers"]["truelore"]
    assert server["command"] == str(bare_path / "truelore")
    (bare_path / "truelore").unlink()
    repo.report("init", "--yes", "--host", "gemini")
    assert str(bare_path) not in home.read(".gemini/settings.json")


def test_the_server_stays_while_another_project_uses_it(repo, home, tmp_path):
    before, other = tree(home), Repository.create(tmp_path / "other")
    for project in (repo, other):
        project.report("init", "--yes", "--host", "claude")
    assert str(other.path) in repo.report("uninstall", "--yes")["notes"][0]
    assert "truelore" in json.loads(home.read(".claude.json"))["mcpServers"]
    other.report("uninstall", "--yes")
    assert tree(home) == before


def test_what_the_user_added_by_hand_is_theirs(repo, home):
    hook = {"hooks": [{"type": "command", "command": "make; truelore hook claude turn"}]}
    repo.write({CLAUDE: json.dumps({"hooks": {"Stop": [hook]}})})
    home.write({".claude.json": '{"mcpServers": {"truelore": {"command": "mine"}}}'})
    before = tree(repo, home)
    repo.report("init", "--yes", "--host", "claude")
    assert repo.read(CLAUDE).count("hook claude turn") == 1
    assert "written by hand" in repo.run("uninstall", "--yes").err
    assert tree(repo, home) == before


def test_the_preview_shows_no_key_from_the_users_settings(repo, home):
    key = "sk-" + "a1" * 12
    home.write({".claude.json": json.dumps({"primaryApiKey": key})})
    assert key not in repo.run("init", "--dry-run", "--host", "claude").out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a": 1\n"b": 2}', "line 3 is not valid JSON"),
        ('{"hooks": []}', "`hooks` must be an object"),
        ('{"hooks": {"Stop": null}}', "`hooks.Stop` must be a list"),
        ("[]", "the whole file must be an object"),
    ],
)
def test_a_bad_file_is_named_and_stops_only_its_own_host(repo, text, cause):
    result = repo.write({CLAUDE: text}).run("init", "--yes", "--host=claude", "--host=gemini")
    assert (result.code, repo.read(CLAUDE)) == (2, text)
    assert f"{CLAUDE}: {cause}" in result.err
    assert "hook gemini" in repo.read(".gemini/settings.json")
    assert repo.run("uninstall", "--yes").code == 0
    assert repo.files() == {CLAUDE: text}


def test_links_inside_the_project_are_followed_and_others_refused(repo, tmp_path):
    (repo.path / ".agents/skills").mkdir(parents=True)
    (repo.path / ".claude").mkdir()
    (repo.path / ".claude/skills").symlink_to("../.agents/skills")
    (tmp_path / "outside").mkdir()
    (repo.path / ".gemini").symlink_to(tmp_path / "outside")
    before = tree(repo)
    result = repo.run("init", "--yes", *ALL)
    assert (result.code, list((tmp_path / "outside").iterdir())) == (2, [])
    assert result.out.count("truelore-pulse/SKILL.md") == 1
    repo.report("uninstall", "--yes")
    assert tree(repo) == before


def test_a_run_that_fails_halfway_can_be_undone(repo, home, monkeypatch):
    before, write = tree(repo.write({CLAUDE: "{ }"}), home), patches.write

    def fill_up(root, patch):
        if patch.name > ".codex":
            raise DocumentError(patch.name, "cannot write it (No space left on device)")
        write(root, patch)

    with monkeypatch.context() as full:
        full.setattr(patches, "write", fill_up)
        assert repo.report("init", "--yes", *ALL, code=2)["errors"]
    repo.report("uninstall", "--yes")
    assert tree(repo, home) == before


def test_runs_at_once_add_each_hook_once(repo):
    runs = [repo.spawn("init", "--yes", "--host", "claude") for _ in range(3)]
    assert [(run.communicate()[1], run.returncode) for run in runs] == [("", 0)] * 3
    assert len(commands(repo.read(CLAUDE))) == 6


def test_a_damaged_record_is_reported_and_kept(repo):
    result = repo.write({".git/truelore/setup.json": "{"}).run("init", "--yes", *ALL)
    assert (result.code, repo.read(".git/truelore/setup.json"), repo.files()) == (2, "{", {})
    assert "setup.json: it is not valid JSON" in result.err


def test_sync_is_offered_on_and_says_what_goes_where(repo, shared, monkeypatch):
    assert "not set up" in repo.report("init", "--dry-run", "--host=claude")["sync"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n\n"))
    out = repo.run("init", "--host=claude").out
    assert all(part in out for part in ("docs/wiki", str(shared.path), "Sync is on."))
    assert shared.git("for-each-ref") == ""
    out = repo.run("uninstall", "--yes").out
    assert "switch sync off" in out and "Would" not in out
    assert "not set up" in repo.report("init", "--dry-run")["sync"]


def test_sync_once_declined_stays_off(repo, shared):
    repo.report("init", "--yes", "--no-sync", "--host=claude")
    assert "you switched it off" in repo.report("init", "--yes")["sync"]


def test_uninstall_ends_a_scheduled_refresh(repo):
    assert repo.run("refresh", "--schedule", "github").code == 0
    assert "remove .github/" in repo.run("uninstall", "--dry-run").out
    assert repo.files() != {}
    repo.report("uninstall", "--yes")
    assert repo.files() == {}
