"""Merge JSON member by member, where commas or long lines defeat a merge of lines.

Members keep the bytes that they were written with. All versions must be valid JSON.
"""

import re
from collections import Counter
from typing import NamedTuple

from truelore.sync.merge import diff3, moves
from truelore.sync.merge.diff3 import MINE, THEIRS, Keyed, Lines

_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(_STRING + rb"|[][{},]")
_MEMBER = re.compile(rb"(" + _STRING + rb")(\s*:\s*)(.*)", re.DOTALL)
_ITEM = b"- "  # As list items, the members that both sides added at one place are kept once.


class _Container(NamedTuple):
    """An object or an array. A member's indent is the white space before it."""

    members: list[bytes]
    indents: list[bytes]
    closing: bytes


def _split(value: bytes) -> _Container:
    pieces, start, level = [], 1, 0
    for token in _TOKEN.finditer(value, 1, len(value) - 1):
        if token[0] in (b"[", b"{"):
            level += 1
        elif token[0] in (b"]", b"}"):
            level -= 1
        elif token[0] == b"," and not level:
            pieces.append(value[start : token.start()])
            start = token.end()
    last = value[start:-1].rstrip()
    pieces += [last] if last else []
    members = [piece.lstrip() for piece in pieces]
    indents = [piece.removesuffix(member) for piece, member in zip(pieces, members, strict=True)]
    return _Container(members, indents, value[start + len(last) :])


def _chosen(base: bytes, mine: bytes, theirs: bytes) -> bytes:
    return theirs if mine == base else mine


def merge(base: bytes, mine: bytes, theirs: bytes, keep: str) -> bytes | None:
    """Merge three values, each with the white space around it. None is a conflict."""
    if mine in (base, theirs) or theirs == base:
        return _chosen(base, mine, theirs)
    was, a, b = base.strip(), mine.strip(), theirs.strip()
    brackets = a[:1] + a[-1:]
    if a in (was, b) or b == was:
        value: bytes | None = _chosen(was, a, b)
    elif brackets in (b"[]", b"{}") and b[0] == a[0]:
        sides = [_split(side if side[:1] == a[:1] else brackets) for side in (was, a, b)]
        value = _merge_containers(a[:1], sides, keep)
    else:
        value = {MINE: a, THEIRS: b}.get(keep)
    return None if value is None else theirs.replace(b, value, 1)


def _id(item: bytes) -> bytes | None:
    members = _split(item.rstrip()).members if item.startswith(b"{") else []
    found = filter(None, map(_MEMBER.match, members))
    return next((member[3] for member in found if member[1] == b'"id"'), None)


def _by_name(opening: bytes, members: list[bytes]) -> Keyed | None:
    """An object's members go by their keys, and an array's by their `id`s if each has its own."""
    names = [_MEMBER.findall(x)[0][0] if opening == b"{" else _id(x) for x in members]
    named: Keyed = {_ITEM + name: [x] for name, x in zip(names, members, strict=True) if name}
    return named if len(named) == len(members) else None


def _merge_containers(opening: bytes, sides: list[_Container], keep: str) -> bytes | None:
    def merge_member(*versions: Lines) -> Lines | None:
        was, a, b = (b"".join(version) for version in versions)
        if not (a and b):  # One side removed what the other changed.
            return {"": None, MINE: versions[1], THEIRS: versions[2]}.get(keep, [a or b])
        key = b""
        if opening == b"{":
            key = b"".join(_MEMBER.findall(b)[0][:2])
            was, a, b = (_MEMBER.findall(side)[0][2] if side else b"" for side in (was, a, b))
        value = merge(was, a, b, keep)
        return None if value is None else [key + value]

    base, mine, theirs = (_by_name(opening, side.members) for side in sides)
    if base is None or mine is None or theirs is None:
        names = [[_ITEM + member for member in side.members] for side in sides]
        order = _merge_items(names, keep) if opening == b"[" else None
        members = [name.removeprefix(_ITEM) for name in order or ()]
    elif (named := diff3.merge_by_key(base, mine, theirs, merge_member)) is None:
        return None
    else:
        names = [list(side) for side in (base, mine, theirs)]
        order = _order([[name for name in side if named.get(name)] for side in names])
        if opening == b"[" and not keep and len(order) > len(set(order)):
            return None  # Both sides moved one item, to different places.
        order = list(dict.fromkeys(order))
        members = [named[name][0] for name in order]
    return None if order is None else opening + _joined(sides, names, order, members)


def _order(sides: list[list[bytes]]) -> list[bytes]:
    merged = diff3.merge(*moves.followed(*sides), diff3.BOTH) or []
    present = set(merged)
    return merged + [name for name in sides[2] + sides[1] if name not in present]


def _merge_items(sides: list[list[bytes]], keep: str) -> list[bytes] | None:
    def merge_item(*versions: Lines) -> Lines | None:
        if any(len(version) != 1 for version in versions):
            return None
        was, a, b = (version[0].removeprefix(_ITEM) for version in versions)
        value = merge(was, a, b, keep)
        return None if value is None else [_ITEM + value]

    return diff3.merge(*moves.followed(*sides), keep, merge_item)


def _joined(
    sides: list[_Container], names: list[list[bytes]], order: list[bytes], members: list[bytes]
) -> bytes:
    """Lay the members out as the sides did, up to the closing bracket."""
    base = sides[0]
    models = [side for side in sides[1:] if side.members] or sides[1:]
    if not members:
        return base.closing[-1:]
    first = _chosen(
        b"".join(base.indents[:1]), *(b"".join(models[at].indents[:1]) for at in (0, -1))
    )
    indents = [
        dict(zip(each[1:], side.indents[1:], strict=True))
        for each, side in zip(names, sides, strict=True)
    ]
    usual = Counter(indent for side in models for indent in side.indents[1:]).most_common(1)
    pieces = [first + members[0]]
    for name, member in zip(order[1:], members[1:], strict=True):
        was, a, b = (side.get(name) for side in indents)
        known = (x for x in ((b, a) if a == was else (a, b)) if x is not None)
        pieces.append(next(known, usual[0][0] if usual else first) + member)
    return b",".join(pieces) + _chosen(base.closing, models[0].closing, models[-1].closing)
