"""The policies that apply to a firing."""

import os
from contextlib import suppress

from truelore.core.errors import DocumentError
from truelore.hooks.context import HookContext
from truelore.policies import cache, scopes
from truelore.policies.cache import Rule
from truelore.project import paths


def applying(occasion: HookContext, prompt: str) -> list[Rule]:
    """Return those owed from an earlier event, then those that match and were not yet shown."""
    project, firing, conversation = occasion.project, occasion.firing, occasion.conversation
    texts = _texts(occasion, prompt)
    if not texts and not conversation.owed_policies:
        return []
    home = occasion.vault_home or project.root
    repository = scopes.repository_at(home, occasion.folder)
    sources = scopes.folders(home, occasion.company, repository or project.root)
    if not (rules := cache.load(project, sources)):
        return []
    from truelore.policies import matching

    waiting = [rule for rule in rules if rule.id not in conversation.policies]
    needs_intent = firing.transcript and any("AssistantIntent" in rule.on for rule in waiting)
    intent = _intent(firing.transcript) if needs_intent else ""
    setting = intent, bool(occasion.company), bool(repository), paths.branch(project)
    found = {rule.id: rule for rule in waiting if rule.path in conversation.owed_policies}
    for name, text in texts.items():
        for rule, applies, _ in matching.match(waiting, matching.Event(name, text, *setting)):
            if applies:
                found.setdefault(rule.id, rule)
    return list(found.values())[: matching.MAX_SHOWN]


def _texts(occasion: HookContext, prompt: str) -> dict[str, str]:
    """Return the text of each policy event that this firing stands for."""
    firing = occasion.firing
    if firing.event == "request":
        return {"UserPromptSubmit": prompt} if prompt else {}
    texts = {} if occasion.conversation.has_started else {"SessionStart": ""}
    if firing.event == "tool" and firing.host != "cursor":
        texts = {}
    if firing.command:  # Some hosts take context only after the tool, so it stands for both.
        texts["PreToolUse"] = firing.command
        if not firing.is_before:
            from truelore.text import injected_text

            texts["PostToolUse"] = injected_text.blanked(firing.output[:200_000])
    return texts


def _intent(transcript: str) -> str:
    from truelore.hosts import transcripts

    with suppress(DocumentError):
        return transcripts.intent(transcript) if os.path.isfile(transcript) else ""
    return ""
