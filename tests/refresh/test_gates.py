"""Each gate failing, and each escalation."""

import json
import random
import shutil

import pytest
from folders import Folder
from handbooks import KEYS, LAUNCH, REFUNDS, failed, holding, page, pages

from truelore.project import tombstones
from truelore.project.project import Project
from truelore.refresh import convert
from truelore.refresh.gates import retrieval
from truelore.text import sentence_hashes

TOKEN = "ghp_" + "Zq81mK" * 6
OTHER_WORDS = "Herons wade through shallow marshes at dawn, hunting frogs among reeds number {}.\n"


@pytest.fixture
def meanwhile(monkeypatch):
    """Have something happen once the candidate is built, before most gates look at it."""

    def arrange(action):
        evaluate = retrieval.evaluate

        def evaluate_then_act(*arguments):
            report = evaluate(*arguments)
            action()
            return report

        monkeypatch.setattr(retrieval, "evaluate", evaluate_then_act)

    return arrange


def reasons(team):
    return [item["action"] for item in team.waiting()]


def test_provenance_fails_if_the_source_is_withdrawn_during_the_run(team, meanwhile):
    team.release({"a.md": REFUNDS})
    meanwhile(lambda: team.report("source", "remove", "handbook"))
    assert failed(team.refresh({"b.md": KEYS}, "refused")) == ["provenance"]
    assert team.hits("keys") == []


def test_freshness_fails_while_a_required_source_is_past_its_age(team, tmp_path, later):
    wiki = Folder(tmp_path / "wiki").write({"w.md": "The wiki has a page about herons.\n"})
    team.report("source", "add", wiki.path, "--max-age", "2d")
    team.release({"a.md": REFUNDS})
    shutil.rmtree(wiki.path)
    later(3)
    assert failed(team.refresh({"b.md": KEYS}, "refused")) == ["freshness"]
    team.report("source", "add", "wiki", "--no-required")
    team.refresh()
    assert sorted(team.paths("herons keys")) == ["handbook/b.md", "wiki/w.md"]


def test_freshness_fails_on_a_tombstone_that_cannot_be_read(team):
    team.release({"a.md": REFUNDS})
    team.write({".truelore/tombstones/0123.json": "<<<<<<<"})
    assert failed(team.refresh({"b.md": KEYS}, "refused")) == ["freshness"]


def test_leakage_fails_on_what_screening_let_through(team, monkeypatch):
    team.release({"a.md": REFUNDS})
    monkeypatch.setattr(
        convert, "prepare", lambda t, f=convert.prepare: f(t._replace(is_allowed=True))
    )
    receipt = team.refresh({"b.md": f"Deploy with the token {TOKEN} from the vault.\n"}, "refused")
    assert failed(receipt) == ["leakage"] and TOKEN not in json.dumps(receipt)


def test_leakage_fails_on_text_retracted_during_the_run_which_is_then_purged(team, meanwhile):
    team.release({"a.md": REFUNDS})
    meanwhile(lambda: tombstones.add(Project(team.path), sentence_hashes.of_text(LAUNCH)))
    assert failed(team.refresh({"b.md": LAUNCH}, "refused")) == ["freshness", "leakage"]
    assert holding("zebrafinch", team) == []


def test_promotion_fails_if_someone_rolls_back_during_the_run(team, meanwhile):
    team.release(pages(2))
    team.refresh(pages(2, 1))
    meanwhile(lambda: team.report("rollback"))
    receipt = team.refresh(pages(2, 2), "refused")
    assert (failed(receipt), receipt["release"]) == (["promotion"], 1)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda n: "", "coverage"),
        (lambda n: random.Random(n).randbytes(400), "coverage"),
        (OTHER_WORDS.format, "quality"),
    ],
    ids=["emptied", "noise", "other prose"],
)
def test_retrieval_fails_when_a_fifth_is_damaged_until_a_person_accepts(team, damage, reason):
    team.release(pages(30))
    receipt = team.refresh({f"p{n}.md": damage(n) for n in range(6)} | {"a.md": REFUNDS}, "refused")
    assert (failed(receipt), reasons(team), team.hits("refunds")) == (["retrieval"], [reason], [])
    team.refresh({}, "refused")
    team.accept_all()
    team.refresh()
    assert (team.paths("refunds"), team.waiting()) == (["handbook/a.md"], [])


def test_an_escalation_leaves_the_inbox_when_its_cause_is_fixed(team):
    team.release(pages(10))
    team.refresh({"p0.md": "", "p1.md": ""}, "refused")
    team.refresh(pages(10, 1))
    assert team.waiting() == []


def test_ordinary_updates_pass(team):
    team.release(pages(30))
    team.refresh(pages(30, 1))
    team.refresh({"p0.md": OTHER_WORDS, "p1.md": None, "p2.md": page(2) + KEYS, "new.md": REFUNDS})
    team.refresh({"p3.md": None, "moved/p3.md": page(3, 1)})


def test_a_listing_that_shrinks_by_half_waits_for_a_person(team):
    team.release(pages(30))
    team.refresh({f"p{n}.md": None for n in range(20)}, "refused")
    assert reasons(team) == ["quality"]


def test_the_question_set_is_held_to_the_live_baseline(team):
    asked = {"question": "How soon do refunds reach the card?", "path": "a.md", "answer": "5 days"}
    team.write({".truelore/questions.json": json.dumps({"version": 1, "questions": [asked]})})
    first = team.release(pages(10) | {"a.md": REFUNDS})
    assert "1 found and 1 answered" in first["gates"][2]["detail"]
    team.refresh(pages(10, 1))
    assert failed(team.refresh({"a.md": REFUNDS.replace("5", "7")}, "refused")) == ["retrieval"]
    assert reasons(team) == ["quality"]


def test_without_a_question_set_it_says_that_the_probes_are_derived(team):
    assert "derived from the corpus" in team.release({"a.md": REFUNDS})["gates"][2]["detail"]


def test_a_secret_is_quarantined_and_holds_the_release_until_decided(team):
    team.release({"a.md": REFUNDS})
    receipt = team.refresh({"b.md": KEYS, "c.md": f"# Deploys\n\nUse {TOKEN} to deploy.\n"}, "held")
    assert [(e["path"], e["kind"], e["reason"][:6]) for e in receipt["quarantined"]] == [
        ("handbook/c.md", "secret", "line 3")
    ]
    assert (reasons(team), team.hits("keys"), holding(TOKEN.lower(), team)) == (
        ["sensitive"],
        [],
        [],
    )
    (item,) = team.waiting()
    team.report("review", "reject", item["id"])
    assert team.refresh({}, "held")["escalations"][0]["state"] == "rejected"
    team.report("review", "undo", item["id"])
    team.accept_all()
    team.refresh()
    assert team.paths("keys deploy") == ["handbook/b.md"]
    team.approve({}, "--allow", "c.md").refresh()
    assert team.paths("deploy") == ["handbook/c.md"]


def test_the_first_release_goes_out_without_what_is_quarantined(team):
    team.release({"a.md": REFUNDS, "c.md": f"Use {TOKEN} to deploy.\n"})
    assert (reasons(team), team.paths("refunds deploy")) == (["sensitive"], ["handbook/a.md"])
    team.refresh({"b.md": KEYS})
    assert reasons(team) == ["sensitive"]


def test_a_new_access_class_waits_and_then_holds_in_every_release(team):
    team.release({"a.md": REFUNDS})
    team.refresh({"b.md": KEYS})
    team.approve({}, "--access", "finance").refresh({}, "held")
    assert (reasons(team), team.paths("refunds")) == (["access"], ["handbook/a.md"])
    assert failed(team.refresh({"c.md": page(1)}, "refused")) == ["leakage"]
    team.accept_all()
    team.refresh()
    team.report("rollback", 1)
    assert (team.paths("refunds"), team.paths("refunds", "--access", "finance")) == (
        [],
        ["handbook/a.md"],
    )


def test_authoritative_sources_that_disagree_wait_for_a_person(team, tmp_path):
    terms = Folder(tmp_path / "terms").write({"t.md": "# Terms\n\nSupport answers on weekdays.\n"})
    team.report("source", "add", terms.path, "--authority", "authoritative")
    team.release({"a.md": REFUNDS}, "--authority", "authoritative")
    terms.write({"r.md": REFUNDS.replace("5", "14")})
    team.refresh({}, "held")
    (item,) = team.waiting()
    assert "handbook/a.md:3 and terms/r.md:3" in team.run("review", "show", item["id"]).out
    assert "14 days" not in team.said("refunds")
    team.accept_all()
    team.refresh()
    answer = team.report("ask", "How soon do refunds reach the customer's card?")["answer"]
    assert "5 days" in answer and "14 days" in answer
