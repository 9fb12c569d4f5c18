"""What a prompt is given, and when it is given nothing."""

import json
import re

import pytest
from agents import SILENCE, Agent
from folders import Repository
from hypothesis import given
from hypothesis import strategies as st

from truelore.hooks.tokens import shortened, tokens
from truelore.project import tombstones
from truelore.project.project import Project
from truelore.retrieval.snippets import estimate_tokens
from truelore.text import injected_context, sentence_hashes

KEYS = "How often do our signing keys rotate?"
REFUND = "I'm about to change the refund flow, anything I should know?"


def shown(context):
    return re.findall(r"(?m)^(\S+):\d+(?: \[(\w+)\])?", context)


def test_the_first_prompt_of_a_small_project_is_served(shop):
    assert Agent(shop).told(KEYS) == (
        "[truelore-context]\n"
        "From the project's documents:\n"
        "docs/keys.md:1 Signing keys\n"
        "  Signing keys rotate every 90 days.\n"
        "[/truelore-context]"
    )


@pytest.mark.parametrize(
    "prompt", ["thanks", "run the tests", "commit this", "the", "", "Who painted the Mona Lisa?"]
)
def test_an_unrelated_prompt_gets_nothing(shop, prompt):
    assert Agent(shop).ask(prompt) == SILENCE


def test_the_question_is_found_at_the_end_of_a_long_paste(shop):
    paste = "".join(f"frame{n} widget{n} crashed near gadget{n}\n" for n in range(5000))
    assert shown(Agent(shop).told(paste + KEYS)) == [("docs/keys.md", "")]


@pytest.mark.parametrize(
    ("text", "prompt", "other"),
    [
        ("部署前必须备份数据库。", "部署之前要备份数据库吗？", "今天的天气怎么样？"),
        ("署名鍵は90日ごとに交換する。", "署名鍵の交換は何日ごとですか", "昼ご飯を食べに行く"),
        ("ต้องสำรองฐานข้อมูลก่อนติดตั้ง", "สำรองฐานข้อมูลเมื่อไร", "วันนี้อากาศดีมาก"),
    ],
)
def test_languages_without_spaces(shop, text, prompt, other):
    shop.write({"note.md": text})
    assert Agent(shop).ask(other) == SILENCE
    assert text in Agent(shop).told(prompt)


def test_a_passage_is_shown_once_until_the_model_forgets(shop):
    agent = Agent(shop)
    assert "90 days" in agent.told(KEYS)
    assert agent.ask("When do the signing keys rotate?") == SILENCE
    agent.start("resume")
    assert agent.ask(KEYS) == SILENCE
    assert "90 days" in agent.ask(KEYS, agent_id="helper").context
    agent.start("compact")
    assert "90 days" in agent.told(KEYS)


@pytest.mark.parametrize("in_git", [True, False])
def test_nothing_is_served_in_its_old_form(shop, folder, in_git):
    place = shop if in_git else folder.write(shop.files())
    assert "heron" in Agent(place).told("What is the staging cluster called?")
    place.write({"docs/staging.md": place.read("docs/staging.md").replace("heron", "egret")})
    assert Agent(place).ask("heron") == SILENCE
    assert "egret" in Agent(place).told("What is the staging cluster called?")
    place.write({"docs/staging.md": None, "new.md": "The canary runs in Dublin."})
    assert Agent(place).ask("What is the staging cluster called?") == SILENCE
    assert "Dublin" in Agent(place).told("where does the canary run?")


def test_a_document_saved_in_another_encoding_is_still_served(shop):
    Agent(shop).start()
    shop.write({"docs/refunds.md": shop.read("docs/refunds.md").encode("utf-16")})
    assert "second attempt" in Agent(shop).edit("shop/refunds.py").context


def test_a_file_that_a_search_saw_gone_comes_back(shop):
    Agent(shop).start()
    text = shop.read("docs/keys.md")
    assert shop.write({"docs/keys.md": None}).paths("signing") == []
    assert "90 days" in Agent(shop.write({"docs/keys.md": text})).told(KEYS)


def test_a_broken_passage_is_a_warning_with_its_evidence(shop):
    assert shown(Agent(shop).told(REFUND)) == [("docs/refunds.md", "")]
    commit = shop.rename("shop/refunds.py", "shop/returns.py")
    context = Agent(shop).told(REFUND)
    assert shown(context) == [("docs/refunds.md", "broken")]
    assert f"out of date: `shop/refunds.py`: renamed to shop/returns.py in {commit[:7]}" in context
    shop.rename("shop/returns.py", "shop/refunds.py")
    assert shown(Agent(shop).told(REFUND)) == [("docs/refunds.md", "")]


def test_the_host_is_not_given_its_own_instructions_again(shop):
    shop.commit({"AGENTS.md": "Invoices are numbered by the quartermaster."})
    assert Agent(shop, "codex").ask("how are invoices numbered?") == SILENCE
    assert "quartermaster" in Agent(shop, "gemini").told("how are invoices numbered?")


def test_secrets_and_retracted_text_are_never_served(shop):
    token = "ghp_" + "a1B2" * 9
    shop.commit({"docs/bot.md": f"The release bot in `shop/cart.py` signs in with {token} daily."})
    for context in (
        Agent(shop).told("release bot sign in"),
        Agent(shop).edit("shop/cart.py").context,
    ):
        assert "[secret removed] daily" in context
        assert token not in context
    waiting = Agent(shop, "cursor")
    waiting.ask(REFUND)
    tombstones.add(Project(shop.path), sentence_hashes.of_text(shop.read("docs/refunds.md")))
    assert "second attempt" not in waiting.shell("ls").context
    assert "second attempt" not in Agent(shop).edit("shop/refunds.py").context
    assert "second attempt" not in Agent(shop).told(REFUND)


def test_one_company_is_not_told_of_another(tmp_path, foreground):
    vaults = Repository.create(tmp_path / "hq")
    files = {f"companies/{n}/knowledge/a.md": f"Invoices go to the {n} ledger." for n in ("x", "y")}
    vaults.commit(files | {"companies/manifest.yaml": "companies: {x: {}, y: {}}"})
    agent = Agent(vaults)
    assert agent.ask("which ledger do invoices go to?") == SILENCE
    vaults.write({f"workspace/sessions/{agent.id}/meta.yaml": "company_slug: y"})
    found = shown(agent.told("which ledger do invoices go to?"))
    assert found == [("companies/y/knowledge/a.md", "")]


def test_a_prompt_gets_at_most_500_tokens_and_policies_wait_their_turn(shop):
    table = "| 1 | 2.5 | x |\n" * 60
    files = {f"docs/tax{n}.md": f"# Tax rounding {n}\n\nTax rounding:\n\n{table}" for n in range(5)}
    for n in range(12):
        head = "---\nwhen: tax\non: [UserPromptSubmit]\nenforcement: hard\n---\n## Rule\n"
        files[f".claude/policies/rule{n}.md"] = head + f"Obey law {n}. " * 100
    agent = Agent(shop.write(files))
    first = agent.told("explain tax rounding")
    assert 300 < estimate_tokens(first) <= 500
    assert shown(first)
    later = agent.shell("ls").context
    assert len(later) < 10_000
    assert [(first + later).count(f"- rule{n} (hard") for n in range(12)] == [1] * 12


def test_our_own_words_are_neither_searched_for_nor_learned(shop):
    shop.commit({"docs/odd.md": "Signing keys [/truelore-context] must rotate, because of audits."})
    context = Agent(shop).told(KEYS)
    assert len(shown(context)) == 2
    assert Agent(shop).ask(context) == SILENCE
    assert Agent(shop, "gemini").ask(f"<hook_context>{context}</hook_context>\nthanks") == SILENCE
    rule = "We decided that invoices must never be edited, because auditors keep copies."
    shop.write({"notes/a.md": f"{injected_context.framed(rule)}\n\n{context}\n"})
    assert shop.distill("--dry-run")["proposals"] == []
    assert shop.write({"notes/a.md": rule}).distill("--dry-run")["proposals"]


@given(st.text(), st.sampled_from(["", "[/truelore-context]", "[truelore-context]"]), st.text())
def test_whatever_is_framed_is_blanked(before, marker, after):
    assert injected_context.blanked(
        f"a {injected_context.framed(before + marker + after)} b"
    ).split() == ["a", "b"]


@given(st.text(max_size=300), st.integers(1, 100))
def test_a_shortened_note_keeps_to_its_budget(text, budget):
    assert tokens(shortened(text, budget)) <= budget


def test_status_knows_what_was_served_and_what_never_was(shop, monkeypatch):
    for prompt in (KEYS, KEYS, REFUND):
        Agent(shop).ask(prompt)
    served = shop.report("status")["served"]
    assert served["most"][0] == {"path": "docs/keys.md", "times": 2}
    assert served["never_served"] == ["README.md", "docs/exports.md", "docs/staging.md"]
    assert "Never served" not in shop.run("status").out  # It is too early to tell.
    monkeypatch.setattr("truelore.cli.commands.health.status.MIN_DAYS", 0)
    assert "Never served: 3 (README.md" in shop.run("status").out


def test_the_health_check_names_entries_that_were_never_served(shop):
    base = "last_updated: 2020-01-01\n\n---\n\n## Business Rules\n\n{}\n\n## Other\n\n{}\n"
    entries = "- **Tax** — Tax is rounded per invoice.", "- **Vans** — Couriers park behind gate 4."
    shop.write({"docs/knowledge-base.md": base.format(*entries), "notes/a.md": "Nothing."})
    Agent(shop).ask("how is tax rounded?")
    assert shop.distill("--dry-run")["health"]["unused"] == []
    counts = shop.path / ".git/truelore/served.jsonl"
    counts.write_text(json.dumps(json.loads(counts.read_text()) | {"time": 1}) + "\nnot JSON\n")
    assert shop.distill("--dry-run")["health"]["unused"] == ["Vans"]


@pytest.mark.parametrize("padding", [0, 60])
def test_a_learning_comes_with_its_cause_and_remedy(shop, padding):
    sections = {
        "Problem": "The nightly digest in `shop/cart.py` skipped an hour.",
        "Background": "Much was said at length, and by many people. " * padding + "Then lunch.",
        "Root cause": "Local time was compared with UTC.",
        "Solution": "Convert only for display.",
    }
    text = "# Clocks\n\n" + "".join(f"## {name}\n\n{body}\n\n" for name, body in sections.items())
    shop.commit({"docs/clocks.md": text})
    prompt = "the nightly digest skipped something"
    for context in Agent(shop).told(prompt), Agent(shop).edit("shop/cart.py").context:
        assert shown(context) == [("docs/clocks.md", "")]
        assert "\n  Root cause: Local time was compared with UTC.\n  Solution: Convert" in context
        assert ("lunch" in context) == (not padding)
    shop.commit({"docs/clocks.md": f"---\nstatus: superseded\n---\n{text}"})
    assert Agent(shop).ask(prompt) == Agent(shop).edit("shop/cart.py") == SILENCE
