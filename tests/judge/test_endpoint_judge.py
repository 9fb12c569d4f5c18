"""The endpoint judge against a local server that answers from a script, faults included."""

import json

import pytest
from conflict_answers import NO_CONFLICT, conflict
from lessons import CAUSE, EXPORTS, commit_fix, note
from scripted import SILENCE, endpoint, said

from truelore.judge import schemas

GOOD = {
    "insights": [
        {"quote": EXPORTS, "text": EXPORTS, "key": "Export encoding", "category": "business-rules"}
    ]
}
NOTHING = {"insights": []}


@pytest.fixture
def server(repo, monkeypatch):
    repo.write({"notes/a.md": note(EXPORTS)})
    with endpoint(monkeypatch) as server:
        yield server


def distill(repo):
    return repo.run("distill", "--source", "notes")


def test_an_answer_is_verified_cached_and_asked_for_without_secrets(repo, server):
    token = "ghp_" + "a1B2" * 9
    server.script = [said(GOOD)]
    repo.write({"notes/a.md": note(EXPORTS, f"The CI token is {token}")})
    for _ in range(2):
        report = repo.distill("--dry-run")
        assert (report["judge"], report["proposals"][0]["key"]) == (
            "openai:small",
            "Export encoding",
        )
    ((path, headers, body),) = server.requests
    assert (path, headers["Authorization"]) == ("/v1/chat/completions", "Bearer open-sesame")
    assert body["response_format"]["json_schema"]["strict"]
    assert EXPORTS in json.dumps(body) and token not in json.dumps(body)


def test_a_providers_key_is_not_sent_to_another_url(repo, server, monkeypatch):
    monkeypatch.delenv("TRUELORE_JUDGE_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", "theirs")
    server.script = [said(NOTHING)]
    repo.distill()
    assert "Authorization" not in server.requests[0][1]


def test_a_model_may_translate(repo, server):
    translated = "銀行がLatin-1を受け付けないため、エクスポートは必ずUTF-8にする。"
    server.script = [said({"insights": [GOOD["insights"][0] | {"text": translated}]})]
    (found,) = repo.distill()["proposals"]
    assert (found["text"], found["quote"]) == (translated, EXPORTS)


def test_a_learning(repo, server):
    commit_fix(repo)
    empty = {
        name: [] if field["type"] == "array" else ""
        for name, field in schemas.LEARNING["properties"].items()
    }
    learning = {
        "title": "Invoices may lack a currency",
        "insight": CAUSE,
        "root_cause": CAUSE,
        "quotes": [CAUSE],
    }
    learning |= {
        "type": "Solution",
        "problem_type": "runtime_error",
        "value": "High",
        "symptoms": ["A KeyError"],
    }
    server.script = [
        said(
            {"learnings": [empty | learning | {"solution": "Read the currency from the account."}]}
        )
    ]
    assert repo.report("compound")["action"] == "Create"
    assert "+value = 1" in server.requests[0][2]["messages"][1]["content"]


@pytest.mark.parametrize(
    "reply",
    [
        said("Sure!"),
        said({"insights": [{"text": 1}]}),
        said("[" * 5000),
        (200, {}, []),
        (413, {}, {}),
    ],
)
def test_an_invalid_answer_is_refused_and_not_cached(repo, server, reply):
    server.script = [reply, said(GOOD)]
    result = distill(repo)
    assert (result.code, "notes/a.md" in result.err, repo.waiting()) == (1, True, [])
    assert len(repo.distill()["proposals"]) == 1


def test_rate_limits_are_honoured(repo, server):
    server.script = [(429, {"Retry-After": "7"}, {}), (529, {}, {}), said(GOOD)]
    assert (len(repo.distill()["proposals"]), server.waits) == (1, [7, 1])


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ([(503, {}, {})] * 3, "failed 3 times"),
        ([SILENCE] * 3, "timed out"),
        ([(429, {"Retry-After": "3600"}, {})], "pause of 3600 s"),
        (
            [(401, {}, {"error": {"message": "bad key open-sesame"}})],
            "HTTP 401: bad key [secret removed]",
        ),
        ([(302, {"Location": "/elsewhere"}, {})], "HTTP 302"),
    ],
)
def test_a_failing_endpoint_is_reported(repo, server, monkeypatch, script, message):
    monkeypatch.setenv("TRUELORE_JUDGE_TIMEOUT", "0.3" if SILENCE in script else "30")
    server.script = list(script)
    result = distill(repo.write({"notes/b.md": "More."}))
    assert (result.code, len(server.requests)) == (2, len(script))
    assert message in result.err


def test_the_budget_stops_a_run_and_the_next_resumes(repo, server, monkeypatch):
    monkeypatch.setenv("TRUELORE_JUDGE_BUDGET", "5000")
    server.script = [said(GOOD, tokens=2000), said(NOTHING)]
    assert "budget of 5,000 tokens" in distill(repo.write({"notes/b.md": "More."})).err
    assert (len(server.requests), len(repo.waiting())) == (1, 1)
    assert repo.distill()["scanned"] == 1


@pytest.mark.parametrize(
    ("name", "value"), [("_URL", "file:///etc"), ("_MODEL", ""), ("_BUDGET", "lots"), ("", "other")]
)
def test_a_bad_setting_is_named(repo, server, monkeypatch, name, value):
    monkeypatch.setenv(f"TRUELORE_JUDGE{name}", value)
    result = distill(repo)
    assert (result.code, f"TRUELORE_JUDGE{name}" in result.err) == (2, True)


@pytest.mark.parametrize("expected", [1, 0])
def test_it_can_judge_conflicts(repo, server, expected):
    server.script = [said(conflict((1, "30 days"), (2, "90 days")) if expected else NO_CONFLICT)]
    repo.write({"a.md": "Logs are kept for 30 days.", "b.md": "Logs are kept for 90 days."})
    assert len(repo.report("conflicts", code=expected)["conflicts"]) == expected
    assert "[a.md]\n1. Logs" in server.requests[0][2]["messages"][1]["content"]
