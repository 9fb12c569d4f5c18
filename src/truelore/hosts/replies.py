"""A reply in each host's own shape. Codex drops one with a key that it does not know."""

from typing import Any

from truelore.hosts.event import HookEvent, Reply

_CLAUDE = {"start": "SessionStart", "request": "UserPromptSubmit", "tool": "PostToolUse"}
_GEMINI = {"start": "SessionStart", "request": "BeforeAgent", "tool": "AfterTool"}


def shape(firing: HookEvent, reply: Reply) -> dict[str, Any] | None:
    """Return the object to print, or None to print nothing."""
    if firing.host == "opencode":
        return _filled(**reply._asdict())
    if firing.host == "cursor":
        if firing.event == "request":
            return {"continue": True} | _filled(user_message=reply.message)
        return _filled(additional_context=reply.context, followup_message=reply.followup)
    shaped = _filled(systemMessage=reply.message)
    if reply.context:
        name = (_GEMINI if firing.host == "gemini" else _CLAUDE)[firing.event]
        name = "PreToolUse" if name == "PostToolUse" and firing.is_before else name
        shaped |= _context(name, reply.context)
    if reply.followup and firing.host == "claude":  # It would label a block as an error.
        shaped |= _context("Stop", reply.followup)
    elif reply.followup:
        shaped |= {"decision": "block", "reason": reply.followup}
    return shaped or None


def _filled(**fields: str) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _context(event: str, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
