"""The one review desk, with every stage's handler."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from truelore.app.retraction.proposals import RemovalHandler, RetractionHandler
from truelore.capture.compound.handler import LearningHandler
from truelore.capture.distill.handler import EntryHandler
from truelore.capture.grounds import Grounds
from truelore.core.project import Project
from truelore.pulse.contradictions import ConflictHandler
from truelore.refresh.escalations import EscalationHandler
from truelore.review.desk import Desk
from truelore.sync.clashes import ClashHandler


@contextmanager
def open_desk(project: Project) -> Iterator[Desk]:
    with closing(Grounds(project)) as grounds:
        handlers = [
            EntryHandler(grounds),
            LearningHandler(grounds),
            ConflictHandler(),
            EscalationHandler(),
            RetractionHandler(project),
            RemovalHandler(project),
            ClashHandler(project),
        ]
        desk = Desk(project, handlers)
        desk.inbox.finish_interrupted()
        yield desk
