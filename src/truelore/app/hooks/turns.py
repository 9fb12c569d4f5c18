"""The end of a turn: what it changed, what that broke, and whether it may have taught anything."""

from truelore.app.hooks.firing import Reply
from truelore.app.hooks.occasion import Occasion
from truelore.core import injected
from truelore.core.glance import Glance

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


def end(occasion: Occasion, notices: list[str]) -> Reply:
    firing, conversation, broke = occasion.firing, occasion.conversation, ""
    with occasion.attempt():
        if now := occasion.look_in_time(_PATIENCE):
            before = conversation.baseline() or Glance(now.head, {} if now.head else now.stamps)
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
        followup = injected.framed("\n".join(filter(None, (broke, _ASK * asks))))
    else:
        followup = ""
        conversation.owed_notes += filter(None, [broke])
    return Reply("", "\n".join(filter(None, (*notices, broke))), followup)


def _review(occasion: Occasion, before: Glance, now: Glance) -> str:
    from truelore.app.hooks import breakage, changes, upkeep, wording

    conversation = occasion.conversation
    base, changed = changes.between(occasion.project, before, now)
    for path, lines in changed.items():
        if changes.is_code(path):
            conversation.lines_changed[path] = max(lines, conversation.lines_changed.get(path, 0))
    found = None
    if changed and occasion.settings.broken:
        found = breakage.of_turn(occasion, before, base, changed.keys())
    conversation.is_unreported = bool(changed) and occasion.settings.broken and found is None
    new = [each for each in found or () if (each.file, each.text) not in conversation.reported]
    conversation.reported |= {(each.file, each.text) for each in new}
    upkeep.start(occasion)
    return wording.findings("Changes made in this conversation broke", new) if new else ""


def _is_worth_asking(occasion: Occasion) -> bool:
    conversation, changed = occasion.conversation, occasion.conversation.lines_changed
    if conversation.was_asked or not conversation.path or not changed:
        return False
    return (
        len(changed) >= _MANY_FILES
        or sum(changed.values()) >= _MANY_LINES
        or conversation.tool_calls >= _MANY_TOOL_CALLS
    )
