"""From decision records to entries, with each kind of judge."""

import json

import pytest
from lessons import ARCHIVE, BASE, EXPORTS, note

from truelore.cli.formatters.distilled import render_report

DECISION = "We will keep sessions in Redis."
PROBLEM = "Sessions are lost whenever a web server restarts, so shoppers cannot finish paying."
RESTATED = "Sessions are kept in Redis, because they are lost whenever a web server restarts."
FILE = "notes/0004-sessions.md"


def record(status="Accepted", decision=DECISION, title="4. Session store", problem=PROBLEM):
    return (
        f"# {title}\n\n## Status\n\n{status}\n\n## Context\n\n{problem}\n\n"
        f"## Options\n\n- We will always keep sessions in signed cookies.\n\n"
        f"## Decision\n\n{decision}\n\n"
        "## Consequences\n\n- Every server must be able to reach the cache.\n"
    )


def successor(status):
    decision = "We will keep carts in Postgres because finance reports on them."
    return record(status, decision, "5. Carts", "Finance cannot see abandoned carts.")


def texts(report):
    return [proposal["text"] for proposal in report["proposals"]]


def fact(text=RESTATED, quote=DECISION):
    return {"text": text, "quote": quote, "key": "Sessions", "category": "technical-decisions"}


def submit(repo, *facts, code=0):
    cited = [each | {"source": {"file": FILE}} for each in facts]
    repo.write({"p.json": json.dumps({"proposals": cited})})
    return repo.report("distill", "--source", "notes", "--proposal", "p.json", code=code)


def tasks(repo):
    written = repo.run("distill", "--source", "notes", "--tasks", "-").out
    return [json.loads(line) for line in written.splitlines()]


def answer(repo, *facts, code=0):
    (task,) = tasks(repo)
    repo.write({"a.jsonl": json.dumps({"id": task["id"], "answer": {"insights": facts}})})
    return repo.report("distill", "--source", "notes", "--answers", "a.jsonl", code=code)


def test_a_record_gives_one_entry_with_its_reason(repo):
    (proposal,) = repo.write({FILE: record()}).distill()["proposals"]
    assert (proposal["key"], proposal["text"]) == (
        "Session store",
        f"{DECISION} Context: {PROBLEM}",
    )
    assert (proposal["quote"], proposal["source"]) == (DECISION, {"file": FILE, "line": 17})


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "0002-queue.md",
            "# Job queue\n\n## Context and Problem Statement\n\nWhich queue?\n\n"
            "## Considered Options\n\n1. A table in Postgres\n2. RabbitMQ\n\n"
            "## Decision Outcome\n\nChosen option: 1, "
            "because jobs then commit with their orders.\n",
            'We chose "A table in Postgres", because jobs then commit with their orders.',
        ),
        (
            "0002-queue.md",
            '# Job queue\n\n## Decision Outcome\n\nChosen option: "Postgres", because comes out '
            "best (see below).\n\n## Pros and Cons of the Options\n\n### RabbitMQ\n\n"
            "* Good, because it routes messages very flexibly\n\n### Postgres\n\n"
            "* Good, because jobs commit together with their orders\n* Bad, because it must poll\n"
            "\n## Context\n",
            'We chose "Postgres". Why: jobs commit together with their orders.',
        ),
        (
            "0003-totals.rst",
            "3. Totals\n#########\n\nStatus\n******\n\nAccepted\n\nDecision\n********\n\n"
            "We will store totals as whole ``cents`` because `floats <https://a.invalid>`_ round\n"
            "differently in the bank's ledger.\n",
            "We will store totals as whole `cents` because floats round differently in the bank's "
            "ledger.",
        ),
        (
            "search.md",
            "# Search\n\nIn the context of product search, facing slow queries,\nwe decided for an "
            "inverted index, to achieve instant answers, accepting stale results.\n",
            "In the context of product search, facing slow queries, we decided for an inverted "
            "index, to achieve instant answers.",
        ),
        (
            "0007-queue.md",
            "# 7. キュー\n\n## ステータス\n\n承認済み\n\n"
            "## 決定\n\nキューには Postgres を使う。\n\n"
            "## 理由\n\n注文と同時にコミットできる。\n",
            "キューには Postgres を使う。 注文と同時にコミットできる。",
        ),
    ],
    ids=["numbered option", "pros of the option", "rst", "y-statement", "japanese"],
)
def test_forms_of_record(repo, name, text, expected):
    assert texts(repo.write({f"notes/{name}": text}).distill()) == [expected]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_encoding_and_line_endings_change_nothing(repo, codec):
    clean = texts(repo.write({FILE: record()}).distill("--dry-run"))
    repo.write({FILE: record().replace("\n", "\r\n").encode(codec)})
    assert texts(repo.distill("--dry-run")) == clean != []


@pytest.mark.parametrize(
    "text",
    [
        record(decision="We chose option 3."),
        record(decision="Chosen option: Not yet decided."),
        record("Accepted\n\n> Partly superseded by ADR-9."),
        record(decision=f"{DECISION} To be confirmed by the board."),
        record(title="4. Session store\n\nNote: we have since reverted to cookies."),
    ],
    ids=["unnamed option", "still open", "partly superseded", "unconfirmed", "a note"],
)
def test_a_decision_in_doubt_is_left_to_a_model(repo, text):
    report = repo.write({FILE: text}).distill()
    assert texts(report) == []
    assert [each["file"] for each in report["left_out"]] == [FILE]
    assert f"for doubt:\n  {FILE}:" in repo.run("distill", "--source", "notes", "--all").out
    assert len(tasks(repo)) == 1


def test_a_reason_that_names_removed_code_gives_way_to_another(repo):
    problem = (
        "The slow `load_session()` fails whenever a server restarts, which breaks checkout. "
        + "Our shop has grown a lot over the years, and runs in many towns. " * 4
    )
    repo.commit({"shop.py": "def checkout():\n    pass\n"})
    benefit = "\n## Benefits\n\nShoppers keep their carts, so fewer orders are abandoned.\n"
    report = repo.write({FILE: record(problem=problem) + benefit}).distill()
    assert (report["refused"], "load_session" in texts(report)[0]) == ([], False)


def test_a_log_gives_an_entry_for_each_decision_in_force(repo):
    parts = [
        ("D-1: Mail", "Accepted", "We will send mail by SMTP because the relay is free of charge."),
        ("D-2: Tax", "Accepted", "We will round tax per line because the auditors recompute it."),
        (
            "D-3: Mail",
            "Accepted. Supersedes D-1",
            "We will post mail to an API because it retries failed sends.",
        ),
        ("D-4: Logo", "Proposed", "We will redraw the logo because the old one prints badly."),
    ]
    log = "".join(f"## {a}\n\n**Status:** {b}\n\n**Decision:** {c}\n\n" for a, b, c in parts)
    report = repo.write({"notes/log.md": f"# Decisions\n\n{log}"}).distill("--yes")
    assert sorted(texts(report)) == sorted([parts[1][2], parts[2][2]])
    assert [each["status"] for each in report["not_in_force"]] == ["retired", "undecided"]
    repo.write(
        {
            "notes/log.md": repo.read("notes/log.md").replace(
                "Tax\n\n**Status:** Accepted", "Tax\n\n**Status:** Rejected"
            )
        }
    )
    assert [(p["action"], p["text"]) for p in repo.distill()["proposals"]] == [
        ("retire", parts[1][2])
    ]


def test_a_log_may_be_terse(repo):
    log = (
        "## Billing day\n**Decision:** Invoices go out on the 3rd.\n**Why:** The bank closes its "
        "books on the 2nd.\n\n## Fax (reversed)\n**Decision:** We will accept orders by fax.\n"
        "**Why:** Two customers have no mail.\n\n## Smoke tests\n**Decision:** We will run smoke "
        "tests after every deploy.\n"
    )
    assert sorted(texts(repo.write({"notes/log.md": log}).distill())) == [
        "Invoices go out on the 3rd. Why: The bank closes its books on the 2nd.",
        "We will run smoke tests after every deploy.",
    ]


def test_minutes_with_decisions_are_no_record(repo):
    minutes = f"# Weekly meeting\n\n## Context\n\nA quiet week.\n\n## Decision\n\n- {EXPORTS}\n"
    assert texts(repo.write({"notes/week.md": minutes}).distill()) == [EXPORTS]


@pytest.mark.parametrize("status", ["Deprecated", "Rejected", "Superseded by 5", "Proposed"])
def test_no_judge_gets_an_entry_from_a_record_out_of_force(repo, status):
    report = repo.write({FILE: record(status)}).distill()
    assert (texts(report), report["not_in_force"][0]["file"]) == ([], FILE)
    assert tasks(repo) == []
    assert "its record is" in submit(repo, fact(), code=1)["refused"][0]["reason"]


def test_another_record_may_supersede_it(repo):
    repo.write({FILE: record(), "notes/0005-carts.md": successor("Accepted\n\nSupersedes ADR-4")})
    assert [p["source"]["file"] for p in repo.distill()["proposals"]] == ["notes/0005-carts.md"]
    assert ["Carts" in task["prompt"] for task in tasks(repo)] == [True]
    assert submit(repo, fact(), code=1)["refused"]


def test_a_model_is_asked_for_one_entry_and_held_to_it(repo):
    repo.write({FILE: record(), "notes/b.md": note(EXPORTS)})
    assert ["one decision record" in task["prompt"] for task in tasks(repo)] == [True, False]
    repo.write({"notes/b.md": None})
    report = answer(repo, fact(), fact(DECISION))
    assert texts(report) == [RESTATED]
    assert "one entry" in report["refused"][0]["reason"]


def test_a_long_record_is_one_question_that_holds_its_decision(repo):
    repo.write({FILE: record(problem="The shop has many pages.\n\n" * 2000)})
    (task,) = tasks(repo)
    assert DECISION in task["prompt"]
    assert len(task["prompt"]) < 15_000


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"text": RESTATED.replace("are kept", "are not kept")}, "negation"),
        ({"text": RESTATED.replace("Redis", "Memcached")}, "memcached"),
        ({"text": "Sessions are kept in Redis, because licences cost too much."}, "its source"),
        ({"quote": "We will always keep sessions in signed cookies."}, "not from the record's"),
    ],
)
def test_a_restated_decision_is_verified(repo, fields, reason):
    repo.write({FILE: record()})
    assert reason in submit(repo, fact() | fields, code=1)["refused"][0]["reason"]


def test_a_restatement_may_name_what_lost_but_not_choose_it(repo):
    quote = "We will keep sessions in Redis instead of cookies."
    repo.write({FILE: record(decision=quote)})
    assert submit(repo, fact("Sessions are kept in cookies, not Redis.", quote), code=1)["refused"]
    assert submit(repo, fact("Sessions are kept in Redis, not cookies.", quote))["proposals"]


def test_the_local_entry_can_be_handed_in_as_it_is(repo):
    (proposal,) = repo.write({FILE: record()}).distill("--dry-run")["proposals"]
    assert texts(submit(repo, proposal)) == [proposal["text"]]


def test_a_better_wording_replaces_the_one_that_waits_or_was_accepted(repo):
    repo.write({FILE: record()}).distill()
    answer(repo, fact())
    assert [item["title"] for item in repo.waiting()] == [RESTATED]
    assert texts(repo.distill("--all")) == []
    repo.accept_all()
    shorter = "Sessions are kept in Redis, because shoppers cannot finish paying."
    assert submit(repo, fact(shorter))["proposals"][0]["action"] == "update"
    repo.accept_all()
    assert repo.read(BASE).count("Redis") == 1


def test_an_edited_record_updates_its_entry(repo):
    repo.write({FILE: record()}).distill("--yes")
    report = repo.write({FILE: record(decision="We will use Valkey for all carts.")}).distill(
        "--yes"
    )
    assert report["updated"] == 1
    assert "Redis" not in repo.read(BASE) + repo.read("AGENTS.md")


def test_a_waiting_proposal_goes_with_its_record(repo):
    (proposal,) = repo.write({FILE: record()}).distill()["proposals"]
    result = repo.write({FILE: record("Deprecated")}).run("review", "accept", proposal["id"])
    assert result.code != 0
    assert "is deprecated" in result.out + result.err
    repo.distill()
    assert repo.waiting() == []


@pytest.mark.parametrize(
    "change",
    [
        {FILE: record("Deprecated")},
        {FILE: None, "notes/superseded/0004-sessions.md": record()},
        {"notes/0005-carts.md": successor("Accepted, supersedes [4](0004-sessions.md)")},
    ],
    ids=["its status", "its folder", "its successor"],
)
@pytest.mark.parametrize("mode", [(), ("--review",), ("--yes",)])
def test_an_entry_is_retired_with_its_record(repo, change, mode):
    repo.write({FILE: record()}).distill("--yes")
    first = repo.write(change).distill(*mode)["proposals"][0]
    assert (first["action"], DECISION in first["text"]) == ("retire", True)
    if mode != ("--yes",):
        assert DECISION in repo.read("AGENTS.md")
        repo.accept_all()
    assert DECISION not in repo.read(BASE) + repo.read("AGENTS.md")
    assert DECISION in repo.read(ARCHIVE)


def test_yes_retires_no_entry_that_a_person_edited(repo):
    repo.write({FILE: record()}).distill("--yes")
    repo.write(
        {BASE: repo.read(BASE).replace("in Redis", "in our Redis"), FILE: record("Rejected")}
    )
    assert "retire" in [p["action"] for p in repo.distill("--yes")["proposals"]]
    assert "in our Redis" in repo.read(BASE)


@pytest.mark.parametrize(
    "change",
    [
        {FILE: record('Accepted\n\n> Statuses are "Accepted", "Deprecated", "Superseded by n"')},
        {FILE: record("Accepted or Rejected")},
        {FILE: record() + "\nWe weighed files too. This proposal was rejected.\n"},
        {"notes/README.md": "| [4](0004-sessions.md) | Sessions | Deprecated |\n"},
        {
            "notes/0004-fax.md": record(title="4. Fax", decision="We will accept orders by fax."),
            "notes/0005-carts.md": successor("Accepted\n\nSupersedes ADR-4"),
        },
    ],
    ids=["help", "choices", "an option", "the index disagrees", "two records share the number"],
)
def test_yes_archives_nothing_on_doubtful_evidence(repo, change):
    repo.write({FILE: record()}).distill("--yes")
    repo.write(change).distill("--yes")
    assert (DECISION in repo.read(BASE), ARCHIVE in repo.files()) == (True, False)


@pytest.mark.parametrize(
    ("decision", "quote", "text"),
    [
        (
            "Use Redis instead of Acme Cache for keeping sessions of shoppers.",
            None,
            "Sessions of shoppers are kept in Redis instead of Acme Cache.",
        ),
        (
            "Use Redis instead of Acme Cache for keeping sessions of shoppers.",
            None,
            "Sessions of shoppers are kept in Redis.",
        ),
        (
            "We will not keep sessions, carts and tokens in cookies.",
            None,
            "Sessions, carts and tokens are not kept in cookies.",
        ),
        ("We will keep sessions in [Redis](https://a.invalid/x_y).", DECISION, RESTATED),
        ("We will keep **sessions** in [`Redis`][1].", DECISION, RESTATED),
        ("We will give each session a UUID.", None, "Sessions are given UUIDs."),
    ],
)
def test_a_true_restatement_passes(repo, decision, quote, text):
    repo.write({FILE: record(decision=decision)})
    (proposal,) = answer(repo, fact(text, quote or decision))["proposals"]
    assert (proposal["text"], proposal["quote"]) == (text, decision)
    repo.accept_all()
    assert text in repo.read(BASE)


def test_a_refused_answer_leaves_its_question_open(repo):
    asked = tasks(repo.write({FILE: record()}))
    assert answer(repo, fact(RESTATED.replace("are kept", "are not kept")), code=1)["refused"]
    assert tasks(repo.write({FILE: record().replace("\n", "\r\n").encode()})) == asked
    assert texts(answer(repo, fact())) == [RESTATED]
    assert tasks(repo) == []


def test_the_decision_section_outranks_an_earlier_choice(repo):
    earlier = "## Chosen technology\n\nWe have decided to use Redis.\n\n## Decision"
    repo.write({FILE: record().replace("## Decision", earlier)}).distill("--yes")
    changed = repo.read(FILE).replace(DECISION, "We will keep sessions in Valkey.")
    (proposal,) = repo.write({FILE: changed}).distill()["proposals"]
    assert (proposal["action"], "Valkey" in proposal["text"]) == ("update", True)


def test_a_change_outside_the_entry_is_reported(repo):
    repo.write({FILE: record()}).distill("--yes")
    report = repo.write({FILE: record(decision=f"{DECISION}\n\n```\nttl=9\n```")}).distill()
    assert (texts(report), report["changed_elsewhere"]) == ([], [{"file": FILE, "line": 17}])


def test_a_decision_may_change_back_and_forth(repo):
    for store in ("Redis", "Valkey", "Redis", "Valkey"):
        repo.write({FILE: record(decision=f"We will keep sessions in {store}.")}).distill("--yes")
        assert store in repo.read(BASE)


def test_an_entry_from_another_clone_is_updated(repo):
    answer(repo.write({FILE: record()}), fact())
    repo.accept_all()
    for stored in repo.path.glob(".git/**/inbox/*.json"):
        stored.unlink()
    assert repo.report("review", "list", "--all")["items"] == []
    assert texts(repo.distill()) == []
    report = repo.write({FILE: record(decision="We will keep sessions in Valkey.")}).distill()
    assert [each["action"] for each in report["proposals"]] == ["update"]


@pytest.mark.parametrize(
    ("retiring", "restoring"),
    [
        ({FILE: record("Deprecated")}, {FILE: record()}),
        (
            {"notes/0005-carts.md": successor("Accepted\n\nSupersedes ADR-4")},
            {"notes/0005-carts.md": successor("Rejected")},
        ),
    ],
)
def test_a_reinstated_record_comes_back(repo, retiring, restoring):
    repo.write({FILE: record()}).distill("--yes")
    for _ in range(2):
        repo.write(retiring).distill("--yes")
        assert DECISION not in repo.read(BASE)
        repo.write(restoring).distill("--yes")
        assert DECISION in repo.read(BASE)


def test_a_retirement_cites_its_record_and_goes_if_that_stands_again(repo):
    repo.write({FILE: record()}).distill("--yes")
    report = repo.write({FILE: record("Deprecated in May")}).distill()
    (proposal,) = report["proposals"]
    assert proposal["source"] == {"file": FILE, "line": 5}
    assert [(each["line"], "in May" in each["reason"]) for each in report["not_in_force"]] == [
        (5, True)
    ]
    assert repo.write({FILE: record()}).distill()["withdrawn"][0]["id"] == proposal["id"]
    assert repo.waiting() == []
    repo.write({FILE: record("Deprecated in May")}).distill("--yes")
    assert f"Retired: its record, {FILE}, is deprecated" in repo.read(ARCHIVE)
    assert '"Deprecated in May"' in repo.read(ARCHIVE)


def test_what_waits_and_what_is_withdrawn_are_reported(repo):
    (proposal,) = repo.write({FILE: record()}).distill()["proposals"]
    assert "decide on 1 proposal" in repo.run("distill", "--source", "notes").out
    output = repo.write({FILE: record("Rejected")}).run("distill", "--source", "notes").out
    assert f"Withdrew {proposal['id']}: its record, {FILE}" in output


def reworded(repo):
    (proposal,) = repo.write({FILE: record()}).distill()["proposals"]
    repo.report("review", "edit", proposal["id"], "--set", f"text={RESTATED}")
    repo.accept_all()
    return proposal["id"]


@pytest.mark.parametrize(
    ("text", "action"),
    [(record("Rejected"), "retire"), (record(decision="We will use Valkey for all."), "merge")],
)
def test_an_entry_reworded_in_review_is_a_persons(repo, text, action):
    reworded(repo)
    assert " hand 1.00 " in repo.read(BASE)
    assert texts(repo.distill("--all")) == []
    report = repo.write({FILE: text}).distill("--yes")
    assert [(p["action"], p["state"]) for p in report["proposals"]] == [(action, "pending")]
    assert RESTATED in repo.read(BASE)


def test_a_reworded_entry_can_be_undone_after_other_edits(repo):
    name = reworded(repo)
    repo.write({"notes/b.md": note(EXPORTS)}).distill("--yes")
    repo.report("review", "undo", name)
    assert RESTATED not in repo.read(BASE)


def test_a_citation_has_the_records_date(repo):
    repo.write({FILE: record(title="4. Session store\n\nDate: 2021-03-04")}).distill("--yes")
    assert f"({FILE}:19, 2021-03-04)" in repo.read(BASE)


def test_an_update_may_move_its_entry(repo):
    repo.write({FILE: record()}).distill("--yes")
    report = answer(repo, fact() | {"category": "quality-criteria"})
    assert [(p["action"], p["category"]) for p in report["proposals"]] == [
        ("update", "quality-criteria")
    ]


def test_decisions_take_any_free_place_and_a_tool_the_technical_one(repo):
    decisions = [
        "We will keep modules small because reviewers tire.",
        "We will round tax per line because the auditors recompute it.",
        "We will use Gradle to build because it is lean.",
        "We will never ship on Fridays because nobody watches at weekends.",
    ]
    output = {"knowledge_base": BASE, "claude_md": "AGENTS.md", "max_items_per_category": 1}
    files = {
        f"notes/000{n}-a.md": record(decision=each, title=" ".join(each.split()[2:5]))
        for n, each in enumerate(decisions)
    }
    report = repo.write(files | {"c.json": json.dumps({"output": output})}).distill(
        "--config", "c.json", "--yes"
    )
    places = {each["category"]: each["text"] for each in report["proposals"]}
    assert (len(places), report["held_back"], report["archived"]) == (4, 0, [])
    assert "Gradle" in places["technical-decisions"]


def test_the_summary_counts_a_retirement(repo):
    repo.write({FILE: record()}).distill("--yes")
    report = repo.write({FILE: record("**Rejected**")}).distill("--yes")
    assert "0 added, 0 updated, 1 retired, " in render_report(report, dry_run=False)
