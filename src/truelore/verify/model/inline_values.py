"""Values that code writes in place, with no name of their own: `timeout(from_secs(30))`.

Such a value is known by the rest of its line. A sentence speaks of it if the two share telling words.
"""

import re
from collections import Counter
from collections.abc import Iterator, Set

from truelore.verify.code import usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import is_source, source_type
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.model import source_files, spelling
from truelore.verify.model.settings import Setting
from truelore.verify.syntax import literals, tokens
from truelore.verify.syntax.literals import Value

_FILES_READ = 6
_MAX_FILES_WITH_WORD = 300
_CONTEXT_LINES = 2
_NUMBER = re.compile(
    r"(?:\b(?:from_|of|From)[A-Za-z]+\(\d[\d_]*\)|(?<![\w.\"'#-])\d[\d_]*+(?:\.\d+)?(?: ?\* ?\d[\d_]*+)*"
    r"(?: ?\* ?time\.\w+)?)(?![\w.\"'])"
)
_STRING = re.compile(r"[\"'][A-Za-z][\w./:@-]{2,60}[\"']")


@per_tree
def in_file(tree: Tree, path: str, is_text: bool) -> list[tuple[Setting, frozenset[str]]]:
    """Return each number, or each string, with the stems of the words around it."""
    file_type, found = source_type(path), []
    lines = source_files.without_tests(path, tree.read(path)).decode("latin-1").split("\n")
    function = ""
    for index, line in enumerate(lines):
        if header := re.match(r"\s*(?:[\w()]+ )*(?:def\w*|fn|fun\w*)(?: \([^()]*\))? (\w+)", line):
            function = header[1]
        for match in (_STRING if is_text else _NUMBER).finditer(line) if len(line) < 300 else ():
            before = line[: match.start()]
            if (file_type and file_type.in_comment(before.encode("latin-1"))) or _is_quoted(before):
                break
            if value := literals.of_code(tokens.scan(match[0])):
                form = f"{before.lstrip()}…{line[match.end() :].partition(' //')[0].partition(' #')[0].rstrip()}"
                around = " ".join([*lines[max(0, index - _CONTEXT_LINES) : index + 1], function])
                found.append(
                    (Setting(path, form, function, value, is_inline=True), spelling.stems(around))
                )
    return found


def _is_quoted(before: str) -> bool:
    return bool(before.count('"') % 2 or before.count("'") % 2 or before.count("`") % 2)


def matching(checkout: Checkout, words: Set[str], stated: Value) -> list[Setting]:
    """Return the values, of the stated one's sort, whose surroundings have two of the words."""
    wanted, found = {spelling.stem(word) for word in words}, []
    for path in _likely_files(checkout, words):
        for setting, around in in_file(checkout, path, stated.kind == "text"):
            is_own = not wanted.isdisjoint(spelling.stems(f"{setting.name} {setting.owner}"))
            if is_own and len(wanted & around) > 1:
                found.append(setting)
    return found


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


def with_form(tree: Tree, path: str, like: Setting, is_text: bool) -> list[Setting]:
    """Return a file's values on lines like this one's. Mostly its text shows that there is none."""
    before, _, after = like.name.partition("…")
    today = like.value.text.partition(" ")[0].encode() if like.value else b""
    lines = (
        re.findall(re.escape(before.encode("latin-1")) + rb"([^\n]*)", tree.read(path))
        if before
        else []
    )
    if not any(
        after.encode("latin-1") in line and not re.match(rb"\D*%s\b" % re.escape(today), line)
        for line in lines
    ):
        return []
    return [setting for setting, _ in in_file(tree, path, is_text) if setting.name == like.name]
