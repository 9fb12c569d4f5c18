"""The four events. Each part is imported when it is needed, and fails alone."""

import os
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from truelore.core.errors import TrueloreError
from truelore.hooks import log, session, settings
from truelore.hooks.context import HookContext
from truelore.hosts.event import HookEvent, Reply
from truelore.project.config import CONFIG_PATH
from truelore.project.project import Project, nearest

if TYPE_CHECKING:
    from truelore.retrieval.context.passages import Offer

_PROMPT_EDGE = 50_000  # Of a longer prompt, this much of each end is read.
_MAX_OWED_NOTES = 10
_FETCH_SECONDS = 3
_INSTRUCTION_TRIES = 3


def _is_everything(folder: str) -> bool:
    return folder in (os.path.realpath(os.path.expanduser("~")), os.path.dirname(folder))


def folder_of(firing: HookEvent) -> str:
    """An agent that steps into an ignored folder is still at work on the project around it."""
    folder = os.path.realpath(firing.folder)
    marked = [found for name in (".git", CONFIG_PATH) if (found := nearest(folder, name))]
    return max((each for each in marked if not _is_everything(each)), key=len, default=folder)


def handle(firing: HookEvent) -> Reply:
    try:
        project = Project(folder_of(firing))
        chosen = settings.load(project)
    except TrueloreError as error:
        log.log_failure(folder_of(firing), firing, error)
        return Reply(message=f"truelore is not running: {error}" * (firing.event == "start"))
    with project:
        if firing.conversation:
            log.log_firing(project, firing)
        # A hook in the user's own settings also fires where there is no project.
        is_off = os.environ.get("TRUELORE_HOOKS") == "0" or _is_everything(project.root)
        if is_off or not chosen.enabled:
            return Reply()
        with session.opened(project, firing) as memory:
            memory.is_unattended |= firing.is_unattended
            firing = firing._replace(is_unattended=memory.is_unattended)
            return _HANDLERS[firing.event](HookContext(project, firing, chosen, memory))


def _start(occasion: HookContext) -> Reply:
    memory = occasion.conversation
    if occasion.firing.has_forgotten:
        memory.forget_shown()
        memory.has_started = False
    notices = _bring_news(occasion)
    _greet(occasion)
    reply = _reply(occasion, notices)
    if not memory.baseline_key:  # A compaction comes in the middle of a turn.
        _mark_baseline(occasion)
    memory.has_started, memory.has_begun_day = True, False
    _keep_up(occasion)
    return reply


def _request(occasion: HookContext) -> Reply:
    from truelore.text import injected_text

    memory, said = occasion.conversation, occasion.firing.prompt
    if len(said) > 2 * _PROMPT_EDGE:
        said = f"{said[:_PROMPT_EDGE]}\n{said[-_PROMPT_EDGE:]}"
    prompt = injected_text.blanked(said).strip()
    if said.strip() and not prompt:
        return Reply()  # Our own request for one more turn has come back as a prompt.
    notices = _bring_news(occasion)
    _warn_of_instructions(occasion)
    offers = []
    if occasion.settings.passages and prompt:
        from truelore.hooks import passages

        offers = passages.for_prompt(occasion, prompt)
    memory.owed_passages = []
    reply = _reply(occasion, notices, offers, prompt)
    if not memory.is_unreported:
        _mark_baseline(occasion)
    _keep_up(occasion)
    return reply


def _tool(occasion: HookContext) -> Reply:
    memory, firing, offers = occasion.conversation, occasion.firing, []
    fires_twice = firing.command and not firing.is_before and firing.host in ("claude", "codex")
    memory.tool_calls += bool(firing.command or firing.files) and not fires_twice
    memory.was_asked |= "truelore compound" in firing.command
    if firing.host == "cursor":  # Its cloud agents have no start hook.
        _greet(occasion)
    if firing.files or memory.owed_passages:
        from truelore.hooks import passages

        offers = passages.for_tool(occasion)
    query = " ".join([memory.owed_query, *map(os.path.basename, firing.files)])
    memory.owed_passages, memory.owed_query = [], ""
    reply = _reply(occasion, [], offers, query)
    memory.has_started |= firing.host == "cursor"
    if occasion.is_prepared is False:
        _keep_up(occasion)
    return reply


def _turn(occasion: HookContext) -> Reply:
    with occasion.attempt():
        occasion.begin_glance()
    firing, notices = occasion.firing, []
    if occasion.settings.share and not (firing.is_repeat or firing.is_unattended):
        with occasion.attempt():
            from truelore.sync import hooks

            notices = hooks.on_turn(occasion.project.root)
    from truelore.hooks import turn_end

    return turn_end.end(occasion, notices)


_HANDLERS = {"start": _start, "request": _request, "tool": _tool, "turn": _turn}


def _bring_news(occasion: HookContext) -> list[str]:
    deadline, notices = time.monotonic() + _FETCH_SECONDS, []
    with occasion.attempt():
        occasion.begin_glance()
        if occasion.settings.news and not occasion.firing.is_unattended:
            from truelore.sync import hooks

            if notices := hooks.on_request(occasion.project.root, deadline):
                occasion.look()
                occasion.begin_glance()  # Files may have arrived since the first.
    return notices


def _greet(occasion: HookContext) -> None:
    if not occasion.conversation.has_started:
        occasion.conversation.instruction_tries = _INSTRUCTION_TRIES
        _warn_of_instructions(occasion)


def _warn_of_instructions(occasion: HookContext) -> None:
    memory = occasion.conversation
    if memory.instruction_tries and occasion.settings.instructions:
        from truelore.hooks import broken_references, messages

        found = broken_references.in_instructions(occasion)
        memory.instruction_tries = memory.instruction_tries - 1 if found is None else 0
        if found:
            opening = "The instruction files are out of date in"
            memory.owed_notes.append(messages.findings(opening, found))


def _mark_baseline(occasion: HookContext) -> None:
    if seen := occasion.seen or (not occasion.was_late and occasion.look_in_time()):
        occasion.conversation.set_baseline(seen)


def _keep_up(occasion: HookContext) -> None:
    """Start the background job if the day has not begun, or the files are ahead of the index."""
    memory = occasion.conversation
    begins = not memory.has_begun_day and (memory.has_started or occasion.firing.host == "cursor")
    if begins or occasion.is_prepared is False:
        from truelore.hooks import background_job

        memory.has_begun_day |= background_job.start(occasion, begins) and begins


def _reply(
    occasion: HookContext, notices: list[str], offers: Sequence["Offer"] = (), query: str = ""
) -> Reply:
    memory, firing, found, context = occasion.conversation, occasion.firing, [], ""
    memory.owed_notes = [*memory.owed_notes, *notices][-_MAX_OWED_NOTES:]
    is_edit = firing.files and not memory.owed_policies and firing.host != "cursor"
    if occasion.settings.policies and not is_edit:  # No policy waits for an edit.
        with occasion.attempt():
            from truelore.hooks import policies

            found = policies.applying(occasion, query)
    if not firing.takes_context:
        memory.owed_policies = [rule.path for rule in found]
        if offers:
            memory.owed_passages = [offer.packed() for offer in offers]
            memory.owed_query = query[:1000]
    elif memory.owed_notes or found or offers:
        with occasion.attempt():
            from truelore.hooks import token_budget

            context = token_budget.compose(occasion, found, offers, query)
    return Reply(context, "\n".join(notices))
