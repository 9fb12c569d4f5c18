"""JSON schemas for the answers of a model or a coding agent, and their parsing."""

from collections.abc import Sequence
from typing import Any

from truelore.judge import base
from truelore.judge.base import Draft, Drafts, Insight, JudgeError

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_MAX_CHARACTERS = 2000
_MAX_ITEMS = 50


def _object(**fields: Schema) -> Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": [*fields],
        "additionalProperties": False,
    }


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _enum(*values: str) -> Schema:
    return {"type": "string", "enum": list(values)}


def insights_schema(categories: Sequence[str]) -> Schema:
    item = _object(quote=_TEXT, text=_TEXT, key=_TEXT, category=_enum(*categories))
    return _object(insights=_list(item))


LEARNING = _object(
    quotes=_list(_TEXT),
    title=_TEXT,
    insight=_TEXT,
    type=_enum(*base.TYPES),
    problem_type=_enum(*base.BUG_TRACK, *base.KNOWLEDGE_TRACK),
    problem=_TEXT,
    symptoms=_list(_TEXT),
    root_cause=_TEXT,
    solution=_TEXT,
    resolution_type=_enum("", *base.RESOLUTIONS),
    applies_when=_list(_TEXT),
    rejected=_list(_object(approach=_TEXT, reason=_TEXT, replacement=_TEXT)),
    why=_TEXT,
    guidance=_TEXT,
    verification=_TEXT,
    concepts=_list(_object(term=_TEXT, definition=_TEXT)),
    value=_enum(*base.VALUES),
)
_SIDE = _object(number={"type": "integer"}, quote=_TEXT)
CONFLICT = "conflict"
# Arguing for the other view first makes a model drop pairs that only seem to clash.
_PAIR = _object(a=_SIDE, b=_SIDE, defence=_TEXT, verdict=_enum(CONFLICT, "both hold"), why=_TEXT)
CONFLICTS = _object(conflicts=_list(_PAIR))
CITED = _object(sentences=_list(_object(passage={"type": "integer"}, quote=_TEXT, text=_TEXT)))
LEARNINGS = _object(learnings=_list(LEARNING))
_AUDITED = _object(
    passage={"type": "integer"},
    verdict=_enum(base.HOLDS, base.UNSURE, base.FALSE),
    repairs=_list(_object(quote=_TEXT, evidence=_TEXT, why=_TEXT, replacement=_TEXT)),
)
AUDIT = _object(passages=_list(_AUDITED))


def validate(answer: Any, schema: Schema) -> None:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    if error := best_match(Draft202012Validator(schema).iter_errors(answer)):
        raise JudgeError(f"{error.json_path.removeprefix('$.')}: {error.message[:300]}")
    _check_size(answer)


def _check_size(value: Any) -> None:
    """Not every provider takes limits in a schema, so they are checked here."""
    if isinstance(value, str) and len(value) > _MAX_CHARACTERS:
        raise JudgeError(f"a text is longer than {_MAX_CHARACTERS:,} characters")
    if isinstance(value, list) and len(value) > _MAX_ITEMS:
        raise JudgeError(f"a list has more than {_MAX_ITEMS} items")
    if isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            _check_size(each)


def insights(answer: dict[str, Any]) -> list[Insight]:
    """Read a valid answer. Its order is its ranking."""
    return [Insight(**item, score=0.9 - rank / 100) for rank, item in enumerate(answer["insights"])]


def drafts(answer: dict[str, Any]) -> Drafts:
    found = [Draft(**item) for item in answer["learnings"] if item.get("value") != "None"]
    return Drafts(found, "" if found else "the judge found nothing in the work worth keeping")
