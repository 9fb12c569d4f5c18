"""The spellings of one name: `max_age`, `maxAge`, `MaxAge`, `max-age` and `MAX_AGE`."""

import re
from functools import lru_cache


@lru_cache(maxsize=65_536)
def pieces(name: str) -> tuple[str, ...]:
    return tuple(each.lower() for each in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+", name))


def key(name: str) -> str:
    """Return what all spellings of a name share."""
    return "".join(pieces(name))


def spellings(name: str) -> list[str]:
    """Return the name, then the forms that serializers and argument parsers derive it from."""
    parts = pieces(name)
    snake, pascal = "_".join(parts), "".join(map(str.capitalize, parts))
    forms = (name, snake, pascal[:1].lower() + pascal[1:], pascal, "-".join(parts), snake.upper())
    return list(filter(None, dict.fromkeys(forms)))


def search_words(name: str) -> list[str]:
    """Return the spellings to look for in files. A flag's hyphens may be implied."""
    return spellings(name.lstrip("-"))


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """Drop the endings by which prose differs from a name. A real stemmer is slow to load."""
    return (
        re.sub(r"(?:ies|ing|ed|es|[sye])$", "", word) if len(word) > 4 else word.removesuffix("s")
    )


def stems(text: str) -> frozenset[str]:
    """Return the stems of all the words in code, with its names split."""
    return frozenset(
        stem(word.lower()) for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)
    )
