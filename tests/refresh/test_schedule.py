"""The daily run is set up through fake programs: no test touches a real crontab or unit."""

import os
import plistlib
import shutil
import subprocess
import sys

import pytest
import yaml
from folders import Folder

from truelore.core.errors import TrueloreError
from truelore.refresh.schedule import github_actions
from truelore.refresh.schedule.install import install

ANALYZE, ACTIONLINT = shutil.which("systemd-analyze"), shutil.which("actionlint")
CRONTAB = """
if [ "$1" = - ]; then /bin/cat > "$HOME/table"
elif [ -f "$HOME/table" ]; then /bin/cat "$HOME/table"
else echo "no crontab for you" >&2; exit 1; fi
"""
RECORD_CALL = 'echo "$@" >> "$HOME/calls"'


@pytest.fixture(autouse=True)
def provide(tmp_path, monkeypatch):
    """PATH holds only the programs that a test provides."""
    tools = Folder(tmp_path / "tools")
    monkeypatch.setenv("PATH", str(tools.path))

    def provide(name, script):
        tools.write({name: f"#!/bin/sh\n{script}\n"})
        (tools.path / name).chmod(0o755)
        return str(tools.path / name)

    return provide


@pytest.fixture
def root(tmp_path):
    return str(Folder(tmp_path / 'it\'s 100% "$HOME" #1').path)


def test_cron_runs_the_command_and_keeps_other_lines(root, home, provide, monkeypatch):
    provide("crontab", CRONTAB)
    monkeypatch.setattr(sys, "executable", provide("python", 'printf "%s\\n" "$@" > "$HOME/given"'))
    monkeypatch.setenv("TRUELORE_JUDGE_KEY", "private")
    others = b"# caf\xe9\n\n0 1 * * * backup\n"
    home.write({"table": others})
    for _ in range(2):
        assert "through cron" in install(root, "auto")
    line = (home.path / "table").read_bytes().removeprefix(others).decode()
    assert line.count("\n") == 1
    assert "private" not in line
    assert line.count("%") == line.count("\\%")
    subprocess.run(["/bin/sh", "-c", line.split(" ", 5)[5].replace("\\%", "%")], check=True)
    assert home.read("given").splitlines()[2:] == [
        "truelore",
        "-C",
        root,
        "refresh",
        "--unattended",
    ]
    assert "Removed" in install(root, "off")
    assert (home.path / "table").read_bytes() == others
    assert "No daily refresh" in install(root, "off")


def test_each_project_has_a_line_of_its_own(root, home, provide, tmp_path):
    provide("crontab", CRONTAB)
    install(root, "cron")
    first = home.read("table")
    install(str(tmp_path), "cron")
    assert home.read("table").count("\n") == 2
    install(str(tmp_path), "off")
    assert home.read("table") == first


def test_a_crontab_that_cannot_be_read_is_not_replaced(root, home, provide):
    provide("crontab", f'[ "$1" = -l ] && echo "Permission denied" >&2 && exit 1\n{CRONTAB}')
    with pytest.raises(TrueloreError, match="Permission denied"):
        install(root, "cron")
    assert not (home.path / "table").exists()


def test_systemd_takes_over_from_cron(root, home, provide):
    provide("crontab", CRONTAB)
    provide("systemctl", RECORD_CALL)
    install(root, "cron")
    install(root, "systemd")
    service, timer = sorted((home.path / ".config/systemd/user").iterdir())
    assert f"--user enable --now {timer.name}" in home.read("calls")
    assert 'it\'s 100%% \\"$$HOME\\" #1" "refresh"' in service.read_text()
    assert home.read("table") == ""
    if ANALYZE:
        done = subprocess.run([ANALYZE, "verify", service, timer], capture_output=True, text=True)
        assert (done.returncode, "truelore" in done.stderr) == (0, False), done.stderr
    install(root, "off")
    assert f"--user disable --now {timer.name}" in home.read("calls")
    assert not list(timer.parent.iterdir())


def test_a_rejected_unit_is_deleted(root, home, provide):
    provide("systemctl", "echo 'Failed to connect to bus' >&2; exit 1")
    with pytest.raises(TrueloreError, match="Failed to connect"):
        install(root, "systemd")
    assert not list(home.path.rglob("truelore-*"))
    with pytest.raises(TrueloreError, match="--schedule github"):
        install(root, "auto")


def test_launchd(root, home, provide):
    provide("launchctl", RECORD_CALL)
    install(root, "launchd")
    (path,) = (home.path / "Library/LaunchAgents").iterdir()
    assert plistlib.loads(path.read_bytes())["ProgramArguments"][-3:-1] == [root, "refresh"]
    assert f"load -w {path}" in home.read("calls")
    install(root, "off")
    assert not path.exists()


@pytest.mark.parametrize("how", ["cron", "systemd", "launchd", "github"])
def test_a_dry_run_shows_and_changes_nothing(root, home, how):
    before = home.snapshot()
    assert "--unattended" in install(root, how, dry_run=True)
    assert (home.snapshot(), os.listdir(root)) == (before, [])


def test_what_cannot_be_scheduled_says_why(root, monkeypatch):
    with pytest.raises(TrueloreError, match="control character"):
        install(f"{root}\n* * * * * other", "cron")
    with monkeypatch.context() as patch, pytest.raises(TrueloreError, match="schtasks /Create"):
        patch.setattr(sys, "platform", "win32")
        install(root, "auto")


def test_the_workflow_imports_refreshes_and_exports(root, home, provide):
    project = Folder(root)
    install(root, "github")
    install(root, "github")
    steps = yaml.safe_load(project.read(github_actions.PATH))["jobs"]["refresh"]["steps"]
    installing, refreshing = (step["run"] for step in steps if "run" in step)
    provide("truelore", RECORD_CALL)
    provide("python", RECORD_CALL)
    home.write({"release.truelore": ""})
    variables = os.environ | {"RUNNER_TEMP": str(home.path), "PACKAGE": "truelore"}
    codes = [
        subprocess.call(["/bin/sh", "-ec", each], env=variables)
        for each in (installing, refreshing)
    ]
    assert codes == [1, 0]  # By its bare name, pip would fetch someone else's package.
    assert [call.split()[:2] for call in home.read("calls").splitlines()] == [
        ["source", "approve"],
        ["refresh", "--import"],
        ["refresh", "--unattended"],
        ["releases", "--export"],
    ]
    if ACTIONLINT:
        subprocess.run([ACTIONLINT, project.path / github_actions.PATH], check=True)
    install(root, "off")
    assert project.files() == {}


def test_an_edited_workflow_is_left_alone(root):
    project = Folder(root)
    install(root, "github")
    edited = {github_actions.PATH: project.read(github_actions.PATH).replace("23 5", "0 6")}
    project.write(edited)
    with pytest.raises(TrueloreError, match="has been edited"):
        install(root, "github")
    assert "left alone" in install(root, "off")
    assert project.files() == edited
