"""Find and parse the YAML front matter of a document."""

import re
from functools import cache
from typing import Any, NamedTuple

MAX_CHARACTERS = 65_536
MAX_DEPTH = 32
MAX_ALIASES = 20

_OPENING = re.compile(r"---[ \t]*\r?\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
_STARTS_WITH_KEY = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[\w\"'$][\w\"'.$-]*[ \t]*:(?!//)")


class FrontMatter(NamedTuple):
    """A block at the top of a document. `start` and `end` bound the YAML between the fences."""

    fields: dict[str, Any]
    start: int = 0
    end: int = 0
    body_start: int = 0
    error: str | None = None
    error_line: int = 1

    def get(self, key: str) -> Any:
        """Return a field, whatever the letter case of its key."""
        return next((value for name, value in self.fields.items() if name.lower() == key), None)


def locate(text: str) -> FrontMatter | None:
    """Return the bounds of a fenced block at the top of `text`, without loading YAML."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return None
    return FrontMatter({}, opening.end(), closing.start(), closing.end())


def parse(text: str) -> FrontMatter:
    """Return the front matter of `text`. Invalid YAML gives no fields and an `error`.

    `on`, `no` and dates stay strings, as in YAML 1.2. Prose between two rules is not a block.
    """
    if (block := locate(text)) is None:
        return FrontMatter({})
    source = text[block.start : block.end]
    loaded, error, line = _load(source)
    if error is None and (loaded is None or isinstance(loaded, dict)):
        if loaded is None and source.strip():  # Only `#` lines: headings between two rules.
            return FrontMatter({})
        return block._replace(fields={str(key): value for key, value in (loaded or {}).items()})
    if not _STARTS_WITH_KEY.match(source):
        return FrontMatter({})
    return block._replace(error=error or "it is not a list of `key: value` lines", error_line=line)


def _load(source: str) -> tuple[Any, str | None, int]:
    import yaml

    if len(source) > MAX_CHARACTERS:
        return None, f"it is longer than {MAX_CHARACTERS:,} characters", 1
    try:
        excess = past_limits(source)
        return (None, excess, 1) if excess else (yaml.load(source, loader()), None, 1)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        last = source.count("\n") - 1
        return None, error.problem or "it cannot be read", min(mark.line, last) + 2 if mark else 1
    except (yaml.YAMLError, ValueError, KeyError, AttributeError) as error:
        # A value that does not fit its explicit tag fails outside the parser's own errors.
        return None, str(error).partition("\n")[0], 1


def past_limits(source: str) -> str | None:
    """Return why this YAML is too costly to load, or None."""
    import yaml

    depth = aliases = 0
    for event in yaml.parse(source, loader()):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        elif isinstance(event, yaml.AliasEvent):
            aliases += 1
        if depth > MAX_DEPTH:
            return f"it nests deeper than {MAX_DEPTH} levels"
        if aliases > MAX_ALIASES:
            return f"it has more than {MAX_ALIASES} aliases"
    return None


@cache
def loader() -> Any:
    """Return a safe loader without YAML 1.1's guesses at booleans, dates and base-60 numbers."""
    import yaml

    base = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    strict: Any = type("Loader", (base,), {"yaml_implicit_resolvers": {}})
    for tag, pattern in (
        ("bool", "true|True|TRUE|false|False|FALSE"),
        ("null", "~|null|Null|NULL|"),
        ("int", "-?(?:0|[1-9][0-9]{0,17})"),
        ("float", r"-?[0-9]+\.[0-9]+"),
        ("merge", "<<"),
    ):
        strict.add_implicit_resolver(
            f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{pattern})$"), None
        )
    return strict
