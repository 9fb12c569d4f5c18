"""Whether a function takes a keyword, a number of arguments, or a string."""

import re
from collections.abc import Sequence

from truelore.core.patterns import lazy
from truelore.verify.code.filetypes import extension
from truelore.verify.code.tree import Tree
from truelore.verify.model import source_files
from truelore.verify.model.binding import UNKNOWN, Binding, Outcome, found
from truelore.verify.model.source_files import Symbol

_UNTYPED = ("js", "jsx", "mjs", "cjs", "sh", "bash")  # Any number of arguments will do.
_STRING = lazy(r"\"([^\"\n]*)\"|'([^'\n]*)'")
_AROUND_CHOICES = frozenset("Literal Optional Union None null undefined typing t boolean".split())


def parameters(function: Symbol) -> list[Symbol]:
    given = (each for each in function.children if each.kind == "parameter")
    return [each for each in given if not each.declaration.has("self")]


def _positional(function: Symbol) -> list[Symbol]:
    by_name = ("keywords", "keyword-only")
    return [p for p in parameters(function) if not any(map(p.declaration.has, by_name))]


def parameter(function: Symbol, key: str) -> Binding:
    """Return the parameter that a keyword names, or that is at a position."""
    if key.isdigit():
        positional = _positional(function)[int(key) : int(key) + 1]
        return found(positional) if positional else UNKNOWN
    every = parameters(function)
    if named := [each for each in every if each.name == key]:
        return found(named)
    if any(each.declaration.has("keywords") for each in every):
        is_read = re.search(rf"[\"':]{key}\b[\"'\]]", function.source)
        return found([function]) if is_read else Binding(Outcome.PASSED_ON)
    language = function.file.dialect.name
    takes_hash = language == "ruby" and len(_positional(function)) == len(every)
    is_renamed = re.search(rf"(?m)^\s*@.*\b{key}\b", function.preamble)  # By a decorator.
    if (
        takes_hash
        or is_renamed
        or function.declaration.has("open")
        or not function.file.dialect.keyword_sign
    ):
        return UNKNOWN
    return Binding(Outcome.ABSENT, [function])


def call(function: Symbol, count: int, keywords: Sequence[str]) -> Binding:
    """Say whether `count` positional arguments and these keywords make a valid call."""
    every, positional = parameters(function), _positional(function)
    is_checked = extension(function.file.path) not in _UNTYPED
    names = {each.name for each in every}
    if (
        any(map(function.declaration.has, ("wrapped", "open")))
        or not is_checked
        or not names.issuperset(keywords)
    ):
        return UNKNOWN
    if function.source.startswith("macro_rules") or function.file.dialect.name == "c":
        return UNKNOWN  # Macros and templates hide some overloads from the grammar.
    variadic = next((n for n, p in enumerate(positional) if p.declaration.has("variadic")), None)
    free = [each for each in positional[:variadic] if each.name not in keywords]
    unfilled = [p for p in every if p.declaration.has("keyword-only") and p.name not in keywords]
    fits = sum(map(_is_required, free)) <= count and (variadic is not None or count <= len(free))
    is_valid = fits and not any(map(_is_required, unfilled))
    return Binding(Outcome.FOUND if is_valid else Outcome.ABSENT, [function])


def _is_required(given: Symbol) -> bool:
    return not any(map(given.declaration.has, ("optional", "keywords", "variadic")))


def choice(tree: Tree, slot: Symbol, text: str) -> Binding:
    """Say whether a parameter or field, whose type is a union of strings, allows `text`."""
    choices = _choices(tree, slot.declaration.type, 0)
    if not choices:
        return UNKNOWN
    holder = choices.get(text)
    if text in choices:
        return found([holder or slot])
    return Binding(Outcome.ABSENT, [*filter(None, choices.values()), slot])


def _choices(tree: Tree, annotation: str, depth: int) -> dict[str, Symbol | None]:
    """Return each allowed string, with the alias that lists it. It is empty if any is allowed."""
    listed = (double or single for double, single in _STRING.findall(annotation))
    choices: dict[str, Symbol | None] = dict.fromkeys(listed)
    is_forward_reference = annotation[:1] in ("'", '"') and annotation[1:2].isupper()
    if is_forward_reference or len(annotation) > 3000:
        return {}
    for name in set(re.findall(r"\w+", _STRING.sub("", annotation))) - _AROUND_CHOICES:
        aliases = source_files.declared(tree, name) if depth < 3 else []
        inner = _choices(tree, aliases[0].declaration.value, depth + 1) if len(aliases) == 1 else {}
        if not inner:
            return {}
        choices |= {text: holder or aliases[0] for text, holder in inner.items()}
    return choices


def describe(function: Symbol) -> str:
    """Return a signature as a reader needs it: `flush(timeout, force=…)`."""
    names = (
        (each.name or "…") + ("=…" if each.declaration.has("optional") else "")
        for each in parameters(function)
    )
    is_constructor = function.declaration.has("constructor")
    return f"{function.owner if is_constructor else function.name}({', '.join(names)})"
