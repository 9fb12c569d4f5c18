"""A prompt resembles a learning's problem, which its writer knows. The remedy must come too."""

from collections.abc import Sequence

from truelore.search.store import Passage

MAX_PASSAGES = 40  # A longer document is a manual.
_SHORT_CHARACTERS = 2000
_PROBLEMS = ("problem", "symptom", "context", "when to apply", "applies when", "what happened")
_CAUSES = ("root cause", "cause")
_REMEDIES = ("solution", "fix", "the fix", "resolution", "remedy", "guidance", "decision", "lesson")


def related(match: Passage, document: Sequence[Passage]) -> list[Passage]:
    """Return `match` and what completes it, most important first. Empty if it is no learning."""
    cause, remedy = _first_under(document, _CAUSES), _first_under(document, _REMEDIES)
    if not remedy or not (cause or _first_under(document, _PROBLEMS)):
        return []
    passages = [match, *cause, *remedy]
    if sum(len(passage.text) for passage in document) <= _SHORT_CHARACTERS:
        passages += document
    elif match != document[0] and not _first_under([match], _PROBLEMS):
        return []
    return list({passage.line: passage for passage in passages}.values())


def _first_under(passages: Sequence[Passage], headings: tuple[str, ...]) -> list[Passage]:
    """Return the first passage at or under such a heading, if any. The title does not count."""
    for passage in passages:
        if any(name.startswith(headings) for name in passage.context.lower().split(" > ")[1:]):
            return [passage]
    return []
