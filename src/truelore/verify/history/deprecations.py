"""Whether what a claim uses was deprecated after the text was last edited."""

from bisect import bisect_left

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.verify.evidence import UNCOMMITTED
from truelore.verify.history.blame import Blame
from truelore.verify.history.history import History
from truelore.verify.kinds.base import Kind
from truelore.verify.model.source_files import Symbol, source_file

_MARK = lazy(
    r"@(?:\w+\.)?[Dd]eprecated\b|\[\[?(?:deprecated|Obsolete)\b|// Deprecated:"
    r"|@available\(.*deprecated"
)
# The first statement of a Python or Ruby function, after any docstring, warns.
_WARNING = lazy(
    r'(?s)\s*(?:""".*?"""\s*)?(?:import warnings\s*)?(?:warnings\.)?warn\b'
    r"[^\n]*(?:\n[^\n]*){0,8}?[Dd]eprecat"
)


def is_deprecated(symbol: Symbol) -> bool:
    if symbol.kind == "parameter":
        return False
    body = symbol.file.text[symbol.declaration.body : symbol.declaration.end]
    return bool(_MARK.search(symbol.preamble) or _WARNING.match(body, 0, 4000))


def since_edit(history: History, authorship: Blame, kind: Kind, claim: Claim) -> str | None:
    """Describe the deprecation, if it came after the claim's line was written."""
    symbols = kind.declarations(history.checkout, claim)
    if not symbols or not all(map(is_deprecated, symbols)):
        return None
    symbol, edits = symbols[0], authorship.edit_steps(claim)
    path = symbol.file.path

    def states(step: int) -> list[bool]:
        file = source_file(history.part(step, [path]), path)
        namesakes = file.named(symbol.name) if file else []
        return [is_deprecated(each) for each in namesakes if each.owner == symbol.owner]

    if not edits or all(states(edits[0])) or kind.context(claim).is_about_the_past:
        return None
    steps = [step for step in history.file_log(path)[0] if step > edits[0]]
    index = bisect_left(steps, True, key=lambda step: all(states(step)))
    commit = history.commit_id(steps[index]) if index < len(steps) else None
    when = history.describe(commit)[0] if commit else UNCOMMITTED
    return f"`{symbol.name}` in {path} was deprecated in {when}"
