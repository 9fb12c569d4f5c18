"""Whether an included file has the part that the include names."""

import re

from truelore.verify.code.tree import Tree

_DEFINITION = r"(?m)^([ \t]*)(?:async +)?(?:def|class) +(\w+)"
_REGION_MARKERS = {
    "snippet": r"8<-+[ \t]+\[[ \t]*start[ \t]*:[ \t]*{}[ \t]*\]",
    "mdbook": r"ANCHOR:\s*{}(?![\w-])",
    "vitepress": r"(?i:region)[ \t]+{}(?![\w-])",
}


def has(tree: Tree, path: str, form: str, sort: str, name: str) -> bool:
    text = tree.text(path)
    if sort == "object":
        return name in _python_objects(text)
    if sort == "region":
        return bool(re.search(_REGION_MARKERS[form].format(re.escape(name)), text))
    return name in text


def _python_objects(text: str) -> set[str]:
    """Return the dotted names of functions and classes, going by their indents."""
    found, trail = set[str](), list[tuple[int, str]]()
    for indent, name in re.findall(_DEFINITION, text):
        while trail and trail[-1][0] >= len(indent):
            trail.pop()
        trail.append((len(indent), name))
        # One under an `if` seems to lie within the definition above it.
        found.update(".".join(name for _, name in trail[i:]) for i in range(len(trail)))
    return found
