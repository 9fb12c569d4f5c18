"""Match paths against a glob as editors do, with `**` and braces."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from truelore.core.patterns import lazy

MAX_ALTERNATIVES = 256
_INNER_BRACES = lazy(r"\{([^{}]*)\}")
# Negations, extended globs, ranges, escapes and variables, on which hosts disagree.
_UNSUPPORTED = lazy(r"^[!~]|[?*+@!]\(|\.\.|[\\$<]|\{\{")


def alternatives(glob: str) -> list[str]:
    """Return the glob without braces, once for each choice; nothing if it cannot be read."""
    if _UNSUPPORTED.search(glob):
        return []
    expanded, pending = [], [glob]
    while pending:
        text = pending.pop()
        if braces := _INNER_BRACES.search(text):
            before, after = text[: braces.start()], text[braces.end() :]
            pending += [before + choice.strip() + after for choice in braces[1].split(",")]
        else:
            expanded.append(text)
        if len(expanded) + len(pending) > MAX_ALTERNATIVES:
            return []
    return [] if any("{" in each or "}" in each for each in expanded) else sorted(set(expanded))


def has_folder(glob: str) -> bool:
    """Say whether the glob names some folder, and not just a type of file."""
    return any(part.strip("*.") for part in glob.split("/")[:-1])


def matching(glob: str, folder: str, paths: Iterable[str]) -> list[str]:
    """Return the paths that `glob` matches from `folder`.

    As in `.gitignore`, a glob without a slash matches at any depth, and one that matches a folder
    matches all that is in it.
    """
    prefix = f"{folder}/" if folder else ""
    inside = [path[len(prefix) :] for path in paths if path.startswith(prefix)]
    found: set[str] = set()
    for each in alternatives(glob):
        parts = [part for part in each.split("/") if part not in ("", ".")]
        if "/" not in each.rstrip("/"):
            parts.insert(0, "**")
        # Most paths lack the longest run of plain characters, which is quick to see.
        runs = (run for part in parts for run in re.split(r"\[.*\]|[*?]", part))
        literal = max(runs, key=len, default="")
        found.update(p for p in inside if literal in p and _matches(parts, p.split("/")))
    return sorted(prefix + path for path in found)


def _matches(parts: list[str], names: list[str]) -> bool:
    used = {0}  # How many of the names the parts so far can have matched.
    for part in parts:
        if part == "**":
            used = set(range(min(used), len(names) + 1))
        else:
            # Some frameworks have folders such as `[id]`.
            unused = ((n, names[n]) for n in used if n < len(names))
            used = {n + 1 for n, name in unused if name == part or fnmatchcase(name, part)}
        if not used:
            return False
    return True
