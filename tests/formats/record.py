"""Store one of every format in a new folder beside this file: record.py NAME URL PG_DUMP

The URL is an empty PostgreSQL database's, and the program dumps it.
Run this when a format's version is raised. The folders that are here already are never changed.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))
from folders import Folder, Repository
from handbooks import LAUNCH, REFUNDS
from lessons import CODE, DONE, EXPORTS, FIX, QUEUE, note

TOP = "{top}"  # It stands for the folder that holds the project, the home folder and the remote.


def use(top):
    """Leave every kind of state behind, in `top`."""
    repo = Repository.create(top / "project")
    config = 'version = 1\n\n[pulse]\nfolders = ["docs/ops"]\n'
    repo.commit(CODE | {"AGENTS.md": "See [the plan](gone.md).\n", ".truelore/config.toml": config})
    repo.commit({"docs/ops/logs.md": "# Logs\n\nAccess logs are kept for 30 days.\n"})
    repo.commit({"notes/a.md": note(EXPORTS, QUEUE, DONE), "docs/wiki/a.md": "One.\n"})
    repo.write({"handbook/refunds.md": REFUNDS, "handbook/launch.md": f"{LAUNCH}\n"})
    repo.commit({path: text + "value = 1\n" for path, text in CODE.items()}, FIX)
    repo.run("compound")
    repo.run("check", "--write-baseline")
    first, second, _ = (each["id"] for each in repo.distill()["proposals"])
    for command in (
        f"review accept {first}",
        f"review reject {second}",
        "pulse --opt-in docs/ops",
        "pulse --force --rules-only",
        "source add handbook --owner finance",
        "refresh --keywords",
        "retract handbook/launch.md --yes",
        "refresh --keywords",
        f"releases --export {top}/release.export",
        "token create reader --access finance",
        "init --yes --host claude",
    ):
        assert (result := repo.run(*command.split())).code < 2, result
    prompt = json.dumps({"prompt": "how long are access logs kept?", "session_id": "s"})
    repo.spawn("hook", "claude", "request", stdin=subprocess.PIPE).communicate(prompt)
    repo.commit(message="Keep the knowledge")
    repo.git("clone", "-q", "--bare", ".", "../remote.git")
    repo.git("remote", "add", "origin", "../remote.git")
    repo.git("fetch", "-q")
    repo.git("switch", "-qc", "work")
    repo.report("sync", "on")
    repo.write({"docs/wiki/a.md": "One.\nTwo.\n"}).report("sync", "now")
    (top / "remote.git").rename(top / "away")
    repo.write({"docs/wiki/b.md": "Queued.\n"}).run("sync", "now")
    (top / "away").rename(top / "remote.git")
    return repo


def store(repo, top, target):
    """The work tree goes into a bundle. Git would not track a folder named `.git`."""
    repo.git("bundle", "create", "-q", target.path / "project.bundle", "--all")
    Repository(top / "remote.git").git(
        "bundle", "create", "-q", target.path / "remote.bundle", "--all"
    )
    places = {"private": "project/.git/truelore", "candidates": "project/.ema/candidates"}
    for name, place in (places | {"personal": "home/.local/state/truelore"}).items():
        for path in (top / place).rglob("*"):
            if path.is_file() and path.suffix in (".json", ".jsonl", ".db"):
                data = path.read_bytes()
                assert path.suffix != ".db" or bytes(top) not in data, path
                data = data.replace(bytes(top), TOP.encode())
                target.write({f"{name}/{path.relative_to(top / place)}": data})
    target.write({"release.export": (top / "release.export").read_bytes()})


def dump_database(repo, target, url, program):
    repo.git("remote", "set-url", "origin", "https://example.invalid/shop.git")
    os.environ["TRUELORE_DATABASE_URL"] = url
    repo.report("database", "import")
    options = ("--schema=truelore_default", "--inserts", "--no-owner", "--no-privileges")
    lines = subprocess.check_output([program, *options, url], text=True).splitlines()
    statements = (line for line in lines if line and not line.startswith(("--", "\\")))
    target.write({"database.sql": "\n".join(statements) + "\n"})


def main(name, url, pg_dump):
    (target := Path(__file__).with_name(name)).mkdir()
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder).resolve()
        home = Folder(top / "home").write(
            {
                ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n"
                "[init]\ndefaultBranch = main\n",
                "bin/truelore": "#!/bin/sh\n",
            }
        )
        (home.path / "bin/truelore").chmod(0o755)
        path = f"{home.path}/bin:{os.environ['PATH']}"
        os.environ.clear()
        os.environ.update(
            HOME=str(home.path), PATH=path, TRUELORE_OFFLINE="1", TRUELORE_FOREGROUND="1"
        )
        repo, kept = use(top), Folder(target.resolve())
        store(repo, top, kept)
        dump_database(repo, kept, url, pg_dump)


if __name__ == "__main__":
    main(*sys.argv[1:])
