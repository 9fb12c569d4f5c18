"""Each truelore command that the manual shows is run, in the example shop."""

import re
import shlex
import shutil
import subprocess

import databases
import fork_server
import pytest
from folders import ROOT, Folder, Repository, Result
from handbooks import KEYS, REFUNDS
from lessons import EXPORTS, note

BLOCK = re.compile(r"```sh\n(.*?)```", re.DOTALL)
COMMAND = re.compile(r"(?m)^(?:echo .* \| )?truelore .*")
PAGES = {
    page.name: commands
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if (commands := COMMAND.findall("".join(BLOCK.findall(page.read_text()))))
}
ANSWERS = "y\ny\n"
WIKI = "docs/wiki/deploy.md"
STEPS = "# Deploying\n\n" + "".join(
    f"Step {n} of a deploy is logged for audits.\n" for n in range(20)
)


def build_shop(top):
    """Return the shop with something for every command to do, and the ids that the manual uses."""
    subprocess.run([ROOT / "examples/make-shop", top / "shop"], check=True)
    shop, handbook = Repository(top / "shop"), Folder(top / "handbook")
    documents = {"docs/refunds.md": "Refunds are paid within 14 days.\n", WIKI: STEPS}
    documents |= {"docs/support.md": "Refunds are paid within 30 days.\n", "docs/keys.md": KEYS * 6}
    shop.commit(documents | {"notes/monday.md": note(EXPORTS)})
    shop.git("tag", "v1.4", "HEAD~1")
    shop.git("clone", "-q", "--bare", ".", "../remote.git")
    shop.git("remote", "add", "origin", "../remote.git")
    shop.git("fetch", "-q")
    other = Repository(top / "remote.git").clone(top / "other")
    for clone in (other, shop):
        clone.git("switch", "-qc", "work")
        clone.report("sync", "on")
        clone.write({WIKI: STEPS.replace("Deploying", f"Deploying by {clone.path.name}")})
    for clone in (other, shop):
        clone.run("sync", "now")
    shop.report("source", "add", handbook.path)
    for text in (REFUNDS, REFUNDS + "\nThe Pro plan costs nothing in its first month.\n"):
        handbook.write({"pricing.md": text})
        shop.report("refresh")
    shop.distill("--yes")
    shop.write({"docs/ops/logs.md": "# Logs\n\nThey are kept.\n"}).run(
        "pulse", "--opt-in", "docs/ops"
    )
    shop.run("pulse", "--force")
    ids = {item["kind"]: item["id"] for item in shop.report("review", "list", "--all")["items"]}
    return shop, {"3f9c2ab41d07": ids["entry"], "3f9c": ids["conflict"], "ID": ids["clash"]}


def run(command, shop):
    command = command.partition(" #")[0]
    if re.match(r"truelore (?:ui|serve)\b", command):
        result = run_in_shell(f"exec {command} --port 0", shop, is_server=True)
    elif re.search(r"[|<>$;&*~]", command):
        result = run_in_shell(command, shop)
    else:
        (result,) = fork_server.run(fork_server.Job(shop.path, shlex.split(command)[1:], ANSWERS))
    assert result.code in (0, 1) and "error:" not in result.err, (command, result)
    assert result.out or result.err or ">" in command, command


def run_in_shell(command, shop, is_server=False):
    """A server is stopped once it has printed its address."""
    script = command.replace("truelore ", f"{ROOT}/bin/truelore ", 1)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen(script, shell=True, cwd=shop.path, text=True, **pipes)
    address = process.stdout.readline() if is_server else ""
    if address:
        process.terminate()
    out, err = process.communicate(ANSWERS)
    return Result(process.returncode, address + out, err)


class SavedShop:
    """The shop and its home folder, built once. Both hold absolute paths, so they never move."""

    def __init__(self, folder):
        self.top, self._copy = folder / "live", folder / "copy"
        self.repository = self.ids = None

    def restore(self, home):
        if self.repository:
            shutil.rmtree(self.top)
            shutil.copytree(self._copy, self.top, symlinks=True)
        else:
            shutil.rmtree(self.top, ignore_errors=True)  # Left by a build that failed.
            shutil.copytree(home.path, self.top / "home")
            self.repository, self.ids = build_shop(self.top)
            shutil.copytree(self.top, self._copy, symlinks=True)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return SavedShop(tmp_path_factory.mktemp("shop"))


@pytest.mark.parametrize("page", PAGES)
def test_each_command_runs(page, saved, home, monkeypatch):
    if page == "postgres.md" and not databases.SERVER:
        pytest.skip("bin/test-postgres runs it")
    monkeypatch.setenv("HOME", str(saved.top / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(saved.top / "home/cache"))
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    saved.restore(home)
    commands = [re.sub(r"\w+", lambda m: saved.ids.get(m[0], m[0]), each) for each in PAGES[page]]
    if page == "postgres.md":
        with databases.new_database(monkeypatch):
            for command in commands:
                run(command, saved.repository)
        return
    for number, command in enumerate(commands):
        if number:  # Many are alternatives, so each starts from the same shop.
            saved.restore(home)
        run(command, saved.repository)
