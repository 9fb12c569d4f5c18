"""Cited answers, abstention, and sources that disagree."""

import json
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelore.core.findings import Verdict
from truelore.project.project import Project
from truelore.retrieval.ask import run, spans
from truelore.retrieval.hits import Hit
from truelore.retrieval.search import Searcher

KEYS = "Signing keys rotate every 90 days."
OLD, NEW = "Refunds are paid within 14 days.", "Refunds are paid within 30 days."
HANDBOOK = {
    "security.md": f"# Security\n\nSecrets are stored in Vault.\n\n{KEYS} Sessions expire after "
    "8 hours.\n\nNever do these:\n\n- share a laptop\n- email a password\n",
    "deploy.md": "# Deploying\n\nTo ship a release, run:\n\n```sh\nmake release\n```\n\n"
    "The staging database is reset every night, because tests leave orders behind.\n\n"
    "## Services\n\n| Service | Port |\n|---|---|\n| checkout | 8080 |\n| catalog | 8090 |\n",
    "api.md": "# API\n\nErrors are returned as JSON. The backend is written in Go 1.23.\n\n"
    "**Can a token be renewed?** Only by its owner.\n\nThe cache is shared. It holds 2 GB.\n",
}


def ask(folder, question, *arguments):
    return folder.report("ask", question, *arguments)


def cited(report):
    return [hit["path"] for hit in report["citations"]]


@pytest.fixture(params=["keywords", "hybrid"])
def mode(request, monkeypatch):
    if request.param == "hybrid":
        request.getfixturevalue("reader_models")
        monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    return request.param


def batch(folder, questions):
    folder.write({"questions.txt": "\n".join(questions) + "\n"})
    result = folder.run("ask", "--batch", "questions.txt")
    assert result.code == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def test_an_answer_is_tied_to_its_line_and_cites_search_hits(folder):
    before = folder.write(HANDBOOK).snapshot()
    report = ask(folder, "How often do our signing keys rotate?")
    assert (report["answer"], report["judge"], report["disagreement"]) == (KEYS, "local", False)
    assert report["sentences"] == [{"text": KEYS, "citation": 0, "line": 5}]
    assert report["citations"][0] == folder.hits("How often do our signing keys rotate?")[0]
    assert folder.run("ask", "when", "do", "keys", "rotate").out == (
        f"{KEYS} [1]\n\n[1] security.md:1 [unchecked] Security\n(judge: local)\n"
    )
    assert folder.snapshot() == before


def test_three_short_documents_answer_what_they_say(folder, mode):
    expected = {
        "Where are secrets stored?": "Secrets are stored in Vault.",
        "When do sessions expire?": "Sessions expire after 8 hours.",
        "signing key rotation": KEYS,
        "How often do signnig keys rotate?": KEYS,
        "How do I ship a release?": "To ship a release, run: `make release`",
        "What port does the catalog service use?": "Service: catalog; Port: 8090",
        "May I email a password?": "Never do these: email a password",
        "What format are errors returned in?": "Errors are returned as JSON.",
        "Which Go version do we use?": "The backend is written in Go 1.23.",
        "Can a token be renewed?": "Can a token be renewed? Only by its owner.",
        "How big is the cache?": "The cache is shared. It holds 2 GB.",
    }
    reports = batch(folder.write(HANDBOOK), expected)
    answers = {each["question"]: each["answer"] for each in reports}
    if mode == "keywords":
        assert answers == expected
    else:  # The reader quotes a whole paragraph or short list, and may decline a few.
        given = {question: answer for question, answer in answers.items() if answer}
        assert len(given) >= 0.8 * len(expected) and "Vault" not in given["signing key rotation"]
        assert all(expected[each].split(": ")[-1] in answer for each, answer in given.items())
    assert {each["mode"] for each in reports} == {mode}


def test_they_abstain_on_what_they_do_not_say(folder, mode):
    questions = [
        "What is the capital of France?",
        "How do I deploy to Kubernetes?",
        "Which algorithm do signing keys use?",
        "Who rotates the signing keys?",
        "Why do sessions expire?",
        "How large is the staging database?",
        "How often is the production database reset after tests leave orders behind?",
        "How often do the signing keys rotate in Frankfurt?",
        "What port does the billing service use?",
        "???",
        "",
    ]
    reports = batch(folder.write(HANDBOOK), questions)
    assert [(each["answer"], each["citations"]) for each in reports] == [(None, [])] * len(
        questions
    )
    assert reports[2]["nearest"][0]["path"] == "security.md"
    result = folder.run("ask", questions[2])
    assert result.code == 0 and result.out.startswith("No answer in the documents (judge: local).")


@pytest.mark.parametrize(
    ("text", "question", "absent"),
    [
        (
            "署名鍵は90日ごとに更新します。",
            "署名鍵はいつ更新しますか？",
            "署名鍵のアルゴリズムは？",
        ),
        ("访问日志保留180天。", "访问日志保留多长时间？", "访问日志如何加密？"),
    ],
)
def test_unspaced_scripts(folder, mode, text, question, absent):
    folder.write(
        {"a.md": f"# 安全\n\n部署前必须备份数据库。{text}\n", "b.md": "返金は30日以内です。"}
    )
    assert [each["answer"] for each in batch(folder, [question, absent])] == [text, None]


def test_several_documents_are_cited_and_the_one_that_answers_is_first(folder):
    others = {f"{n}.md": f"# Signing keys\n\nSigning keys are in drawer {n}." for n in "abc"}
    report = ask(folder.write(HANDBOOK | others), "How often do signing keys rotate?")
    assert cited(report) == ["security.md", "a.md", "b.md", "c.md"]


@pytest.mark.parametrize(
    ("question", "first", "second"),
    [
        ("How soon are refunds paid?", f"# Refund policy\n\n{OLD}", f"# Support FAQ\n\n{NEW}"),
        (
            "Can we deploy on Fridays?",
            "Deploys on Fridays are allowed.",
            "Never deploy on Fridays.",
        ),
        (
            "What is our primary database?",
            *(f"Our primary database is {x}." for x in ("Oracle", "MySQL")),
        ),
        ("ログの保存期間は？", "アクセスログは30日間保存する。", "アクセスログは90日間保存する。"),
    ],
)
def test_both_sides_are_shown(folder, mode, question, first, second):
    report = ask(folder.write({"a.md": first, "b.md": second}), question)
    assert report["disagreement"] and report["answer"].startswith("The sources disagree.")
    assert sorted(cited(report)) == ["a.md", "b.md"]
    for name, text in (("a.md", first), ("b.md", second)):
        assert f"{name} says: {text.splitlines()[-1]}" in report["answer"]


@pytest.mark.parametrize("cases", [("EU", "Japan"), ("Pro plan", "Team plan"), ("Atlas", "Boreas")])
def test_two_cases_are_no_disagreement(folder, cases):
    folder.write({"a.md": f"# {cases[0]}\n\n{OLD}", "b.md": f"# {cases[1]}\n\n{NEW}"})
    either, named = batch(folder, ["How soon are refunds paid?", f"Refunds for {cases[1]}?"])
    assert not either["disagreement"] and not named["disagreement"]
    assert set(either["answer"].split("\n")) == {f"{cases[0]}: {OLD}", f"{cases[1]}: {NEW}"}
    assert NEW in named["answer"] and OLD not in named["answer"]


def test_nor_are_the_same_pages_of_two_products(folder):
    folder.write({"apps/mail/terms.md": OLD, "apps/chat/terms.md": NEW})
    report = ask(folder, "How soon are refunds paid?")
    assert not report["disagreement"] and f"apps/chat/terms.md: {NEW}" in report["answer"]


def test_a_heading_that_narrows_or_forbids_is_quoted_too(folder):
    folder.write({"a.md": f"## In the EU\n\n{OLD}\n\n## Never\n\n- Share a laptop with a guest."})
    reports = batch(folder, ["How soon are refunds paid?", "Can I share a laptop?"])
    assert [each["answer"].partition(":")[0] for each in reports] == ["In the EU", "Never"]


def test_sources_that_agree_are_one_answer(folder):
    folder.write({"a.md": OLD, "b.md": "Refunds are paid within two weeks.", "c.md": OLD})
    report = ask(folder, "How soon are refunds paid?")
    assert (len(report["sentences"]), len(cited(report)), report["disagreement"]) == (1, 3, False)


def test_a_reworded_value_is_shown_though_rules_cannot_call_it_a_conflict(folder):
    folder.write({"a.md": OLD, "b.md": "Customers get their refund after 30 days."})
    answer = ask(folder, "How long do refunds take?")["answer"]
    assert "14 days" in answer and "30 days" in answer


def test_so_is_another_name(folder, mode):
    folder.write({f"{x}.md": f"Our primary database is {x}." for x in ("Db2", "MySQL")})
    answer = ask(folder, "What is our primary database?")["answer"]
    assert "is Db2." in answer and "is MySQL." in answer


def test_a_broken_passage_is_no_plain_answer(repo):
    repo.commit({"tools/seed.py": "", "a.md": "Seed the database with `tools/seed.py`.\n"})
    repo.commit({"tools/seed.py": None, "tools/fill.py": "print()\n"})
    report = ask(repo, "How do I seed the database?")
    assert report["answer"].startswith("Warning: a.md:1 is out of date [broken] (`tools/seed.py`")
    assert report["citations"][0]["verdict"] == "broken"
    repo.commit({"b.md": "On a new laptop, you seed the local database by `tools/fill.py`.\n"})
    report = ask(repo, "How do I seed the database?")
    assert "fill.py" in report["answer"] and "seed.py" not in report["answer"]
    assert [hit["verdict"] for hit in report["citations"]] == ["holds", "broken"]


def test_a_managed_block_answers_and_a_comment_does_not(folder):
    block = f"<!-- rules:start -->\n- {KEYS} <!-- Sessions expire hourly -->\n<!-- rules:end -->"
    folder.write({"AGENTS.md": block})
    reports = batch(folder, ["How often do keys rotate?", "When do sessions expire?"])
    assert [each["answer"] for each in reports] == [KEYS, None]


def test_markup_and_control_characters_do_not_reach_the_terminal(folder):
    folder.write({"a.md": "The [relay](a.md) **listens** on\nport\x1b[2J `8_080`\\.\r\n"})
    out = folder.run("ask", "What port does the relay listen on?").out
    assert out.startswith("The relay listens on port\ufffd[2J `8_080`. [1]")


def test_bad_input_and_an_empty_project(folder):
    assert ask(folder, "Is anyone there?")["answer"] is None
    folder.write(HANDBOOK)
    for arguments in ([], [" "], ["why", "--batch", "-"], ["--batch", "none.txt"], ["x" * 10_001]):
        result = folder.run("ask", *arguments)
        assert (result.code, result.out, "error: " in result.err) == (2, "", True)


def test_a_gate_gets_the_same_answer_from_a_snapshot(folder):
    with (
        Project(str(folder.write(HANDBOOK).path)) as project,
        closing(Searcher(project, print)) as searcher,
        searcher.pinned() as snapshot,
    ):
        assert run.quick_answer(snapshot, "How often do signing keys rotate?").text == KEYS
        assert run.quick_answer(snapshot, "Who rotates the signing keys?").text is None


class Flat:
    passages = 3

    def count(self, phrase):
        return 1


PIECES = [
    "keys",
    "rotate",
    "90 days",
    "鍵",
    "ー",
    "\n",
    "\n\n",
    " ",
    ". ",
    ":",
    "?",
    "- ",
    "# ",
    "|",
]
PIECES += ["`", "```", "<!--", "-->", "[a](b)", "|---|", "It", "_", "\\", "<b>", "> ", "---", "\0"]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(texts, texts, st.text(max_size=8))
def test_any_answer_rests_on_lines_of_its_citations(first, second, extra):
    hits = [
        Hit(path, 1, 1 + text.count("\n"), "", text, 1.0, Verdict.UNCHECKED, [])
        for path, text in (("a.md", first), ("b.md", second))
    ]
    answer = run.answer(f"keys rotate {extra}", hits, Flat())
    assert (answer.text is None) == (not answer.citations)
    for sentence in answer.as_json()["sentences"]:
        hit = answer.citations[sentence["citation"]]
        assert hit.line <= sentence["line"] <= hit.end_line
        assert sentence["line"] - 1 in [quote.line for quote in spans.of_passage(hit.text)]
