"""The globs in a rule's front matter, which say for which files an agent loads it."""

import re
from collections.abc import Iterator

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.documents import frontmatter
from truelore.documents.document import Document
from truelore.verify.claims import ignore_comments
from truelore.verify.claims.reference import MAX_CHARACTERS

# Each host's folder of rules, and the key that holds a rule's globs.
_KEYS = {
    ".claude/rules/": "paths",
    ".claude/skills/": "paths",
    ".clinerules/": "paths",
    ".continue/rules/": "globs",
    ".cursor/rules/": "globs",
    ".github/instructions/": "applyTo",
    ".kiro/steering/": "fileMatchPattern",
    ".windsurf/rules/": "globs",
}
# Settings under which a host loads the rule without looking at its globs.
_UNUSED = lazy(
    r"(?m)^(?:alwaysApply: *true|(?:trigger|inclusion):[ '\"]*(?:always|manual|model|auto))"
)
_COMMENT = lazy(r"(?:^|\s)#.*")


def is_rule(path: str) -> bool:
    return any(f"/{folder}" in f"/{path}" for folder in _KEYS)


def claims_of(document: Document) -> list[Claim]:
    """Return a claim for each glob. Cursor writes them unquoted, so they are not read as YAML."""
    block = frontmatter.locate(document.text)
    if not block or _UNUSED.search(document.text, block.start, block.end):
        return []
    home = next(folder for folder in _KEYS if f"/{folder}" in f"/{document.path}")
    base = f"/{document.path}".partition(f"/{home}")[0].lstrip("/")
    field = re.compile(rf"(?m)^{_KEYS[home]} *:(.*(?:\n(?:[ \t#\]-].*|\r?$))*)")
    value = field.search(document.text, block.start, block.end)
    if not value:
        return []
    claims, silenced = [], ignore_comments.silenced_lines(document)
    is_list = value[1].lstrip().startswith("[")
    for row in re.compile(r".+").finditer(document.text, *value.span(1)):
        line = document.line_of(row.start())
        if line in silenced or "truelore: ignore" in row[0]:
            continue
        for offset, glob in _items(_COMMENT.sub("", row[0]), is_list):
            start = row.start() + offset
            column = start - document.line_starts[line - 1] + 1
            claims.append(Claim("path", glob, glob, line, column, start, start, "glob", base))
    return claims


def _items(row: str, is_list: bool) -> Iterator[tuple[int, str]]:
    """Yield the globs on one line, with their offsets. A comma in braces separates nothing."""
    depth = start = 0
    for end, character in enumerate(row + ","):
        depth += (character == "{") - (character == "}")
        if character != "," or depth:
            continue
        item = row[start:end].strip().removeprefix("- ").strip()
        if is_list:
            item = item.removeprefix("[")
            item = item.removesuffix("]") if item.count("]") > item.count("[") else item
        item = item.strip(" \t'\"")
        if item.strip("|>-") and item not in ("null", "~") and len(item) <= MAX_CHARACTERS:
            yield row.index(item, start), item
        start = end + 1
