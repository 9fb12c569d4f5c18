"""The few passages that a turn's code most likely made false, each at most once."""

from collections.abc import Iterator, Sequence, Set
from typing import TYPE_CHECKING

from truelore.core.findings import Finding
from truelore.hooks.context import LONG_WAIT, HookContext
from truelore.hooks.conversation import Conversation
from truelore.project import access_classes
from truelore.project.project import Project

if TYPE_CHECKING:
    from truelore.impact.ranking import AffectedPassage, Ranked

# The score from which one passage is worth a turn. `training/fit_impact.py` prints what it costs.
_MIN_SCORE = 0.3
_MIN_FURTHER_SCORE = 0.1
_MAX_PASSAGES = 3
_CONSIDERED = 10


def not_yet_asked(
    hook: HookContext, base: str, code: Set[str], broken: Sequence[Finding]
) -> list["AffectedPassage"] | None:
    """Return the passages to ask about, and remember them. None means a timeout.

    One that the change edited is left out, and so is one with a line that is reported as `broken`.
    """

    def steps(project: Project) -> Iterator[list["Ranked"]]:
        from truelore.impact import ranking

        reader = access_classes.reader(project)
        found = ranking.of_change(project, reader, base, _CONSIDERED, only=code)
        yield found.ranked if any(edit.alters_the_product for edit in found.edits) else []

    ranked = hook.wait_for("ranking passages at risk", steps, LONG_WAIT)
    if ranked is None:
        return None
    conversation, fresh, reported = hook.conversation, [], []
    for each in ranked:
        passage = each.passage
        lines = range(passage.line, passage.end_line + 1)
        if any(finding.file == passage.file and finding.line in lines for finding in broken):
            reported.append(each)
        elif not (passage.is_edited or _was_asked(conversation, each)):
            fresh.append(each)
    is_worth_a_turn = broken or any(each.passage.score >= _MIN_SCORE for each in fresh)
    chosen = [
        each for each in fresh if is_worth_a_turn and each.passage.score >= _MIN_FURTHER_SCORE
    ]
    del chosen[_MAX_PASSAGES:]
    conversation.asked_passages += [
        (p.file, p.heading, p.line, p.end_line, [part.passage.id for part in parts])
        for p, parts in (*reported, *chosen)
    ]
    return [each.passage for each in chosen]


def _was_asked(conversation: Conversation, ranked: "Ranked") -> bool:
    """A passage stays the same one when it is reworded, and when lines above it come or go."""
    now, own = ranked.passage, {part.passage.id for part in ranked.parts}
    return any(
        not own.isdisjoint(ids)
        or (heading == now.heading and now.line <= last and first <= now.end_line)
        for file, heading, first, last, ids in conversation.asked_passages
        if file == now.file
    )
