"""Reach a model through an OpenAI-compatible API or Anthropic's.

The providers' SDKs take 41 MB, and would still leave us the step down to a plainer request, and the
limits on redirects, size and total time.
"""

import json
import re
from urllib.parse import parse_qsl

from truelore.judge.base import JudgeError, JudgeUnavailable
from truelore.judge.llm import answer_text, request_forms, responses
from truelore.judge.llm.client import Question, Reply
from truelore.judge.llm.request_forms import Form, Request
from truelore.judge.llm.responses import Completion
from truelore.judge.llm.settings import PROVIDERS, EndpointSettings
from truelore.system import http
from truelore.text import secrets

_ATTEMPTS = 3
_MAX_WAIT_SECONDS = 60
_MAX_REPLY_BYTES = 4 * 1024 * 1024
_BAD_REQUEST_STATUSES = (400, 413, 422)  # Another form, or another question, may still succeed.
_TOO_LONG = r"(?i)context[ _](?:length|size|window)|(?:prompt|input) is too long"
_FILTERED = r"(?i)content[ _](?:filter|management|policy)"
_MORE_CONTEXT = "give the model a larger context (for Ollama, set OLLAMA_CONTEXT_LENGTH)"
_PADDING = "\nThis line only makes the prompt longer." * 8


class _BadRequest(JudgeError):
    """The server may take the same question in another form."""

    def __init__(self, cause: str, explanation: str) -> None:
        super().__init__(f"the endpoint refused the request ({cause})")
        self.explanation = explanation


class Endpoint:
    def __init__(self, settings: EndpointSettings) -> None:
        self.name = f"{settings.provider}:{settings.model}"
        self.identity = f"{self.name} {settings.url}?{settings.query}".removesuffix("?")
        self._settings = settings
        self._form = Form()  # The last one that the server took.

    def send(self, question: Question) -> Reply:
        completion = self._complete(question)
        tokens = completion.prompt_tokens + completion.answer_tokens
        is_official = self._settings.url in PROVIDERS.values()  # They refuse what does not fit.
        if not is_official and _may_be_truncated(question, completion.prompt_tokens):
            tokens += self._check_prompt_was_read(question, completion.prompt_tokens)
        self._check_finished(completion)
        return Reply(answer_text.parse(completion.text), tokens)

    def _complete(self, question: Question) -> Completion:
        """A form is kept only once it works, so one bad question does not weaken the others."""
        form = self._form
        while True:
            try:
                completion = self._post(request_forms.build(self._settings, question, form))
            except _BadRequest as error:
                if not (plainer := form.after_refusal(self._settings.provider, error.explanation)):
                    raise
                form = plainer
            else:
                self._form = form
                return completion

    def _check_prompt_was_read(self, question: Question, counted: int) -> int:
        """Return the cost of the check. A server that truncates counts a longer prompt the same."""
        longer = question._replace(prompt=question.prompt + _PADDING)
        brief = self._settings._replace(answer_tokens=1)
        try:
            probe = self._post(request_forms.build(brief, longer, self._form))
        except JudgeUnavailable:
            raise
        except JudgeError:  # A server that refuses what does not fit has dropped nothing.
            return 0
        if probe.prompt_tokens == counted:
            raise JudgeError(
                f"the server truncated the prompt to {counted:,} tokens; {_MORE_CONTEXT}"
            )
        return probe.prompt_tokens + probe.answer_tokens

    def _check_finished(self, completion: Completion) -> None:
        reason, limit = completion.stop_reason, self._settings.answer_tokens
        if completion.refusal or reason in ("refusal", "content_filter"):
            why = self._shown(completion.refusal) or "no reason was given"
            raise JudgeError(f"the model refused to answer ({why})")
        is_cut = reason in ("length", "max_tokens")
        # Providers stop a few tokens short of the limit, so only a wide gap blames the context.
        stopped_early = is_cut and 0 < completion.answer_tokens < limit * 0.9
        if reason == "model_context_window_exceeded":
            raise JudgeError(f"the answer was cut off by a full context; {_MORE_CONTEXT}")
        if is_cut:
            other_fix = f", or {_MORE_CONTEXT}" if stopped_early else ""
            raise JudgeError(
                f"the answer was cut off; its limit of {limit:,} tokens includes the model's "
                f"reasoning, so raise TRUELORE_JUDGE_ANSWER_TOKENS{other_fix}"
            )
        if reason == "schema_enforcement_failed":
            raise JudgeError("the endpoint says that the answer does not fit the format")

    def _post(self, request: Request) -> Completion:
        url = request.url.partition("?")[0]  # For messages. A query may hold a key.
        try:
            response = http.post_with_retries(
                request.url,
                {"Content-Type": "application/json", **request.headers},
                json.dumps(request.body).encode(),
                seconds=self._settings.timeout,
                max_bytes=_MAX_REPLY_BYTES,
                attempts=_ATTEMPTS,
                max_wait=_MAX_WAIT_SECONDS,
            )
        except http.TooLarge:
            raise JudgeError(f"the answer is larger than {_MAX_REPLY_BYTES >> 20} MB") from None
        except http.HttpError as error:
            raise _outage(url, str(error)) from None
        if not 200 <= response.status < 300:
            raise self._failure(url, response)
        try:
            return responses.completion(response.body)
        except JudgeError as error:  # A gateway may report its model's failure under HTTP 200.
            why = self._shown(responses.error_message(response.body))
            raise JudgeError(f"{error} ({why or 'check TRUELORE_JUDGE_URL'})") from None

    def _failure(self, url: str, response: http.Response) -> JudgeError:
        explanation = responses.error_message(response.body)
        cause = f"HTTP {response.status}: {self._shown(explanation)}".removesuffix(": ")
        if response.status in _BAD_REQUEST_STATUSES:
            if response.status == 413 or re.search(_TOO_LONG, explanation):
                return JudgeError(f"the prompt is too long for the model ({cause})")
            if re.search(_FILTERED, explanation):
                return JudgeError(f"the provider's content filter refused the prompt ({cause})")
            return _BadRequest(cause, explanation)
        if response.status not in http.TRANSIENT_STATUSES:
            fix = "check TRUELORE_JUDGE_URL, _MODEL and _KEY"
            return JudgeUnavailable(f"{url} answered {cause}; {fix}")
        if (wait := response.retry_after) > _MAX_WAIT_SECONDS:
            return JudgeUnavailable(f"{url} asks for a pause of {wait:.0f} s; try again then")
        return _outage(url, cause)

    def _shown(self, message: str) -> str:
        """Return a server's words without our key, or any other secret that they echo."""
        in_query = [value for _, value in parse_qsl(self._settings.query) if len(value) >= 20]
        for key in filter(None, (self._settings.key, *in_query)):
            message = message.replace(key, secrets.REDACTED)
        return " ".join(secrets.redact(message[:8192]).split())[:200]


def _outage(url: str, cause: str) -> JudgeUnavailable:
    return JudgeUnavailable(f"{url} failed {_ATTEMPTS} times ({cause}); try again later")


def _may_be_truncated(question: Question, counted: int) -> bool:
    """Say whether the server's count of the prompt looks like a limit, and not like the prompt.

    A truncated prompt fills the context or half of it, give or take a few tokens. Contexts are
    mostly multiples of 1,024; with any other, the count is too low for so much text.
    """
    if not 256 <= counted <= question.estimated_tokens * 3:
        return False
    return (counted + 2) % 512 <= 18 or counted < question.estimated_tokens * 0.6
