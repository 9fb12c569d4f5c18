"""A prompt is most like a lesson's problem, which its writer knows. The remedy must come too."""

from collections.abc import Sequence

from truelore.search.store import Passage

MAX_PASSAGES = 40  # A longer document is a manual.
_SHORT_CHARACTERS = 2000
_PROBLEMS = ("problem", "symptom", "context", "when to apply", "applies when", "what happened")
_CAUSES = ("root cause", "cause")
_REMEDIES = ("solution", "fix", "the fix", "resolution", "remedy", "guidance", "decision", "lesson")


def _first(passages: Sequence[Passage], headings: tuple[str, ...]) -> list[Passage]:
    """Return the first passage at or under such a heading. The title is not one."""
    for passage in passages:
        if any(name.startswith(headings) for name in passage.context.lower().split(" > ")[1:]):
            return [passage]
    return []


def around(found: Passage, passages: Sequence[Passage]) -> list[Passage]:
    """Return a passage and what completes it, the most telling first; or nothing, if no lesson."""
    cause, remedy = _first(passages, _CAUSES), _first(passages, _REMEDIES)
    if not remedy or not (cause or _first(passages, _PROBLEMS)):
        return []
    is_short = sum(len(passage.text) for passage in passages) <= _SHORT_CHARACTERS
    if not is_short and found != passages[0] and not _first([found], _PROBLEMS):
        return []
    return list(
        {p.line: p for p in (found, *cause, *remedy, *(passages if is_short else ()))}.values()
    )
