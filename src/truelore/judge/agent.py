"""A coding agent as the judge: read the JSON that it submits, which is verified later."""

from collections.abc import Sequence
from typing import Any

from truelore.core.errors import DocumentError
from truelore.judge import schemas
from truelore.judge.base import Drafts, Insight, JudgeError
from truelore.judge.local import labels
from truelore.judge.schemas import Schema

NAME = "agent"


def _items(name: str, submitted: dict[str, Any], key: str, schema: Schema) -> list[dict[str, Any]]:
    """Return the items of `{"proposals": [...]}`, or the one item that was submitted on its own."""
    items = submitted.get("proposals", submitted.get(key, [submitted]))
    wrapper = {"type": "object", "properties": {"proposals": {"type": "array", "items": schema}}}
    try:
        schemas.validate({"proposals": items}, wrapper)
    except JudgeError as error:
        raise DocumentError(name, f"{error}; `--schema` shows the format") from None
    return list(items)


def insight_schema(categories: Sequence[str]) -> Schema:
    schema: Schema = schemas.insights_schema(categories)["properties"]["insights"]["items"]
    place = {"file": {"type": "string"}, "line": {"type": "integer"}}
    source = {"type": "object", "properties": place, "required": ["file"]}
    # Other keys are allowed, so that a proposal from `--json` can be submitted as it is.
    fields = schema["properties"] | {"source": source}
    return {"type": "object", "properties": fields, "required": ["text", "category", "source"]}


LEARNING_SCHEMA = schemas.LEARNING | {"required": ["title", "insight", "problem_type", "quotes"]}


def insights(
    name: str, submitted: dict[str, Any], categories: Sequence[str]
) -> list[tuple[str, Insight]]:
    """Return each insight with the note that it cites. Without a quote, the text must be one."""
    found = []
    for item in _items(name, submitted, "insights", insight_schema(categories)):
        text, source = item["text"], item["source"]
        quote, key = item.get("quote") or text, item.get("key") or labels.key(text)
        insight = Insight(quote, text, item["category"], key, source.get("line", 0), score=0.9)
        found.append((source["file"], insight))
    return found


def drafts(name: str, submitted: dict[str, Any]) -> Drafts:
    return schemas.drafts({"learnings": _items(name, submitted, "learnings", LEARNING_SCHEMA)})
