"""How a line of code has a name, where no grammar shows a declaration."""

import re

from truelore.verify.code import usages
from truelore.verify.code.filetypes import is_source
from truelore.verify.code.tree import Tree
from truelore.verify.model.source_files import without_tests

KEY_LOOKUP = (
    r"(?:\[|\b(?i:get\w*|fetch|lookup\w*|value)\(|(?:json|yaml|toml|rename)\W+)"
    r"[\"':](?:[\w.]+\.)?{0}[\"'\],]|\b(?i:\w*(?:opts|options|config|cfg|settings|inputs|flags))\??\.{0}\b(?!\()"
)


def has_line(tree: Tree, path: str, word: str, pattern: str) -> bool:
    """Say whether a line of code matches `pattern`, in which `{0}` stands for the word."""
    lines = usages.lines_using(path, without_tests(path, tree.read(path)), word)
    search = re.compile(pattern.format(re.escape(word))).search
    return any(search(line.decode(errors="replace")) for line in lines)


def is_own_source(path: str) -> bool:
    """Hidden folders hold tools' settings and their bundles."""
    return is_source(path) and usages.is_product(path) and not path.startswith(".")
