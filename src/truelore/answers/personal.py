"""The knowledge base that `distill` keeps outside the project's own files, and its archive."""

from truelore.core import loop, places
from truelore.core.errors import DocumentError
from truelore.core.files import stamp
from truelore.core.project import Project

SOURCE = "personal"


def versions(project: Project) -> dict[str, str]:
    try:
        settings = loop.load(project.root)
    except DocumentError:
        return {}  # `distill` reports it; a search must not fail for it.
    names = (settings.knowledge_base, settings.archive) if settings else ()
    stamps = {name: stamp(places.path_of(project.root, name)) for name in names}
    return {name: s for name, s in stamps.items() if s and name not in project.files.versions}
