"""The settings of `distill`, in knowledge-loop's own file. Search reads them too."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from truelore.core.errors import DocumentError
from truelore.project import paths
from truelore.system import json_records

CONFIG = "~/.claude/knowledge-loop.json"
_SECTIONS = {
    "source": ("directory", "pattern", "date_field", "date_format"),
    "output": (
        "knowledge_base",
        "claude_md",
        "claude_md_section",
        "max_claude_md_lines",
        "max_items_per_category",
    ),
    "": ("categories", "language", "search_keywords", "auto_accept"),
}


class DistillConfig(NamedTuple):
    """Once loaded, its paths are names in the sense of `paths.name_of`."""

    directory: str = "~/notes"
    pattern: str = "*.md"
    date_field: str = "filename"
    date_format: str = "YYYYMMDD_*"
    knowledge_base: str = "~/.claude/docs/knowledge-base.md"
    claude_md: str = "~/.claude/CLAUDE.md"
    claude_md_section: str = "Domain Knowledge (auto-updated)"
    max_claude_md_lines: int = 5
    max_items_per_category: int = 8
    categories: Sequence[str] = (
        "design-principles",
        "business-rules",
        "technical-decisions",
        "quality-criteria",
    )
    language: str = "en"
    search_keywords: Sequence[str] = ()
    auto_accept: bool = False

    @property
    def archive(self) -> str:
        stem, suffix = os.path.splitext(self.knowledge_base)
        return f"{stem}-archive{suffix or '.md'}"

    @property
    def is_personal(self) -> bool:
        return paths.is_outside(self.knowledge_base)

    def merged_into(self, stored: dict[str, Any]) -> dict[str, Any]:
        """Return the file's content with these settings, and any other keys that it had."""
        merged = dict(stored)
        for section, keys in _SECTIONS.items():
            values = {key: getattr(self, key) for key in keys}
            merged |= {section: stored.get(section, {}) | values} if section else values
        return merged


def from_json(name: str, stored: dict[str, Any]) -> DistillConfig:
    values: dict[str, Any] = {}
    for section, keys in _SECTIONS.items():
        table = stored.get(section, {}) if section else stored
        if not isinstance(table, dict):
            raise DocumentError(name, f"`{section}` must be an object; correct it")
        values |= {key: _value(name, key, table[key]) for key in keys if table.get(key) is not None}
    settings = DistillConfig(**values)
    return settings._replace(categories=settings.categories or DistillConfig().categories)


def _value(name: str, key: str, value: Any) -> Any:
    default = DistillConfig._field_defaults[key]
    if isinstance(default, bool):
        expected = "" if isinstance(value, bool) else "true or false"
    elif isinstance(default, int):
        value = (
            int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 9 else value
        )
        expected = "" if type(value) is int and value > 0 else "a whole number above 0"
    elif isinstance(default, str):
        expected = (
            "" if _is_one_line(value) or (value == "" and "date" in key) else "one line of text"
        )
    elif isinstance(value, list) and all(map(_is_one_line, value)):
        return tuple(dict.fromkeys(each.strip() for each in value))
    else:
        expected = "a list of names"
    if expected:
        raise DocumentError(name, f"`{key}` must be {expected}; correct it")
    return value


def _is_one_line(value: Any) -> bool:
    return isinstance(value, str) and len(value.strip().splitlines()) == 1 and "\0" not in value


def load(root: str, config: str = CONFIG) -> DistillConfig | None:
    """Return the settings, or None if there is no file. A relative path starts at `root`."""
    stored = json_records.load_settings(os.path.expanduser(config))
    if stored is None:
        return None
    settings = from_json(config, stored)
    directory, knowledge_base, claude_md = (
        paths.name_of(root, os.path.join(root, os.path.expanduser(path)))
        for path in (settings.directory, settings.knowledge_base, settings.claude_md)
    )
    if knowledge_base == claude_md:
        raise DocumentError(
            config, "`knowledge_base` and `claude_md` must be two files; correct it"
        )
    return settings._replace(
        directory=directory, knowledge_base=knowledge_base, claude_md=claude_md
    )
