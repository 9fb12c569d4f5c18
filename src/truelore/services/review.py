"""Open the review service, with a handler for every kind of proposal."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from truelore.capture.compound.handler import LearningHandler
from truelore.capture.distill.handler import EntryHandler
from truelore.capture.grounding import Grounds
from truelore.project.project import Project
from truelore.pulse.conflict_proposals import ConflictHandler
from truelore.refresh.gates.escalations import EscalationHandler
from truelore.review.service import ReviewService
from truelore.services.retract.proposals import RemovalHandler, RetractionHandler
from truelore.sync.merge_conflicts import ClashHandler


@contextmanager
def open_desk(project: Project) -> Iterator[ReviewService]:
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
        service = ReviewService(project, handlers)
        service.inbox.finish_interrupted()
        yield service
