"""The start of a conversation, tool calls and the end of a turn, with their off switches."""

import json
import time

import pytest
from agents import HOSTS, SILENCE, Agent
from handbooks import REFUNDS, Team

from truelore.project import tombstones
from truelore.project.project import Project
from truelore.text import sentence_hashes
from truelore.verify.check_documents import DocumentCheck
from truelore.verify.last_check import MIN_CLAIMS

RENAMED = {"shop/refunds.py": "def refund_order(order):\n    return order.total\n"}
MUCH_WORK = {"shop/tax.py": "".join(f"RATE_OF_REGION_{n} = {n}\n" for n in range(100))}


def policy(name, when, on, enforcement="soft"):
    head = f"---\nwhen: {when}\non: [{on}]\nenforcement: {enforcement}\n---\n"
    body = f"## Rule\nHeed {name} at all times, in every folder.\n\n## Rationale\nWhy {name}.\n"
    return {f".claude/policies/{name}.md": head + body}


def test_a_hard_policy_is_shown_whole_and_a_soft_one_in_a_line(shop):
    shop.commit(
        policy("firm", "shared_branch", "SessionStart", "hard")
        | policy("gentle", "always", "SessionStart")
        | policy("later", "deploy", "SessionStart")
    )
    agent = Agent(shop)
    context = agent.start().context
    assert [word in context for word in ("Why firm", "Heed gentle", "Why gentle", "later")] == [
        *(True, True, False, False)
    ]
    assert "Heed later" in agent.shell("./deploy now").context
    assert agent.shell("./deploy now") == SILENCE
    shop.git("switch", "-qc", "work")
    assert "firm" not in Agent(shop).start().context


def test_an_edited_or_retracted_policy_is_not_served_from_the_cache(shop):
    shop.commit(policy("push", "push", "PreToolUse"))
    assert "Heed push" in Agent(shop).shell("git push").context
    shop.write(policy("push", "pull", "PreToolUse"))
    assert Agent(shop).shell("git push") == SILENCE
    assert "Heed push" in Agent(shop).shell("git pull").context
    tombstones.add(
        Project(shop.path), sentence_hashes.of_text("Heed push at all times, in every folder.")
    )
    assert Agent(shop).shell("git pull") == SILENCE


def test_a_command_its_output_and_the_intent_are_matched_apart(shop, tmp_path):
    shop.commit(
        policy("after", "denied", "PostToolUse") | policy("plan", "drop", "AssistantIntent")
    )
    agent, transcript = Agent(shop), tmp_path / "transcript.jsonl"
    said = [("assistant", "I will drop it."), ("user", "No, do not drop it."), ("assistant", "Ok.")]

    def shell_after(messages):
        lines = (json.dumps({"message": {"role": r, "content": text}}) for r, text in messages)
        transcript.write_text("\n".join(lines))
        return agent.shell("echo denied drop", transcript_path=str(transcript))

    assert shell_after(said) == SILENCE
    assert "Heed plan" in shell_after([*said, ("assistant", "Now to drop the table.")]).context
    assert "Heed after" in agent.shell("ls", "permission denied").context


def test_broken_instructions_are_named_at_the_start(shop):
    shop.commit({"AGENTS.md": "# Rules\n\nCarts live in `shop/cart.py`.\n"})
    assert Agent(shop).start() == SILENCE
    shop.write(RENAMED).rename("shop/cart.py", "shop/basket.py")
    context = Agent(shop).start().context
    assert "AGENTS.md:3 [broken] `shop/cart.py`: renamed to shop/basket.py" in context
    assert "refunds.md" not in context
    assert "AGENTS.md:3" in Agent(shop, "cursor").shell("ls").context  # Its cloud has no start.
    shop.run("check", "--write-baseline")
    assert Agent(shop).start() == SILENCE


def test_the_pulse_runs_once_a_day_and_writes_nothing_in_the_tree(shop):
    for _ in range(2):
        Agent(shop).start()
    assert [run["caller"] for run in shop.report("status")["history"]] == ["startwork"]
    assert shop.git("status", "--porcelain", "--ignored") == ""


def test_knowledge_comes_with_the_file_that_it_names(shop):
    note = "Stock is reserved as [the cart](../shop/cart.py) grows."
    shop.commit({"lib/refunds.py": "", "docs/cart.md": note})
    agent = Agent(shop)
    assert agent.edit("lib/refunds.py") == agent.edit("../outside.py") == SILENCE
    read = {"tool_name": "Read", "tool_input": {"file_path": "shop/refunds.py"}}
    assert agent.fire("tool", **read) == SILENCE
    assert "second attempt" in agent.edit("shop/refunds.py").context
    assert agent.edit("shop/refunds.py") == SILENCE
    assert "docs/cart.md:1" in agent.edit("shop/cart.py").context
    shop.write({"docs/cart.md": f"{note} Or rather, it is not."})
    assert "Or rather, it is not." in Agent(shop).edit("shop/cart.py").context


def test_an_edit_outdates_the_verdict_that_depended_on_the_file(shop):
    Agent(shop).start()
    assert "[broken]" in Agent(shop.write(RENAMED), "gemini").edit("shop/refunds.py").context


@pytest.mark.parametrize("commits", [False, True])
def test_a_turn_is_told_what_it_broke_once(shop, commits):
    agent = Agent(shop)
    agent.ask("rename it")
    shop.commit(RENAMED) if commits else shop.write(RENAMED)
    heard = agent.stop()
    assert "docs/refunds.md:3 [broken] `issue_refund`: renamed" in heard.message
    assert heard.message in heard.followup
    assert "correct the words" in heard.followup
    assert agent.told("go on") == ""
    shop.write({"shop/refunds.py": RENAMED["shop/refunds.py"] + "\n"})
    assert agent.stop() == SILENCE


@pytest.mark.parametrize("commits", [False, True])
def test_a_turn_is_not_blamed_for_what_was_broken_before(shop, commits):
    shop.commit(RENAMED) if commits else shop.write(RENAMED)
    agent = Agent(shop)
    agent.ask("go on")
    shop.write({"shop/cart.py": "CART = []\n"})
    assert agent.stop() == SILENCE


def test_a_turn_is_blamed_for_its_own_share_of_a_dirty_tree(shop):
    agent = Agent(shop.write({"shop/cart.py": "CART = []\n"}))
    agent.ask("go on")
    shop.git("switch", "-qc", "fix")
    shop.commit(RENAMED)
    assert "`issue_refund`" in agent.stop().message


def test_a_document_that_was_not_touched_breaks_through_any_kind_of_reference(shop):
    files = {"Makefile": "ship:\n\ttrue\n", "tools/a/b.py": "", "docs/z.md": "# Zone\n\nText.\n"}
    said = {
        "make.md": "Run `make ship`.",
        "dir.md": "See `tools/a/`.",
        "to.md": "[z](docs/z.md#zone)",
    }
    shop.commit(files | said)
    agent = Agent(shop)
    agent.start()
    shop.git("rm", "-rq", "tools")
    shop.write({"Makefile": "send:\n\ttrue\n", "docs/z.md": "# Area\n\nText.\n"})
    Agent(shop).start()  # The background job sees the damage first.
    message = agent.stop().message
    assert [name for name in said if f"{name}:1 [broken]" in message] == list(said)


def test_a_change_of_branch_is_neither_damage_nor_work(shop):
    shop.git("switch", "-qc", "other")
    shop.commit(RENAMED | MUCH_WORK)
    shop.git("switch", "-q", "main")
    agent = Agent(shop)
    agent.ask("look at the other branch")
    shop.git("switch", "-q", "other")
    assert agent.stop() == SILENCE


def test_a_plain_folder_hears_of_a_link_that_died(folder, foreground):
    agent = Agent(folder.write({"a.md": "[it](b.txt) and [old](c.txt)", "b.txt": ""}))
    agent.start()
    folder.write({"b.txt": None})
    assert "broke 1 reference:\na.md:1 [broken] `b.txt`" in agent.stop().message


def test_cursor_says_what_broke_in_a_follow_up(shop):
    agent = Agent(shop, "cursor")
    agent.start()
    shop.write(RENAMED)
    assert "docs/refunds.md:3" in agent.stop().followup


@pytest.mark.parametrize("host", HOSTS)
def test_a_learning_is_asked_for_once_and_only_after_substantial_work(shop, host):
    agent = Agent(shop, host)
    agent.ask("go on")
    shop.write({"shop/cart.py": "CART = []\n", "docs/long.md": "Words.\n\n" * 300})
    assert agent.stop() == SILENCE
    shop.write(MUCH_WORK)
    assert agent.stop(again=True) == SILENCE
    request = agent.stop().followup
    assert "truelore-compound" in request
    assert agent.ask(request) == SILENCE
    shop.write({f"shop/more{n}.py": "" for n in range(5)})
    assert agent.stop() == SILENCE


def test_the_end_of_a_turn_verifies_few_claims_of_a_large_manual(shop, monkeypatch):
    names = [f"filler_{n}" for n in range(MIN_CLAIMS)]
    code = "".join(f"def {name}(): ...\n" for name in names)
    manual = "".join(f"Use `{name}()`.\n\n" for name in names) + "`add_levy()` [a](no.md)\n"
    shop.commit({"docs/all.md": manual, "shop/all.py": code + "def add_levy(): ...\n"})
    shop.run("check")
    agent, verified, record = Agent(shop), [], DocumentCheck.record
    agent.ask("go on")

    def counting(run, statements, findings):
        verified.extend(statements)
        record(run, statements, findings)

    monkeypatch.setattr(DocumentCheck, "record", counting)
    monkeypatch.setattr("truelore.hooks.background_job.start", lambda *_: False)
    shop.write({"shop/all.py": code})
    message = agent.stop().message
    assert "broke 1 reference" in message and "`add_levy" in message
    assert 0 < len(verified) < 20


def test_bulk_edits_are_not_substantial(shop):
    shop.commit(MUCH_WORK)
    agent = Agent(shop)
    agent.ask("go on")
    bulk = "".join(f"a{n}\n" for n in range(100))
    shop.write({"uv.lock": bulk, "site.css": bulk, "ci.yml": "a: 1\n", "shop/v.py": "V = 2\n"})
    shop.write({"tests/test_v.py": bulk, **dict.fromkeys(MUCH_WORK)})
    assert agent.stop() == SILENCE


def test_a_long_hunt_for_a_small_fix_is_substantial(shop):
    hunter, recorder = Agent(shop), Agent(shop)
    for agent in (hunter, recorder):
        for _ in range(10):
            agent.shell("make test", hook_event_name="PreToolUse")
        assert agent.stop() == SILENCE
    recorder.shell("truelore compound")
    shop.write({"shop/cart.py": "CART = []\n"})
    assert (bool(hunter.stop().followup), recorder.stop()) == (True, SILENCE)


def test_a_cloud_agent_is_not_kept_for_a_learning(shop, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_REMOTE", "true")
    assert Agent(shop.write(MUCH_WORK)).stop() == SILENCE


SWITCHED = (
    "policies",
    "instructions",
    "pulse",
    "passages",
    "files",
    "broken",
    "learning",
    "counts",
)


@pytest.mark.parametrize("switch", [*SWITCHED, "enabled"])
def test_each_switch_stops_its_own_part_alone(shop, switch):
    shop.commit(policy("tone", "always", "SessionStart") | {"AGENTS.md": "[gone](gone.md)"})
    shop.commit({".truelore/config.toml": f"[hooks]\n{switch} = false\n"})
    agent = Agent(shop)
    start, told = agent.start().context, agent.told("when do signing keys rotate?")
    named = agent.edit("shop/refunds.py").context
    shop.write(RENAMED | MUCH_WORK)
    end, status = agent.stop(), shop.report("status")
    parts = ("Heed tone" in start, "gone.md" in start, status["history"], told, named, end.message)
    parts += ("compound" in end.followup, status["served"]["times"])
    stopped = [name for name, part in zip(SWITCHED, parts, strict=True) if not part]
    assert stopped == (list(SWITCHED) if switch == "enabled" else [switch])


def test_one_user_can_switch_the_hooks_off(shop, monkeypatch):
    monkeypatch.setenv("TRUELORE_HOOKS", "0")
    assert Agent(shop).ask("when do signing keys rotate?") == SILENCE


def test_a_due_refresh_starts_and_its_passages_say_where_they_are_from(
    tmp_path, foreground, monkeypatch
):
    team = Team(tmp_path)
    team.release({"refunds.md": REFUNDS})
    team.source.write({"refunds.md": REFUNDS.replace("5 days", "7 days")})
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 86_400)
    for switch, days in (("false", "5 days"), ("true", "7 days")):
        agent = Agent(team.write({".truelore/config.toml": f"[hooks]\nrefresh = {switch}\n"}))
        agent.start()
        context = agent.told("when do refunds reach the card?")
        assert days in context
        assert ":1 Refunds\n  (from handbook, last seen there" in context
