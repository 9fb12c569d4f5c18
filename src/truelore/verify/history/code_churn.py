"""Whether the code that a claim names was rewritten after the text was last edited."""

import re
from functools import lru_cache
from itertools import pairwise

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.verify.code import definitions, usages
from truelore.verify.code.filetypes import basename
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.history import file_renames
from truelore.verify.history.blame import Blame
from truelore.verify.history.history import History

# Code counts as rewritten when less than this share of its earlier words is left.
_SURVIVING_SHARE = 0.5
_MAX_FILES = 30
_REFERENCE = lazy(r"`[^`\n]*`|\]\([^)\n]*\)|\[\[[^\]\n]*\]\]")


def _prose(text: str, subject: re.Pattern[str]) -> str:
    """Return the words of `text`, with one mark for a reference to `subject` and one for others."""
    return " ".join(_REFERENCE.sub(lambda m: "§" if subject.search(m[0]) else "`", text).split())


@lru_cache(maxsize=64)
def _skeleton(text: str) -> str:
    """As `_prose`, but with the same mark for every reference, so that all claims can share it."""
    return " ".join(_REFERENCE.sub("`", text).replace("§", "`").split())


def _names(history: History, path: str) -> list[str]:
    """Return the file's name, and the one that it had before its last move."""
    steps, versions = history.file_log(path)
    created = max((n + 1 for n, version in enumerate(versions[:-1]) if not version), default=0)
    origin = file_renames.origin(history, path, steps[created])
    return [basename(each).rpartition(".")[0] for each in (path, origin) if each]


def rewrite_since_edit(
    history: History, authorship: Blame, claim: Claim, place: str | None, verified: float
) -> str | None:
    """Describe the rewrite of what `claim` names, if there was one after its text was written.

    `place` is the file that it names, or None for a definition. Re-wrapping the text, or repairing
    a reference as `--fix` does, is not an edit.
    """
    name = None
    if place is not None:
        files = [place]
    else:
        name = re.split(r"\W+", claim.name)[-1]
        files = [path for path in history.checkout.files_with(name) if definitions.is_parsed(path)]
    files = [path for path in files if any(history.file_log(path)[0])]
    if not 0 < len(files) <= _MAX_FILES:
        return None
    # The same words around a reference to something else are another passage.
    names = [name] if name else _names(history, files[0])
    subject = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
    prose, skeleton = _prose(claim.block, subject), _skeleton(claim.block)
    since = authorship.since(
        lambda text: (
            claim.block in text or (skeleton in _skeleton(text) and prose in _prose(text, subject))
        )
    )
    since = max(since, history.last_step_before(verified)) if verified else since
    files = [path for path in files if history.file_log(path)[0][-1] > since]
    if name:
        files = [path for path in files if _defines(history.checkout, path, name)]
    return _rewrite(history, files[0], name, since) if len(files) == 1 else None


def _rewrite(history: History, place: str, name: str | None, since: int) -> str | None:
    steps = [step for step in history.file_log(place)[0] if step > since]
    was_at = (
        place if history.version(place, since) else file_renames.origin(history, place, steps[0])
    )
    before = _token_pairs(history.tree(since), was_at, name) if was_at else set()
    if len(before) < 4 or _survives(before, _token_pairs(history.checkout, place, name)):
        return None
    step = next(
        s for s in steps if not _survives(before, _token_pairs(history.tree(s), place, name))
    )
    commit_id = history.commit_id(step)
    what = f"its code in {place}" if name else place
    if not commit_id:
        return f"{what} was rewritten in the working tree"
    return f"{what} was rewritten in {history.describe(commit_id)[0]}, after this was written"


@per_tree
def _defines(tree: Tree, path: str, name: str) -> bool:
    if not definitions.may_define(usages.lines_using(path, tree.read(path), name), name):
        return False
    found = definitions.defined_in(tree, path, name)
    return any(each.kind in ("function", "type") or not each.parent for each in found)


def _token_pairs(tree: Tree, path: str, name: str | None) -> set[tuple[bytes, bytes]]:
    """Return the pairs of neighbouring tokens, which reformatting leaves as they are."""
    data = tree.read(path)
    if name:
        found = (each.declaration for each in definitions.defined_in(tree, path, name))
        data = b" ".join(data[each.start : each.end] for each in found)
    return _pairs_in(data)


@lru_cache(maxsize=64)
def _pairs_in(data: bytes) -> set[tuple[bytes, bytes]]:
    return set(pairwise(re.findall(rb"\w+|[-+*/%<>!&|]", data)))


def _survives(before: set[tuple[bytes, bytes]], after: set[tuple[bytes, bytes]]) -> bool:
    return len(before & after) >= _SURVIVING_SHARE * len(before)
