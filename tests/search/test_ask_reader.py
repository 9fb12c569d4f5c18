"""`ask` with its real reader: what it adds to matching words, and how it is fetched."""

import os
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelore.models import reader
from truelore.retrieval.ask import excerpts, spans

MANUAL = {
    "sessions.md": "# Sessions\n\nSessions expire after 8 hours.\n",
    "cli.md": "# Commands\n\n## `--offline`\n\nPrevents the tool from accessing the network.\n\n"
    "## Logging\n\nTo write the log to a file, name it in the settings. Old logs are not removed."
    '\n\n```toml\n[log]\nfile = "run.log"\n```\n',
    "vpn.md": "# VPN\n\nBefore a laptop joins the VPN, it needs:\n\n- disk encryption\n"
    "- a screen lock\n",
}
REWORDED = "How long does a session last?"


@pytest.fixture
def manual(folder, reader_models, monkeypatch):
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    return folder.write(MANUAL)


def test_the_cross_encoder_agrees_with_its_published_example(reader_models):
    question = "How many people live in Berlin?"
    score = reader.Reader().relevance(question, "Berlin is well known for its museums.")
    assert score == pytest.approx(-4.32, abs=0.05)


def test_long_and_odd_texts_are_read(reader_models):
    models, text = reader.Reader(), "[SEP] <s> \ud800 word " * 2000
    assert -20 < models.relevance(text, text) < 20
    assert models.similarity(text, text) == pytest.approx(1)


def test_it_answers_a_question_in_other_words(manual):
    report = manual.report("ask", REWORDED)
    assert report["answer"] == "Sessions expire after 8 hours."
    assert not [each for each in report["notices"] if "reader" in each]
    report = manual.report("ask", REWORDED, "--keywords")
    assert report["answer"] is None and "without its reader" in report["notices"][0]


@pytest.mark.parametrize(
    ("question", "ending"),
    [
        ("How do I write the log to a file?", 'removed.\n```\n[log]\nfile = "run.log"\n```'),
        ("What does a laptop need to join the VPN?", "needs:\n- disk encryption\n- a screen lock"),
        ("How do I stop it accessing the network?", "--offline: Prevents the tool from accessing"),
    ],
)
def test_the_quote_carries_its_code_list_or_option(manual, question, ending):
    assert ending in manual.report("ask", question)["answer"]


def test_the_manual_answers_before_a_changelog(manual):
    manual.write({"CHANGELOG.md": "# Changes\n\n- Sessions now expire after 2 hours.\n"})
    report = manual.report("ask", "When do sessions expire?")
    assert report["citations"][0]["path"] == "sessions.md"
    assert report["sentences"][0]["text"] == "Sessions expire after 8 hours."


def test_a_quote_spans_the_paragraphs_on_the_question_and_no_others(manual):
    text = (
        "# Operations\n\nBackups of the database are kept for 30 days.\n\n"
        "Monthly backups of the database are kept for a year.\n\nLunch is served at noon.\n"
    )
    answer = manual.write({"ops.md": text}).report("ask", "How long are backups kept?")["answer"]
    assert "30 days" in answer and "a year" in answer and "Lunch" not in answer


def test_declining_names_the_nearest_page_and_a_better_judge(manual):
    lines = manual.run("ask", "Why do sessions expire?").out.splitlines()
    assert lines[0].startswith("No answer") and "sessions.md:1" in lines[2]
    assert "--judge" in lines[-1]


def test_another_language_is_matched_by_words(manual):
    report = manual.write({"ja.md": "ログは30日間保存する。"}).report("ask", "ログの保存期間は？")
    assert report["answer"] == "ログは30日間保存する。" and "only English" in report["notices"][0]


def test_among_many_passages_words_alone_answer_only_a_clear_match(folder):
    folder.write({f"{n}.md": f"Shelf {n} holds the boxes of order {n * 7}." for n in range(60)})
    folder.write({"a.md": "The nightly export job writes one archive to the cold bucket."})
    question = "Where does the nightly export write?"
    assert "cold bucket" in folder.report("ask", question)["answer"]
    folder.write({"b.md": "After a nightly export, people write a short note, then go to lunch."})
    report = folder.report("ask", question)
    assert report["answer"] is None and len(report["nearest"]) == 2


def test_offline_it_says_so_and_still_answers(folder):
    result = folder.write(MANUAL).run("ask", "When do sessions expire?")
    assert "8 hours" in result.out and "without its reader" in result.err
    assert "Downloading" not in result.err


@pytest.fixture
def hub(reader_models, tmp_path, monkeypatch):
    """A local model host, for a folder of models that lacks only the cross-encoder's tokenizer."""
    models = shutil.copytree(reader_models, tmp_path / "models", copy_function=os.symlink)
    monkeypatch.setenv("TRUELORE_MODEL_DIR", str(models))
    (missing,) = models.glob("ms-marco*/tokenizer.json")
    state = {"reply": missing.read_bytes(), "requests": 0, "file": missing}
    missing.unlink()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state["requests"] += 1
            self.send_response(200)
            self.end_headers()
            self.wfile.write(state["reply"])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in ("TRUELORE_OFFLINE", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(name, raising=False)
        yield state
        server.shutdown()


def wait_for(path):
    for _ in range(1200):
        if path.exists():
            return
        time.sleep(0.05)
    raise AssertionError(f"{path} never appeared")


def test_the_first_question_does_not_wait_for_the_download(folder, hub):
    first = folder.write(MANUAL).run("ask", "When do sessions expire?")
    assert "8 hours" in first.out and "Downloading the reader (cross-encoder/" in first.err
    wait_for(hub["file"])
    assert "8 hours" in folder.report("ask", REWORDED)["answer"]


def test_a_failed_download_is_reported_and_a_batch_tries_again(folder, hub, cache):
    right, hub["reply"] = hub["reply"], hub["reply"][::-1]
    folder.write(MANUAL | {"questions.txt": REWORDED}).run("ask", REWORDED)
    wait_for(cache / "reader-failure.txt")
    assert "wrong checksum" in folder.run("ask", REWORDED).err
    assert (hub["requests"], hub["file"].exists()) == (1, False)
    hub["reply"] = right
    assert "Sessions expire" in folder.run("ask", "--batch", "questions.txt").out.partition(",")[0]


def test_nothing_is_downloaded_when_models_are_turned_off(folder, hub, monkeypatch):
    folder.write(MANUAL)
    assert "--keywords was given" in folder.run("ask", REWORDED, "--keywords").err
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    monkeypatch.setenv("TRUELORE_OFFLINE", "1")
    assert "downloads are off" in folder.run("ask", REWORDED).err
    assert hub["requests"] == 0


def test_a_damaged_model_is_named_and_words_answer(folder, hub):
    hub["file"].write_bytes(hub["reply"][::-1])
    result = folder.write(MANUAL).run("ask", "When do sessions expire?")
    assert "8 hours" in result.out and f"delete {hub['file'].parent}" in result.err


def test_a_gate_imports_no_model_runtime():
    code = "import sys, truelore.retrieval.ask.run; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "truelore.retrieval.ask.run" in loaded.split()
    assert not {"onnxruntime", "tokenizers", "truelore.models.bert"} & set(loaded.split())


BLOCKS = ["It runs.", "Steps:", "- one", "  - two", "  More.", "```\nx\n```", "|a|b|\n|-|-|\n|1|2|"]


@given(st.lists(st.sampled_from([*BLOCKS, "A long sentence goes here. " * 30]), max_size=10))
def test_each_quote_is_in_one_excerpt_in_reading_order(blocks):
    quotes = spans.of_passage("\n\n".join(blocks))
    found = excerpts.of_passage(quotes)
    assert sorted(quote for each in found for quote in each.own) == sorted(quotes)
    for each in found:
        assert set(each.own) <= set(each.whole)
        assert each.whole == [quote for quote in quotes if quote in each.whole]
