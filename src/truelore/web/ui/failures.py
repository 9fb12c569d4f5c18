"""What the page says when a change to the user's files fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from truelore.core.errors import DocumentError, TrueloreError
from truelore.review.handler import Refusal
from truelore.review.inbox import Inbox
from truelore.review.proposal import Proposal

_UNCHANGED = "Nothing was changed."
_PARTLY = "It is partly done, and no text is lost. Mend that, then look at it again."


def of_the_disk(error: OSError) -> str:
    return f"{error.filename or 'The disk'}: {error.strerror or error}"


@contextmanager
def explained(inbox: Inbox, proposal: Proposal, verb: str) -> Iterator[None]:
    """Add to a failure's cause whether anything was written."""
    before = inbox.state_of(proposal)
    try:
        yield
    except Refusal as error:
        raise TrueloreError(f"Cannot {verb} it: {error}. {_UNCHANGED}") from None
    except (DocumentError, OSError) as error:
        cause = of_the_disk(error) if isinstance(error, OSError) else error
        has_begun = inbox.is_interrupted(proposal.is_personal) or inbox.state_of(proposal) != before
        outcome = _PARTLY if has_begun else _UNCHANGED
        raise TrueloreError(f"Cannot {verb} it: {cause}. {outcome}") from None
