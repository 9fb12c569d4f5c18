"""Whether the code that a claim names was rewritten after a person last attended to the text."""

import re
from itertools import pairwise

from truelore.core.findings import Claim, Commit
from truelore.verify.code import definitions, usages
from truelore.verify.code.filetypes import is_source
from truelore.verify.code.tree import Tree
from truelore.verify.history import file_renames
from truelore.verify.history.blame import Authorship
from truelore.verify.history.history import History

# Code counts as rewritten when less than this share of its earlier words is left.
_SURVIVING_SHARE = 0.5
_MAX_FILES = 30
_REFERENCE = re.compile(r"`[^`\n]*`|\]\([^)\n]*\)|\[\[[^\]\n]*\]\]")


def _prose(text: str) -> str:
    return " ".join(_REFERENCE.sub("`", text).split())


def concerns(claim: Claim, place: str) -> bool:
    """Say whether the claim names code, which can be rewritten under the same name."""
    return claim.kind == "symbol" or (claim.kind in ("path", "link") and is_source(place))


def since_written(
    history: History, authorship: Authorship, claim: Claim, place: str, verified: float
) -> str | None:
    """Describe the rewrite of what `claim` names, if there was one after its text was written.

    Re-wrapping the text, or repairing a reference as `--fix` does, is not attention to its meaning.
    """
    name, homes = None, [place]
    if claim.kind == "symbol":
        name = re.split(r"\W+", claim.name)[-1]
        homes = [path for path in history.checkout.files_with(name) if definitions.is_parsed(path)]
    homes = [path for path in homes if any(history.life(path)[0])]
    if not 0 < len(homes) <= _MAX_FILES:
        return None
    prose = _prose(claim.block)
    since = authorship.since(lambda version: claim.block in version or prose in _prose(version))
    since = max(since, history.last_step_before(verified)) if verified else since
    homes = [path for path in homes if history.life(path)[0][-1] > since]
    if name:
        homes = [path for path in homes if _defines(history.checkout, path, name)]
    return _rewrite(history, homes[0], name, since) if len(homes) == 1 else None


def _rewrite(history: History, place: str, name: str | None, since: int) -> str | None:
    steps = [step for step in history.life(place)[0] if step > since]
    was_at = (
        place if history.version(place, since) else file_renames.origin(history, place, steps[0])
    )
    before = _phrases(history.tree(since), was_at, name) if was_at else set()
    if len(before) < 4 or _survives(before, _phrases(history.checkout, place, name)):
        return None
    step = next(s for s in steps if not _survives(before, _phrases(history.tree(s), place, name)))
    return f"{f'`{name}` in ' if name else ''}{place} was rewritten {_when(history, step)}"


def _defines(tree: Tree, path: str, name: str) -> bool:
    if not definitions.may_define(usages.lines_using(path, tree.read(path), name), name):
        return False
    kinds = {found.kind for found in definitions.defined_in(tree, path, name)}
    return not kinds.isdisjoint(("function", "type", "value"))


def _phrases(tree: Tree, path: str, name: str | None) -> set[tuple[bytes, bytes]]:
    """Return the pairs of neighbouring tokens, which reformatting leaves as they are."""
    data = tree.read(path)
    if name:
        data = b" ".join(
            data[each.start : each.end] for each in definitions.defined_in(tree, path, name)
        )
    tokens = re.findall(rb"\w+|[-+*/%<>!&|]", data)
    return set(pairwise(tokens))


def _survives(before: set[tuple[bytes, bytes]], after: set[tuple[bytes, bytes]]) -> bool:
    return len(before & after) >= _SURVIVING_SHARE * len(before)


def _when(history: History, step: int) -> str:
    commit_id = history.commit_id(step)
    commit: Commit | None = history.describe(commit_id)[0] if commit_id else None
    return f"in {commit}, after this was written" if commit else "in the working tree"
