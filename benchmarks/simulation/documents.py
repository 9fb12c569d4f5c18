"""The files that simulated people write: sections of items, as Markdown, JSON, YAML or a binary.

Each heading and item is a phrase that starts with a number: `H3 cache` is a heading, `L4 build
the index` occurs once, and `R5 run the tests` is repeated. A file is named `n<note>-<number>`, so
its note is known after a rename.
"""

import json
import re
from dataclasses import dataclass
from functools import cache

import yaml

Files = dict[str, bytes]

WIKI = "docs/wiki"
_PHRASE = re.compile(rb"\b[HLR]\d+(?: [a-z]+)*")
_MARKER = re.compile(rb"(?m)^(<{7}|={7}|>{7}|\|{7})")


@dataclass
class Section:
    heading: str
    items: list[str]


@cache
def phrases(data: bytes) -> tuple[str, ...]:
    return tuple(phrase.decode() for phrase in _PHRASE.findall(data))


def phrases_in(files: Files) -> set[str]:
    return {phrase for data in files.values() for phrase in phrases(data)}


def repeated_line(note: str) -> str:
    return f"R{note[1:]} run the tests"


def is_repeated(phrase: str) -> bool:
    return phrase.startswith("R")


def unique(items: list[str]) -> list[str]:
    return [item for item in items if not is_repeated(item)]


def note_of(text: str) -> str:
    """Return the note that a path or a title names, or ""."""
    return found[1] if (found := re.search(r"\b(n\d+)-\d", text)) else ""


def files_of(note: str, files: Files) -> Files:
    return {path: data for path, data in files.items() if note_of(path) == note}


def changed_paths(before: Files, after: Files) -> list[str]:
    return sorted({path for path, _ in before.items() ^ after.items()})


def sections_in(files: Files) -> list[Section]:
    readable = (path for path, data in files.items() if not defect(path, data))
    return [section for path in readable for section in parse(path, files[path])]


def render(path: str, sections: list[Section]) -> bytes:
    table = {section.heading: section.items for section in sections}
    if path.endswith(".json"):
        return json.dumps(table, indent=2).encode() + b"\n"
    if path.endswith(".yaml"):
        return yaml.safe_dump(table, sort_keys=False).encode()
    if path.endswith(".bin"):
        return b"\0\xff\0" + "\0".join(sections[0].items).encode()
    blocks = []
    for section in sections:
        if section.heading:
            blocks.append(f"{'##' if blocks else '#'} {section.heading}")
        if section.heading.endswith("prose"):
            blocks += [f"{item}." for item in section.items]
        elif section.items:
            blocks.append("\n".join(f"- {item}" for item in section.items))
    return "\n\n".join(blocks).encode() + b"\n"


def parse(path: str, data: bytes) -> list[Section]:
    """Raise ValueError if a structured file is not a table of lists, each key once."""
    if path.endswith((".json", ".yaml")):
        return [Section(heading, list(items)) for heading, items in _table(path[-4:], data)]
    sections: list[Section] = []
    for phrase in phrases(data):
        if phrase.startswith("H"):
            sections.append(Section(phrase, []))
        elif sections:
            sections[-1].items.append(phrase)
        else:
            sections.append(Section("", [phrase]))
    return sections


@cache
def _table(language: str, data: bytes) -> list[tuple[str, list[str]]]:
    try:
        table = json.loads(data) if language == "json" else yaml.safe_load(data) or {}
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error
    if not isinstance(table, dict) or not all(isinstance(v, list | None) for v in table.values()):
        raise ValueError("it is not a table of lists")
    rows = [(heading, items or []) for heading, items in table.items()]
    if tuple(phrase for heading, items in rows for phrase in (heading, *items)) != phrases(data):
        raise ValueError("a key occurs twice, or items have run together")
    return rows


def defect(path: str, data: bytes) -> tuple[str, str] | None:
    """Return the kind of defect in a file and its cause, if it has one."""
    if _MARKER.search(data):
        return "markers", "it has conflict markers"
    try:
        parse(path, data)
    except ValueError as error:
        return "unparsable", str(error)
    return None
