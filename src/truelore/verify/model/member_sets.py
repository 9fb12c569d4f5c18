"""Find the set in the code that a list in a document copies: an enum, a union or a registry.

Sets are written in too many ways to parse them all. But the file that holds most of a list's names
is its source, whatever the syntax.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from truelore.core.patterns import lazy
from truelore.verify.code import usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import basename, extension, folder_of, is_source
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.model import source_files, spelling

_FILES_READ = 8
_RIVAL = 0.7  # A file with this share of the best one's names may be the source too.
_NEARBY_LINES = 150
# Data files declare a set only if they are a schema. The others are some tool's settings.
_SCHEMA = lazy(r"(?i)^action\.ya?ml$|schema|default|^values\.ya?ml$|\.(?:pkl|proto|graphql)$")
_TOOL_SETTINGS = lazy(r"(?:^|/)\.|\.config\.\w+$|(?:^|/)(?:conf|setup|noxfile)\.py$")
_PHRASE = lazy(rb"\"[^\"]*\"|'[^']*'")


@cache
def may_declare(path: str) -> bool:
    if path.endswith(".tf"):
        return True
    if not usages.is_product(path) or _TOOL_SETTINGS.search(path):
        return False
    return is_source(path) or bool(_SCHEMA.search(basename(path)))


def _unit(path: str) -> str:
    """A Terraform module is all the files of a folder."""
    return f"{folder_of(path)}/*.tf" if extension(path) == "tf" else path


def files_of(tree: Tree, unit: str) -> list[str]:
    if not unit.endswith("/*.tf"):
        return tree.versions_of([unit])
    paths = tree.names.by_folder.get(folder_of(unit), ())
    return [path for path in paths if path.endswith(".tf") and tree.version(path)]


def _forms(name: str) -> list[str]:
    is_dotted_key = "." in name and not re.search(r"\d\.|\.\d", name)
    return [name, *spelling.spellings(name.rpartition(".")[2] if is_dotted_key else name)]


@per_tree
def _units_with(checkout: Checkout, name: str) -> frozenset[str]:
    words = {form.lower() for form in _forms(name)}
    return frozenset(
        _unit(p) for word in words for p in checkout.files_with(word) if may_declare(p)
    )


@per_tree
def has(tree: Tree, unit: str, name: str) -> bool:
    """Say whether the unit's code has the name in any role, other than as a word in a phrase."""
    if unit.endswith("/*.tf"):
        return any(_terraform_declares(tree, path, name) for path in files_of(tree, unit))
    data = tree.read(unit)
    for form in _forms(name):
        for line in usages.lines_using(unit, data, form):
            rest = _PHRASE.sub(lambda text: b"" if b" " in text[0] else text[0], line)
            if len(spelling.pieces(name)) > 1 or form.encode() in rest:
                return True
    return False


def _terraform_declares(tree: Tree, path: str, name: str) -> bool:
    file = (
        source_files.source_file(tree, path)
        if name.rpartition(".")[2].encode() in tree.read(path)
        else None
    )
    return bool(file and file.named(name))


@per_tree
def sources(
    checkout: Checkout, folder: str, names: tuple[str, ...]
) -> list[tuple[str, frozenset[str]]]:
    """Return the units that have most of the names, each with those that it has.

    A unit in `folder`, beside the document, is preferred if it has half of them.
    """
    counts = Counter(unit for name in names for unit in _units_with(checkout, name))
    ranked = sorted(counts, key=lambda unit: (-counts[unit], unit))
    beside = [unit for unit in ranked if folder_of(unit) == folder and (folder or ".tf" in unit)]
    found = _best(checkout, beside, counts, names)
    is_source_of_list = found and len(found[0][1]) * 2 >= len(names)
    return found if is_source_of_list else _best(checkout, ranked, counts, names)


def _best(
    checkout: Checkout, units: list[str], counts: Counter[str], names: tuple[str, ...]
) -> list[tuple[str, frozenset[str]]]:
    found: list[tuple[str, frozenset[str]]] = []
    for unit in units[:_FILES_READ]:
        if found and (counts[unit] < _RIVAL * len(found[0][1]) or len(found[0][1]) == len(names)):
            break
        held = (n for n in names if unit in _units_with(checkout, n) and has(checkout, unit, n))
        found = sorted([*found, (unit, frozenset(held))], key=lambda entry: -len(entry[1]))
    return [entry for entry in found if len(entry[1]) >= _RIVAL * len(found[0][1])]


def lists(tree: Tree, path: str, name: str, others: Sequence[str], least: int) -> bool:
    """Say whether a file has the name as a member, near at least `least` of the others."""
    if extension(path) == "tf":
        return _terraform_declares(tree, path, name)
    own = list(_members(tree, path, name))
    beside = (
        any(_are_siblings(mine, theirs) for theirs in _members(tree, path, other) for mine in own)
        for other in (others if own else ())
    )
    return sum(beside) >= least


class _Member(NamedTuple):
    line: int
    lead: bytes  # What precedes it on its line.


def _are_siblings(a: _Member, b: _Member) -> bool:
    """Members of one set share a line, or are near each other on lines that begin alike."""
    return a.line == b.line or (abs(a.line - b.line) <= _NEARBY_LINES and a.lead == b.lead)


def _members(tree: Tree, path: str, name: str) -> Iterator[_Member]:
    """Yield the places where the name is a whole string, a key, or declared."""
    data = tree.read(path)
    for form in dict.fromkeys(_forms(name)):
        if not any(usages.lines_using(path, data, form)):
            continue
        word = re.escape(form).encode()
        offsets = [m.start() for m in re.finditer(word, data) if _is_member(data, *m.span())]
        file = source_files.source_file(tree, path)
        offsets += [each.declaration.start for each in file.named(form)] if file else []
        for offset in offsets[:20]:
            lead = data[data.rfind(b"\n", 0, offset) + 1 : offset]
            yield _Member(data.count(b"\n", 0, offset), re.sub(rb"[\w.-]+|[\"']", b"", lead)[:80])


def _is_member(data: bytes, start: int, end: int) -> bool:
    before, after = data[max(0, start - 80) : start], data[end : end + 4]
    if before.endswith((b'"', b"'")):
        return after.startswith((b'"', b"'", b","))
    if re.search(rb"(?<![\w:]):$", before):  # A symbol.
        return not re.match(rb"\w", after)
    return bool(
        re.search(rb"(?:^|[\n{,])[ \t]*$", before) and re.match(rb"\??(?::(?!:)| =>)", after)
    )


def count_in(tree: Tree, path: str, name: str) -> int:
    """Count the lines on which a file has the name as a member."""
    return len({each.line for each in _members(tree, path, name)}) if may_declare(path) else 0
