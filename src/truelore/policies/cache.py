"""Policies as plain data, cached, so that a hook parses no YAML or Markdown."""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from truelore.policies.scopes import PolicyFolder
from truelore.project import tombstones
from truelore.project.project import Project
from truelore.system.cache import cached
from truelore.system.stat import stat_key

if TYPE_CHECKING:
    from truelore.policies.loader import Policy


class CachedPolicy(NamedTuple):
    id: str
    title: str
    path: str
    scope: str
    is_hard: bool
    when: str
    on: Sequence[str]
    summary: str
    text: str  # The Rule section. Empty for a soft policy.
    body: str  # Everything below the front matter. Empty for a soft policy.


def rule_of(policy: "Policy") -> CachedPolicy:
    """Return a policy as plain data, with any secrets redacted."""
    from truelore.text.secrets import redact

    text = policy.document.text if policy.is_hard else ""
    body_start = policy.document.front_matter.body_start
    parts = policy.summary, text[slice(*policy.rule_span)], text[body_start:]
    summary, rule, body = (redact("\n".join(part.strip().splitlines())) for part in parts)
    head = policy.id, policy.title, policy.path, policy.scope, policy.is_hard
    return CachedPolicy(*head, policy.when, policy.on, summary, rule, body)


def rules_of(policies: Sequence["Policy"], retracted: tombstones.Tombstones) -> list[CachedPolicy]:
    """Return the policies without retracted text. One whose whole rule was retracted is dropped."""
    from truelore.documents.document import Document
    from truelore.policies import loader

    rules = []
    for policy in policies:
        text = retracted.without_retracted(policy.document.text)
        if text == policy.document.text:
            rules.append(rule_of(policy))
        elif (
            cleared := loader.Policy(Document.from_text(policy.path, text), policy.scope)
        ).summary:
            rules.append(rule_of(cleared))
    return rules


def load(project: Project, folders: list[PolicyFolder]) -> list[CachedPolicy]:
    """Return the rules in scope order. Unreadable files are skipped; the pulse reports them."""
    stat_keys: dict[str, str | None] = {}
    for _, folder in folders:
        with suppress(OSError):
            stat_keys |= {entry.path: stat_key(entry.path) for entry in os.scandir(folder)}
    if not stat_keys:
        return []
    retracted = tombstones.load(project)

    def read() -> list[tuple[Any, ...]]:
        from truelore.policies import loader

        return list(map(tuple, rules_of(loader.load(project.root, folders, []), retracted)))

    name = f"policies-{zlib.crc32(ascii(folders).encode()):08x}"
    rows = cached(os.path.join(project.cache_folder, name), (stat_keys, retracted.ids), read)
    return list(map(CachedPolicy._make, rows))
