"""Encode and validate the JSON that passes between a shared server and its clients.

Each schema built here has a `description`, which completes the error "`field` must be ...".
"""

import json
from functools import cache
from itertools import pairwise
from typing import Any

Json = dict[str, Any]

VERSION = 1  # Of every request and reply. Keys may be added without raising it.
LARGEST = 10**12
BOOLEAN = {"type": "boolean", "description": "true or false"}


class Malformed(ValueError):
    """The message names the field, and never repeats its value."""


def text(longest: int) -> Json:
    description = f"a text of at most {longest:,} characters"
    return {"type": "string", "maxLength": longest, "description": description}


def integer(low: int = 0, high: int = LARGEST) -> Json:
    description = f"a whole number from {low:,} to {high:,}"
    return {"type": "integer", "minimum": low, "maximum": high, "description": description}


def number(low: float = 0, high: float = LARGEST) -> Json:
    description = f"a number from {low:,} to {high:,}"
    return {"type": "number", "minimum": low, "maximum": high, "description": description}


def array(items: Json, longest: int) -> Json:
    description = f"a list of at most {longest:,} items"
    return {"type": "array", "maxItems": longest, "items": items, "description": description}


def optional(schema: Json) -> Json:
    """Let a field be null or absent."""
    return schema | {"type": [schema["type"], "null"]}


def record(**fields: Json) -> Json:
    """An object with these fields. It may have others, which a newer version may add."""
    required = [name for name, field in fields.items() if isinstance(field["type"], str)]
    description = "a JSON object"
    return {
        "type": "object",
        "required": required,
        "properties": fields,
        "description": description,
    }


def closed_record(**fields: Json) -> Json:
    """An object with these fields, the version, and no others."""
    return {"propertyNames": {"enum": [*fields, "version"]}} | record(**fields)


def encode(message: Json) -> bytes:
    encoded = json.dumps({"version": VERSION} | message, ensure_ascii=False, separators=(",", ":"))
    return encoded.encode(errors="replace")


def decode(data: bytes, schema: Json) -> Json:
    try:
        return validate(json.loads(data, object_hook=sanitize), schema)
    except Malformed:
        raise
    except (ValueError, RecursionError):
        raise Malformed("the body is not valid JSON") from None


def sanitize(fields: Json) -> Json:
    """Replace null characters and lone surrogates, which databases and file names reject."""
    return fields | {
        name: value.encode(errors="replace").decode().replace("\0", "\ufffd")
        for name, value in fields.items()
        if isinstance(value, str)
    }


def validate(message: Json, schema: Json) -> Json:
    """Return the message, or raise Malformed for the first field that breaks the schema."""
    try:
        error = next(_validator_class()(schema).iter_errors(message), None)
    except RecursionError:  # jsonschema quotes the value in a message of its own.
        raise Malformed("the body is nested too deeply") from None
    if error is None:
        return message
    path, broken = list(error.schema_path), error.schema
    if "propertyNames" in path:
        raise Malformed(f"the only fields are: {', '.join(broken['enum'][:-1])}")
    if error.validator == "required":
        missing = next(name for name in broken["required"] if name not in error.instance)
        path, broken = ["properties", missing, "type"], broken["properties"][missing]
    names = [f"`{name}`" for keyword, name in pairwise(path) if keyword == "properties"]
    subject = names[-1] if names else "the body"
    if path[-2:-1] == ["items"]:
        subject = f"an item of {subject}"
    raise Malformed(f"{subject} must be {broken['description']}")


@cache
def _validator_class() -> Any:
    """Stricter than the standard: 1.0 is no integer, and NaN, which passes any range, no number."""
    from jsonschema import Draft202012Validator, validators

    types = Draft202012Validator.TYPE_CHECKER.redefine_many(
        {
            "integer": lambda _, value: type(value) is int,
            "number": lambda _, value: type(value) in (int, float) and value == value,
        }
    )
    return validators.extend(Draft202012Validator, type_checker=types)  # type: ignore[no-untyped-call]
