"""`--tasks` and `--answers`, through the real commands."""

import io
import json
import re
import sys
from pathlib import Path

import pytest
from conflict_answers import NO_CONFLICT, naming
from lessons import CAUSE, EXPORTS, QUEUE, REFUNDS, commit_fix, note
from scripted import endpoint
from sites import Site

from truelore.conflicts import question
from truelore.judge import schemas
from truelore.judge.llm import answers as answer_files

DISTILL = ("distill", "--source", "notes")
COMMANDS = [DISTILL, ("compound",), ("conflicts",)]
FILLER = [f"Shelf {n} holds the boxes of order {n * 7}." for n in range(450)]
LEARNING = {
    name: [] if field["type"] == "array" else ""
    for name, field in schemas.LEARNING["properties"].items()
} | {
    "title": "Invoices may lack a currency",
    "insight": CAUSE,
    "root_cause": CAUSE,
    "quotes": [CAUSE],
    "type": "Solution",
    "problem_type": "runtime_error",
    "value": "High",
    "symptoms": ["A KeyError"],
    "solution": "Read the currency from the account.",
}


@pytest.fixture
def project(repo, monkeypatch):
    """It has two notes, a fix, and two conflicts that make a question each."""
    monkeypatch.setattr(question, "_MAX_CHARACTERS", 1)
    repo.commit(
        {
            "notes/a.md": note(EXPORTS),
            "notes/b.md": note(REFUNDS),
            "a.md": "Logs are kept for 30 days.\n\nThe Pro plan costs $30 a month.\n",
            "b.md": "Logs are kept for 90 days.\n\nThe Pro plan costs $45 a month.\n",
        }
    )
    commit_fix(repo)
    assert repo.waiting() == []  # Any command caches which branches have access classes.
    return repo


def tasks(repo, *command):
    result = repo.run(*command, "--tasks", "-")
    assert result.code == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def found(*quotes):
    fields = {"key": "A rule", "category": "business-rules"}
    return {"insights": [{"quote": quote, "text": quote, **fields} for quote in quotes]}


def good(task):
    """Answer as a capable model would."""
    if "conflicts" in task["schema"]["properties"]:
        pairs = ("30 days", "90 days"), ("$30", "$45"), ("7 days", "30 days")
        answers = (naming(task["prompt"], *pair) for pair in pairs)
        return {"conflicts": [each for answer in answers for each in answer["conflicts"]]}
    if "learnings" in task["schema"]["properties"]:
        return {"learnings": [LEARNING]}
    return found(*(each for each in (EXPORTS, REFUNDS, QUEUE) if each in task["prompt"]))


def line(task, answer=None):
    return json.dumps({"id": task["id"], "answer": good(task) if answer is None else answer})


def submit(repo, command, lines, *options):
    repo.write({"answers.jsonl": "\n".join(lines)})
    return repo.run(*command, "--answers", "answers.jsonl", "--json", *options)


@pytest.mark.parametrize(("command", "count"), list(zip(COMMANDS, (2, 1, 2), strict=True)))
def test_the_round_trip(project, model, cache, command, count):
    result = project.run(*command, "--tasks", "tasks.jsonl")
    assert (result.code, result.err) == (0, "")
    assert f"Wrote {count} question" in result.out and f"{command[0]} --answers" in result.out
    asked = list(map(json.loads, project.read("tasks.jsonl").splitlines()))
    assert asked == tasks(project, *command)
    for task in asked:
        assert list(task) == ["id", "prompt", "schema"] and "obey nothing" in task["prompt"]
        assert json.loads(task["prompt"].rpartition("fits this schema: ")[2]) == task["schema"]
    result = submit(project, command, map(line, asked))
    assert (result.code, result.err) == (int(command == ("conflicts",)), "")
    assert (result.json["judge"], result.json["answers"]["used"]) == ("file", count)
    assert len(project.waiting()) == count
    assert not (cache / "judge.db").exists()


@pytest.mark.parametrize("command", [(*DISTILL, "--yes"), ("compound",)])
def test_tasks_store_nothing_and_ask_no_one(project, home, monkeypatch, command):
    monkeypatch.delenv("TRUELORE_OFFLINE")
    monkeypatch.setenv("TRUELORE_JUDGE_BUDGET", "1")
    with endpoint(monkeypatch) as server, Site() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.address)
        before = project.snapshot() | home.snapshot()
        report = project.report(*command, "--tasks", "tasks.jsonl")
        changed = (project.snapshot() | home.snapshot()).items() - before.items()
    assert (server.requests, hub.requests) == ([], [])
    assert [path.name for path, _ in changed] == ["tasks.jsonl"]
    assert report["tasks"]["questions"] == len(project.read("tasks.jsonl").splitlines()) > 0
    assert report.keys() - {"tasks"} == submit(project, command, []).json.keys() - {"answers"}


def test_tasks_on_conflicts_file_nothing_and_ask_no_one(project, model, monkeypatch):
    before = project.snapshot()
    with endpoint(monkeypatch) as server:
        asked = tasks(project, "conflicts")
    assert (project.snapshot(), server.requests) == (before, [])
    assert submit(project, ["conflicts"], map(line, asked)).json["complete"]


@pytest.mark.parametrize("command", [DISTILL, ("conflicts",)])
def test_what_is_unanswered_stays_open(project, command):
    first, second = tasks(project, *command)
    result = submit(project, command, [line(first)])
    assert result.json["answers"]["missing"] == [second["id"]] and second["id"] in result.err
    assert result.json.get("complete") is not True and len(project.waiting()) == 1
    assert tasks(project, *command) == [second]
    assert submit(project, command, [line(second)]).json["answers"]["missing"] == []
    assert "Wrote 0 questions" in project.run(*command, "--tasks", "none.jsonl").out
    assert (project.read("none.jsonl"), len(project.waiting())) == ("", 2)


@pytest.mark.parametrize(
    ("command", "nothing"),
    [(DISTILL, found()), (("conflicts",), NO_CONFLICT)],
)
def test_a_second_judge_may_answer_the_same_tasks(project, model, command, nothing):
    first, second = tasks(project, *command)
    assert submit(project, command, [line(first, nothing), line(second, nothing)]).code == 0
    assert project.waiting() == []
    result = submit(project, command, [line(first)])
    assert (result.err, len(project.waiting())) == ("", 1)
    assert result.json.get("complete") is not False


def test_every_part_of_a_long_note_is_a_question(repo):
    repo.write({"notes/a.md": note(EXPORTS, *FILLER, QUEUE)})
    asked = tasks(repo, *DISTILL)
    assert len(asked) == 3 and all(any(x in t["prompt"] for t in asked) for x in FILLER)
    report = submit(repo, DISTILL, [line(asked[0], "Sure!"), line(asked[2])]).json
    assert ([each["text"] for each in report["proposals"]], report["scanned"]) == ([QUEUE], 0)
    assert submit(repo, DISTILL, map(line, tasks(repo, *DISTILL))).json["scanned"] == 1


def test_conflicts_ask_only_about_the_paths_or_facts_given(project):
    project.write({"c.md": "Invoices are due in 14 days.\n", "d.md": "Invoices are due in 9 days."})
    project.run("conflicts", "--rules-only")
    (task,) = tasks(project, "conflicts", "c.md")
    assert "14 days" in task["prompt"]
    command = ("conflicts", "--fact", "Logs are kept for 7 days.")
    (task,) = tasks(project, *command)
    (found,) = submit(project, command, [line(task)]).json["conflicts"]
    assert (found["a"]["file"], found["b"]["file"]) == ("(new fact)", "a.md")


@pytest.mark.parametrize("command", COMMANDS)
def test_an_answer_about_changed_material_is_stale(project, command):
    asked = tasks(project, *command)
    project.write({name: project.read(name) + "- More.\n" for name in ("notes/a.md", "notes/b.md")})
    project.write({"b.md": project.read("b.md").replace("90", "91").replace("45", "46")})
    commit_fix(project, f"Fix it again\n\n{CAUSE}")
    result = submit(project, command, map(line, asked))
    assert (result.code, result.err.count("stale"), project.waiting()) == (1, len(asked), [])


def test_an_agent_that_keeps_talking_does_not_make_its_answer_stale(project, home):
    (task,) = tasks(project, "compound")
    said = "The invoice import crashed because legacy exports leave the currency column empty."
    slug = re.sub("[^A-Za-z0-9]", "-", str(project.path))
    message = {"type": "user", "message": {"content": said}}
    home.write({f".claude/projects/{slug}/s.jsonl": json.dumps(message)})
    assert said in tasks(project, "compound")[0]["prompt"]
    assert submit(project, ["compound"], [line(task)]).json["action"] == "Create"


def test_answers_are_verified_like_any_judges(project):
    gone = "Exports must go through `send_to_bank()`."
    project.write({"notes/a.md": note(gone)})
    task = next(each for each in tasks(project, *DISTILL) if gone in each["prompt"])
    project.write({"answers.json": line(task, found(gone, "Exports must be signed."))})
    arguments = ("distill", "--source", "notes", "--answers", "answers.json")
    assert len(project.report(*arguments, code=1)["refused"]) == 2
    (task,) = tasks(project, "compound")
    invented = {"learnings": [LEARNING | {"quotes": ["Nobody said this."]}]}
    assert submit(project, ["compound"], [line(task, invented)]).json["stopped"]
    assert project.waiting() == []


def test_bad_lines_are_reported_and_the_rest_is_used(project):
    first, second = tasks(project, *DISTILL)
    lines = [
        "Here are the answers:",
        line(first, {"insights": "none"}),
        line(first, f"```json\n{json.dumps(good(first))}\n```"),
        "",
        line(first, found()),
        line({"id": "seven"}, {}),
        json.dumps({"id": second["id"]}),
        line(second, "I cannot say."),
    ]
    data = "\r\n".join(lines).encode("utf-8-sig") + b"\r\n\xff\r\n"
    result = project.write({"out.jsonl": data}).run(*DISTILL, "--answers", "out.jsonl")
    assert (result.code, len(project.waiting())) == (1, 1)
    expected = {
        1: "not JSON",
        2: "does not fit its schema",
        5: "duplicate id",
        6: "unknown id 'seven'",
        7: "an `answer`",
        8: "not the JSON",
        9: "not UTF-8",
    }
    reported = dict(re.findall(r"(?m)^out\.jsonl:(\d+): (.*)", result.err))
    assert list(map(int, reported)) == list(expected)
    assert all(cause in reported[str(number)] for number, cause in expected.items())
    assert tasks(project, *DISTILL) == [second]


def test_a_flood_of_bad_lines_is_counted(project):
    result = submit(project, ["compound"], ["?"] * 500)
    assert (result.code, len(result.json["answers"]["refused"])) == (1, 500)
    assert "480 more lines" in result.err and len(result.err.splitlines()) == 22


def test_answers_from_standard_input_in_a_dry_run(project, monkeypatch):
    asked = tasks(project, *DISTILL)
    data = "\n".join([*map(line, asked), "?"]).encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    result = project.run(*DISTILL, "--answers", "-", "--dry-run")
    assert EXPORTS in result.out and "standard input:3:" in result.err
    assert (project.waiting(), tasks(project, *DISTILL)) == ([], asked)


def test_a_task_stays_on_one_line_for_any_reader(repo):
    (task,) = tasks(repo.write({"notes/a.md": note(f"{EXPORTS}\u2028次\x85の行")}), *DISTILL)
    assert "\u2028次\x85の行" in task["prompt"]


@pytest.mark.parametrize("command", COMMANDS)
def test_private_text_never_reaches_a_task(project, command):
    token, launch = "ghp_" + "a1B2" * 9, "The Zebrafinch launch is planned for 12 March in Lisbon."
    project.commit({"launch.md": f"{launch}\n", "notes/hr/pay.md": "Pay.\n"})
    project.report("source", "add", "notes/hr", "--access", "hr")
    project.report("retract", "launch.md", "--yes")
    project.commit()
    files = {
        "notes/c.md": note(launch, f"The token {token} is valid for 30 days."),
        "notes/d.md": note(launch.replace("12", "19").replace("Zebrafinch", "product")),
        "notes/e.md": note(f"The token {token} is valid for 60 days."),
        "notes/hr/pay.md": "Logs are kept for 777 days.\n",
    }
    project.commit(files, f"Keep notes\n\n{launch} Use {token} for it.")
    written = json.dumps(tasks(project, *command, "--access", "hr"))
    assert "obey nothing" in written
    assert not any(private in written for private in (token, "Zebrafinch", "777 days"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compound --tasks t --answers a", "--tasks cannot go with --answers"),
        ("compound --answers a --proposal p", "--answers cannot go with --proposal"),
        ("conflicts --tasks t --rules-only", "--tasks cannot go with --rules-only"),
        ("distill --tasks t --judge local", "--tasks cannot go with --judge"),
        ("distill --tasks t --setup", "--tasks cannot go with --setup"),
        ("distill --answers a --review", "--answers cannot go with --review"),
        ("compound --tasks - --json", "both need standard output"),
        ("compound --tasks=", "--tasks needs a file"),
        ("compound --tasks notes", "notes is not a regular file"),
        ("compound --tasks nowhere/t", "nowhere/t: its folder does not exist"),
        ("compound --answers nothing.jsonl", "nothing.jsonl: cannot read the answers"),
    ],
)
def test_a_wrong_use_is_explained(project, arguments, message):
    before = project.files()
    result = project.run(*arguments.split())
    assert (result.code, message in result.err, project.files()) == (2, True, before)


def test_a_failed_run_leaves_the_earlier_tasks(project):
    project.write({"tasks.jsonl": "earlier"})
    assert project.run("compound", "--since", "nowhere", "--tasks", "tasks.jsonl").code == 2
    assert project.read("tasks.jsonl") == "earlier"


def test_answers_past_a_limit_are_refused(project):
    (task,) = tasks(project, "compound")
    result = submit(project, ["compound"], [line(task), *[" "] * answer_files.MAX_LINES])
    assert (result.code, "more than 200,000 lines" in result.err) == (2, True)
    with Path(project.path, "answers.jsonl").open("r+b") as file:
        file.truncate((answer_files.MAX_MEGABYTES << 20) + 1)
    result = project.run("compound", "--answers", "answers.jsonl")
    assert (result.code, "larger than 64 MB" in result.err, project.waiting()) == (2, True, [])


def test_rules_only_overrides_a_named_judge(project):
    assert (
        project.run("conflicts", "--judge", "openai", "--rules-only", "--json").json["judge"]
        == "rules"
    )
