"""Version numbers, and the constraints that package managers put on them."""

import re

from truelore.core.patterns import lazy

Version = tuple[int, ...]

NUMBER = r"\d{1,4}(?:\.\d{1,4}){0,3}"
_BOUND = lazy(rf"(<=?|!=|[>~^=]*)\s*v?({NUMBER})[\w.*+-]*")


def parse(text: str) -> Version:
    return tuple(int(part[:9]) for part in text.split("."))


def cut(version: Version, parts: int) -> Version:
    """Return the first `parts` numbers, with zeros for those that are left out."""
    return (version + (0,) * parts)[:parts]


def show(version: Version, parts: int) -> str:
    """Write `parts` numbers, and further ones unless they are zeros."""
    needed = max((index + 1 for index, number in enumerate(version) if number), default=0)
    return ".".join(map(str, cut(version, max(parts, needed))))


def lower_bound(constraint: str) -> Version | None:
    """Return the lowest version that a constraint allows, or None if it sets no such bound."""
    lowest = []
    for alternative in re.split(r"\|\|?| or ", constraint):
        bounds = _BOUND.findall(alternative.partition(" - ")[0])
        floors = [parse(number) for sign, number in bounds if not sign.startswith(("<", "!"))]
        if not floors:
            return None
        lowest.append(max(floors))
    return min(lowest)


def is_range(constraint: str) -> bool:
    """Say whether a constraint allows more than the one version that happens to be in use."""
    return bool(re.search(r"[>~^|*]", constraint))


def line_parts(version: Version) -> int:
    """Return how many numbers name a line of compatible releases: up to the first that is not 0."""
    return next((index + 1 for index, number in enumerate(version) if number), len(version))


def fixed_parts(operator: str, version: Version) -> int:
    """Return how many numbers a release must share with `version`. A pin ignores patches."""
    if operator == "^":
        return line_parts(version)
    if operator.startswith("~"):
        return max(1, min(2, len(version) - 1))
    return min(2, len(version))
