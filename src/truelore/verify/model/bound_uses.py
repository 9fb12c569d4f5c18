"""Compare how a use binds today with how it bound at another time."""

import re
from collections import Counter

from truelore.verify.claims.reference import is_compound
from truelore.verify.code import usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.evidence import Proof
from truelore.verify.model import signatures, source_files
from truelore.verify.model.binder import Binder
from truelore.verify.model.binding import Binding, Outcome
from truelore.verify.syntax.uses import Path


@per_tree
def bind(tree: Tree, language: str, path: Path, is_called: bool) -> tuple[Binding, frozenset[str]]:
    """Return the binding, and the files that it rests on."""
    binder = Binder(tree, language)
    return binder.bind(path, is_called), frozenset(binder.files_read)


def proof(
    checkout: Checkout, tree: Tree, language: str, path: Path, is_called: bool
) -> Proof | None:
    """Return the proof that a use which does not bind today did in `tree`."""
    now, files_now = bind(checkout, language, path, is_called)
    if now.place and not _may_differ(checkout, tree, path, now, files_now):
        return None
    then, files = bind(tree, language, path, is_called)
    if then.outcome is not Outcome.FOUND or not (then.place or files):
        return None
    is_javascript = now.modules and now.modules[0].language == "javascript"
    if is_javascript and now.place not in files and usages.live_use(checkout, path.steps[-1]):
        return None  # The package's entry is a guess, and another file may be it now.
    support = tuple(sorted(files | files_now))
    step = path.steps[-1] if path.steps else ""
    is_field = step[:1] == "+" and all(each.kind == "variable" for each in then.symbols)
    if is_field and not is_compound(step[1:]):
        return None  # A subclass may have an `id` or a `name` of its own.
    place = then.place or support[0]
    if step[:1] in ("#", "(") and now.symbols and now.symbols[0].kind == "function":
        change = f"the signature in {now.place} became `{signatures.describe(now.symbols[0])}`"
        return Proof(place, "sample", support=support, change=change)
    if step[:1] in ("#", "(", ":", "="):
        return Proof(place, "sample", support=support)
    if now.modules and then.symbols and _still_declares(checkout, then):
        return Proof(place, "symbol", support=support, change=f"{now.place} stopped exporting it")
    return Proof(place, "symbol", support=support)


def _may_differ(
    checkout: Checkout, tree: Tree, path: Path, now: Binding, files: frozenset[str]
) -> bool:
    """Most uses that do not bind never did. Their files' text shows that, without parsing."""
    step = path.steps[-1] if path.steps else ""
    if (
        not step
        or step[0] == "#"
        or now.outcome is not Outcome.ABSENT
        or not all(map(tree.version, files))
    ):
        return any(tree.version(each) != checkout.version(each) for each in files) or not files
    word = step.strip("():+=")
    if now.modules and (
        tree.ending_with(word) or tree.ending_with(f"{word}.py") or now.modules[0].language == "go"
    ):
        return True
    for each in (each for each in files if tree.version(each) != checkout.version(each)):
        then, today = (
            Counter([*usages.lines_using(each, data, word), *_inheriting_lines(data, now)])
            for data in (tree.read(each), checkout.read(each))
        )
        if then - today:
            return True
    # It may have been in an extension or a part of the scope, in a file of its own.
    if not is_compound(word):
        return False
    gone = (
        p for p in source_files.product_sources(tree, word) if word.encode() not in checkout.read(p)
    )
    return any(word.encode() in tree.read(each) for each in gone)


def _inheriting_lines(data: bytes, scope: Binding) -> list[str]:
    """Return the lines that may bring names into the scope: its parents, or `import *`."""
    pattern = rb"(?:port |::)\*.*"
    if scope.symbols:
        pattern = (
            re.escape(scope.symbols[0].name.encode()) + rb" ?(?:\(|<|: |extends |implements ).*"
        )
    return [line.decode("latin-1") for line in re.findall(pattern, data)]


def _still_declares(checkout: Checkout, then: Binding) -> bool:
    file = source_files.source_file(checkout, then.place)
    return bool(file and any(each.name == then.symbols[0].name for each in file.children()))
