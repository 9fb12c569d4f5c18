"""A bare remote, and clones that share knowledge through it."""

import os
import shutil
import subprocess
import time

from folders import Repository

from truelore.sync import hooks
from truelore.sync.remote import worker
from truelore.sync.repo.git_dir import GitDir

EXCHANGE = "truelore/knowledge"
GUIDE = "docs/wiki/guide.md"
GUIDE_TEXT = "# Guide\n\nTop line.\n\nMiddle line.\n\nBottom line.\n\n- One\n- Two\n"
TOKEN = "ghp" + "_" + "a1B2c3D4" * 4 + "e5F6"
# Otherwise every commit, fetch and push starts one more git process.
NO_MAINTENANCE = "[maintenance]\nauto = false\n[receive]\nautogc = false\n"


class Member(Repository):
    def git(self, *arguments, check=True):
        done = subprocess.run(["git", "-C", self.path, *arguments], capture_output=True)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return os.fsdecode(done.stdout).strip("\n") if check else done.returncode

    def turn(self):
        return "\n".join(hooks.on_turn(str(self.path)))

    def fetch(self):
        worker.work(GitDir(str(self.path)))

    def request(self):
        return "\n".join(hooks.on_request(str(self.path), time.monotonic() + 60))

    def sync(self):
        """End a turn, fetch, and send a message. Return the notices."""
        self.turn()
        self.fetch()
        return self.request()

    def edit(self, name, old, new):
        assert old in self.read(name)
        return self.write({name: self.read(name).replace(old, new)})

    def append(self, name, text):
        return self.write({name: self.read(name) + text})

    def has(self, name):
        return os.path.lexists(self.path / name)

    def changes(self):
        return self.git("status", "--porcelain", "-uall").splitlines()

    def status(self):
        return self.report("sync", "status")

    def held(self):
        return {each["path"]: each["reason"] for each in self.status()["held"]}

    def asked(self):
        return [(each["kind"], each["path"]) for each in self.status()["questions"]]

    def reject_all(self):
        for item in self.waiting():
            self.report("review", "reject", item["id"])

    def script(self, name, text):
        self.write({name: f"#!/bin/sh\n{text}\n"})
        (self.path / name).chmod(0o755)
        return str(self.path / name)


class Team:
    def __init__(self, path, files=None, template=None):
        """With a `template`, copy that team's repositories instead of making new ones."""
        self.path, self._template = path, template
        if template:
            self.remote, self.maintainer = self.copy("remote.git"), self.copy("maintainer")
            return
        self.remote = Member(path / "remote.git")
        self.remote.git("init", "-q", "--bare", "--template=")
        self.remote.append("config", NO_MAINTENANCE)
        self.maintainer = Member(path / "maintainer")
        self.maintainer.git("init", "-q", "--template=")
        self.maintainer.append(".git/config", NO_MAINTENANCE)
        self.maintainer.git("remote", "add", "origin", self.remote.path.as_uri())
        self.on_main(
            files or {GUIDE: GUIDE_TEXT, "app.py": "", "Makefile": "all:\n", "Dockerfile": ""}
        )

    def copy(self, name):
        """Copy one of the template's repositories, and point it at this team's remote."""
        shutil.copytree(self._template.path / name, self.path / name)
        member = Member(self.path / name)
        for file in filter(member.has, (".git/config", ".git/truelore/sync/consent.json")):
            member.edit(file, self._template.path.as_uri(), self.path.as_uri())
        return member

    def join(self, name, *options, branch=True, consents=True):
        member, url = Member(self.path / name), self.remote.path.as_uri()
        self.remote.git("clone", "-q", "--template=", *options, url, member.path)
        user = f"[user]\nname = {name}\nemail = {name}@example.invalid\n"
        member.append(".git/config", user + NO_MAINTENANCE)
        if branch:
            member.git("switch", "-qc", f"work-{name}")
        if consents:
            assert member.run("sync", "on").code == 0
        return member

    def on_main(self, files):
        """Change the default branch as someone without sync would."""
        self.maintainer.commit(files)
        self.maintainer.git("push", "-q", "origin", "main")

    def merge(self, member, squash=False):
        """Merge a member's pull request, as a host does. It must have no conflict."""
        member.git("push", "-qf", "origin", "HEAD:refs/heads/pull")
        self.maintainer.git("fetch", "-q", "origin", "pull")
        self.maintainer.git(
            "merge", "--squash" if squash else "--no-ff", "--no-commit", "FETCH_HEAD"
        )
        self.on_main({})

    def shared(self, name):
        return subprocess.run(
            ["git", "-C", self.remote.path, "cat-file", "blob", f"{EXCHANGE}:{name}"],
            capture_output=True,
        ).stdout.decode(errors="replace")

    def tip(self, branch=EXCHANGE):
        return self.remote.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}")

    def everything(self):
        """Return all that the remote has ever been sent."""
        return (
            self.remote.git("cat-file", "--batch-all-objects", "--batch")
            .encode(errors="replace")
            .decode()
        )

    def delete_exchange(self):
        self.remote.git("update-ref", "-d", f"refs/heads/{EXCHANGE}")

    def by_hand(self):
        """Return a clone on the exchange branch, from which anything can be pushed."""
        clone = self.join("outsider", branch=False, consents=False)
        clone.git("switch", "-q", *(() if self.tip() else ("-c",)), EXCHANGE)
        return clone


def settle(*members):
    for member in (*members, *members[:-1]):
        member.sync()


def until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")
