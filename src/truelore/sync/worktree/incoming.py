"""Which of the team's versions this branch lacks, and which of those it may take."""

from truelore.git.plumbing import Versions, is_regular
from truelore.git.sync_trailer import LOCAL_TRAILER
from truelore.sync import messages
from truelore.sync.plan import Plan
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.settings import TOMBSTONES, is_safe
from truelore.sync.state import CONTESTED, STRAY, Edit
from truelore.sync.worktree import detect_edits
from truelore.sync.worktree.detect_edits import Found
from truelore.sync.worktree.scan import Survey

_REMOVAL_WAITS = "a teammate retracted text in it, which is hidden; `truelore review` removes it"


class Incoming:
    def __init__(self, situation: BranchState, plan: Plan, survey: Survey) -> None:
        self._situation, self._plan, self._survey = situation, plan, survey
        self.files: Versions = {}
        self.refused: dict[str, str] = {}
        # Edits that must be queued before those files are replaced.
        self.rescues: list[Edit] = []
        self.frozen = {
            path
            for hold in plan.holds
            for path in (hold.path, hold.clash.path if hold.clash else hold.path)
            if hold.chain[-1].branch == situation.branch or hold.chain[-1].new == survey[hold.path]
        }
        for path in list(plan.view.lineage.versions):
            if path in situation.scope and path not in self.frozen:
                self._weigh(path)
        self.files |= {path: plan.view[path] for path in self._strayed()}

    def _strayed(self) -> list[str]:
        """Return files that never travelled, and that one of sync's commits changed all the same.

        A rebase does that, when it follows a rename on the default branch.
        """
        situation, survey, view = self._situation, self._survey, self._plan.view
        paths = [
            path
            for path, version in situation.at_fork.items() - survey.committed.items()
            if path not in view.lineage.versions and path in situation.scope and is_safe(path)
            if is_regular(version) and version == view[path] and is_regular(survey[path])
            if path not in survey.changed and path not in self.frozen
        ]
        commits = situation.own_commits if paths else []
        last = {path: commit for commit in commits for path in commit.changes}
        return [path for path in paths if path in last and LOCAL_TRAILER in last[path].message]

    def _weigh(self, path: str) -> None:
        situation, plan, view = self._situation, self._plan, self._plan.view
        wanted, present = view[path], self._survey[path]
        if view.is_link(path):
            self.refused[path] = "it came as a symbolic link or a submodule"
        # A clash is raised even if a merge of the default branch took the team's side.
        is_contested = path in view.contested and self._has_the_default(path)
        if wanted == present and not is_contested:
            return
        if not (is_regular(wanted) and is_regular(present)):
            return
        if not is_safe(path):
            self.refused[path] = "its name is one of git's own, or leads outside"
        elif (path.startswith(TOMBSTONES) and present) or self._is_left(path, wanted, present):
            return
        elif situation.contents.read(wanted) is None:
            self.refused[path] = "this partial clone has yet to fetch it"
        elif plan.screen.retracted(wanted) != plan.screen.retracted(present):
            # Retracted text is not written, and its removal from this person's files is reviewed.
            is_here = plan.screen.retracted(present)
            self.refused[path] = _REMOVAL_WAITS if is_here else "it came with retracted text"
        elif is_contested:
            self._rescue(
                Found(path, view.contested[path], situation.at_fork.get(path, "")), CONTESTED
            )
        elif not plan.vouches_for(path, present):
            self._rescue(Found(path, situation.at_fork.get(path, ""), present), STRAY)
        else:
            self.files[path] = wanted

    def _rescue(self, found: Found, kind: str) -> None:
        self.rescues.append(detect_edits.edit(self._situation, found._replace(kind=kind)))

    def _has_the_default(self, path: str) -> bool:
        return self._situation.at_fork.get(path) == self._situation.on_default.get(path)

    def _is_left(self, path: str, wanted: str, present: str) -> bool:
        """Leave what a merge of the default branch will bring, and what a rebirth left behind."""
        situation, view = self._situation, self._plan.view
        if wanted != situation.on_default.get(path, ""):
            return False
        last = view.lineage.versions[path][-1]
        if path not in view.entries and wanted != last and view.lineage.knows(path, wanted):
            return True
        return path not in self._survey.changed and present == situation.at_fork.get(path, "")

    def authors(self, files: Versions) -> dict[str, str]:
        view, mine = self._plan.view, self._situation.contents.me[1].lower()
        planned = {step.path: step.author for step in view.steps}
        names = {}
        for path in files:
            made = [e.author for e in view.entries.get(path, ()) if not e.note.is_catching_up]
            # A merge of a teammate's change with this person's own is news from the teammate.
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
        return self._survey[path] in self._plan.view.lineage.versions.get(path, [])[-2:-1]
