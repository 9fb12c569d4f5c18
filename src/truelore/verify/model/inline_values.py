"""Values that code writes in place, with no name of their own: `timeout(from_secs(30))`.

Such a value is known by the rest of its line. A sentence speaks of it if the two share words.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Set

from truelore.core.patterns import lazy
from truelore.verify.code import usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import is_source
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.model import source_files, spelling
from truelore.verify.model.settings import Setting
from truelore.verify.syntax import literals, tokens
from truelore.verify.syntax.literals import Value

_FILES_READ = 6
_MAX_FILES_WITH_WORD = 300
_MAX_BYTES = 150_000
_MAX_LINE = 200
_CONTEXT_LINES = 2
_FUNCTION = lazy(r"\s*+(?:[\w()]++ )*?(?:def\w*|fn|fun\w*)(?: \([^()]*\))? (\w+)")
_NUMBER = lazy(
    r"(?:\b(?:from_|of|From)[A-Za-z]+\(\d[\d_]*\)|(?<![\w.\"'#-])\d[\d_]*+(?:\.\d+)?"
    r"(?: ?\* ?\d[\d_]*+)*"
    r"(?: ?\* ?time\.\w+)?)(?![\w.\"'])"
)
_STRING = lazy(r"[\"'][A-Za-z][\w./:@-]{2,60}[\"']")


@per_tree
def _in_file(
    tree: Tree, path: str, is_text: bool
) -> list[tuple[Setting, frozenset[str], frozenset[str]]]:
    """Return each number, or each string, with the stems of its own line and of those above it."""
    data, found, function = source_files.without_tests(path, tree.read(path)), [], ""
    lines = data.decode("latin-1").split("\n") if len(data) <= _MAX_BYTES else []
    for index, line in enumerate(lines):
        if "(" in line and (header := _FUNCTION.match(line)):
            function = header[1]
        if len(line) > _MAX_LINE or line.lstrip().startswith(("//", "#", "*", "/*")):
            continue
        for match in (_STRING if is_text else _NUMBER).finditer(line := _code(line)):
            before, after = line[: match.start()], line[match.end() :]
            value = None if _is_quoted(before) else literals.of_code(tokens.scan(match[0]))
            if value and not value.is_common and before:
                setting = Setting(path, f"{before}…{after}", function, value, is_inline=True)
                above = " ".join(lines[max(0, index - _CONTEXT_LINES) : index + 1])
                found.append(
                    (setting, spelling.stems(f"{before} {after} {function}"), spelling.stems(above))
                )
    return found


def _is_quoted(before: str) -> bool:
    return bool(before.count('"') % 2 or before.count("'") % 2 or before.count("`") % 2)


def matching(checkout: Checkout, words: Set[str], stated: Value) -> list[Setting]:
    """Return the values, of the stated one's sort, that have two of the words around them.

    A number without a unit is easily a coincidence, and needs both on its own line.
    """
    wanted, least = set(map(spelling.stem, words)), 2 if stated.kind == "number" else 1
    return [
        setting
        for path in (_likely_files(checkout, words) if len(wanted) > 1 else ())
        for setting, own, above in _in_file(checkout, path, stated.kind == "text")
        if len(wanted & own) >= least and len(wanted & (own | above)) > 1
    ]


def _likely_files(checkout: Checkout, words: Set[str]) -> Iterator[str]:
    scores: Counter[str] = Counter()
    for word in sorted(words):
        paths = _sources_with(checkout, word)
        for path in paths if len(paths) <= _MAX_FILES_WITH_WORD else ():
            scores[path] += 1000 // (len(paths) + 5)
    return (path for path, _ in scores.most_common(_FILES_READ))


@per_tree
def _sources_with(checkout: Checkout, word: str) -> list[str]:
    return [
        path for path in checkout.files_with(word) if usages.is_product(path) and is_source(path)
    ]


def on_lines(lines: Iterable[str], like: Setting) -> list[Setting]:
    """Return the values on the old lines that differ from this one's line only in a value."""
    before, _, after = like.name.partition("…")
    alike = (line for line in lines if line.startswith(before) and _code(line).endswith(after))
    written = (_code(line)[len(before) :].removesuffix(after) for line in alike)
    return [like._replace(value=literals.of_code(tokens.scan(each))) for each in written]


def _code(line: str) -> str:
    return line.partition(" //")[0].partition(" #")[0].strip()
