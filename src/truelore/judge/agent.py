"""A coding agent as the judge: it hands in its judgement as JSON, which is verified like any."""

from collections.abc import Sequence
from typing import Any

from truelore.core.errors import DocumentError
from truelore.judge import schemas
from truelore.judge.base import Drafts, Insight, JudgeError
from truelore.judge.local import categories as naming
from truelore.judge.schemas import Schema

NAME = "agent"


def _items(name: str, handed_in: dict[str, Any], key: str, schema: Schema) -> list[dict[str, Any]]:
    """Return the items of `{"proposals": [...]}`, or the one item that was handed in bare."""
    items = handed_in.get("proposals", handed_in.get(key, [handed_in]))
    whole = {"type": "object", "properties": {"proposals": {"type": "array", "items": schema}}}
    try:
        schemas.validate({"proposals": items}, whole)
    except JudgeError as error:
        raise DocumentError(name, f"{error}; `--schema` shows the format") from None
    return list(items)


def insight_schema(categories: Sequence[str]) -> Schema:
    schema: Schema = schemas.insights_schema(categories)["properties"]["insights"]["items"]
    place = {"file": {"type": "string"}, "line": {"type": "integer"}}
    source = {"type": "object", "properties": place, "required": ["file"]}
    # Other keys may stand beside these, so that a proposal from `--json` can be handed back.
    fields = schema["properties"] | {"source": source}
    return {"type": "object", "properties": fields, "required": ["text", "category", "source"]}


LEARNING_SCHEMA = schemas.LEARNING | {"required": ["title", "insight", "problem_type", "quotes"]}


def insights(
    name: str, handed_in: dict[str, Any], categories: Sequence[str]
) -> list[tuple[str, Insight]]:
    """Return each insight with the note that it cites. Without a quote, the text must be one."""
    return [
        (
            item["source"]["file"],
            Insight(
                item.get("quote") or item["text"],
                item["text"],
                item["category"],
                item.get("key") or naming.key(item["text"]),
                item["source"].get("line", 0),
                0.9,
            ),
        )
        for item in _items(name, handed_in, "insights", insight_schema(categories))
    ]


def drafts(name: str, handed_in: dict[str, Any]) -> Drafts:
    return schemas.drafts({"learnings": _items(name, handed_in, "learnings", LEARNING_SCHEMA)})
