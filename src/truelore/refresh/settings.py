"""The `[refresh]` section of the config."""

from typing import NamedTuple

from truelore.project import config
from truelore.project.project import Project


class Settings(NamedTuple):
    retries: int = 2
    minutes: int = 120
    keep: int = 5  # Releases, besides the live one.
    questions: str = ".truelore/questions.json"


def load(project: Project) -> Settings:
    return config.section(project.config, "refresh", Settings())
