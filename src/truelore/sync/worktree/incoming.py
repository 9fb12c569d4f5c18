"""Which of the team's versions this branch lacks, and which of those it may take."""

from truelore.git.plumbing import Versions, is_regular
from truelore.git.sync_trailer import LOCAL_TRAILER
from truelore.sync import messages
from truelore.sync.plan import SyncPlan
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.settings import TOMBSTONES, is_safe
from truelore.sync.state import CONTESTED, UNSYNCED, QueuedEdit
from truelore.sync.worktree.detect_edits import FileChange
from truelore.sync.worktree.scan import WorktreeScan

_REMOVAL_WAITS = "a teammate retracted text in it, which is hidden; `truelore review` removes it"


class Incoming:
    def __init__(self, branches: BranchState, plan: SyncPlan, scan: WorktreeScan) -> None:
        self._branches, self._plan, self._scan = branches, plan, scan
        self.files: Versions = {}
        self.refused: dict[str, str] = {}
        # Edits that must be queued before those files are replaced.
        self.rescues: list[QueuedEdit] = []
        self.frozen = {
            path
            for hold in plan.holds
            for path in (hold.path, hold.conflict.path if hold.conflict else hold.path)
            if hold.chain[-1].branch == branches.branch or hold.chain[-1].new == scan[hold.path]
        }
        for path in list(plan.tree.lineage.versions):
            if path in branches.scope and path not in self.frozen:
                self._consider(path)
        self.files |= {path: plan.tree[path] for path in self._misapplied()}

    def _misapplied(self) -> list[str]:
        """Return files that were never shared, but that one of sync's commits has changed.

        A rebase does that, when it follows a rename on the default branch.
        """
        branches, scan, tree = self._branches, self._scan, self._plan.tree
        paths = [
            path
            for path, version in branches.at_fork.items() - scan.committed.items()
            if path not in tree.lineage.versions and path in branches.scope and is_safe(path)
            if is_regular(version) and version == tree[path] and is_regular(scan[path])
            if path not in scan.changed and path not in self.frozen
        ]
        commits = branches.own_commits if paths else []
        last = {path: commit for commit in commits for path in commit.changes}
        return [path for path in paths if path in last and LOCAL_TRAILER in last[path].message]

    def _consider(self, path: str) -> None:
        branches, plan, tree = self._branches, self._plan, self._plan.tree
        wanted, present = tree[path], self._scan[path]
        if tree.is_link(path):
            self.refused[path] = "it came as a symbolic link or a submodule"
        # A conflict is raised even if a merge of the default branch took the team's side.
        is_contested = path in tree.contested and not branches.is_behind_default(path)
        if wanted == present and not is_contested:
            return
        if not (is_regular(wanted) and is_regular(present)):
            return
        if not is_safe(path):
            self.refused[path] = "its name is one of git's own, or leads outside"
        elif (path.startswith(TOMBSTONES) and present) or self._should_skip(path, wanted, present):
            return
        elif branches.objects.read(wanted) is None:
            self.refused[path] = "this partial clone has yet to fetch it"
        elif plan.filter.retracted(wanted) != plan.filter.retracted(present):
            # Retracted text is not written, and its removal from this person's files is reviewed.
            is_here = plan.filter.retracted(present)
            self.refused[path] = _REMOVAL_WAITS if is_here else "it came with retracted text"
        elif is_contested:
            base, version = tree.contested[path], branches.at_fork.get(path, "")
            self.rescues.append(FileChange(path, base, version, kind=CONTESTED).as_edit(branches))
        elif not plan.is_saved(path, present):
            base = branches.at_fork.get(path, "")
            self.rescues.append(FileChange(path, base, present, kind=UNSYNCED).as_edit(branches))
        else:
            self.files[path] = wanted

    def _should_skip(self, path: str, wanted: str, present: str) -> bool:
        """Skip what merging the default branch will bring, and what a branch recovery missed."""
        branches, tree = self._branches, self._plan.tree
        if wanted != branches.on_default.get(path, ""):
            return False
        last = tree.lineage.versions[path][-1]
        if path not in tree.entries and wanted != last and tree.lineage.knows(path, wanted):
            return True
        return path not in self._scan.changed and present == branches.at_fork.get(path, "")

    def authors(self, files: Versions) -> dict[str, str]:
        tree, mine = self._plan.tree, self._branches.objects.me[1].lower()
        planned = {step.path: step.author for step in tree.steps}
        names = {}
        for path in files:
            made = [e.author for e in tree.entries.get(path, ()) if not e.note.is_catching_up]
            # A merge of a teammate's change with this person's own is credited to the teammate.
            authors = [*made[-2:], planned[path]] if planned.get(path) else made[-2:]
            if self._was_sent_last(path):
                authors = [each for each in authors if each[1].lower() != mine] or authors
            if not authors:
                names[path] = messages.DEFAULT
            elif authors[-1][1].lower() == mine:
                names[path] = messages.YOU
            else:
                names[path] = messages.quoted(authors[-1][0], 40)
        return names

    def _was_sent_last(self, path: str) -> bool:
        return self._scan[path] in self._plan.tree.lineage.versions.get(path, [])[-2:-1]
