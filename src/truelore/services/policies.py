"""Explain which policies apply to an event, and why."""

from typing import Any, NamedTuple

from truelore.core.errors import DocumentError
from truelore.policies import cache, loader, matching, scopes
from truelore.policies.matching import PolicyEvent
from truelore.project import tombstones, vaults
from truelore.project.access_classes import Reader
from truelore.project.project import Project

_ALIASES = {"start": "SessionStart", "request": "UserPromptSubmit", "tool": "PreToolUse"}
EVENTS = (*_ALIASES, *_ALIASES.values(), "PostToolUse", "AssistantIntent")


class PolicyExplanation(NamedTuple):
    event: str
    company: str | None
    policies: list[dict[str, Any]]
    total: int
    problems: list[DocumentError]


def explain(
    project: Project, event: str | None, text: str, intent: str, company: str | None, reader: Reader
) -> PolicyExplanation:
    """Without an `event`, `text` is a prompt; without either, a session starts."""
    home, problems = vaults.home_of(project), list[DocumentError]()
    if company := vaults.active_company(home, project.folder, company):
        vaults.require_company(home, company)
    repository = scopes.repository_at(home, project.folder)
    folders = scopes.folders(home, company, repository or project.root)
    found = [p for p in loader.load(project.root, folders, problems) if reader.may_read(p.path)]
    rules = cache.rules_of(found, tombstones.load(project))
    event = event or ("request" if text else "start")
    name = _ALIASES.get(event, event)
    branch = project.git.branch() if project.git else ""
    facts = PolicyEvent(name, text, intent, bool(company), bool(repository), branch)
    policies = [
        {
            "id": rule.id,
            "title": rule.title,
            "file": rule.path,
            "scope": rule.scope,
            "enforcement": "hard" if rule.is_hard else "soft",
            "when": rule.when,
            "on": rule.on,
            "applies": applies,
            "reason": reason,
            "rule": rule.summary,
        }
        for rule, applies, reason in matching.match(rules, facts)
    ]
    return PolicyExplanation(name, company, policies, len(rules), problems)
