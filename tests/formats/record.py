"""Record a fixture of every stored format: record.py NUMBER URL PG_DUMP

It makes the folders version-NUMBER and claims-NUMBER beside this file. The URL is that of an empty
PostgreSQL database, and PG_DUMP is the program that dumps it.
Run this when a format's version is raised, and keep claims-NUMBER only if theirs was.
The folders that are here already are never changed.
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

from truelore.core.findings import Claim
from truelore.project.project import Project
from truelore.refresh import convert
from truelore.releases import factory
from truelore.releases.store import DocumentVersion, SourceItem

TOP = "{top}"  # It stands for the folder that holds the project, the home folder and the remote.

GUIDE = (
    "# Café\n\n## Seeding\n\nRun:\n\n- `cd db && make seed` [once][a]\n\n## Other\n\nNo claim.\n"
)
# Within each claim the values differ, so that a field that is read in another's place shows.
CLAIMS = [
    {
        "kind": "command",
        "text": "make seed",
        "name": "seed",
        "line": 7,
        "column": 13,
        "start": 38,
        "used_at": 39,
        "detail": "make",
        "folder": "db",
        "weak": True,
        "block": "`cd db && make seed` [once][a]",
        "at": 10,
        "lead": "Run:",
        "headings": "Café > Seeding",
    },
    {
        "kind": "link",
        "text": "手順.md#a",
        "name": "手順.md",
        "line": 12,
        "column": 6,
        "start": 90,
        "used_at": 49,
        "detail": "reference",
        "folder": "",
        "weak": False,
        "block": 'a "quote", a \\ and a \0',
        "at": 21,
        "lead": "\udcff",
        "headings": "Seeding",
    },
]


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


def release_claims(project):
    """Promote a release whose first passage has claims. `refresh` itself stores none."""
    origin = "book", "guide.md", "book/guide.md", "public", "place", "checksum", "markdown/1"
    content = convert.content_of(DocumentVersion(0, *origin, 1.0, 2.0, "", b"", ""), GUIDE)
    content.passages[0] = content.passages[0]._replace(claims=[Claim(**each) for each in CLAIMS])
    with factory.opened(project) as corpus:
        corpus.save([(SourceItem("book", "guide.md"), content)])
        details = {"inputs": "", "known": [], "folded": [], "disputed": []}
        corpus.switch(corpus.stage(corpus.versions()).number, None, {}, details)


def store_claims(folder, target, url, program):
    project = Project(folder.path)
    os.environ.update(TRUELORE_COMPANY="claims", TRUELORE_DATABASE_URL="")
    release_claims(project)
    target.write({"claims.db": Path(factory.embedded_path(project)).read_bytes()})
    os.environ["TRUELORE_DATABASE_URL"] = url
    release_claims(project)
    dump_schema("truelore_claims", target, url, program)


def store_database(repo, target, url, program):
    repo.git("remote", "set-url", "origin", "https://example.invalid/shop.git")
    os.environ["TRUELORE_DATABASE_URL"] = url
    repo.report("database", "import")
    dump_schema("truelore_default", target, url, program)


def dump_schema(schema, target, url, program):
    options = (f"--schema={schema}", "--inserts", "--no-owner", "--no-privileges")
    lines = subprocess.check_output([program, *options, url], text=True).splitlines()
    statements = (line for line in lines if line and not line.startswith(("--", "\\")))
    target.write({"database.sql": "\n".join(statements) + "\n"})


def new_folder(name):
    (path := Path(__file__).resolve().with_name(name)).mkdir()
    return Folder(path)


def main(number, url, pg_dump):
    target, claims = new_folder(f"version-{number}"), new_folder(f"claims-{number}")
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
        repo = use(top)
        store(repo, top, target)
        store_database(repo, target, url, pg_dump)
        store_claims(Folder(top / "claims"), claims, url, pg_dump)


if __name__ == "__main__":
    main(*sys.argv[1:])
