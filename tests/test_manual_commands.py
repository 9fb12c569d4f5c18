"""Each truelore command that the manual shows is run, in the example shop."""

import re
import shutil
import subprocess

import databases
import pytest
from folders import ROOT, Folder, Repository
from handbooks import KEYS, REFUNDS
from lessons import EXPORTS, note

BLOCK = re.compile(r"```sh\n(.*?)```", re.DOTALL)
COMMAND = re.compile(r"(?m)^(?:echo .* \| )?truelore .*")
PAGES = {
    page.name: commands
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if (commands := COMMAND.findall("".join(BLOCK.findall(page.read_text()))))
}
WIKI = "docs/wiki/deploy.md"
STEPS = "# Deploying\n\n" + "".join(
    f"Step {n} of a deploy is logged for audits.\n" for n in range(20)
)


def open_shop(top):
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
    """A server is given a free port, and is stopped once it has printed its address."""
    is_server = re.match(r"truelore (?:ui|serve)\b", command)
    command = command.partition(" #")[0] + " --port 0" * bool(is_server)
    script = f"{'exec ' * bool(is_server)}{command}".replace(
        "truelore ", f"{ROOT}/bin/truelore ", 1
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen(script, shell=True, cwd=shop.path, text=True, **pipes)
    address = process.stdout.readline() if is_server else ""
    if address:
        process.terminate()
    out, err = process.communicate("y\ny\n")
    assert process.returncode in (0, 1) and "error:" not in err, f"{command}\n{out}{err}"
    assert address or out or err or ">" in command, command


@pytest.mark.parametrize("page", PAGES)
def test_each_command_runs(page, tmp_path, monkeypatch):
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    (top := tmp_path / "world").mkdir()
    shop, ids = open_shop(top)
    commands = [re.sub(r"\w+", lambda word: ids.get(word[0], word[0]), c) for c in PAGES[page]]
    if page == "postgres.md":
        if not databases.SERVER:
            pytest.skip("bin/test-postgres runs it")
        with databases.new_database(monkeypatch):
            for command in commands:
                run(command, shop)
        return
    shutil.copytree(top, tmp_path / "copy", symlinks=True)
    for command in commands:  # Many are alternatives, so each starts from the same shop.
        run(command, shop)
        shutil.rmtree(top)
        shutil.copytree(tmp_path / "copy", top, symlinks=True)
