"""Load distill's settings, or ask for them and save them."""

import os
from collections.abc import Callable
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.project import distill_config, paths
from truelore.project.distill_config import DistillConfig
from truelore.project.project import Project
from truelore.system import json_records

_QUESTIONS = {
    "directory": "Folder of notes",
    "pattern": "Which files in it",
    "date_format": "Date in their names, such as YYYYMMDD_* or YYYY-MM-DD_*",
    "language": "Language, such as en or ja",
    "categories": "Categories, with commas between",
    "knowledge_base": "Knowledge base to write",
    "claude_md": "Instruction file for the summary",
}


def _resolve(project: Project, typed: str) -> str:
    path = os.path.expanduser(typed)
    options = [os.path.join(project.folder, path), os.path.abspath(path)]
    return os.path.realpath(next(filter(os.path.exists, options), options[0]))


def settings(
    project: Project, source: str | None, file: str | None, needs_notes: bool
) -> DistillConfig:
    """Without a config file, the knowledge base is the project's own."""
    path = _resolve(project, file) if file else distill_config.CONFIG
    found = distill_config.load(project.root, path)
    if found is None and file:
        raise TrueloreError(f"{file}: no such file. `--setup` with the same `--config` writes it.")
    if found is None and needs_notes and not source:
        raise TrueloreError(
            "name a folder of notes or decision records with --source DIR, or save one in "
            f"{distill_config.CONFIG} with `truelore distill --setup`."
        )
    found = found or DistillConfig(
        directory="notes",
        knowledge_base="docs/knowledge-base.md",
        claude_md=paths.instructions(project.root, ("CLAUDE.md", "AGENTS.md")),
    )
    if source:
        return found._replace(directory=paths.name_of(project.root, _resolve(project, source)))
    return found


def guide(
    project: Project, source: str | None, file: str | None, ask: Callable[[str, str], str]
) -> str:
    """Ask for each setting, offering its current value. Save them, and return the file's name."""
    path = _resolve(project, file or distill_config.CONFIG)
    stored = json_records.load(path, any_encoding=True) or {}
    config = distill_config.from_json(path, stored)
    if source:
        config = config._replace(directory=paths.name_of(os.devnull, _resolve(project, source)))
    answers: dict[str, Any] = config._asdict() | {"categories": ", ".join(config.categories)}
    answers |= {key: ask(question, answers[key]) for key, question in _QUESTIONS.items()}
    names = map(str.strip, answers["categories"].split(","))
    answers["categories"] = [name for name in names if name]
    answers["search_keywords"] = list(config.search_keywords)
    merged = DistillConfig(**answers).merged_into(stored)
    distill_config.from_json("your answers", merged)
    json_records.save(path, merged)
    return paths.name_of(project.root, path)
