"""Read an endpoint's response, in OpenAI's shape or Anthropic's."""

import json
from typing import Any, NamedTuple

from truelore.judge.base import JudgeError

_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Completion(NamedTuple):
    text: str
    stop_reason: str
    refusal: str  # The model's or a filter's explanation.
    prompt_tokens: int  # 0 if the server does not say.
    answer_tokens: int


def completion(body: bytes) -> Completion:
    try:
        reply = json.loads(body)
        if "choices" in reply:
            choice = reply["choices"][0]
            message, stop_reason = choice.get("message") or {}, choice.get("finish_reason")
            content, refusal = message.get("content"), message.get("refusal")
        else:
            content, stop_reason = reply["content"], reply.get("stop_reason")
            refusal = (reply.get("stop_details") or {}).get("explanation")
        usage = reply.get("usage")
        # A gateway may give the counts under both providers' names.
        asked = token_count(usage, "prompt_tokens") or token_count(usage, *_INPUT_COUNTS)
        written = token_count(usage, "completion_tokens") or token_count(usage, "output_tokens")
        return Completion(_text(content), str(stop_reason), str(refusal or ""), asked, written)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise JudgeError("the endpoint's response holds no answer") from None


def token_count(usage: Any, *names: str) -> int:
    """Add up the named counts. One that is missing or makes no sense counts as 0."""
    counts = map(usage.get, names) if isinstance(usage, dict) else ()
    return sum(count for count in counts if isinstance(count, int) and count > 0)


def _text(content: Any) -> str:
    """Content is text, or a list of parts of which some are reasoning."""
    if isinstance(content, str | None):
        return content or ""
    calls = [json.dumps(part["input"]) for part in content if "input" in part]
    return calls[0] if calls else "".join(part.get("text", "") for part in content)


def error_message(body: bytes) -> str:
    """Return the server's explanation of a failure, or "". Servers differ in where they put it."""
    text = body[:65_536].decode(errors="replace").strip()
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return "" if text.startswith("<") else text
    while isinstance(found, list | dict) and found:
        if isinstance(found, list):
            found = found[0]
        else:
            found = next(filter(None, map(found.get, ("error", "message", "detail", "msg"))), "")
    return found if isinstance(found, str) else ""
