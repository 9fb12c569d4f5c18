"""Build a request to an endpoint, and find a plainer form of it when the server refuses one."""

import json
import re
from enum import IntEnum
from typing import Any, NamedTuple
from urllib.parse import parse_qs

from truelore.judge.llm.client import Question
from truelore.judge.llm.settings import EndpointSettings


class Output(IntEnum):
    """How the server is asked to hold the model to the schema. The prompt always states it too."""

    SCHEMA = 0  # Structured outputs.
    JSON = 1  # The older way: JSON mode, or for Anthropic a forced tool call.
    TEXT = 2


class Form(NamedTuple):
    """The defaults come first, because a server that cannot use them says so.

    For example, reasoning models refuse `max_tokens`, while Ollama ignores its successor.
    """

    output: Output = Output.SCHEMA
    has_max_tokens: bool = True  # Otherwise `max_completion_tokens`.
    has_temperature: bool = True
    has_system_role: bool = True

    def after_refusal(self, provider: str, message: str) -> "Form | None":
        """Drop what the server's message names, or else ask for less structure. None: no more."""
        if provider == "openai":
            if self.has_max_tokens and "max_completion_tokens" in message:
                # Models that need the newer name also refuse a temperature.
                return self._replace(has_max_tokens=False, has_temperature=False)
            if self.has_temperature and "temperature" in message.lower():
                return self._replace(has_temperature=False)
            if self.has_system_role and re.search(r"(?i)\bsystem\b|developer instruction", message):
                return self._replace(has_system_role=False)
        return self._replace(output=Output(self.output + 1)) if self.output < Output.TEXT else None


class Request(NamedTuple):
    url: str
    headers: dict[str, str]
    body: dict[str, Any]


def build(settings: EndpointSettings, question: Question, form: Form) -> Request:
    schema = json.dumps(question.schema, ensure_ascii=False, separators=(",", ":"))
    # Some servers ignore a schema in the request, and JSON mode needs the word in the prompt.
    instructions = f"{question.instructions}\nAnswer only with JSON of this schema: {schema}"
    builder = _anthropic if settings.provider == "anthropic" else _openai
    request = builder(settings, question._replace(instructions=instructions), form)
    return request._replace(url=f"{request.url}?{settings.query}") if settings.query else request


def _openai(settings: EndpointSettings, question: Question, form: Form) -> Request:
    instructions, prompt, schema = question
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": prompt}]
    if not form.has_system_role:
        messages = [{"role": "user", "content": f"{instructions}\n\n{prompt}"}]
    limit = "max_tokens" if form.has_max_tokens else "max_completion_tokens"
    body = {"model": settings.model, "messages": messages, limit: settings.answer_tokens}
    if form.has_temperature:
        body["temperature"] = 0
    if form.output is Output.SCHEMA:
        named_schema = {"name": "answer", "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": named_schema}
    elif form.output is Output.JSON:
        body["response_format"] = {"type": "json_object"}
    headers = {"Authorization": f"Bearer {settings.key}"} if settings.key else {}
    if settings.key and "api-version" in parse_qs(settings.query):
        headers["api-key"] = settings.key  # Where Azure's versioned API looks for it.
    url = f"{settings.url.removesuffix('/chat/completions')}/chat/completions"
    return Request(url, headers, body)


def _anthropic(settings: EndpointSettings, question: Question, form: Form) -> Request:
    instructions, prompt, schema = question
    body: dict[str, Any] = {
        "model": settings.model,
        "max_tokens": settings.answer_tokens,
        "system": instructions,
        "messages": [{"role": "user", "content": prompt}],
    }
    if form.output is Output.SCHEMA:
        body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    elif form.output is Output.JSON:  # Models that lack structured outputs still take this.
        tool = {"name": "answer", "description": "Give the answer.", "input_schema": schema}
        body |= {"tools": [tool], "tool_choice": {"type": "tool", "name": "answer"}}
    headers = {"anthropic-version": "2023-06-01"}
    if settings.key:
        headers["x-api-key"] = settings.key
    return Request(f"{re.sub('/v1(?:/messages)?$', '', settings.url)}/v1/messages", headers, body)
