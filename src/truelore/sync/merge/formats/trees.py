"""Read data files as trees that can be compared. Nothing here is ever written back."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from truelore.documents import frontmatter

MAX_DEPTH = 100

Tree = Hashable  # A frozenset of key and value pairs, a tuple of items, or a string.


class TooComplexError(Exception):
    """The file may be valid, but it is past the limits of what is checked."""


class Parsed(NamedTuple):
    """`flaws` are what parsers tolerate and a merge must not add, such as a repeated key."""

    tree: Tree
    flaws: frozenset[Hashable] = frozenset()
    columns: tuple[str, ...] = ()


class _Pairs(list[tuple[Any, Any]]):
    """A mapping as it was written, with any repeated keys."""


def _parsed(root: Any) -> Parsed:
    repeated: set[Hashable] = set()

    def freeze(value: Any, depth: int) -> Tree:
        if depth > MAX_DEPTH:
            raise TooComplexError
        if isinstance(value, dict | _Pairs):
            pairs = value.items() if isinstance(value, dict) else value
            return mapping((freeze(k, depth + 1), freeze(v, depth + 1)) for k, v in pairs)
        if isinstance(value, list):
            return tuple(freeze(item, depth + 1) for item in value)
        return repr(value)

    def mapping(pairs: Iterable[tuple[Tree, Tree]]) -> Tree:
        seen: Counter[Tree] = Counter()
        entries = []
        for key, value in pairs:
            name = (key, seen[key]) if seen[key] else key
            if seen[key]:
                repeated.add(name)
            seen[key] += 1
            entries.append((name, value))
        return frozenset(entries)

    return Parsed(freeze(root, 0), frozenset(repeated))


def _load_json(text: str, pairs: Any = _Pairs) -> Any:
    import json

    # Numbers stay as they were written, so that none is rounded or too long to convert.
    return json.loads(text, object_pairs_hook=pairs, parse_int=str.encode, parse_float=str.encode)


def of_json(text: str) -> Parsed:
    return _parsed(_load_json(text))


def of_json_lines(text: str) -> Parsed:
    return _parsed([_load_json(line) for line in text.split("\n") if line.strip()])


def of_notebook(text: str) -> Parsed:
    """A cell's source is the strings of a list joined, so two of them may make one line."""

    def with_real_lines(pairs: list[tuple[str, Any]]) -> _Pairs:
        for index, (key, value) in enumerate(pairs):
            if key == "source" and type(value) is list and all(type(x) is str for x in value):
                pairs[index] = key, "".join(value).splitlines()
        return _Pairs(pairs)

    return _parsed(_load_json(text, with_real_lines))


def of_toml(text: str) -> Parsed:
    import tomllib

    return _parsed(tomllib.loads(text))


def of_yaml(text: str) -> Parsed:
    """Aliases are never expanded and tags are never run, so any application's YAML is read."""
    import yaml

    stack: list[list[Any]] = [[]]
    anchors = set()
    try:
        for event in yaml.parse(text, frontmatter.loader()):
            if isinstance(event, yaml.AliasEvent):
                if event.anchor not in anchors:
                    raise ValueError(f"the alias {event.anchor} has no anchor")
                stack[-1].append(("alias", event.anchor))
            elif isinstance(event, yaml.ScalarEvent):
                anchors.add(event.anchor)
                stack[-1].append((event.tag, event.value) if event.tag else event.value)
            elif isinstance(event, yaml.CollectionStartEvent):
                anchors.add(event.anchor)
                stack.append([])
            elif isinstance(event, yaml.CollectionEndEvent):
                items = stack.pop()
                if isinstance(event, yaml.MappingEndEvent):
                    items = _Pairs(zip(items[::2], items[1::2], strict=True))
                stack[-1].append(items)
            if len(stack) > MAX_DEPTH:
                raise TooComplexError
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error
    documents = stack[0]
    return _parsed(documents[0] if len(documents) == 1 else documents)


def of_front_matter(text: str) -> Parsed:
    block = frontmatter.parse(text)
    return of_yaml(text[block.start : block.end])


def of_xml(text: str) -> Parsed:
    from xml.parsers import expat

    stack: list[list[Any]] = [[]]
    pieces: list[str] = []

    def end_text() -> None:
        if words := "".join(pieces).strip():
            stack[-1].append(words)
        pieces.clear()

    def start(tag: str, attributes: dict[str, str]) -> None:
        end_text()
        if len(stack) > MAX_DEPTH:
            raise TooComplexError
        children: list[Any] = []
        stack[-1].append({**attributes, "<tag>": tag, "<children>": children})
        stack.append(children)

    def end(_tag: str) -> None:
        end_text()
        stack.pop()

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = pieces.append
    # With a default handler, expat hands over an entity's name and does not expand it.
    parser.DefaultHandler = lambda data: pieces.append(data) if data.startswith("&") else None
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise ValueError(str(error)) from error
    return _parsed(stack[0][0])


def of_csv(text: str) -> Parsed:
    """Each row is one value, and the first tells which separator the file uses."""
    import csv
    import io

    separator = max(",\t;", key=text.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    try:
        rows = [tuple(row) for row in reader if row]
    except csv.Error as error:  # A lenient reader fails only on a field that is too long.
        raise TooComplexError from error
    is_ragged = len(set(map(len, rows))) > 1
    flaws = frozenset(["ragged"] if is_ragged else [])
    return Parsed(tuple(map(repr, rows)), flaws, columns=rows[0] if rows else ())


def of_rst(text: str) -> Parsed:
    """Prose has no tree, but one side's new row may not fit the other's wider table."""
    from truelore.documents.rst import lines, tables

    drawn = tables.drawn(lines.split(text, 0, len(text)))
    return Parsed((), frozenset(table[0].text for _, table in drawn if tables.is_ragged(table)))
