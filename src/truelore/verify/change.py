"""What a change took away or altered, so that only the claims about that are verified again.

A change and a claim are each reduced to keys: words without their case and separators, some with a
mark in front. A claim is affected if they share one. Keys come from comparing the two code models
of each changed file, and from the words that the file lost.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from truelore.core.patterns import lazy
from truelore.documents.parsers import is_document
from truelore.verify.code import declared_dependencies, usages
from truelore.verify.code.filetypes import basename, is_code, is_searchable, is_source
from truelore.verify.code.tree import FileReader, Tree
from truelore.verify.keys import ANCHOR, SETTINGS, SITE, VALUE, keys_of, whole_key
from truelore.verify.languages import registry
from truelore.verify.model import command_line, source_files, spelling

_MAX_FILES = 200
_TASK_FILE = registry.pattern(
    lambda language: "|".join(
        filter(None, (p for each in language.task_runners for p in (each.files, each.fragments)))
    )
)
_SITE_FILE = lazy(r"(?i)conf|docs|book|hugo|sidebar|redirect|vercel|netlify|mint|_toc|^mix\.")
_SITE_SCRIPT = lazy(r"(?:^|/)conf\.py$|\.config\.\w+$|press/|sidebars?\.|mix\.exs$")
_TERM = lazy(rb"[\"':]?[A-Za-z0-9][\w-]*[(]?")
_LITERAL = lazy(r"\"[^\"]*\"|'[^']*'|\b\d[\w.]*|\b(?i:true|false|none|null|nil)\b|\.[A-Z]\w+")


class Change(NamedTuple):
    documents: set[str]  # Those that were edited, and so are checked whole.
    keys: set[str]
    added: set[str]  # The keys of new words and paths, which can only mend a claim.

    def update(self, other: "Change") -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine.update(theirs)


def between(contents: FileReader, old: Mapping[str, str], new: Mapping[str, str]) -> Change | None:
    """Return the change between two listings, or None if it may affect any claim."""
    paths = {path for path, _ in old.items() ^ new.items()}
    if len(paths) > _MAX_FILES or any(basename(p) in (".gitignore", ".gitmodules") for p in paths):
        return None
    before, after = (
        Tree(contents, {p: each[p] for p in paths if p in each}) for each in (old, new)
    )
    change = Change(set(filter(is_document, paths)), set(), set())
    for path in paths:
        if path not in old or path not in new:
            (change.keys if path in old else change.added).update(keys_of(path))
        if is_document(path):
            _add_document(change, path, before.read(path), after.read(path))
        elif is_code(path):
            _add_code(change, path, before, after)
    return change


def _add_document(change: Change, path: str, before: bytes, after: bytes) -> None:
    old, new = (Counter(data.split(b"\n")) for data in (before, after))
    for keys, lines in ((change.keys, old - new), (change.added, new - old)):
        for line in (each.decode(errors="replace") for each in lines):
            keys.update(ANCHOR + key for key in (whole_key(line), *keys_of(line)))
        keys.add(ANCHOR + whole_key(basename(path).partition(".")[0]))


def _add_code(change: Change, path: str, before: Tree, after: Tree) -> None:
    name, (old, new) = basename(path), (tree.read(path) for tree in (before, after))
    is_manifest = declared_dependencies.is_manifest(path)
    if is_manifest or _TASK_FILE().fullmatch(name) or not is_source(path):
        change.keys.add(SETTINGS)
    if _SITE_FILE.search(name) and (not is_source(path) or _SITE_SCRIPT.search(path)):
        change.keys.add(SITE)
    if not (is_searchable(path, old) and is_searchable(path, new)):
        return
    change.keys.add(ANCHOR + whole_key(name.partition(".")[0]))  # A page may include a part of it.
    had, has = _terms(old), _terms(new)
    change.keys.update(keys_of(b" ".join(had - has).decode()))
    change.added.update(keys_of(b" ".join(has - had).decode()))
    if old and usages.is_product(path) and (is_source(path) or not is_manifest):
        change.keys.update(map(whole_key, _altered_declarations(before, after, path)))
        change.keys.update(VALUE + whole_key(word) for word in _near_altered_values(old, new))
        lost = set(command_line.entries(before, path)) - set(command_line.entries(after, path))
        change.keys.update(mark + whole_key(entry.name) for entry in lost for mark in ("", VALUE))


def _terms(data: bytes) -> set[bytes]:
    """Return the words outside comments. A string, a symbol and a call each count apart."""
    lines = (
        line for line in data.split(b"\n") if not line.lstrip().startswith((b"# ", b"//", b"* "))
    )
    return set(_TERM.findall(b"\n".join(lines)))


def _altered_declarations(before: Tree, after: Tree, path: str) -> Iterator[str]:
    old, new = (source_files.source_file(tree, path) for tree in (before, after))
    if not old or not new:
        return
    then, now = map(_declarations, (old, new))
    for owners, name, kind, *_ in then - now:
        # A call of a function, or of its class, may not fit its parameters any more.
        yield from (name, name.rpartition(".")[2], *(owners if kind == "parameter" else ()))
    for owners, _, kind, *_, traits in now - then:
        is_required = kind == "parameter" and "optional" not in traits
        if is_required and len(old.named(owners[0])) >= len(new.named(owners[0])):
            yield from owners
    for module, name, alias in {each[:3] for each in old.imports} - {
        each[:3] for each in new.imports
    }:
        yield from (alias, *(re.findall(r"\w+", f"{module} {path}") if name == "*" else ()))
    exported = (
        set(re.findall(r"export (?:\w+ )*(?:\{[^{}]*\}|\w+)", each.text)) for each in (old, new)
    )
    yield from re.findall(r"\w+", " ".join(set.difference(*exported)))


def _declarations(file: source_files.SourceFile) -> set[tuple[Any, ...]]:
    rows, found = file.declarations, set()
    for each in rows:
        parent = rows[each.parent] if each.parent >= 0 else None
        owners = [parent.name] if parent else []
        if parent and parent.has("constructor") and parent.parent >= 0:
            owners.append(rows[parent.parent].name)
        value = each.value if each.kind == "type" else ""
        found.add((tuple(owners), each.name, each.kind, each.type, value, each.traits))
    return found


def _near_altered_values(before: bytes, after: bytes) -> Iterator[str]:
    """Yield the words around each line that gave a literal, and gives another one now."""
    old, new = (
        list(map(str.strip, data.decode("latin-1").split("\n"))) for data in (before, after)
    )
    lost, gained = Counter(old) - Counter(new), Counter(new) - Counter(old)
    heads = {_head(line) for line in gained}
    for index, line in enumerate(old):
        if line in lost and _head(line) in heads and ("=" in line or _LITERAL.search(line)):
            # A bare value's name is on some line near it.
            is_bare = "default" in _head(line).lower() or not _head(line).strip(";,")
            near = " ".join(old[max(0, index - 12) : index + 4]) if is_bare else line
            for word in re.findall(r"[\w-]+", near):
                yield from (word, *(spelling.pieces(word) if word in line else ()))


def _head(line: str) -> str:
    """Return a line up to its first value."""
    return re.split(r"=|: ", _LITERAL.split(line)[0])[0] or _LITERAL.sub("", line)
