"""What a code block refers to: shell commands, imports, requests and folder diagrams."""

import re
from collections.abc import Iterator

from truelore.verify.claims import inline_code, shell
from truelore.verify.claims.inline_code import Reference
from truelore.verify.languages import registry

_PLAIN = frozenset({"", "text", "txt", "plaintext", "tree", "http"})
_IMPORT = registry.pattern(lambda language: language.import_lines, r"\s*{}")
_MODULE = re.compile(r"from [\"']?([^\s\"';]+)|import ([\w.]+)\.")
_ENTRY = re.compile(r"([│|\s]*[├└|`+][─-]+ ?)(\S+)")
_ELSEWHERE = re.compile(r"(?:my|your)[-_][\w-]+/?$|~/|\$HOME")
_BULLET = re.compile(r"^(?:\d+\.|[-*]) ")
_NAME = re.compile(r"[\w.@+\[\]/-]+")


def references(language: str, lines: list[tuple[int, str]]) -> Iterator[tuple[int, Reference]]:
    """Yield each reference with the index of its line. `lines` pairs offsets with text."""
    texts = [text if len(text) <= inline_code.MAX_CHARACTERS else "" for _, text in lines]
    is_shell = any(language in each.command_fences for each in registry.languages())
    if any("├─" in text or "└─" in text or "|--" in text for text in texts):
        yield from _diagram(texts)
    elif is_shell or language in _PLAIN:
        yield from _session(texts, is_shell)
    else:
        for index, text in enumerate(texts):
            if "import" in text and (match := _IMPORT().match(text)):
                yield from ((index, found) for found in _imported(match))


def _imported(match: re.Match[str]) -> Iterator[Reference]:
    group, source = match.lastindex or 0, _MODULE.search(match.string)
    module = source[1] or source[2] if source else ""
    for name in re.finditer(r"(?:^|,) *(\w+)", match[group]):
        offset = match.start(group) + name.start(1)
        yield Reference("symbol", name[1], name[1], offset, "import", module, weak=True)


def _session(texts: list[str], is_shell: bool) -> Iterator[tuple[int, Reference]]:
    prompted = any(text.lstrip().startswith("$ ") for text in texts)
    folder, here_document, continued = "", "", False
    for index, text in enumerate(texts):
        stripped = text.strip()
        is_command = continued or not prompted or stripped.startswith("$ ")
        continued = is_command and stripped.endswith("\\")
        if here_document:
            here_document = "" if stripped == here_document else here_document
        elif (route := inline_code.ROUTE.fullmatch(stripped)) and route[1]:
            for found in inline_code.in_code_span(stripped):
                yield index, found._replace(offset=text.index(stripped))
        elif is_command and stripped:
            named, folder = shell.references(text, folder)
            for found in named:
                if not (is_shell or prompted):
                    is_alone = found.kind == "path" and _BULLET.sub("", stripped) == found.text
                    found = found._replace(weak=True, detail="listed" if is_alone else found.detail)
                yield index, found
            if "<<" in text and (marker := re.search(r"<<-? ?['\"]?(\w+)", text)):
                here_document = marker[1]


def _diagram(texts: list[str]) -> Iterator[tuple[int, Reference]]:
    """Yield each entry under its parents. The top line, often the project's name, is its folder."""
    top = ""
    parents: list[tuple[int, str]] = []
    for index, text in enumerate(texts):
        entry = _ENTRY.match(text)
        if not entry:
            if words := text.strip("│| \t").split():
                is_top = text[0] not in "│| \t" or _ELSEWHERE.match(words[0])
                top, parents = (words[0].rstrip("/"), []) if is_top else (top, parents)
            continue
        indent, name = len(entry[1]), entry[2]
        parents = [parent for parent in parents if parent[0] < indent]
        parents.append((indent, name.rstrip("/")))
        path = "/".join(part for _, part in parents)
        if _NAME.fullmatch(path) and ".." not in path and not _ELSEWHERE.match(top):
            yield index, Reference("path", name, path, indent, "diagram", top, weak=True)
