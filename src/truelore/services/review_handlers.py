"""Open the review service, with a handler for every kind of proposal."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from truelore.capture.compound.handler import LearningHandler
from truelore.capture.distill.handler import EntryHandler
from truelore.capture.reference_checker import ReferenceChecker
from truelore.project.project import Project
from truelore.pulse.conflict_proposals import ConflictHandler
from truelore.refresh.gates.escalations import EscalationHandler
from truelore.review.accept_and_undo import ReviewService
from truelore.services.retract.proposals import RemovalHandler, RetractionHandler
from truelore.sync.merge_conflicts import MergeConflictHandler


@contextmanager
def open_review_service(project: Project) -> Iterator[ReviewService]:
    with closing(ReferenceChecker(project)) as checker:
        handlers = [
            EntryHandler(checker),
            LearningHandler(checker),
            ConflictHandler(),
            EscalationHandler(),
            RetractionHandler(project),
            RemovalHandler(project),
            MergeConflictHandler(project),
        ]
        service = ReviewService(project, handlers)
        service.inbox.finish_interrupted()
        yield service
