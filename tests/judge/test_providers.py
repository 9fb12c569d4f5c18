"""Servers that differ from OpenAI's, each played on loopback with the replies it is known for."""

import json

import pytest
from lessons import EXPORTS, REFUNDS, commit_fix, note
from scripted import endpoint, said

from truelore.judge import schemas

GOOD = {"insights": [{"quote": EXPORTS, "text": EXPORTS, "key": "k", "category": "business-rules"}]}
NOTHING = {"insights": []}
LONG_NOTE = note(EXPORTS, *(f"Shelf {n} holds the boxes of order {n * 7}." for n in range(180)))


@pytest.fixture
def server(repo, monkeypatch):
    repo.write({"notes/a.md": note(EXPORTS)})
    with endpoint(monkeypatch) as server:
        yield server


def refused(message, status=400):
    return status, {}, {"error": {"message": message, "type": "invalid_request_error"}}


def chose(content, finish_reason="stop", written=5, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {}, {"choices": [choice], "usage": {"completion_tokens": written}}


def claude_said(text, stop_reason="end_turn", **rest):
    content = [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": text}]
    return 200, {}, {"content": content, "stop_reason": stop_reason, **rest}


def bodies(server):
    return [body for _, _, body in server.requests]


def distill(repo, *options):
    return repo.run("distill", "--source", "notes", *options)


def test_current_claude_models_refuse_a_forced_tool(repo, server):
    def claude(body):
        if "tool_choice" in body or "temperature" in body:
            return refused('tool_choice: type "tool" and "any" are not supported for this model.')
        return claude_said(json.dumps(GOOD))

    server.script = claude
    assert len(repo.distill("--judge", "anthropic")["proposals"]) == 1
    ((path, headers, body),) = server.requests
    assert (path, headers["x-api-key"]) == ("/v1/messages", "open-sesame")
    wanted = body["output_config"]["format"]
    assert (wanted["type"], wanted["schema"]["required"]) == ("json_schema", ["insights"])


def test_older_claude_models_lack_structured_outputs(repo, server):
    server.script = [
        refused("'claude' does not support output format."),
        (200, {}, {"content": [{"type": "tool_use", "input": GOOD}], "stop_reason": "tool_use"}),
    ]
    assert len(repo.distill("--judge", "anthropic")["proposals"]) == 1
    second = bodies(server)[1]
    assert second["tool_choice"]["type"] == "tool" and "output_config" not in second


MAX_TOKENS = (
    "Unsupported parameter: 'max_tokens' is not supported with this model. "
    "Use 'max_completion_tokens' instead."
)
TEMPERATURE = "Unsupported value: 'temperature' does not support 0 with this model."


@pytest.mark.parametrize(
    ("unwanted", "refusal", "refusals", "kept"),
    [
        ('"max_tokens"', refused(MAX_TOKENS), 1, ['"max_completion_tokens": 3000', '"strict"']),
        ('"temperature"', refused(TEMPERATURE), 1, ['"max_tokens": 3000', '"strict"']),
        ('"system"', refused("Developer instruction is not enabled"), 1, ['"strict"', "obey"]),
        ('"json_schema"', refused("This response_format type is unavailable now"), 1, ["_object"]),
        ('"json_schema"', (422, {}, b"Failed to deserialize the JSON body"), 1, ["_object"]),
        ('"response_format"', (400, {}, {}), 2, ['"temperature"', "schema"]),
    ],
)
def test_a_refused_form_is_given_up_for_the_run(repo, server, unwanted, refusal, refusals, kept):
    server.script = lambda body: refusal if unwanted in json.dumps(body) else said(GOOD)
    report = repo.write({"notes/b.md": note(REFUNDS)}).distill()
    assert (report["scanned"], len(report["proposals"])) == (2, 1)
    assert len(server.requests) == refusals + 2
    assert all(each in json.dumps(bodies(server)[-1]) for each in kept)


def test_gemini_refuses_an_empty_choice_in_an_enum(repo, server):
    def gemini(body):
        if '"enum": [""' in json.dumps(body["response_format"]):
            return 400, {}, [refused("properties[resolution_type].enum[0]: cannot be empty")[2]]
        return said({"learnings": []})

    server.script = gemini
    commit_fix(repo)
    assert repo.report("compound")["judge"] == "openai:small"
    assert [body["response_format"]["type"] for body in bodies(server)][-1] == "json_object"


def test_one_bad_question_does_not_weaken_the_next(repo, server):
    server.script = lambda body: refused("No.") if EXPORTS in str(body) else said(NOTHING)
    result = distill(repo.write({"notes/b.md": note(REFUNDS)}))
    assert "notes/a.md: the endpoint refused the request (HTTP 400: No.)" in result.err
    (other,) = (body for body in bodies(server) if REFUNDS in str(body))
    assert (other["response_format"]["type"], len(server.requests)) == ("json_schema", 4)


@pytest.mark.parametrize("path", ["", "/", "/chat/completions"])
def test_azure_has_a_query_and_a_header_of_its_own(repo, server, monkeypatch, path):
    base, query = "/openai/deployments/small", "?api-version=2025-01-01-preview"
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("TRUELORE_JUDGE_URL", address + base + path + query)
    server.script = [said(GOOD)]
    assert len(repo.distill()["proposals"]) == 1
    ((asked, headers, _),) = server.requests
    assert (asked, headers["api-key"]) == (f"{base}/chat/completions{query}", "open-sesame")


def test_a_key_in_the_query_is_not_shown(repo, server, monkeypatch):
    code = "marmalade-on-toast-for-two"
    monkeypatch.setenv("TRUELORE_JUDGE_URL", f"http://127.0.0.1:{server.server_port}?code={code}")
    server.script = [refused(f"{code} is unknown", 401)]
    error = distill(repo).err
    assert "is unknown" in error and code not in error


def test_cloudflare_blocks_the_user_agent_of_urllib(repo, server):
    server.script = [(403, {}, b"error code: 1010")]
    assert "HTTP 403: error code: 1010" in distill(repo).err
    assert server.requests[0][1]["User-Agent"].startswith("truelore/")


@pytest.mark.parametrize("judge", ["openai", "anthropic"])
def test_the_prompt_states_the_schema_for_a_server_that_ignores_it(repo, server, judge):
    server.script = [said({"learnings": []})]
    commit_fix(repo)
    repo.report("compound", "--judge", judge)
    (body,) = bodies(server)
    instructions = body.get("system") or body["messages"][0]["content"]
    assert json.loads(instructions.rpartition("JSON of this schema: ")[2]) == schemas.LEARNINGS


@pytest.mark.parametrize(
    "content",
    [
        f"Here it is {{as asked}}:\n```json\n{json.dumps(GOOD)}\n```\nAnything else?",
        f"<think>Perhaps {json.dumps(NOTHING)}?</think>\n{json.dumps(GOOD)}",
        f"Perhaps {json.dumps(NOTHING)}?\n</think>\n\n{json.dumps(GOOD)}",
        [{"type": "thinking", "thinking": []}, {"type": "text", "text": json.dumps(GOOD)}],
    ],
)
def test_an_answer_may_be_wrapped(repo, server, content):
    server.script = [chose(content)]
    assert len(repo.distill()["proposals"]) == 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (chose(None, refusal="I can't help."), "refused to answer (I can't help.)"),
        (chose(json.dumps(NOTHING), "content_filter"), "refused to answer (no reason"),
        (
            claude_said("", "refusal", stop_details={"explanation": "It may do harm."}),
            "refused to answer (It may do harm.)",
        ),
        (refused("It triggered Azure OpenAI's content management policy."), "content filter"),
        (chose(None, "length", 3000), "reasoning, so raise TRUELORE_JUDGE_ANSWER_TOKENS;"),
        (chose('{"insights": [', "length", 40), "ANSWER_TOKENS, or give the model a larger"),
        (claude_said(json.dumps(NOTHING), "max_tokens"), "the answer was cut off; its limit"),
        (claude_said("{", "model_context_window_exceeded"), "cut off by a full context"),
        (claude_said(json.dumps(NOTHING), "schema_enforcement_failed"), "does not fit the format"),
        (refused("This model's maximum context length is 4096 tokens."), "prompt is too long"),
        ((200, {}, {"error": {"message": "Upstream is busy"}}), "no answer (Upstream is busy)"),
        (chose(f"<think>Perhaps {json.dumps(NOTHING)}"), "not the JSON"),
    ],
)
def test_each_failure_has_its_message_and_leaves_the_note_unread(repo, server, reply, message):
    server.script = [reply, said(GOOD)]
    result = distill(repo)
    assert (result.code, len(server.requests)) == (1, 1)
    assert message in result.err
    assert len(repo.distill()["proposals"]) == 1


def ollama(context, kept):
    """It reads three characters as a token, and keeps only the end of what does not fit."""

    def reply(body):
        tokens = sum(len(message["content"]) for message in body["messages"]) // 3
        return said(GOOD, tokens) if tokens < context else said(NOTHING, kept)

    return reply


@pytest.mark.parametrize(("context", "kept"), [(2048, 2048), (2048, 1026), (2500, 1252)])
def test_a_silently_truncated_prompt_leaves_the_note_unread(repo, server, context, kept):
    server.script = ollama(context, kept)
    result = distill(repo.write({"notes/a.md": LONG_NOTE}))
    assert result.code == 1
    assert f"truncated the prompt to {kept:,} tokens" in result.err
    assert "OLLAMA_CONTEXT_LENGTH" in result.err
    server.script = ollama(8192, 8192)
    assert len(repo.distill()["proposals"]) == 1


@pytest.mark.parametrize("probe", [said("{", 2110), refused("It exceeds the context size.")])
def test_a_whole_prompt_may_happen_to_have_a_round_count(repo, server, probe):
    server.script = [said(GOOD, 2048), probe]
    assert len(repo.write({"notes/a.md": LONG_NOTE}).distill()["proposals"]) == 1
    assert bodies(server)[1]["max_tokens"] == 1


def test_tokens_from_the_providers_cache_count_as_read(repo, server):
    usage = {"input_tokens": 300, "cache_read_input_tokens": 2000}
    server.script = [claude_said(json.dumps(GOOD), usage=usage)]
    repo.write({"notes/a.md": LONG_NOTE}).distill("--judge", "anthropic")
    assert (len(repo.waiting()), len(server.requests)) == (1, 1)
