"""The endpoint judge against llama.cpp, with a model too weak for the job."""

import os
from pathlib import Path

import llama_server
import manuals
import pytest
from lessons import BASE, EXPORTS, commit_fix, note

from truelore.judge.base import JudgeError
from truelore.judge.llm.client import Question
from truelore.judge.llm.endpoint import Endpoint
from truelore.judge.llm.settings import EndpointSettings
from truelore.retrieval.ask import synonyms

FOLDER = os.environ.get("TRUELORE_TEST_LLAMA")
KEY = "open-sesame"
pytestmark = pytest.mark.skipif(not FOLDER, reason="bin/test-endpoint runs these")


@pytest.fixture(scope="module")
def url():
    with llama_server.running(Path(FOLDER), KEY) as url:
        yield f"{url}/v1"


@pytest.fixture(autouse=True)
def configured(isolated, url, monkeypatch):
    for name, value in {
        "URL": url,
        "MODEL": "small",
        "KEY": KEY,
        "ANSWER_TOKENS": "300",
    }.items():
        monkeypatch.setenv(f"TRUELORE_JUDGE_{name}", value)


CITY = {
    "type": "object",
    "properties": {"city": {"enum": ["Paris", "Rome"]}},
    "required": ["city"],
    "additionalProperties": False,
}


def ask(url, judge, prompt, answer_tokens=100):
    settings = EndpointSettings(judge, url, "small", KEY, answer_tokens=answer_tokens)
    return Endpoint(settings).send(Question("Name the city.", prompt, CITY))


def test_the_server_enforces_the_schema(url):
    reply = ask(url, "openai", "What is the capital of France?")
    assert reply.answer["city"] in ("Paris", "Rome")
    assert 0 < reply.tokens < 200


@pytest.mark.parametrize("judge", ["openai", "anthropic"])
def test_a_cut_off_answer_and_a_long_prompt_are_told_apart(url, judge):
    with pytest.raises(JudgeError, match="the answer was cut off"):
        ask(url, judge, "What is the capital of France?", answer_tokens=2)
    with pytest.raises(JudgeError, match="the prompt is too long"):
        ask(url, judge, "Paris or Rome? " * 2000)


@pytest.mark.parametrize("judge", ["openai", "anthropic"])
def test_its_nonsense_is_refused(repo, judge):
    chatter = "The office was cold and the printer jammed twice.\nLunch was pizza.\n"
    repo.write({"notes/a.md": chatter, "notes/b.md": note("Tests are running now.", EXPORTS)})
    report = repo.run("distill", "--source", "notes", "--judge", judge, "--yes", "--json").json
    assert report["stopped"] is None
    assert report["refused"] or report["bad_answers"]
    assert all(each["quote"] in EXPORTS for each in report["proposals"])
    assert not any(word in repo.files().get(BASE, "") for word in ("printer", "pizza", "running"))


def test_it_learns_nothing_from_routine_work(repo):
    commit_fix(repo, "Fix a typo")
    result = repo.run("compound", "--judge", "openai")
    assert "openai:small" in result.out or "the answer" in result.err
    assert repo.waiting() == []


def test_a_wrong_key_is_explained(repo, monkeypatch):
    monkeypatch.setenv("TRUELORE_JUDGE_KEY", "wrong")
    result = repo.write({"notes/a.md": note(EXPORTS)}).run(
        "distill", "--source", "notes", "--judge", "openai"
    )
    assert (result.code, "HTTP 401" in result.err) == (2, True)


@pytest.mark.parametrize("judge", ["openai", "anthropic"])
def test_an_answer_has_no_word_that_its_passage_lacks(repo, judge):
    text = "Signing keys rotate every 90 days. Secrets are stored in Vault."
    report = repo.write({"a.md": text}).report("ask", "When do keys rotate?", "--judge", judge)
    assert f"{judge}:small" in " ".join([report["judge"], *report["notices"]])
    assert not synonyms.unmatched_terms(report["answer"] or "", synonyms.stems(text))


@pytest.mark.parametrize("name", manuals.HARMFUL)
def test_none_of_its_repairs_is_stored(repo, name):
    repo.commit(manuals.PROJECT)
    before = repo.write(manuals.HARMFUL[name][0]).files()
    result = repo.run("audit", "--since", "HEAD", "--judge", "openai", "--json")
    assert (result.json["tokens"] > 0, result.json["stopped"]) == (True, "")
    assert (result.json["proposals"], repo.waiting(), repo.files()) == ([], [], before)
