"""`distill` proposes no more than the knowledge base can hold, and loses nothing."""

import json

import pytest
from lessons import ARCHIVE, BASE, RULES, note

NEWCOMER = "Gift cards must never be refunded in cash."


def room_for(repo, count):
    output = {"knowledge_base": BASE, "claude_md": "AGENTS.md", "max_items_per_category": count}
    repo.write({"c.json": json.dumps({"output": output, "categories": ["business-rules"]})})
    return "--config", "c.json"


def texts(report):
    return [proposal["text"] for proposal in report["proposals"]]


@pytest.fixture
def ranked(repo):
    """The rules, each in a note of its own, the strongest first."""
    repo.write({f"notes/{number}.md": note(rule) for number, rule in enumerate(RULES)})
    found = texts(repo.distill("--dry-run", *room_for(repo, 8)))
    assert sorted(found) == sorted(RULES)
    return found


def test_the_best_come_first_and_the_rest_are_counted(repo, ranked):
    report = repo.distill("--dry-run", *room_for(repo, 2))
    assert (texts(report), report["held_back"]) == (ranked[:2], 2)
    assert (
        "2 more found no room" in repo.run("distill", "--source", "notes", *room_for(repo, 2)).out
    )


def test_what_waits_takes_up_room_and_nothing_is_read_twice(repo, ranked):
    repo.distill(*room_for(repo, 2))
    report = repo.distill(*room_for(repo, 2))
    assert (texts(report), report["scanned"], report["held_back"]) == ([], 0, 2)
    repo.accept_all()
    assert texts(repo.distill("--all", *room_for(repo, 2))) == []
    assert ARCHIVE not in repo.files()


def test_a_later_run_offers_what_was_held_back(repo, ranked):
    first = repo.distill(*room_for(repo, 2))["proposals"][0]
    assert repo.run("review", "reject", first["id"]).code == 0
    report = repo.distill(*room_for(repo, 2))
    assert (texts(report), report["scanned"], report["held_back"]) == ([ranked[2]], 1, 1)
    report = repo.distill(*room_for(repo, 8))
    assert (texts(report), report["held_back"]) == ([ranked[3]], 0)


def test_a_full_knowledge_base_is_offered_one_exchange_at_a_time(repo, ranked):
    repo.distill("--yes", *room_for(repo, 4))
    other = "Resellers must be paid within 45 days."
    report = repo.write({"notes/new.md": note(NEWCOMER, other)}).distill(*room_for(repo, 4))
    (proposal,) = report["proposals"]
    assert report["held_back"] == 1
    assert "would move to the archive" in proposal["remarks"][-1]
    repo.accept_all()
    assert proposal["text"] in repo.read(BASE)
    assert ranked[-1] in repo.read(ARCHIVE)


def test_a_stronger_line_that_waited_gets_its_turn(repo, ranked):
    strongest = f"notes/{RULES.index(ranked[0])}.md"
    repo.write({strongest: None}).distill(*room_for(repo, 3))
    assert texts(repo.write({strongest: note(ranked[0])}).distill(*room_for(repo, 3))) == []
    repo.accept_all()
    assert texts(repo.distill(*room_for(repo, 3))) == [ranked[0]]


def test_a_proposal_whose_note_is_gone_frees_its_place(repo, ranked):
    repo.distill(*room_for(repo, 1))
    repo.write({f"notes/{RULES.index(ranked[0])}.md": None})
    assert texts(repo.distill(*room_for(repo, 1))) == [ranked[1]]


def test_what_an_agent_hands_in_is_never_held_back(repo, ranked):
    source = [{"file": f"notes/{number}.md"} for number in range(len(RULES))]
    facts = [
        {"text": rule, "category": "business-rules", "source": place}
        for rule, place in zip(RULES, source, strict=True)
    ]
    repo.write({"p.json": json.dumps({"proposals": facts})})
    assert len(repo.distill("--proposal", "p.json", *room_for(repo, 1))["proposals"]) == 4
