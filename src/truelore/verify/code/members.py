"""Whether a type that the project defines still has a member, as in `Invoice.total`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from truelore.verify.code import definitions, usages
from truelore.verify.code.filetypes import basename
from truelore.verify.code.tree import Tree

_MAX_FILES = 40
_KEYWORDS = tuple(b"class struct interface enum trait type module record impl for >".split())
# A parent, a mixin or an embedded field may supply any member.
_INHERITS = re.compile(
    rb"\A[^\n{]*?(?:\bextends\b|\bimplements\b|class \w+[(\[]\w|class [\w:]+ <|\btype \w+ ?=)"
    rb"|^\s*(?:include|extend|impl\S* Deref\S*) |^\t\*?[\w.]+$",
    re.MULTILINE,
)


def lacks(tree: Tree, owner: str, member: str) -> bool:
    """Say whether `owner` is defined here, with no parent and without `member`."""
    bodies = _bodies(tree, owner)
    for path, body in bodies:
        if _INHERITS.search(body, 0, 500) or any(usages.lines_using(path, body, member)):
            return False
    # A grammar sees what indentation hides, and methods that are declared outside their type.
    declaring = {path for path, _ in bodies}
    return bool(declaring) and not any(
        found.owner == owner
        for path in tree.files_with(member, owner)[:_MAX_FILES]
        if path in declaring or ((grammar := definitions.grammar_of(path)) and grammar.receiver)
        for found in definitions.defined_in(tree, path, member)
    )


@lru_cache(maxsize=1024)
def _bodies(tree: Tree, owner: str) -> list[tuple[str, bytes]]:
    """Return each declaration of the type, up to where the indentation returns to its own."""
    paths = [path for path in tree.files_with(owner) if definitions.is_parsed(path)]
    named = [path for path in paths if owner.lower() == _stem(path)]
    if len(paths) > _MAX_FILES and not named:
        return []
    paths = named or paths
    return [(path, body) for path in paths for body in _declarations(tree.read(path), owner)]


def _stem(path: str) -> str:
    return re.sub("[-_]", "", basename(path).partition(".")[0].lower())


def _declarations(data: bytes, owner: str) -> Iterator[bytes]:
    needle = f" {owner}".encode()
    position = data.find(needle)
    while position >= 0:
        end = position + len(needle)
        if data.endswith(_KEYWORDS, 0, position) and not re.match(rb"\w", data[end : end + 1]):
            start = data.rfind(b"\n", 0, position) + 1
            line = data[start:position]
            indent = len(line) - len(line.lstrip())
            if line.endswith((b"for", b">")):  # `impl Trait for Owner`, or `impl<T> Owner`.
                is_declaration = line.lstrip().startswith(b"impl")
            else:
                is_declaration = bool(re.fullmatch(rb"[\w\s()]*", line))
            if is_declaration:
                closing = re.compile(rb"\n[ \t]{0,%d}[\w}@]" % indent).search(data, end)
                yield data[start : closing.start() if closing else len(data)]
        position = data.find(needle, end)
