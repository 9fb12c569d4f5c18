"""The reply at the end of a turn: what it broke, and a request for a learning after much work."""

from truelore.hooks.context import LONG_WAIT, HookContext
from truelore.hooks.conversation import Conversation
from truelore.hosts.base import Reply
from truelore.project.worktree_snapshot import WorktreeSnapshot
from truelore.text import injected_context

# Work is substantial when it changed code, and reached any of these.
_MANY_FILES = 3
_MANY_LINES = 40
_MANY_TOOL_CALLS = 10
_LEARNING_REQUEST = (
    "This conversation did substantial work, and the project records what such work teaches. If it "
    "showed something that the code does not (a cause, a constraint, an attempt that failed), the "
    'truelore-compound skill or `truelore compound --note "..."` drafts one learning for review. '
    "Routine work needs none, and no reply. This is asked once."
)


def reply(hook: HookContext, notices: list[str]) -> Reply:
    event, conversation, report = hook.event, hook.conversation, []
    with hook.logging_errors():
        if now := hook.snapshot_in_time(LONG_WAIT):
            before = conversation.baseline() or WorktreeSnapshot(
                now.head, {} if now.head else now.stat_keys
            )
            conversation.has_unchecked_changes = False
            if before.head != now.head or now.touched_since(before):
                report = _check_changes(hook, before, now)
            if not conversation.has_unchecked_changes:
                conversation.set_baseline(now)
    followup = []
    if not (event.is_followup or event.was_aborted or conversation.is_unattended):
        if hook.settings.learning and _should_ask_for_learning(conversation):
            conversation.asked_for_learning = True
            followup = [*report, _LEARNING_REQUEST]
        elif not hook.host.shows_messages:  # There is no other way to tell the user.
            followup = report
    message = "\n".join(filter(None, [*notices, *report]))
    if followup:
        return Reply(message=message, followup=injected_context.framed("\n".join(followup)))
    conversation.pending_notes += report
    return Reply(message=message)


def _check_changes(hook: HookContext, before: WorktreeSnapshot, now: WorktreeSnapshot) -> list[str]:
    """Count the changed lines, and return a note on newly broken references, if there are any."""
    from truelore.hooks import background_job, broken_references, messages, turn_changes

    conversation, new = hook.conversation, []
    base, changed = turn_changes.between(hook.project, before, now)
    for path, lines in changed.items():
        if turn_changes.is_code(path):
            conversation.lines_changed[path] = max(lines, conversation.lines_changed.get(path, 0))
    if changed and hook.settings.broken:
        broken = broken_references.caused_by_turn(hook, before, base, changed.keys())
        conversation.has_unchecked_changes = broken is None
        new = [f for f in broken or () if (f.file, f.text) not in conversation.reported_findings]
        conversation.reported_findings |= {(finding.file, finding.text) for finding in new}
    background_job.start(hook)
    return [messages.findings("Changes made in this conversation broke", new)] if new else []


def _should_ask_for_learning(conversation: Conversation) -> bool:
    changed = conversation.lines_changed
    if conversation.asked_for_learning or not conversation.path or not changed:
        return False
    return (
        len(changed) >= _MANY_FILES
        or sum(changed.values()) >= _MANY_LINES
        or conversation.tool_calls >= _MANY_TOOL_CALLS
    )
