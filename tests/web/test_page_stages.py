"""Releases, access classes and sync on the page."""

import pytest
from handbooks import KEYS, LAUNCH, REFUNDS, Team, failed, pages
from review_pages import FIVE_DAYS, TEN_DAYS, serving, texts
from sync import teams


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def test_gates_receipts_and_the_way_back(team):
    team.release(pages(20) | {"refunds.md": REFUNDS})
    promoted = team.refresh({"refunds.md": REFUNDS.replace("5", "7")})
    refused = team.refresh({f"p{n}.md": "" for n in range(10)}, "refused")
    with serving(team) as site:
        listed = site.view("releases")
        assert texts(listed, ".badge.bad") == ["refused", *(f"{n} failed" for n in failed(refused))]
        receipt = site.view("receipt", run=2)
        assert texts(receipt, ".entries .badge") == ["passed"] * 5 + ["changed"]
        assert promoted["documents"][0]["checksum"][:16] in receipt.text
        assert "Quarantined" in texts(site.view("receipt", run=3), "h2")
        assert site.get("receipt", run=9).status == 422

        document = site.view("document", path="handbook/refunds.md")
        assert "7 days" in document.text and texts(document, "dd")[:2] == ["handbook", "2"]
        given = {each["name"]: each["value"] for each in listed.select("input")}
        assert "Release 1 is live" in site.do("switch", **given).text
        assert "5 days" in site.view("hits", q="refunds").text
        assert "changed since" in site.do("switch", **given).text
        assert team.report("releases")["release"] == 1


def test_an_escalation_is_decided_like_any_proposal(team):
    team.release(pages(10))
    team.report("source", "add", team.source.path, "--access", "staff")
    (escalation,) = team.refresh({}, "held")["escalations"]
    with serving(team) as site:
        assert escalation["title"] in texts(site.view("receipt", run=2), "a")
        assert site.do("accept", **site.shown(escalation["id"])).status == 200
    assert team.waiting() == []


def test_an_access_class_is_shown_only_if_it_is_given(team):
    closed = f"# Plans\n\n{LAUNCH} See [it](zebrafinch.md).\n"
    team.write(
        {"board/zebrafinch-plans.md": closed, "board/refunds.md": f"# Refunds\n\n{TEN_DAYS}\n"}
    )
    team.write({"refunds.md": f"# Refunds\n\n{FIVE_DAYS}\n"})
    conflict = team.report("conflicts", "--rules-only", code=1)["conflicts"][0]["id"]
    team.report("source", "add", "board", "--access", "board")
    team.release({"keys.md": KEYS})
    asked = [
        ("hits", {"q": "launch tariff"}, "zebrafinch"),
        ("document", {"path": "board/zebrafinch-plans.md"}, "ninth of March"),
        ("checked", {}, "zebrafinch"),
        ("receipt", {"run": 1}, "zebrafinch"),
        ("inbox", {}, conflict),
        ("proposal", {"id": conflict}, "10 business days"),
    ]
    for options in ((), ("--access", "board")):
        with serving(team, *options) as site:
            seen = [word in site.get(name, **given).text for name, given, word in asked]
            assert seen == [bool(options)] * len(asked)
        assert ("zebrafinch" in team.run("report", "--html", *options).out) == bool(options)


def test_a_clash_is_shown_under_sync_and_settled_in_the_inbox(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    team = teams.Team(tmp_path)
    first, second = team.join("first"), team.join("second")
    first.edit(teams.GUIDE, "Top line", "First's top").sync()
    second.edit(teams.GUIDE, "Top line", "Second's top").sync()
    (clash,) = (item["id"] for item in second.waiting())
    with serving(second) as site:
        assert texts(site.view("sync"), ".badge, .place, a") == [
            "on",
            "clash",
            teams.GUIDE,
            "Settle it",
        ]
        theirs = site.view("proposal", id=clash).select(".choices button")[2]
        site.do("edit", **site.shown(clash), **{theirs["name"]: theirs["value"]})
        assert texts(site.view("proposal", id=clash), "ins") == ["Added: First's top."]
        assert site.do("accept", **site.shown(clash)).status == 200
        second.sync()
        assert texts(site.view("sync"), ".badge") == ["on"]
    assert second.read(teams.GUIDE) == first.read(teams.GUIDE)
