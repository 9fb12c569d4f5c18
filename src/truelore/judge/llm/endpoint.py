"""Reach a model through an OpenAI-compatible API or Anthropic's."""

import json
import re
from typing import Any

from truelore.judge.base import JudgeError, JudgeUnavailable
from truelore.judge.llm.client import Question, Reply
from truelore.judge.llm.settings import PROVIDERS, EndpointSettings
from truelore.judge.schemas import Schema
from truelore.system import http
from truelore.text import secrets

_ATTEMPTS = 3
_MAX_WAIT_SECONDS = 60
_MAX_REPLY_BYTES = 4 * 1024 * 1024
_BAD_REQUEST_STATUSES = (400, 413, 422)  # Another question may still succeed.


class Endpoint:
    def __init__(self, settings: EndpointSettings) -> None:
        self.name = f"{settings.provider}:{settings.model}"
        self.identity = f"{self.name} {settings.url}"
        self._settings = settings

    def send(self, question: Question) -> Reply:
        build = _anthropic if self._settings.provider == "anthropic" else _openai
        reply = _post(*build(self._settings, *question), self._settings.timeout)
        usage = reply.get("usage") if isinstance(reply, dict) else None
        names = ("prompt_tokens", "completion_tokens", "input_tokens", "output_tokens")
        counts = [usage.get(name) for name in names] if isinstance(usage, dict) else []
        return Reply(_parse_answer(reply), sum(n for n in counts if isinstance(n, int) and n > 0))


def _post(url: str, headers: dict[str, str], body: Any, timeout: float) -> Any:
    try:
        response = http.post_with_retries(
            url,
            {"Content-Type": "application/json", **headers},
            json.dumps(body).encode(),
            seconds=timeout,
            max_bytes=_MAX_REPLY_BYTES,
            attempts=_ATTEMPTS,
            max_wait=_MAX_WAIT_SECONDS,
        )
        if 200 <= response.status < 300:
            return json.loads(response.body)
    except http.TooLarge:
        raise JudgeError(f"the answer is larger than {_MAX_REPLY_BYTES >> 20} MB") from None
    except (ValueError, RecursionError):
        raise JudgeError("the answer is not JSON") from None
    except http.HttpError as error:
        cause = str(error)
    else:
        cause = f"HTTP {response.status}{_error_message(response.body, headers)}"
        if response.status in _BAD_REQUEST_STATUSES:
            raise JudgeError(f"the endpoint refused the request ({cause})")
        if response.status not in http.TRANSIENT_STATUSES:
            fix = "check TRUELORE_JUDGE_URL, _MODEL and _KEY"
            raise JudgeUnavailable(f"{url} answered {cause}; {fix}")
        if (wait := response.retry_after) > _MAX_WAIT_SECONDS:
            raise JudgeUnavailable(f"{url} asks for a pause of {wait:.0f} s; try again then")
    raise JudgeUnavailable(f"{url} failed {_ATTEMPTS} times ({cause}); try again later")


def _error_message(body: bytes, headers: dict[str, str]) -> str:
    """Return the server's explanation, without our key or any other secret that it echoes."""
    try:
        message = str(json.loads(body[:8192])["error"]["message"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    for name in ("Authorization", "x-api-key"):
        if key := headers.get(name, "").removeprefix("Bearer "):
            message = message.replace(key, secrets.REDACTED)
    return f": {secrets.redact(message)[:200]}"


Request = tuple[str, dict[str, str], dict[str, Any]]


def _openai(settings: EndpointSettings, instructions: str, prompt: str, schema: Schema) -> Request:
    named_schema = {"name": "answer", "strict": True, "schema": schema}
    body: dict[str, Any] = {
        "model": settings.model,
        "messages": [
            {"role": "system", "content": instructions},
            {"role": "user", "content": prompt},
        ],
        "response_format": {"type": "json_schema", "json_schema": named_schema},
    }
    # OpenAI's reasoning models refuse the older settings, which other servers still need.
    if settings.url == PROVIDERS["openai"]:
        body["max_completion_tokens"] = settings.answer_tokens
    else:
        body |= {"max_tokens": settings.answer_tokens, "temperature": 0}
    headers = {"Authorization": f"Bearer {settings.key}"} if settings.key else {}
    return f"{settings.url.removesuffix('/chat/completions')}/chat/completions", headers, body


def _anthropic(
    settings: EndpointSettings, instructions: str, prompt: str, schema: Schema
) -> Request:
    body = {
        "model": settings.model,
        "max_tokens": settings.answer_tokens,
        "system": instructions,
        "messages": [{"role": "user", "content": prompt}],
        "tools": [{"name": "answer", "description": "Give the answer.", "input_schema": schema}],
        "tool_choice": {"type": "tool", "name": "answer"},
    }
    headers = {"anthropic-version": "2023-06-01"}
    if settings.key:
        headers["x-api-key"] = settings.key
    return f"{re.sub('/v1(?:/messages)?$', '', settings.url)}/v1/messages", headers, body


def _parse_answer(reply: Any) -> Any:
    try:
        if "choices" in reply:
            choice = reply["choices"][0]
            text, stop_reason = choice["message"]["content"], choice.get("finish_reason")
        else:
            calls = [json.dumps(part["input"]) for part in reply["content"] if "input" in part]
            text = calls[0] if calls else "".join(part.get("text", "") for part in reply["content"])
            stop_reason = reply.get("stop_reason")
        if stop_reason in ("length", "max_tokens"):
            raise JudgeError("the answer ran past TRUELORE_JUDGE_ANSWER_TOKENS")
        answer = json.loads(text.strip().removeprefix("```json").strip("`"))
        json.dumps(answer, ensure_ascii=False).encode()  # Half a surrogate pair cannot be saved.
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise JudgeError("the answer is not the JSON that was asked for") from None
    return answer
