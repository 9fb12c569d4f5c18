"""One round in a work tree: queue the person's edits, bring in the team's, and commit.

A kill between any two steps loses nothing, because of their order: edits are in the saved queue
before any file is replaced, and each write to the work tree or the index is recorded beforehand.
"""

from contextlib import suppress
from itertools import starmap

from truelore.core.errors import TrueloreError
from truelore.git.plumbing import Versions, is_regular
from truelore.git.process import GitError
from truelore.project import waiting_documents
from truelore.review.proposal import content_id
from truelore.sync import merge_conflicts, messages, questions, replaced
from truelore.sync.plan import SyncPlan
from truelore.sync.repo import change_markers, reflog
from truelore.sync.repo.branch_state import PROTECTED, BranchState
from truelore.sync.settings import TOMBSTONES
from truelore.sync.state import EXACT, GIT, UNSYNCED, Question, SyncState, WorktreeState
from truelore.sync.worktree import local_commit, stashes, waiting, write_files
from truelore.sync.worktree.detect_edits import EditDetector, FileChange
from truelore.sync.worktree.incoming import Incoming
from truelore.sync.worktree.scan import WorktreeScan
from truelore.sync.worktree.timeline import Step, extended
from truelore.sync.worktree.write_files import FileWriter
from truelore.system.cache import digest

_MAX_TIMELINES = 5000


class Round:
    def __init__(self, branches: BranchState, state: SyncState) -> None:
        self.branches, self.state = branches, state
        git_dir = branches.git_dir
        self.worktree = worktree = state.worktrees.setdefault(git_dir.name, WorktreeState())
        self.position, self._log_size = git_dir.position(), reflog.size(git_dir)
        branches.record_history(state)
        write_files.recover(git_dir, worktree)
        self.scan = WorktreeScan(branches, worktree.files)
        if self.scan.has_unmerged:
            raise TrueloreError("a knowledge file has a merge conflict; resolve it")
        self.brought: Versions = {}
        self.waits_for_code = self.has_written = False
        self._queue_edits()

    def _queue_edits(self) -> None:
        branches, state = self.branches, self.state
        decided = merge_conflicts.resolutions(branches, state, self.worktree)
        decided += starmap(FileChange, questions.read_answers(branches.project, state))
        state.queue += [change.as_edit(branches) for change in decided]
        self.plan = SyncPlan(branches, state)
        detector = EditDetector(branches, state, self.scan, self.plan.tree)
        self._enqueue(detector.changes)
        if self._drop_abandoned():
            self.plan = SyncPlan(branches, state)
        asked = questions.pending(state)
        changes = {question[2:] for question in asked}
        asked += [question for question in detector.questions if question[2:] not in changes]
        self._ask(asked)
        self.incoming = Incoming(branches, state, self.plan, self.scan)
        if self.incoming.rescues and not branches.is_closed:
            self._enqueue(self.incoming.rescues)
            self.incoming = Incoming(branches, state, self.plan, self.scan)
        self._ask([*asked, *self.incoming.questions])
        branches.objects.save()
        merge_conflicts.update_inbox(branches.project, state, self.plan.conflicts)
        self._record_worktree()
        self._protect_versions()
        if self.plan.has_work:
            branches.git_dir.record(change_markers.UNSENT)
        state.save()

    def _enqueue(self, changes: list[FileChange]) -> None:
        """Queue edits. Before an edit to a version that was never shared, queue that version."""
        branches, state, reached = self.branches, self.state, set()
        for change in changes:
            path, old, new, *_ = change
            is_plain = change.kind == EXACT and (path, old) not in reached
            if is_plain and not self.plan.is_saved(path, old):
                unsynced = FileChange(path, branches.at_fork.get(path, ""), old, kind=UNSYNCED)
                state.queue.append(unsynced.as_edit(branches))
            state.queue.append(change.as_edit(branches))
            reached.add((path, new))
        if changes:
            self.plan = SyncPlan(branches, state)

    def _ask(self, asked: list[Question]) -> None:
        """Put in the inbox those questions, and the plan's own, whose answer still matters."""
        plan, pushed = self.plan, set(self.state.pushed or ())
        for path, (old, new) in plan.tree.withheld.items():
            authored = [e for e in plan.tree.entries.get(path, ()) if not e.note.is_catching_up]
            if authored and authored[-1].id in pushed:  # One person is asked: the last to write.
                name = content_id(questions.DEFAULT_BRANCH, path, old, new)
                asked = [*asked, Question(name, questions.DEFAULT_BRANCH, path, old, new)]
        current = [
            each
            for each in asked
            if each.cause == questions.ORPHANED
            or (
                questions.CAUSES[each.cause][0] == questions.REMOVAL
                and plan.changes_team(*each[2:])
            )
        ]
        self.branches.objects.save()
        questions.update_inbox(self.branches.project, self.state, [*current, *plan.questions])

    def _drop_abandoned(self) -> bool:
        """Dequeue held edits that the working file no longer has, as after a reset."""
        branches, dropped = self.branches, set()
        for hold in self.plan.holds:
            branch = hold.chain[-1].branch
            is_ours = branch == branches.branch or f"refs/heads/{branch}" not in branches.refs
            if is_ours and hold.is_unfit:
                present = self.scan[hold.path]
                for edit in reversed(hold.chain):
                    if edit.new == present:
                        break
                    dropped.add(edit.id)
        self.state.queue = [edit for edit in self.state.queue if edit.id not in dropped]
        return bool(dropped)

    def _record_worktree(self) -> None:
        worktree, scan = self.worktree, self.scan
        unread = {path: worktree.files[path] for path in scan.unreadable if path in worktree.files}
        worktree.head = self.branches.head
        worktree.log_size, worktree.index = self._log_size, scan.index
        self._record_files(scan.committed, unread | scan.changed)

    def _record_files(self, committed: Versions, working: Versions) -> None:
        worktree = self.worktree
        worktree.files = {p: file for p, file in working.items() if file != committed.get(p, "")}
        worktree.received = {p: v for p, v in worktree.received.items() if p in worktree.files}
        # A file that has had one version needs none: `files` and the commit tell that version.
        timelines = [each for each in worktree.timelines.items() if any(v for v, _ in each[1][:-1])]
        worktree.timelines = dict(timelines[-_MAX_TIMELINES:])

    def _protect_versions(self) -> None:
        """Protect the versions still needed from `git gc`, except secrets and retracted text."""
        unfit = {edit.id for hold in self.plan.holds if hold.is_unfit for edit in hold.chain}
        versions = [v for e in self.state.queue if e.id not in unfit for v in (e.old, e.new)]
        versions += [each for conflict in self.state.conflicts for each in conflict.versions]
        versions += [each for question in self.state.questions for each in question[3:]]
        versions += [step.new for step in self.plan.tree.steps]
        tag = digest(" ".join(sorted(set(versions))).encode()) if versions else ""
        if tag != self.state.kept:
            with suppress(GitError):
                self.branches.repository.protect_from_gc(PROTECTED, filter(is_regular, versions))
                self.state.kept = tag

    def write(self, pull: bool, commit_own: bool) -> None:
        """Write and commit teammates' files if `pull`; commit this person's if `commit_own`."""
        branches, worktree, scan = self.branches, self.worktree, self.scan
        worktree.refused = self.incoming.refused | scan.unreadable
        for path, file in scan.changed.items():
            if not is_regular(file) and is_regular(scan.committed.get(path, "")):
                worktree.refused[path] = "symbolic links are not shared"
        worktree.waiting = sorted(self.incoming.files)
        worktree.contested = sorted(filter(branches.is_behind_default, self.plan.tree.contested))
        if branches.is_closed:
            worktree.uncommitted = []
            return
        wanted = self.incoming.files if pull else {}
        writer = FileWriter(branches, scan, wanted) if wanted else None
        arriving = writer.files if writer else {}
        files = self._to_commit(arriving, commit_own)
        commit = local_commit.build(branches, files, bool(arriving)) if files else ""
        if (arriving or files) and local_commit.is_index_locked(branches):
            raise TrueloreError("git's index is locked; if no git is running, remove index.lock")
        if branches.git_dir.position() != self.position:
            return
        if writer:
            self._write_incoming(writer)
            if writer.files != arriving and (files := self._to_commit(writer.files, commit_own)):
                commit = local_commit.build(branches, files, bool(writer.files))
        if files:
            self._land(commit, files)
        worktree.uncommitted = [path for path in worktree.uncommitted if path in worktree.files]

    def keep_waiting_documents(self) -> None:
        """Have what a closed branch lacks served, also on the next branch until it is written."""
        branches, incoming = self.branches, self.incoming
        if not (branches.is_closed or waiting_documents.exist(branches.git_dir.root)):
            return
        left = set(self.worktree.waiting) - self.worktree.refused.keys()
        unwritten = {path: incoming.files[path] for path in left}
        if branches.is_closed:
            unwritten |= incoming.left_to_merge
        waiting.keep(branches, self.scan, self.worktree, unwritten)

    def _to_commit(self, arriving: Versions, commit_own: bool) -> Versions:
        worktree, scan, tree = self.worktree, self.scan, self.plan.tree
        staged = {path for path, file in scan.staged.items() if worktree.staging.get(path) != file}
        unfit = {hold.path for hold in self.plan.holds if hold.is_unfit} & self.incoming.frozen
        working = {
            path: file
            for path, file in (scan.changed | arriving).items()
            if path not in staged | unfit and is_regular(file) and (file or TOMBSTONES not in path)
        }
        files = {path: file for path, file in working.items() if worktree.has_no_own_edit(path)}
        if commit_own and len(files) < len(working):
            self.waits_for_code = scan.has_uncommitted_code()
            files = files if self.waits_for_code else working
        fixed = staged | self.incoming.frozen | set(tree.contested) | set(worktree.refused)
        movable = {p for p in tree.lineage.versions if p in self.branches.scope} - fixed
        untouched = staged | stashes.waiting(worktree)
        undecided = {
            path: file for path, file in self._undecided().items() if path not in untouched
        }
        chosen, unmerged = local_commit.mergeable(self.branches, files | undecided, movable)
        unmerged &= tree.lineage.versions.keys() - self.plan.held
        worktree.contested = sorted({*worktree.contested, *unmerged})
        self._reverted = {
            path: files.get(path, None if path in working else scan[path])
            for path in chosen
            if chosen[path] != files.get(path)
        }
        worktree.uncommitted = sorted(self._reverted.keys() - undecided.keys())
        return {p: file for p, file in chosen.items() if file != scan.committed.get(p, "")}

    def _undecided(self) -> Versions:
        """Return the default branch's version of each conflicted file, if it has the other side.

        Otherwise, after a merge or rebase, a pull request would silently replace that side.
        """
        lineage, found = self.plan.tree.lineage, {}
        for conflict in self.plan.conflicts:
            path, base = conflict.path, conflict.base
            version = self.branches.at_fork.get(path, "")
            is_older = lineage.knows(path, version) and lineage.followed(path, version, base)
            if path in self.incoming.frozen and version not in ("", base) and not is_older:
                found[path] = version
        return found

    def _write_incoming(self, writer: FileWriter) -> None:
        worktree = self.worktree
        authors = {path: "".join(self.incoming.author(path)[:1]) for path in writer.files}
        replaced.record(self.branches, self.scan, writer.files, authors)
        for path in writer.files:
            steps = worktree.timelines.pop(path, [])
            worktree.timelines[path] = list(extended(steps, Step(self.scan[path], GIT)))
        worktree.arriving = dict(writer.files)
        self.state.save()
        writer.write()
        worktree.arriving = dict(writer.files)
        write_files.recover(self.branches.git_dir, worktree)
        self._record_files(self.scan.committed, worktree.files)
        worktree.refused |= writer.refused
        worktree.waiting = [path for path in worktree.waiting if path not in writer.files]
        tree = self.plan.tree
        known = tree.entries
        # A version that git made is sent for its unknown lines, which must stay unknown until then.
        unsent = {tree.new_name(edit.path) for edit in self.state.queue if edit.kind == UNSYNCED}
        self.state.absorbed += [
            f"{file}\t{path}"
            for path, file in writer.files.items()
            if path not in unsent
            if path not in known or known[path][-1].changes.get(path, ("", ""))[1] != file
        ]
        self.brought, self.has_written = writer.files, True
        self.state.save()
        writer.clean_up()

    def _land(self, commit: str, files: Versions) -> None:
        worktree, git_dir = self.worktree, self.branches.git_dir
        working = {path: self.scan[path] for path in files} | worktree.files | self.brought
        worktree.staging = files
        self.state.save()
        local_commit.land(self.branches, commit, files)
        worktree.staging, worktree.head, worktree.log_size = {}, commit, reflog.size(git_dir)
        worktree.received |= {p: file for p, file in self._reverted.items() if file is not None}
        self._record_files(self.scan.committed | files, working)
        self.position, self.has_written = git_dir.position(), True

    def notices(self) -> dict[str, str]:
        """Return the notices that apply now, by topic. The caller shows each text once."""
        branches, worktree, notices = self.branches, self.worktree, {}
        default = branches.default_name
        if self.plan.held:
            notices["held"] = messages.held(self.plan.held)
        if worktree.refused:
            notices["refused"] = messages.refused(worktree.refused)
        if asked := questions.pending(self.state):
            notices[f"asked {asked[-1].id}"] = messages.asked({each.path for each in asked})
        if self.incoming.stashed:
            notices["stashed"] = messages.stashed(self.incoming.stashed)
        if worktree.uncommitted:
            notices["uncommitted"] = messages.uncommitted(worktree.uncommitted, default)
        if worktree.contested:
            notices["contested"] = messages.contested(worktree.contested, default)
        if (files := messages.news(self.incoming.files)) and branches.is_closed:
            text = messages.waiting(self.incoming.authors(files), files, branches.settings)
            notices[f"waiting {digest(ascii(sorted(files.items())).encode())}"] = text
        return notices

    def arrivals(self) -> list[str]:
        if not (files := messages.news(self.brought)):
            return []
        scripts = [path for path, file in files.items() if self.plan.filter.is_script(path, file)]
        return [messages.brought(self.incoming.authors(files), files, scripts)]
