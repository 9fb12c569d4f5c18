"""Whether the code that a claim names was rewritten after a person last attended to the text."""

import re

from truelore.core.findings import Claim, Commit
from truelore.verify import definitions, moves
from truelore.verify.authorship import Authorship
from truelore.verify.filetypes import SOURCE, extension
from truelore.verify.history import History
from truelore.verify.tree import Tree

# Code counts as rewritten when less than this share of its earlier words is left.
_SURVIVING_SHARE = 0.5
_REFERENCE = re.compile(r"`[^`\n]*`|\]\([^)\n]*\)|\[\[[^\]\n]*\]\]")


def _prose(text: str) -> str:
    return " ".join(_REFERENCE.sub("`", text).split())


def last_attended(history: History, authorship: Authorship, text: str, verified: float) -> int:
    """Return the step at which a person last edited or verified `text`.

    Re-wrapping it, or repairing a reference as `--fix` does, is not attention to its meaning.
    """
    prose = _prose(text)
    edited = authorship.since(lambda version: prose in _prose(version))
    return max(edited, history.last_step_before(verified)) if verified else edited


def concerns(claim: Claim, place: str) -> bool:
    """Say whether the claim names code, which can be rewritten under the same name."""
    return claim.kind == "symbol" or (claim.kind in ("path", "link") and extension(place) in SOURCE)


def rewrite(history: History, claim: Claim, place: str, since: int) -> str | None:
    """Describe the rewrite of what `claim` names, if there was one after step `since`."""
    name = None
    if claim.kind == "symbol":
        name = re.split(r"\W+", claim.name)[-1]
        homes = [path for path in history.checkout.files_with(name) if definitions.is_parsed(path)]
        if len(homes) > 30:
            return None
        touched = [path for path in homes if history.life(path)[0][-1:] > [since]]
        homes = [path for path in touched if _defines(history.checkout, path, name)]
        if len(homes) != 1:
            return None
        place = homes[0]
    steps = [step for step in history.life(place)[0] if step > since]
    if not steps:
        return None
    was_at = place if history.version(place, since) else moves.origin(history, place, steps[0])
    before = _phrases(history.tree(since), was_at, name) if was_at else set()
    if len(before) < 4 or _survives(before, _phrases(history.checkout, place, name)):
        return None
    step = next(s for s in steps if not _survives(before, _phrases(history.tree(s), place, name)))
    return f"{f'`{name}` in ' if name else ''}{place} was rewritten {_when(history, step)}"


def _defines(tree: Tree, path: str, name: str) -> bool:
    return any(found.kind in ("function", "type") for found in definitions.defined_in(tree, path, name))


def _phrases(tree: Tree, path: str, name: str | None) -> set[tuple[bytes, bytes]]:
    """Return the pairs of neighbouring tokens, which reformatting leaves as they are."""
    data = tree.read(path)
    if name:
        data = b" ".join(data[each.start : each.end] for each in definitions.defined_in(tree, path, name))
    tokens = re.findall(rb"\w+|[-+*/%<>!&|]", data)
    return set(zip(tokens, tokens[1:], strict=False))


def _survives(before: set[tuple[bytes, bytes]], after: set[tuple[bytes, bytes]]) -> bool:
    return len(before & after) >= _SURVIVING_SHARE * len(before)


def _when(history: History, step: int) -> str:
    commit_id = history.commit_id(step)
    commit: Commit | None = history.describe(commit_id)[0] if commit_id else None
    return f"in {commit}, after this was written" if commit else "in the working tree"
