"""The few passages that a turn's code most likely made false, each at most once."""

from collections.abc import Iterator, Sequence, Set

from truelore.core.findings import Finding
from truelore.hooks.context import LONG_WAIT, HookContext
from truelore.hooks.conversation import Conversation
from truelore.impact import ranking, terms
from truelore.impact.features import Candidate
from truelore.impact.ranking import AffectedPassage, Impact, Part
from truelore.project import access_classes
from truelore.project.project import Project
from truelore.text import stopwords

# The score from which passages are worth a turn. `training/fit_impact.py` prints what it costs.
_MIN_SCORE = 0.3
_MIN_FURTHER_SCORE = 0.1
_MIN_ALONE = 0.4  # For a passage that only loses to one about another edit.
_MAX_PASSAGES = 3
_CONSIDERED = 10


def not_yet_asked(
    hook: HookContext, base: str, code: Set[str], broken: Sequence[Finding]
) -> list[AffectedPassage] | None:
    """Return the passages to ask about, and remember them. None means a timeout.

    One that the change edited is left out, and so is one with a line that is reported as `broken`.
    """
    conversation, known = hook.conversation, frozenset(hook.conversation.ranked_edits)

    def steps(project: Project) -> Iterator[Impact]:
        reader = access_classes.reader(project)
        yield ranking.of_change(
            project, reader, base, _CONSIDERED, only=code, known=known, needs_product_edit=True
        )

    if (found := hook.wait_for("ranking passages at risk", steps, LONG_WAIT)) is None:
        return None
    conversation.ranked_edits |= {edit.checksum for edit in found.edits}
    reported = [part for each in found.ranked for part in each.parts if _has_any(part, broken)]
    _remember(conversation, reported)
    runs = [[part for part in each.parts if _is_open(conversation, part)] for each in found.ranked]
    chosen = _choose(runs, reported, is_asking_anyway=bool(broken))
    _remember(conversation, chosen)
    return [part.passage for part in chosen]


def _choose(runs: list[list[Part]], reported: list[Part], is_asking_anyway: bool) -> list[Part]:
    """Neighbours make a turn worthwhile together, and are then shown apart."""
    worthy = [run for run in runs if sum(part.passage.score for part in run) >= _MIN_SCORE]
    leaders = [max(run, key=lambda part: part.passage.score) for run in worthy]
    covered = {edit.checksum for part in reported for edit in part.candidate.edits[:1]}
    chosen = []
    for part in sorted((p for run in runs for p in run), key=lambda part: -part.passage.score):
        closest = {edit.checksum for edit in part.candidate.edits[:1]}
        is_likely = part.passage.score >= _MIN_FURTHER_SCORE or (
            part.alone >= _MIN_ALONE and not closest <= covered
        )
        if part in leaders or (is_likely and (leaders or is_asking_anyway)):
            chosen.append(part)
            covered |= closest
    return chosen[:_MAX_PASSAGES]


def _has_any(part: Part, findings: Sequence[Finding]) -> bool:
    file, first, last, *_ = part.passage
    return any(each.file == file and first <= each.line <= last for each in findings)


def _is_open(conversation: Conversation, part: Part) -> bool:
    """A passage stays the same one when it is reworded, and when lines above it come or go."""
    now, name = part.passage, part.candidate.passage.id
    was_asked = any(
        known == name or (heading == now.heading and now.line <= last and first <= now.end_line)
        for file, heading, first, last, known in conversation.asked_passages
        if file == now.file
    )
    return not (was_asked or now.is_edited) and _is_touched(part.candidate)


def _is_touched(candidate: Candidate) -> bool:
    """Code that only gains a line or a type hint rarely contradicts a passage that is about it.

    So the passage must mention what came or went, or else its closest edit must lose a word.
    """
    roles = {role for role, term in candidate.shared if term not in stopwords.TOPIC}
    return not roles.isdisjoint(("gone", "fewer", "new", "deleted")) or any(
        set(terms.tokens(" ".join(edit.removed))) - set(terms.tokens(" ".join(edit.added)))
        for edit in candidate.edits[:1]
    )


def _remember(conversation: Conversation, parts: list[Part]) -> None:
    conversation.asked_passages += [
        (each.file, each.heading, each.line, each.end_line, candidate.passage.id)
        for each, candidate, _ in parts
    ]
