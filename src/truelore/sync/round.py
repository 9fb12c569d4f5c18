"""One round in a work tree: queue the person's edits, bring in the team's, and commit.

A kill between any two steps loses nothing, because of their order: edits are in the saved queue
before any file is replaced, and each write to the work tree or the index is noted beforehand.
"""

from contextlib import suppress

from truelore.core.errors import TrueloreError
from truelore.git.plumbing import Versions, is_regular
from truelore.git.process import GitError
from truelore.sync import merge_conflicts, messages
from truelore.sync.plan import CLASH, Plan
from truelore.sync.repo import change_markers, reflog
from truelore.sync.repo.branch_state import KEPT, BranchState
from truelore.sync.settings import TOMBSTONES
from truelore.sync.state import STRAY, Edit, State, WorktreeState
from truelore.sync.worktree import commit as committing
from truelore.sync.worktree import detect_edits, write_files
from truelore.sync.worktree.detect_edits import Found, Noticer
from truelore.sync.worktree.incoming import Incoming
from truelore.sync.worktree.scan import Survey
from truelore.sync.worktree.write_files import Arrival
from truelore.system.cache import digest

_MAX_SNAPSHOTS = 5000


class Round:
    def __init__(self, situation: BranchState, state: State) -> None:
        self.situation, self.state = situation, state
        self.look = look = state.looks.setdefault(situation.site.name, WorktreeState())
        self.position = situation.site.position()
        self._log_size = reflog.size(situation.site)
        situation.take_in_history(state)
        write_files.recover(situation.site, look)
        self.survey = Survey(situation, look.files)
        if self.survey.has_unmerged:
            raise TrueloreError("a knowledge file has a merge conflict; resolve it")
        self.brought: Versions = {}
        self.waits_for_code = self.has_written = False
        self._queue_edits()

    def _queue_edits(self) -> None:
        situation, state = self.situation, self.state
        noticed = Noticer(situation, state, self.look, self.survey).edits()
        self.plan = Plan(situation, state)
        self._enqueue(
            merge_conflicts.settle(situation, state, noticed), must_replan=bool(state.clashes)
        )
        if self._forget_abandoned():
            self.plan = Plan(situation, state)
        self.incoming = Incoming(situation, self.plan, self.survey)
        if self.incoming.rescues and not situation.is_closed:
            self._enqueue(self.incoming.rescues)
            self.incoming = Incoming(situation, self.plan, self.survey)
        situation.contents.save()
        merge_conflicts.file(
            situation.project, state, [h.clash for h in self.plan.holds if h.clash]
        )
        self._remember()
        self._keep_versions()
        if self.plan.has_work:
            situation.site.record(change_markers.UNSENT)
        state.save()

    def _enqueue(self, edits: list[Edit], must_replan: bool = False) -> None:
        """An edit to a version that never travelled needs that version to go first."""
        reached = set()
        for edit in edits:
            is_plain = edit.kind != STRAY and (edit.path, edit.old) not in reached
            if is_plain and not self.plan.vouches_for(edit.path, edit.old):
                stray = Found(edit.path, self.situation.at_fork.get(edit.path, ""), edit.old)
                self.state.queue.append(
                    detect_edits.edit(self.situation, stray._replace(kind=STRAY))
                )
            self.state.queue.append(edit)
            reached.add((edit.path, edit.new))
        if edits or must_replan:
            self.plan = Plan(self.situation, self.state)

    def _forget_abandoned(self) -> bool:
        """Drop a held version that has since been reset away. It returns if the file does."""
        situation, dropped = self.situation, set()
        for hold in self.plan.holds:
            branch, versions = hold.chain[-1].branch, [edit.new for edit in hold.chain]
            is_ours = branch == situation.branch or f"refs/heads/{branch}" not in situation.refs
            if is_ours and hold.objection.reason != CLASH:
                present = self.survey[hold.path]
                kept = len(versions) - versions[::-1].index(present) if present in versions else 0
                dropped |= {edit.id for edit in hold.chain[kept:]}
        self.state.queue = [edit for edit in self.state.queue if edit.id not in dropped]
        return bool(dropped)

    def _remember(self) -> None:
        look, survey = self.look, self.survey
        unread = {path: look.files[path] for path in survey.unreadable if path in look.files}
        look.head = self.situation.head
        look.log_size, look.stash = self._log_size, reflog.stash_mark(self.situation.site)
        self._note_files(survey.committed, unread | survey.changed)

    def _note_files(self, committed: Versions, working: Versions) -> None:
        look = self.look
        for path in (*look.files, *working):
            if look.snapshots.get(path, [""])[0] != committed.get(path, "") or path in working:
                look.snapshots.pop(path, None)
        look.files = {p: file for p, file in working.items() if file != committed.get(p, "")}
        look.mixed = {path: file for path, file in look.mixed.items() if path in look.files}
        fresh = {path: [committed.get(path, ""), file] for path, file in look.files.items()}
        look.snapshots = dict([*look.snapshots.items(), *fresh.items()][-_MAX_SNAPSHOTS:])

    def _keep_versions(self) -> None:
        """Git collects what no ref reaches. A held secret or retracted text is left to that."""
        unfit = {edit.id for hold in self.plan.holds if not hold.clash for edit in hold.chain}
        versions = [v for edit in self.state.queue if edit.id not in unfit for v in edit[2:4]]
        versions += [each for clash in self.state.clashes for each in clash[2:7]]
        versions += [step.new for step in self.plan.view.steps]
        tag = digest(" ".join(sorted(set(versions))).encode()) if versions else ""
        if tag != self.state.kept:
            with suppress(GitError):
                self.situation.repository.keep(KEPT, filter(is_regular, versions))
                self.state.kept = tag

    def write(self, brings: bool, commits_own: bool) -> None:
        situation, look, survey = self.situation, self.look, self.survey
        look.refused = self.incoming.refused | survey.unreadable
        for path, file in survey.changed.items():
            if not is_regular(file) and is_regular(survey.committed.get(path, "")):
                look.refused[path] = "symbolic links do not travel"
        look.waiting = sorted(self.incoming.files)
        look.contested = sorted(
            path
            for path in self.plan.view.contested
            if situation.at_fork.get(path) != situation.on_default.get(path)
        )
        if situation.is_closed:
            look.uncommitted = []
            return
        wanted = self.incoming.files if brings else {}
        coming = Arrival(situation, survey, wanted) if wanted else None
        arriving = coming.files if coming else {}
        files = self._to_commit(arriving, commits_own)
        commit = committing.build(situation, files, bool(arriving)) if files else ""
        if (arriving or files) and committing.is_index_locked(situation):
            raise TrueloreError("git's index is locked; if no git is running, remove index.lock")
        if situation.site.position() != self.position:
            return
        if coming:
            self._bring(coming)
            if coming.files != arriving and (files := self._to_commit(coming.files, commits_own)):
                commit = committing.build(situation, files, bool(coming.files))
        if files:
            self._land(commit, files)
        look.uncommitted = [path for path in look.uncommitted if path in look.files]

    def _to_commit(self, arriving: Versions, commits_own: bool) -> Versions:
        look, survey, view = self.look, self.survey, self.plan.view
        staged = {path for path, file in survey.staged.items() if look.staging.get(path) != file}
        unfit = {hold.path for hold in self.plan.holds if not hold.clash} & self.incoming.frozen
        working = {
            path: file
            for path, file in (survey.changed | arriving).items()
            if path not in staged | unfit and is_regular(file) and (file or TOMBSTONES not in path)
        }
        files = {path: file for path, file in working.items() if look.is_pure(path)}
        if commits_own and len(files) < len(working):
            self.waits_for_code = survey.has_uncommitted_code()
            files = files if self.waits_for_code else working
        fixed = staged | self.incoming.frozen | set(view.contested) | set(look.refused)
        movable = {p for p in view.lineage.versions if p in self.situation.scope} - fixed
        undecided = {path: file for path, file in self._undecided().items() if path not in staged}
        chosen = committing.mergeable(self.situation, files | undecided, movable)
        self._stepped_back = {
            path: files.get(path, None if path in working else survey[path])
            for path in chosen
            if chosen[path] != files.get(path)
        }
        look.uncommitted = sorted(self._stepped_back.keys() - undecided.keys())
        return {p: file for p, file in chosen.items() if file != survey.committed.get(p, "")}

    def _undecided(self) -> Versions:
        """Return the default branch's version of each clashing file whose rival it has.

        After a merge or rebase, a pull request would replace that rival without any conflict.
        """
        known, at_fork = self.plan.view.lineage, self.situation.at_fork
        return {
            clash.path: version
            for clash in (hold.clash for hold in self.plan.holds)
            if clash and clash.path in self.incoming.frozen
            if (version := at_fork.get(clash.path, "")) not in ("", clash.base)
            if not known.knows(clash.path, version)
            or not known.followed(clash.path, version, clash.base)
        }

    def _bring(self, coming: Arrival) -> None:
        look = self.look
        look.arriving = dict(coming.files)
        self.state.save()
        coming.carry_out()
        look.arriving = dict(coming.files)
        write_files.recover(self.situation.site, look)
        self._note_files(self.survey.committed, look.files)
        look.refused |= coming.refused
        look.waiting = [path for path in look.waiting if path not in coming.files]
        known = self.plan.view.entries
        self.state.absorbed += [
            f"{file}\t{path}"
            for path, file in coming.files.items()
            if path not in known or known[path][-1].changes.get(path, ("", ""))[1] != file
        ]
        self.brought, self.has_written = coming.files, True
        self.state.save()
        coming.tidy()

    def _land(self, commit: str, files: Versions) -> None:
        look, site = self.look, self.situation.site
        working = {path: self.survey[path] for path in files} | look.files | self.brought
        look.staging = files
        self.state.save()
        committing.land(self.situation, commit, files)
        look.staging, look.head, look.log_size = {}, commit, reflog.size(site)
        look.mixed |= self._stepped_back
        self._note_files(self.survey.committed | files, working)
        self.position, self.has_written = site.position(), True

    def news(self) -> dict[str, str]:
        """Return what stands to be said, by topic. Each text is said once."""
        situation, look = self.situation, self.look
        held = self.plan.held
        news = {
            "held": messages.held(held) if held else "",
            "refused": messages.refused(look.refused) if look.refused else "",
            "uncommitted": messages.uncommitted(look.uncommitted, situation.default_name)
            * bool(look.uncommitted),
            "contested": messages.contested(look.contested, situation.default_name)
            * bool(look.contested),
        }
        if (files := self.incoming.files) and situation.is_closed:
            text = messages.waiting(self.incoming.authors(files), files, situation.settings)
            news[f"waiting {digest(ascii(sorted(files.items())).encode())}"] = text
        return {topic: text for topic, text in news.items() if text}

    def arrivals(self) -> list[str]:
        if not (files := self.brought):
            return []
        scripts = [path for path, file in files.items() if self.plan.screen.is_script(path, file)]
        return [messages.brought(self.incoming.authors(files), files, scripts)]
