"""A clone's branches at one moment, and what the exchange and default branches hold."""

import os
from contextlib import suppress
from functools import cached_property
from itertools import product

from truelore.core.errors import DocumentError, TrueloreError
from truelore.git.plumbing import Commit, Repository, Versions, is_regular
from truelore.project import tombstones
from truelore.project.project import Project
from truelore.sync.remote.history import History
from truelore.sync.repo import change_markers
from truelore.sync.repo.git_dir import GitDir, read
from truelore.sync.repo.objects import ObjectStore
from truelore.sync.settings import REMOTE, TOMBSTONES, TRUNK_NAMES, SharedPaths, SyncSettings
from truelore.sync.state import SyncState

TRACKING = f"refs/remotes/{REMOTE}/"
# These keep objects from `git gc`: the exchange branch's, the queue's, and those in `sync log`.
SEEN, PROTECTED, REPLACED = "refs/truelore/seen", "refs/truelore/kept", "refs/truelore/replaced"
DEFAULT_FILE = "default-branch"  # Its name on the remote, for a clone without origin/HEAD.

_AUTOMATION = """
    .github/workflows .gitlab-ci.yml Jenkinsfile .circleci .travis.yml azure-pipelines.yml
    bitbucket-pipelines.yml .buildkite .drone.yml .woodpecker.yml .woodpecker .forgejo/workflows
    .gitea/workflows Dockerfile Containerfile docker-compose.yml docker-compose.yaml compose.yml
    compose.yaml Procfile fly.toml vercel.json netlify.toml render.yaml app.yaml serverless.yml
    k8s kubernetes helm charts
    """.split()


class BranchState:
    """The refs are read once, when it is made. Use it in a `with` statement."""

    def __init__(
        self, git_dir: GitDir, settings: SyncSettings, repository: Repository | None = None
    ) -> None:
        self.git_dir, self.settings, self.scope = git_dir, settings, SharedPaths(settings)
        self.repository = repository or Repository(git_dir.root, settings.places)
        self.objects = ObjectStore(self.repository)
        self._remote_default = read(git_dir.file(DEFAULT_FILE))
        names = "HEAD", self._remote_default or "HEAD", *TRUNK_NAMES, settings.branch
        origin_head = read(f"{git_dir.common_folder}/{TRACKING}HEAD").removeprefix("ref: ").split()
        self.watched = [*(TRACKING + name for name in dict.fromkeys(names)), *origin_head]
        # Taken before the refs are read, so that a change in between is noticed later.
        self.refs_key = change_markers.of_remote(git_dir, self.watched)
        listed = self.repository.run(
            "for-each-ref",
            "--format=%(refname)%00%(objectname)%00%(symref)%00%(HEAD)",
            *("refs/heads", *self.watched),
        )
        rows = [line.split("\0") for line in listed.split("\n") if line]
        self.refs = {target or name: commit for name, commit, target, _ in rows}
        self.origin_head = next((row[2] for row in rows if row[0] == f"{TRACKING}HEAD"), "")
        current = next((row for row in rows if row[3] == "*"), ["", ""])
        self.branch, self.head = current[0].removeprefix("refs/heads/"), current[1]
        self.exchange_tip = self.refs.get(settings.exchange_ref, "")
        self.default_name = self._default_name()
        self.default = self.refs.get(TRACKING + self.default_name, "")

    def __enter__(self) -> "BranchState":
        return self

    def __exit__(self, *_: object) -> None:
        self.objects.close()

    @property
    def is_current(self) -> bool:
        """Whether the remote's refs and default branch are still as they were read."""
        if self._remote_default != read(self.git_dir.file(DEFAULT_FILE)):
            return False
        return self.refs_key == change_markers.of_remote(self.git_dir, self.watched)

    def reread(self) -> "BranchState":
        return BranchState(self.git_dir, self.settings, self.repository)

    def save_request_marker(self, position: str) -> None:
        """Let the next prompt skip its round, unless `position` or a watched ref changes."""
        marker = self.refs_key, *self.watched
        change_markers.save(self.git_dir, change_markers.REQUEST, position, *marker)

    def pause_reason(self) -> str:
        if self.branch == self.settings.branch:
            return "the exchange branch itself is checked out"
        if not self.head:
            return "this branch has no commit yet"
        if self._is_unrelated():
            return f"this branch has no history in common with {self.default_name}"
        return ""

    def _is_unrelated(self) -> bool:
        if not self.default or self._merge_base:
            return False
        # A shallow clone may merely lack the commits that the two have in common.
        roots = self.repository.run("rev-list", "--max-parents=0", self.head, "--").split()
        cut_off = read(f"{self.git_dir.common_folder}/shallow").split()
        return set(roots).isdisjoint(cut_off)

    @cached_property
    def _merge_base(self) -> str:
        return self.repository.merge_base(self.head, self.default)

    def _default_name(self) -> str:
        refs = product((TRACKING, "refs/heads/"), TRUNK_NAMES)
        present = (name for prefix, name in refs if prefix + name in self.refs)
        name = self._remote_default or self.origin_head.removeprefix(TRACKING) or next(present, "")
        if name == self.settings.branch:
            raise TrueloreError(f"{name} is the default branch. Set another `branch` under [sync].")
        return name

    @cached_property
    def history(self) -> History:
        return History(self.git_dir, self.repository, self.exchange_tip, self.default)

    @cached_property
    def exchange_head(self) -> str:
        """The commit that the next push follows.

        A deleted branch starts again where it first did, so that every clone can tell which
        of the default branch's text came through it.
        """
        if self.exchange_tip or not self.history.former:
            return self.exchange_tip or self.default
        base = self.history.trunk.base
        return base if self.repository.merge_base(base, self.default) == base else self.default

    def record_history(self, state: SyncState) -> None:
        """Record what was fetched. Retracted text is hidden at once, on whatever branch."""
        for entry in self.history.unseen:
            for path, (_, new) in entry.changes.items():
                if path.startswith(TOMBSTONES) and new and is_regular(new):
                    with suppress(DocumentError):  # Search reports a bad one if it arrives.
                        tombstones.remember(self.git_dir.root, self.objects.read(new) or b"")
        if self.history.unseen:  # Recovering a deleted branch needs its objects.
            self.repository.attempt("update-ref", SEEN, self.exchange_tip)
        self.history.save()
        if state.pushed is None:  # Before this was recorded, the author tells.
            entries = self.history.everything
            state.pushed = [entry.id for entry in entries if entry.author[1] == self.objects.me[1]]
        state.confirm(self.history.covered_ever)
        state.save()

    @cached_property
    def project(self) -> Project:
        return Project(self.git_dir.root)

    @cached_property
    def own_commits(self) -> list[Commit]:
        """The commits that only this branch has, less a shallow clone's first, which adds all."""
        commits = self.repository.log(self.head, self.default, self.exchange_tip)
        return [commit for commit in commits if commit.parents]

    @cached_property
    def fork_point(self) -> str:
        """The last commit of the default branch that this branch has."""
        if self._merge_base or not self.own_commits:
            return self._merge_base or self.head
        return self.own_commits[0].parents[0]

    @property
    def at_fork(self) -> Versions:
        return self.repository.listing(self.fork_point)

    @property
    def on_default(self) -> Versions:
        return self.repository.listing(self.default)

    def is_behind_default(self, path: str) -> bool:
        """Say whether the default branch has changed a file since this branch forked."""
        return self.at_fork.get(path) != self.on_default.get(path)

    @cached_property
    def is_trunk_closed(self) -> bool:
        """Whether the default branch takes changes only through pull requests."""
        if self.settings.trunk != "auto":
            return self.settings.trunk == "closed"
        if any(os.path.exists(os.path.join(self.git_dir.root, name)) for name in _AUTOMATION):
            return True
        trunk = self.refs.get(f"refs/heads/{self.default_name}") or self.default or self.head
        listed = self.repository.run("rev-list", "-50", "--format=@%ae", trunk, "--")
        return len({line.lower() for line in listed.split("\n") if line.startswith("@")}) > 1

    @property
    def is_closed(self) -> bool:
        return self.branch == self.default_name and self.is_trunk_closed
