"""The end of a turn: what it changed, what that broke, and whether it may have taught anything."""

import os
from typing import NamedTuple

from truelore.documents.parsers import is_document
from truelore.git.runner import Git
from truelore.hooks.context import HookContext
from truelore.hosts.event import Reply
from truelore.project.project import Project
from truelore.project.worktree_snapshot import WorktreeSnapshot
from truelore.text import injected_text

_BYTES_TO_A_LINE = 40
_MAX_MOVES = 200
_SETTINGS = (
    *(f".{name}/" for name in "truelore ema agents claude codex cursor gemini opencode".split()),
    *(".mcp.json", "opencode.json"),
)


class Changes(NamedTuple):
    base: str  # The commit that the turn built on.
    lines: dict[str, int]  # How many each file gained or lost.


def is_code(path: str) -> bool:
    return not is_document(path) and not path.startswith(_SETTINGS)


def between(project: Project, before: WorktreeSnapshot, now: WorktreeSnapshot) -> Changes:
    touched, git = now.touched_since(before), project.git
    if not git:
        return Changes("", dict.fromkeys(touched, 0))
    base, counts = _base(git, before.head, now.head), {}
    rows = git.run("diff-index", "--numstat", "-z", base, "--").split("\0")[:-1] if base else []
    for added, removed, path in (row.split("\t", 2) for row in rows):
        counts[path] = int(added) + int(removed) if added.isdecimal() else 0
    committed = {path for path in counts if path not in now.stamps and base != now.head}
    # What is clean now, and in no new commit, was put back or stashed.
    paths = (touched & now.stamps.keys()) | committed
    return Changes(base, {p: counts[p] if p in counts else _lines(project, p) for p in paths})


def _base(git: Git, earlier: str, head: str) -> str:
    """A checkout, pull or rebase brings other people's work. Only commits after it are ours."""
    if earlier == head or not head:
        return head
    for move in git.run("reflog", f"-n{_MAX_MOVES}", "--format=%H %gs").splitlines():
        commit, _, action = move.partition(" ")
        if commit == earlier or not action.startswith(("commit:", "commit (amend):")):
            return commit
    return earlier if earlier and git.run("merge-base", earlier, head).strip() == earlier else head


def _lines(project: Project, path: str) -> int:
    path = os.path.join(project.root, path)
    return os.path.getsize(path) // _BYTES_TO_A_LINE if os.path.isfile(path) else 0


# Work is substantial when it changed code, and reached any of these.
_MANY_FILES = 3
_MANY_LINES = 40
_MANY_TOOL_CALLS = 10
_PATIENCE = 3
_ASK = (
    "This conversation did substantial work, and the project records what such work teaches. If it "
    "showed something that the code does not (a cause, a constraint, an attempt that failed), the "
    'truelore-compound skill or `truelore compound --note "..."` drafts one learning for review. '
    "Routine work needs none, and no reply. This is asked once."
)


def end(occasion: HookContext, notices: list[str]) -> Reply:
    firing, conversation, broke = occasion.firing, occasion.conversation, ""
    with occasion.attempt():
        if now := occasion.look_in_time(_PATIENCE):
            before = conversation.baseline() or WorktreeSnapshot(
                now.head, {} if now.head else now.stamps
            )
            conversation.is_unreported = False
            if before.head != now.head or now.touched_since(before):
                broke = _review(occasion, before, now)
            if not conversation.is_unreported:
                conversation.set_baseline(now)
    may_go_on = not (firing.is_repeat or firing.is_cut_short or firing.is_unattended)
    asks = may_go_on and occasion.settings.learning and _is_worth_asking(occasion)
    conversation.was_asked |= asks
    # Cursor has no other way to tell the person.
    if asks or (broke and may_go_on and firing.host == "cursor"):
        followup = injected_text.framed("\n".join(filter(None, (broke, _ASK * asks))))
    else:
        followup = ""
        conversation.owed_notes += filter(None, [broke])
    return Reply("", "\n".join(filter(None, (*notices, broke))), followup)


def _review(occasion: HookContext, before: WorktreeSnapshot, now: WorktreeSnapshot) -> str:
    from truelore.hooks import background_job, broken_references, messages

    conversation = occasion.conversation
    base, changed = between(occasion.project, before, now)
    for path, lines in changed.items():
        if is_code(path):
            conversation.lines_changed[path] = max(lines, conversation.lines_changed.get(path, 0))
    found = None
    if changed and occasion.settings.broken:
        found = broken_references.of_turn(occasion, before, base, changed.keys())
    conversation.is_unreported = bool(changed) and occasion.settings.broken and found is None
    new = [each for each in found or () if (each.file, each.text) not in conversation.reported]
    conversation.reported |= {(each.file, each.text) for each in new}
    background_job.start(occasion)
    return messages.findings("Changes made in this conversation broke", new) if new else ""


def _is_worth_asking(occasion: HookContext) -> bool:
    conversation, changed = occasion.conversation, occasion.conversation.lines_changed
    if conversation.was_asked or not conversation.path or not changed:
        return False
    return (
        len(changed) >= _MANY_FILES
        or sum(changed.values()) >= _MANY_LINES
        or conversation.tool_calls >= _MANY_TOOL_CALLS
    )
