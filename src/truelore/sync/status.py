"""What sync is doing here, and why. Reading it changes nothing."""

from typing import Any

from truelore.core.project import Project
from truelore.sync import consent, settings


def of(project: Project) -> dict[str, Any]:
    chosen, obstacle = settings.load(project.root), consent.obstacle_of(project)
    return {
        "active": not obstacle,
        "reason": obstacle and obstacle.reason,
        "explanation": obstacle and obstacle.explanation,
        "exchange_branch": chosen.branch,
        "paths": chosen.places,
    }
