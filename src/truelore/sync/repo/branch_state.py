"""A clone's branches at one moment, and what the exchange and default branches hold."""

import os
from contextlib import suppress
from functools import cached_property

from truelore.core.errors import DocumentError, TrueloreError
from truelore.git.plumbing import Commit, Repository, Versions, is_regular
from truelore.project import tombstones
from truelore.project.project import Project
from truelore.sync.remote.history import History
from truelore.sync.repo import change_markers
from truelore.sync.repo.git_dir import GitDir, read
from truelore.sync.repo.objects import Contents
from truelore.sync.settings import REMOTE, TOMBSTONES, TRUNK_NAMES, Scope, Settings
from truelore.sync.state import State

TRACKING = f"refs/remotes/{REMOTE}/"
SEEN, KEPT = "refs/truelore/seen", "refs/truelore/kept"
DEFAULT_FILE = "default-branch"  # What the remote called it, in a clone without origin/HEAD.

_AUTOMATION = """
    .github/workflows .gitlab-ci.yml Jenkinsfile .circleci .travis.yml azure-pipelines.yml
    bitbucket-pipelines.yml .buildkite .drone.yml .woodpecker.yml .woodpecker .forgejo/workflows
    .gitea/workflows Dockerfile Containerfile docker-compose.yml docker-compose.yaml compose.yml
    compose.yaml Procfile fly.toml vercel.json netlify.toml render.yaml app.yaml serverless.yml
    k8s kubernetes helm charts
    """.split()


class BranchState:
    """Close it after use."""

    def __init__(
        self, site: GitDir, settings: Settings, repository: Repository | None = None
    ) -> None:
        self.site, self.settings, self.scope = site, settings, Scope(settings)
        self.repository = repository or Repository(site.root, settings.places)
        self.contents = Contents(self.repository)
        self._told = read(site.file(DEFAULT_FILE))
        names = dict.fromkeys(("HEAD", self._told or "HEAD", *TRUNK_NAMES, settings.branch))
        pointed = read(f"{site.common_folder}/{TRACKING}HEAD").removeprefix("ref: ").split()
        self.watched = [*(TRACKING + name for name in names), *pointed]
        self.marks = change_markers.of_remote(site, self.watched)  # Taken before the refs are read.
        listed = self.repository.run(
            "for-each-ref",
            "--format=%(refname)%00%(objectname)%00%(symref)%00%(HEAD)",
            *("refs/heads", *self.watched),
        )
        rows = [line.split("\0") for line in listed.split("\n") if line]
        self.refs = {target or name: commit for name, commit, target, _ in rows}
        self.pointed = next((row[2] for row in rows if row[0] == f"{TRACKING}HEAD"), "")
        current = next((row for row in rows if row[3] == "*"), ["", ""])
        self.branch, self.head = current[0].removeprefix("refs/heads/"), current[1]
        self.exchange_tip = self.refs.get(settings.exchange_ref, "")
        self.default_name = self._default_name()
        self.default = self.refs.get(TRACKING + self.default_name, "")

    def __enter__(self) -> "BranchState":
        return self

    def __exit__(self, *_: object) -> None:
        self.contents.close()

    @property
    def is_current(self) -> bool:
        told = read(self.site.file(DEFAULT_FILE))
        return (self.marks, self._told) == (change_markers.of_remote(self.site, self.watched), told)

    def anew(self) -> "BranchState":
        return BranchState(self.site, self.settings, self.repository)

    def pause(self) -> str:
        if self.branch == self.settings.branch:
            return "the exchange branch itself is checked out"
        return "" if self.head else "this branch has no commit yet"

    def _default_name(self) -> str:
        present = (
            name
            for folder in (TRACKING, "refs/heads/")
            for name in TRUNK_NAMES
            if folder + name in self.refs
        )
        name = self._told or self.pointed.removeprefix(TRACKING) or next(present, "")
        if name == self.settings.branch:
            raise TrueloreError(f"{name} is the default branch. Set another `branch` under [sync].")
        return name

    @cached_property
    def history(self) -> History:
        return History(self.site, self.repository, self.exchange_tip, self.default)

    def take_in_history(self, state: State) -> None:
        """Record what was fetched. Retracted text is hidden at once, on whatever branch."""
        for entry in self.history.unseen:
            for path, (_, new) in entry.changes.items():
                if path.startswith(TOMBSTONES) and new and is_regular(new):
                    with suppress(DocumentError):  # Search reports a bad one if it arrives.
                        tombstones.remember(self.site.root, self.contents.read(new) or b"")
        if self.history.unseen:  # A rebirth needs the files of a branch that git has pruned.
            self.repository.attempt("update-ref", SEEN, self.exchange_tip)
        self.history.save()
        state.confirm(self.history.covered_ever)
        state.save()

    @cached_property
    def project(self) -> Project:
        return Project(self.site.root)

    @cached_property
    def own_commits(self) -> list[Commit]:
        """This branch's own line of commits. A shallow clone's first one is no one's change."""
        commits = self.repository.log(self.head, self.default, self.exchange_tip)
        return [commit for commit in commits if commit.parents]

    @cached_property
    def fork(self) -> str:
        """The last commit of the default branch that this branch has."""
        found = self.repository.fork(self.head, self.default)
        return found or (self.own_commits[0].parents[0] if self.own_commits else self.head)

    @property
    def at_fork(self) -> Versions:
        return self.repository.listing(self.fork)

    @property
    def on_default(self) -> Versions:
        return self.repository.listing(self.default)

    @cached_property
    def is_trunk_closed(self) -> bool:
        if self.settings.trunk != "auto":
            return self.settings.trunk == "closed"
        if any(os.path.exists(os.path.join(self.site.root, name)) for name in _AUTOMATION):
            return True
        trunk = self.refs.get(f"refs/heads/{self.default_name}") or self.default or self.head
        listed = self.repository.run("rev-list", "-50", "--format=@%ae", trunk, "--")
        return len({line.lower() for line in listed.split("\n") if line.startswith("@")}) > 1

    @property
    def is_closed(self) -> bool:
        return self.branch == self.default_name and self.is_trunk_closed
