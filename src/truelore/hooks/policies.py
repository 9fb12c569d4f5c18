"""The policies that apply to a hook call."""

import os
from contextlib import suppress

from truelore.core.errors import DocumentError
from truelore.hooks.context import HookContext
from truelore.policies import cache, scopes
from truelore.policies.cache import CachedPolicy
from truelore.project import access_classes, paths


def applicable(hook: HookContext, prompt: str) -> list[CachedPolicy]:
    """Return those pending from an earlier event, then those that match and were not yet shown."""
    project, conversation = hook.project, hook.conversation
    triggers = _triggers(hook, prompt)
    if not triggers and not conversation.pending_policies:
        return []
    home = hook.vault_home or project.root
    repository = scopes.repository_at(home, hook.folder)
    folders = scopes.folders(home, hook.company, repository or project.root)
    if not (rules := cache.load(project, folders)):
        return []
    from truelore.policies import matching

    unseen = [rule for rule in rules if rule.id not in conversation.shown_policies]
    intent = _intent(hook) if any("AssistantIntent" in rule.on for rule in unseen) else ""
    facts = intent, bool(hook.company), bool(repository), paths.branch(project)
    found = {rule.id: rule for rule in unseen if rule.path in conversation.pending_policies}
    for name, text in triggers.items():
        for rule, applies, _ in matching.match(unseen, matching.PolicyEvent(name, text, *facts)):
            if applies:
                found.setdefault(rule.id, rule)
    if not found:
        return []
    may_read = access_classes.reader(project).may_read
    return [rule for rule in found.values() if may_read(rule.path)][: matching.MAX_SHOWN]


def _triggers(hook: HookContext, prompt: str) -> dict[str, str]:
    """Return the text of each policy event that this hook call stands for."""
    event, triggers = hook.event, {}
    if event.name == "request":
        return {"UserPromptSubmit": prompt} if prompt else {}
    if not hook.conversation.has_started and (event.name == "start" or hook.host.may_skip_start):
        triggers["SessionStart"] = ""
    if event.command:  # Some hosts take context only after the tool, so that call stands for both.
        triggers["PreToolUse"] = event.command
        if not event.is_before_tool:
            from truelore.text import injected_context

            triggers["PostToolUse"] = injected_context.blanked(event.output[:200_000])
    return triggers


def _intent(hook: HookContext) -> str:
    if os.path.isfile(hook.event.transcript):
        from truelore.hosts import transcripts

        with suppress(DocumentError):
            return transcripts.intent(hook.event.transcript, hook.host)
    return ""
