"""Policies as plain data, cached, so that a hook parses no YAML or Markdown."""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from truelore.policies.scopes import Folder
from truelore.project import tombstones
from truelore.project.project import Project
from truelore.system.cache import cached
from truelore.system.stat import stat_key

if TYPE_CHECKING:
    from truelore.policies.loader import Policy


class Rule(NamedTuple):
    id: str
    title: str
    path: str
    scope: str
    is_hard: bool
    when: str
    on: Sequence[str]
    summary: str
    text: str  # The Rule section,
    body: str  # and all below the front matter. Both are kept of a hard policy alone.


def rule_of(policy: "Policy") -> Rule:
    from truelore.text.secrets import redact

    text = policy.document.text if policy.is_hard else ""
    parts = (
        policy.summary,
        text[slice(*policy.rule)],
        text[policy.document.front_matter.body_start :],
    )
    summary, rule, body = (redact("\n".join(part.strip().splitlines())) for part in parts)
    head = policy.id, policy.title, policy.path, policy.scope, policy.is_hard
    return Rule(*head, policy.when, policy.on, summary, rule, body)


def load(project: Project, sources: list[Folder]) -> list[Rule]:
    """Return the rules in scope order. The pulse reports the files that cannot be read."""
    versions: dict[str, str | None] = {}
    for _, folder in sources:
        with suppress(OSError):
            versions |= {name: stat_key(name) for name in (e.path for e in os.scandir(folder))}
    if not versions:
        return []
    retracted = tombstones.load(project)

    def read() -> list[tuple[Any, ...]]:
        from truelore.documents.document import Document
        from truelore.policies import loader

        rules = []
        for policy in loader.load(project.root, sources, []):
            if spans := retracted.spans(policy.document.text):
                cleared = retracted.cleared(policy.document.text).encode()
                policy = loader.Policy(Document(policy.path, cleared), policy.scope)
            if policy.summary or not spans:
                rules.append(tuple(rule_of(policy)))
        return rules

    name = f"policies-{zlib.crc32(ascii(sources).encode()):08x}"
    rows = cached(os.path.join(project.cache_folder, name), (versions, retracted.ids), read)
    return list(map(Rule._make, rows))
