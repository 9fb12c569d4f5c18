"""Retraction reaches everywhere that the text went, and nothing revives it."""

import textwrap

import pytest
from agents import Agent
from folders import Folder
from handbooks import KEYS, LAUNCH, REFUNDS, holding, pages
from lessons import BASE, EXPORTS, QUEUE, commit_fix, note

from truelore.core.errors import TrueloreError
from truelore.project.project import Project
from truelore.services.retract import proposals

PLAN = f"# Plan\n\n{LAUNCH}\n\nOnly the board has been told about the new prices so far.\n"


def test_it_leaves_every_release_and_nothing_revives_it(team):
    team.release(pages(5) | {"plan.md": PLAN})
    team.refresh({"plan.md": PLAN.replace("ninth", "tenth")})
    assert team.paths("zebrafinch") == ["handbook/plan.md"] and holding("zebrafinch", team)
    report = team.report("retract", "handbook/plan.md")
    assert (report["versions"], holding("zebrafinch", team)) == (2, [])
    assert team.source.read("plan.md").count("zebrafinch") == 1

    team.report("rollback")
    assert team.hits("zebrafinch") == []
    rewrapped = textwrap.fill(LAUNCH.upper(), 20).replace("TARIFF", "**TARIFF**")
    team.refresh({"moved/p.md": PLAN.encode("utf-16"), "keys.md": f"{KEYS}\nNote: {rewrapped}\n"})
    assert (team.paths("zebrafinch board keys"), holding("zebrafinch", team)) == (
        ["handbook/keys.md"],
        [],
    )


@pytest.mark.parametrize("name", ["plan.md", "../handbook/plan.md", "handbook"])
def test_a_document_can_be_named_in_several_ways(team, name):
    team.release({"plan.md": PLAN})
    team.report("retract", name)
    assert holding("zebrafinch", team) == []


def test_lines_go_and_the_rest_stays(team):
    team.release({"plan.md": PLAN})
    team.report("retract", "handbook/plan.md:3")
    page = team.report("read", "handbook/plan.md:5-5")
    assert ("board" in page["text"], holding("zebrafinch", team)) == (True, [])


def test_boilerplate_stays_in_other_documents(team):
    common = "Questions about this page go to the operations team on any weekday."
    team.release(
        {name: f"{text}\n{common}\n" for name, text in (pages(4) | {"plan.md": PLAN}).items()}
    )
    assert team.report("retract", "handbook/plan.md")["common_sentences"] == 1
    team.refresh({"copy.md": team.source.read("plan.md"), "a.md": REFUNDS})
    assert sorted(team.paths("weekday zebrafinch")) == [f"handbook/p{n}.md" for n in range(4)]


def test_a_dry_run_changes_nothing(team):
    team.write({"plan.md": PLAN})
    before = team.snapshot()
    assert team.report("retract", "plan.md", "--dry-run")["files"] == [
        {"path": "plan.md", "action": "deleted"}
    ]
    assert (team.snapshot(), team.paths("zebrafinch")) == (before, ["plan.md"])


def test_own_lines_go_at_once_and_history_is_named(repo):
    repo.commit({"plan.md": PLAN.replace("\n", "\r\n").encode("utf-16")})
    assert repo.paths("zebrafinch") == ["plan.md"]
    output = repo.run("retract", "plan.md:3").out
    assert "Git history still holds it" in output and "plan.md (1 commit)" in output
    wanted = PLAN.replace(f"{LAUNCH}\n", "").replace("\n", "\r\n").encode("utf-16")
    assert ((repo.path / "plan.md").read_bytes(), holding("zebrafinch", repo)) == (wanted, [])
    repo.git("stash", "-u")  # The text is back, and the committed tombstone is gone.
    assert repo.hits("zebrafinch") == [] and "zebrafinch" not in repo.run("read", "plan.md").out


def test_a_copy_in_another_file_is_hidden_and_its_removal_waits(repo):
    repo.write(
        {"plan.md": PLAN, "log.md": f"- First this. {LAUNCH} Then that.\n- {LAUNCH}\n- Last.\n"}
    )
    assert repo.report("retract", "plan.md")["waiting"] == ["log.md"]
    assert repo.hits("zebrafinch") == [] and repo.read("log.md").count(LAUNCH) == 2
    (item,) = repo.accept_all()
    assert (repo.read("log.md"), holding("zebrafinch", repo)) == (
        "- First this. Then that.\n- Last.\n",
        [],
    )
    assert repo.run("review", "undo", item["id"]).code and repo.waiting() == []


@pytest.mark.parametrize("by", ["note", "id", "line"])
def test_it_leaves_the_knowledge_base_the_block_and_the_inbox(repo, tmp_path, by):
    notes = Folder(tmp_path / "notes").write({"a.md": note(EXPORTS), "b.md": note(QUEUE)})
    repo.write({"AGENTS.md": "# Rules\n\nKeep it short.\n"})
    made = repo.report("distill", "--source", notes.path, "--yes")["proposals"]
    assert "Latin-1" in repo.read("AGENTS.md") and repo.paths("latin")
    line = 1 + next(n for n, text in enumerate(repo.read(BASE).split("\n")) if EXPORTS in text)
    entry = next(each["id"] for each in made if each["text"] == EXPORTS)
    repo.report(
        "retract", {"note": notes.path / "a.md", "id": entry[:6], "line": f"{BASE}:{line}"}[by]
    )
    assert holding("bank rejects", repo) == []
    assert QUEUE in repo.read(BASE) and QUEUE in repo.read("AGENTS.md")
    notes.write({"c.md": note(EXPORTS)})
    assert repo.report("distill", "--source", notes.path, "--all")["proposals"] == []


def test_an_entry_in_other_words_goes_with_its_note(repo, tmp_path):
    notes = Folder(tmp_path / "notes").write({"a.md": note(EXPORTS)})
    (made,) = repo.report("distill", "--source", notes.path)["proposals"]
    reworded = "text=Always send zebrafinch encodings to our banking partner."
    repo.report("review", "edit", made["id"], "--set", reworded, "--set", "key=Encoding")
    repo.accept_all()
    repo.report("retract", f"{notes.path}/a.md:3")
    assert holding("zebrafinch", repo) == []


def test_a_learning_is_retracted_by_its_id(repo):
    commit_fix(repo)
    repo.report("compound", "--commit", "HEAD")
    (item,) = repo.accept_all()
    assert repo.paths("legacy invoice")
    repo.report("retract", item["id"])
    assert (repo.paths("legacy invoice"), repo.waiting()) == ([], [])


def learn(repo, symptom, cause, fix):
    """Return the path of the accepted learning."""
    repo.report("compound", "--note", f"Symptom: {symptom} Cause: {cause} Fix: {fix}")
    (item,) = repo.accept_all()
    return next(name for name in item["files"] if name.startswith("docs/"))


def test_what_every_learning_says_is_not_retracted_with_one(folder):
    first = learn(folder, "Labels printed blank.", "The font lacked digits.", "Bundle another one.")
    folder.report("retract", first)
    later = learn(folder, "Uploads hung.", "The proxy buffered the body.", "Stream it in chunks.")
    assert folder.waiting() == []
    assert folder.read(later).splitlines()[-1] in folder.report("read", later)["text"]


def test_a_link_to_another_learning_does_not_retract_its_title(repo):
    kept = "# Labels print blank on the warehouse printer\n\nThe font lacked digits.\n"
    name = "labels-print-blank-on-the-warehouse-printer"
    linking = f"# Tariff\n\n{LAUNCH}\n\n## Related\n\n- [{name}]({name}.md)\n"
    repo.commit({f"docs/solutions/{name}.md": kept, "docs/solutions/tariff.md": linking})
    repo.report("retract", "docs/solutions/tariff.md")
    assert (repo.waiting(), repo.paths("zebrafinch")) == ([], [])


def test_a_knowledge_base_can_be_started_again_once_retracted(repo):
    repo.write({"notes/a.md": note(EXPORTS)}).distill("--yes")
    repo.report("retract", BASE)
    repo.write({"notes/a.md": note(QUEUE)}).distill("--yes")
    assert QUEUE in repo.read(BASE) and repo.waiting() == []


def test_a_removal_names_a_file_that_is_called_after_its_title(repo):
    name, text = "the-tariff-launches-in-the-spring.md", "# The tariff launches in the spring\n"
    repo.commit({name: text, "copy.md": text})
    repo.report("retract", "copy.md")
    assert f" removal: Remove retracted text from {name}" in repo.run("review", "list").out
    shown = repo.run("review", "show", "--all").out
    assert "holds text that was retracted" in shown and "Verdict" not in shown


@pytest.mark.parametrize("before", [{}, {"AGENTS.md": "# Rules\r\n\r\nBe kind.\r\n"}])
@pytest.mark.parametrize("kind", ["entry", "learning"])
def test_the_only_lesson_leaves_no_pointer(repo, before, kind):
    commit_fix(repo.write(before))
    if kind == "entry":
        repo.write({"notes/a.md": note(EXPORTS)}).distill()
    else:
        repo.report("compound")
    (item,) = repo.accept_all()
    assert "docs/" in repo.read("AGENTS.md")
    repo.report("retract", item["id"])
    assert {n: t for n, t in repo.files().items() if n.startswith(("docs", "AGENTS"))} == before


def test_a_pointer_stays_while_it_leads_to_another_lesson(repo):
    folder = "docs/solutions/runtime-errors"
    index = {f"{folder}/index.md": "- [Old](old.md)\n"}
    commit_fix(repo.write(index | {f"{folder}/old.md": "# Slow lookups\n\nThey took seconds.\n"}))
    repo.report("compound")
    (item,) = repo.accept_all()
    assert repo.read(f"{folder}/index.md").count("\n") == 2
    repo.report("retract", item["id"])
    assert "docs/solutions/" in repo.read("AGENTS.md") and index.items() <= repo.files().items()


def test_a_teammates_tombstone_hides_at_once_and_purges_at_the_next_refresh(team, tmp_path):
    other = Folder(tmp_path / "teammate").write({"plan.md": PLAN})
    other.report("retract", "plan.md")
    team.release({"plan.md": PLAN, "a.md": REFUNDS})
    team.write(other.files())
    assert (
        team.hits("zebrafinch") == []
        and "zebrafinch" not in team.run("read", "handbook/plan.md").out
    )
    team.refresh()
    assert holding("zebrafinch", team) == []


def test_an_agent_can_only_propose_it(team):
    team.write({"keys.md": KEYS}).release({"plan.md": PLAN})
    with Project(team.path) as project:
        proposals.propose(project, "handbook/plan.md", "The launch was called off.")
        proposals.propose(project, "keys.md", "Outdated.")
        with pytest.raises(TrueloreError):
            proposals.propose(
                project, str(Folder(team.path.parent).write({"x.md": PLAN}).path / "x.md"), "No."
            )
    assert team.paths("zebrafinch") == ["handbook/plan.md"]
    team.write({"keys.md": f"{KEYS}More.\n"})
    assert team.run("review", "accept", "--all").code
    assert (holding("zebrafinch", team), team.paths("keys")) == ([], ["keys.md"])


@pytest.mark.parametrize("name", ["nothing.md", "docs", "docs/a.md:9", "abcd", "docs/empty.md"])
def test_what_names_no_text_is_an_error(team, name):
    team.write({"docs/a.md": KEYS, "docs/empty.md": "\n"})
    before = team.snapshot()
    assert (team.run("retract", name).code, team.snapshot()) == (2, before)


LINKED = LAUNCH.replace("zebrafinch tariff", "[zebrafinch](a.md) <b>tari&#102;f</b>[^1]")


@pytest.mark.parametrize(("original", "copy"), [(LAUNCH, LINKED), (LINKED, LAUNCH)])
def test_markup_in_the_original_or_in_a_copy_does_not_matter(team, original, copy):
    page = f"# Log\n\n**First this. {copy}** Then that.\n"
    team.write({"plan.md": f"# Plan\n\n{original}\n", "log.md": page}).release({"b.md": page})
    assert "zebrafinch" in Agent(team).told("when is the launch of the tariff planned?")
    report = team.report("retract", "plan.md:3")
    assert (report["waiting"], report["copies"]) == (["log.md"], ["handbook/b.md"])
    assert "zebrafinch" not in Agent(team).told("when is the launch of the tariff planned?")
    for command in (("search", "launch"), ("ask", "when is the launch?"), ("read", "log.md")):
        assert "zebrafinch" not in team.run(*command).out
    team.accept_all()
    assert team.read("log.md") == "# Log\n\n**First this.** Then that.\n"
    assert holding("zebrafinch", team) == []


def test_a_teammates_tombstone_reaches_conflicts_and_waiting_proposals(team, tmp_path):
    said = "Refunds reach the [customer](a.md) within 77 business days."
    other = Folder(tmp_path / "teammate").write({"a.md": said.replace("(a.md)", "")})
    team.write(
        {"a.md": f"# Refunds\n\n{said}\n", "b.md": f"# Refunds\n\n{said.replace('77', '5')}\n"}
    )
    (conflict,) = team.report("conflicts", "--rules-only", code=1)["conflicts"]
    other.report("retract", "a.md")
    team.write(other.files())
    assert [each["kind"] for each in team.waiting()] == ["removal"]
    for options in ((), ("--json",)):
        shown = team.run("review", "show", conflict["id"], *options).out
        assert "5 business" in shown and "77 business" not in shown
    assert team.report("conflicts", "--rules-only")["conflicts"] == []
