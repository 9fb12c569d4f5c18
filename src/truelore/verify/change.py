"""What a change touched, so that only the claims that it may have affected are verified again.

A change and a claim are each reduced to keys, which are words without their case and separators.
A claim is affected if they share one.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from truelore.documents.parsers import is_document
from truelore.verify.code import declared_dependencies
from truelore.verify.code.filetypes import basename, is_code, is_searchable, is_source
from truelore.verify.code.tree import FileReader
from truelore.verify.languages import registry

SETTINGS = "!settings"  # The key of any manifest, task file or other file of settings.
_MAX_FILES = 200
_WORD = re.compile(r"[A-Za-z0-9]+(?:[-_]+[A-Za-z0-9]+)*")
_TASK_FILE = registry.pattern(
    lambda each: "|".join(
        filter(None, (p for r in each.task_runners for p in (r.files, r.fragments)))
    )
)
_CONSTANT = re.compile(r"\b((?:[A-Z]\w*|default\w+|max\w+|min\w+|\w+_\w+))[\"']?(?:: [^=]+)? ?[=:]")


class Change(NamedTuple):
    documents: set[str]  # Those that were edited, and so are checked whole.
    keys: set[str]


def keys_of(text: str) -> Iterator[str]:
    """Yield the key of each word. The parts of `a-b` count too, since it may be a subtraction."""
    for word in _WORD.findall(text.lower()):
        yield word.replace("-", "").replace("_", "")
        if "-" in word:
            yield from word.replace("_", "").split("-")


def whole_key(text: str) -> str:
    return text.lower() if text.isalnum() else "".join(filter(str.isalnum, text.lower()))


def between(contents: FileReader, old: Mapping[str, str], new: Mapping[str, str]) -> Change | None:
    """Return the change between two listings, or None if it may affect any claim."""
    paths = {path for path, _ in old.items() ^ new.items()}
    if len(paths) > _MAX_FILES or any(basename(p) in (".gitignore", ".gitmodules") for p in paths):
        return None
    change = Change(set(filter(is_document, paths)), set())
    for path in paths:
        before, after = (
            contents.read(path, listing[path]) if path in listing else b"" for listing in (old, new)
        )
        if path not in old or path not in new:
            change.keys.update(keys_of(path))
        if is_document(path):
            lines = _differing(before, after)
            change.keys.update(
                "#" + key for line in lines for key in (whole_key(line), *keys_of(line))
            )
            change.keys.add("#" + whole_key(basename(path).partition(".")[0]))
        elif is_code(path) and is_searchable(path, before) and is_searchable(path, after):
            change.keys.update(_in_code(path, before, after))
        elif is_code(path):
            change.keys.add(SETTINGS)
    return change


def _lines(data: bytes) -> list[str]:
    return data.decode("latin-1").split("\n")


def _differing(before: bytes, after: bytes) -> set[str]:
    return {
        line.decode(errors="replace") for line in set(before.split(b"\n")) ^ set(after.split(b"\n"))
    }


def _in_code(path: str, before: bytes, after: bytes) -> Iterator[str]:
    name = basename(path)
    is_manifest = declared_dependencies.is_manifest(path) or _TASK_FILE().fullmatch(name)
    if is_manifest or not is_source(path) or "conf" in name:
        yield SETTINGS
    yield "#" + whole_key(name.partition(".")[0])  # A page may include a part of it.
    old, new = _placed(_lines(before)), _placed(_lines(after))
    for line in {text for entry in old ^ new for text in entry}:
        yield from keys_of(line)
        if re.search(r"\b(?:import|export|use|mod)\b.*\*", line):
            yield from keys_of(path)
    for line, *_ in old - new:  # A sentence may describe a constant in its words.
        for constant in _CONSTANT.findall(line):
            yield from (
                "=" + piece.lower()
                for piece in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", constant)
            )


def _placed(lines: Iterable[str]) -> set[tuple[str, ...]]:
    """Return each line with the lines that enclose it, and the line after it if it is an attribute.

    So a parameter that one function loses is a change, although another still has the same line.
    """
    placed: set[tuple[str, ...]] = set()
    enclosing: list[tuple[int, str]] = []
    attributes: list[tuple[str, ...]] = []
    for line in lines:
        text = line.strip()
        if len(text) < 2 or text[0] in ")}]":
            continue
        indent = len(line) - len(line.lstrip())
        while enclosing and enclosing[-1][0] >= indent:
            enclosing.pop()
        entry = (text[:2000], *(header for _, header in enclosing[-3:]))
        if text.startswith(("@", "#[", "[")):
            attributes.append(entry)
        else:
            placed.update([entry, *((*each, entry[0]) for each in attributes)])
            attributes = []
        enclosing.append((indent, entry[0]))
    return placed
