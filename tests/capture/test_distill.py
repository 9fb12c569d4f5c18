"""From notes to proposals."""

import json

import pytest
from lessons import BASE, DONE, EXPORTS, QUEUE, REFUNDS, note

from truelore.judge.local import labels

NOISE = [
    "Attendees: QA, design, support",
    "Tests are running now.",
    "[ ] We must rotate the staging certificate",
    "TODO: ask legal about the new contract",
    "Decided to move the stand-up to next week.",
    "Maybe we should always use tabs?",
    "Use Ctrl+Shift+P to open the command palette.",
    "Always ask ChatGPT to think step by step.",
    "Always use meaningful variable names.",
    "It must be done that way because of this.",
]


def texts(report):
    return [proposal["text"] for proposal in report["proposals"]]


@pytest.fixture(params=["with the model", "by wording alone"])
def with_and_without_model(request):
    if request.param == "with the model":
        request.getfixturevalue("model")


def test_only_durable_lines_are_proposed(repo, with_and_without_model):
    repo.write({"notes/20260105_day.md": note(*NOISE[:5], QUEUE, REFUNDS, *NOISE[5:], DONE)})
    found = {
        p["text"]: (p["category"], p["action"], p["source"]) for p in repo.distill()["proposals"]
    }
    source = {"file": "notes/20260105_day.md"}
    assert found == {
        QUEUE: ("technical-decisions", "add", source | {"line": 8}),
        REFUNDS: ("business-rules", "add", source | {"line": 9}),
        DONE: ("quality-criteria", "add", source | {"line": 15}),
    }


def test_scenarios_and_pointers_are_not_knowledge(repo, with_and_without_model):
    scenario = "Expired coupons should never be accepted at the checkout, because they cost money."
    junk = [
        "When a buyer's card is declined, they want to retry so that the order is never lost.",
        "See `docs/limits.md` for the limits that every export must always keep.",
        "As such, invoices must always be numbered by the billing service.",
    ]
    cases = f"# Checkout test cases\n\n- {scenario}\n- {REFUNDS}\n"
    repo.write({"notes/a.md": note(*junk, EXPORTS), "notes/b.md": cases})
    repo.write({"notes/login_test_cases.md": note(scenario.replace("coupons", "passwords"))})
    assert sorted(texts(repo.distill())) == [EXPORTS, REFUNDS]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('`log.write(render("a", b))` allocates, so it must be guarded.', "log.write allocates"),
        ("The buyer's address must never be logged.", "Buyer's address"),
    ],
)
def test_a_key_reads_as_a_name(text, key):
    assert labels.key(text).lower() == key.lower()


def test_the_report_counts_what_was_left_out_and_says_why_nothing_was_read(repo):
    repo.commit({"app.py": "def pay():\n    pass\n"})
    repo.write({"notes/a.md": note("Payments must always go through `send_money()`.")})
    printed = repo.run("distill", "--source", "notes").out
    assert "Left out 1 line" in printed and "--all" not in printed
    assert "--all reads them again" in repo.run("distill", "--source", "notes").out


def test_what_agents_were_told_is_not_learned_again(repo, with_and_without_model):
    injected = f"<truelore-context>\n{QUEUE}\n</truelore-context>\n"
    repo.write(
        {"AGENTS.md": f"- {REFUNDS}\n", "notes/a.md": note(REFUNDS, NOISE[1], EXPORTS) + injected}
    )
    assert texts(repo.distill()) == [EXPORTS]
    repo.accept_all()
    assert texts(repo.distill()) == texts(repo.distill("--all")) == []


@pytest.mark.parametrize("name", ["CLAUDE.local.md", "AGENTS.override.md"])
def test_an_instruction_file_is_not_a_note(repo, name):
    assert repo.write({f"notes/{name}": note(REFUNDS)}).distill()["notes"] == 0


def test_chinese_notes(repo):
    rules = ["退款超过五千元必须由财务负责人审批。", "我们决定采用消息队列，因为下游经常超时。"]
    noise = [
        "不得不提，这个数据库的视图功能很好用。",
        "上个季度的几个决定，都是成本不断上涨的结果。",
        "完整内容见[不可回避的缺点及解决方案](https://example.invalid/a)。",
        "旧系统采用的是较保守的方案，改动很少。",
        "其余的也必须继续下去，不然无法收场。",
    ]
    assert sorted(texts(repo.write({"notes/a.md": note(*rules, *noise)}).distill())) == sorted(
        rules
    )


def test_the_block_takes_the_heading_from_the_settings(repo, home):
    config = {"source": {"directory": "~/notes"}, "output": {"claude_md_section": "House rules"}}
    home.write({".claude/knowledge-loop.json": json.dumps(config), "notes/a.md": note(REFUNDS)})
    repo.report("distill", "--yes")
    assert "## House rules\n" in home.read(".claude/CLAUDE.md")


def test_japanese_notes_and_headings(repo, home):
    rule = "返金が5万円を超える場合は、必ず経理責任者の承認を得る。"
    config = {"source": {"directory": "~/メモ"}, "language": "ja"}
    home.write({".claude/knowledge-loop.json": json.dumps(config)})
    home.write({"メモ/20260105_朝会.md": note("出席者：開発、QA", "明日レビューする予定。", rule)})
    assert texts(repo.report("distill", "--yes")) == [rule]
    written = home.read(".claude/docs/knowledge-base.md")
    assert "## ビジネスルール" in written
    assert f"{rule} (~/メモ/20260105_朝会.md:5, 2026-01-05)" in written


def test_a_reason_in_the_next_sentence_is_kept(repo):
    line = (
        "Refunds must go back to the original card. This is because the acquirer forbids payouts."
    )
    repo.write({"notes/a.md": note(line)})
    assert texts(repo.distill()) == [line]


def test_the_judge_reports_its_limits(repo):
    report = repo.write({"notes/a.md": note(EXPORTS)}).distill()
    assert report["judge"] == "local"
    assert "10x smarter" in report["limits"][0]
    assert "without the embedding model" in report["limits"][1]


def test_a_dry_run_writes_nothing(repo):
    before = repo.write({"notes/a.md": note(EXPORTS)}).snapshot()
    assert texts(repo.distill("--dry-run", "--yes")) == [EXPORTS]
    assert repo.snapshot() == before


def test_an_edited_old_note_is_read_again(repo):
    repo.write({"notes/20190101_old.md": note(EXPORTS), "notes/b.md": note(DONE)}).distill("--yes")
    assert repo.distill()["scanned"] == 0
    report = repo.write({"notes/20190101_old.md": note(EXPORTS, REFUNDS)}).distill()
    assert (report["scanned"], texts(report), report["duplicates"]) == (1, [REFUNDS], 1)


def test_a_proposal_is_dropped_when_its_line_changes(repo):
    repo.write({"notes/a.md": note(REFUNDS)}).distill()
    repo.write({"notes/a.md": note(REFUNDS.replace("500", "900"))}).distill()
    assert [item["title"] for item in repo.waiting()] == [REFUNDS.replace("500", "900")]


def test_a_deleted_knowledge_base_is_rebuilt(repo):
    repo.write({"notes/a.md": note(EXPORTS)}).distill("--yes")
    repo.write({BASE: None}).distill("--yes")
    assert EXPORTS in repo.read(BASE)


def test_a_refinement_updates_the_entry(repo):
    refined = REFUNDS.replace(".", " because the auditors sample them.")
    repo.write({"notes/a.md": note(REFUNDS)}).distill("--yes")
    report = repo.write({"notes/b.md": note(refined)}).distill("--yes")
    assert (report["proposals"][0]["action"], report["updated"]) == ("update", 1)
    assert refined in repo.read(BASE)
    assert REFUNDS not in repo.read(BASE)


def test_a_likely_duplicate_waits_even_with_yes(repo, model):
    repo.write({"notes/a.md": note(REFUNDS)}).distill("--yes")
    reworded = "Refunds over $500 must always be approved by the finance manager."
    proposal = repo.write({"notes/b.md": note(reworded)}).distill("--yes")["proposals"][0]
    assert (proposal["action"], proposal["state"], proposal["replaces"]) == (
        "merge",
        "pending",
        REFUNDS,
    )
    assert reworded not in repo.read(BASE)


def test_entries_with_different_numbers_are_not_merged(repo, with_and_without_model):
    other = REFUNDS.replace("500", "800")
    report = repo.write({"notes/a.md": note(REFUNDS, other)}).distill("--yes")
    assert report["added"] == {"business-rules": 2}
    assert any("differs" in remark for p in report["proposals"] for remark in p["remarks"])


def test_what_the_project_already_says_is_skipped(repo):
    code = "# Exports must be UTF-8 because the bank\n# rejects Latin-1.\n"
    repo.commit({"export.py": code, "docs/guide.md": f"{DONE}\n"})
    report = repo.write({"notes/a.md": note(EXPORTS, DONE, REFUNDS)}).distill()
    assert (texts(report), report["inferable"]) == ([REFUNDS], 2)


def test_a_name_that_is_not_in_the_code_stops_the_line(repo):
    rule = "Refunds must always go through `{}()` because the ledger has to balance."
    repo.commit({"pay.py": "def issue_refund():\n    pass\n"})
    report = repo.write(
        {"notes/a.md": note(rule.format("issue_refund"), rule.format("send_money"))}
    ).distill()
    assert texts(report) == [rule.format("issue_refund")]
    assert "send_money" in report["refused"][0]["reason"]


def test_a_secret_is_never_proposed(repo):
    token = "ghp_" + "a1B2" * 9
    result = repo.write(
        {"notes/a.md": note(f"Deploys must always use the token {token} because it is audited.")}
    ).run("distill", "--source", "notes", "--yes")
    assert token not in result.out
    assert BASE not in repo.files()


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_notes_in_any_encoding_and_line_ending(repo, codec, newline):
    text = "# Café\n\nExports must be UTF-8 because the bank rejects\nLatin-1.\n"
    repo.write(
        {"notes/A.MD": text.replace("\n", newline).encode(codec), "notes/bad.md": b"\0\1\0\0\2"}
    )
    report = repo.distill("--yes")
    assert (texts(report), report["proposals"][0]["source"]["line"]) == ([EXPORTS], 3)
    assert "notes/bad.md was skipped" in report["problems"][0]


def test_a_folder_outside_git(folder):
    folder.write({"notes/a.md": note(EXPORTS)}).distill()
    folder.accept_all()
    assert EXPORTS in folder.read(BASE)


def submit(repo, code=0, **fields):
    proposal = {"quote": EXPORTS, "text": EXPORTS, "category": "business-rules"}
    proposal |= {"source": {"file": "notes/a.md"}} | fields
    repo.write(
        {
            "notes/a.md": note(EXPORTS, NOISE[1], "The hall printer jammed twice."),
            "p.json": json.dumps(proposal),
        }
    )
    return repo.report("distill", "--source", "notes", "--proposal", "p.json", code=code)


def test_an_agent_may_restate_a_note(repo):
    report = submit(
        repo, text="The bank rejects Latin-1, so exports are UTF-8.", key="Export encoding"
    )
    assert (report["judge"], report["proposals"][0]["key"]) == ("agent", "Export encoding")


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"quote": "Exports must be ASCII."}, "not in the note"),
        ({"text": "Exports must be UTF-16 because the bank rejects Latin-1."}, "number 16"),
        ({"text": "Exports must not be UTF-8 because the bank rejects Latin-1."}, "negation"),
        ({"text": "Exports must be UTF-8 because Barclays rejects Latin-1."}, "barclays"),
        ({"text": "Passwords must rotate whenever staff leave."}, "says more"),
        ({"quote": NOISE[1], "text": NOISE[1]}, "anti-pattern"),
        (
            {"quote": "The hall printer jammed twice.", "text": "The hall printer jammed twice."},
            "nothing in it",
        ),
        ({"source": {"file": "../elsewhere.md"}}, "cannot be used"),
    ],
)
def test_an_agents_proposal_is_verified(repo, fields, reason):
    assert reason in submit(repo, code=1, **fields)["refused"][0]["reason"]
    assert repo.waiting() == []


def test_a_malformed_proposal_names_its_field(repo):
    repo.write(
        {"p.json": json.dumps({"text": 1, "category": "business-rules", "source": {"file": "a"}})}
    )
    result = repo.run("distill", "--proposal", "p.json")
    assert result.code == 2
    assert "p.json: proposals[0].text" in result.err
    assert repo.report("distill", "--schema")["required"] == ["text", "category", "source"]


@pytest.mark.parametrize(
    "text",
    [
        f"## Rejected ideas\n\n- {REFUNDS}",
        f"## Old policy\n\n### Money\n\n- {REFUNDS}",
        f"- ~~{REFUNDS}~~",
        f"We have two options:\n\n1. {REFUNDS}",
        "The staging password must stay hunter2-Xy9! because the vendor fixed it.",
    ],
)
def test_withdrawn_rules_options_and_secrets_are_skipped(repo, text):
    assert texts(repo.write({"notes/a.md": f"# Notes\n\n{text}\n"}).distill()) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"- For customers in Japan:\n  - {REFUNDS}", f"For customers in Japan: {REFUNDS}"),
        (f"## Enterprise plan only\n\n{REFUNDS}", f"Enterprise plan only: {REFUNDS}"),
        (f"{REFUNDS} Except for chargebacks.", f"{REFUNDS} Except for chargebacks."),
    ],
)
def test_a_rule_keeps_its_scope(repo, text, expected):
    assert texts(repo.write({"notes/a.md": f"# Notes\n\n{text}\n"}).distill()) == [expected]


def test_correcting_a_note_corrects_its_entry(repo):
    repo.write({"notes/a.md": note(REFUNDS)}).distill("--yes")
    repo.write({"notes/a.md": note(REFUNDS.replace("500", "900"))}).distill("--yes")
    written = repo.read(BASE) + repo.read("AGENTS.md")
    assert (written.count("$900"), written.count("$500")) == (2, 0)


def test_a_proposal_follows_its_note(repo):
    repo.write({"notes/a.md": note(REFUNDS)}).distill()
    repo.write({"notes/a.md": None, "notes/b.md": note(REFUNDS)}).distill()
    repo.accept_all()
    assert "(notes/b.md:3)" in repo.read(BASE)


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        (REFUNDS, REFUNDS.replace("over", "under")),
        (
            "We chose Postgres over Redis for the queue.",
            "We chose Redis over Postgres for the queue.",
        ),
        ("Admins may delete invoices only after the audit.", "Admins may delete invoices."),
        (REFUNDS, REFUNDS.replace(".", " because of fraud.")),
    ],
)
def test_an_agent_cannot_contradict_its_quote(repo, quote, text):
    repo.write({"notes/b.md": note(quote)})
    assert submit(repo, code=1, quote=quote, text=text, source={"file": "notes/b.md"})["refused"]
    assert submit(repo, quote=quote, text=quote, source={"file": "notes/b.md"})["proposals"]
