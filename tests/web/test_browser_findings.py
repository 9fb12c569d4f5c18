"""Findings, repairs and sync's log in a real browser: every one has a way out."""

import json

import manuals
import pytest
from browsers import COMMAND_LINE, NARROW, assert_usable, expect, press, settle, visit
from handbooks import LAUNCH, Team
from lessons import EXPORTS
from review_pages import propose, serving
from sync import teams

from truelore.verify.last_check import MIN_CLAIMS

BASELINE = ".truelore/baseline.json"
BOM = "\ufeff"


def click(page, name):
    page.get_by_role("button", name=name).click()
    settle(page)


def confirm(page, name):
    page.get_by_role("dialog").get_by_role("button", name=name).click()
    settle(page)


def listed(page):
    return page.locator(".findings code.strong")


def dismiss(page, text, reason):
    click(page, f"Dismiss: {text}")
    page.keyboard.type(reason)
    press(page, "Enter")


@pytest.fixture
def members(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    team = teams.Team(tmp_path)
    return team.join("first"), team.join("second")


def test_a_fix_is_previewed_keeps_other_bytes_and_is_what_undo_takes_back(page, shop, ui):
    saved = BOM + shop.read("AGENTS.md").replace("\n", "\r\n")
    shop.write({"AGENTS.md": saved})
    (lesson,) = propose(shop, EXPORTS)
    visit(page, ui, "inbox")
    press(page, "r", "g", "f")
    before = shop.files()
    click(page, "Fix: scripts/seed.py")
    expect(page.locator("dialog ins")).to_contain_text("`tools/seed.py`")
    assert shop.files() == before
    assert_usable(page)
    confirm(page, "Fix")
    expect(listed(page)).to_have_text(["make smoke"])
    assert shop.files() == before | {"AGENTS.md": saved.replace("scripts/", "tools/")}
    press(page, "u")
    expect(listed(page)).to_have_text(["scripts/seed.py", "make smoke"])
    assert shop.files() == before
    decided = shop.report("review", "list", "--all")["items"]
    assert [(item["id"], item["state"]) for item in decided] == [(lesson, "rejected")]


def test_all_fixes_are_one_decision(page, shop, ui):
    shop.commit({"docs/seed.md": "See [the shop](../shop/refunds.py).\n"})
    shop.rename(shop.path / "shop/refunds.py", shop.path / "shop/returns.py")
    before = shop.files()
    visit(page, ui, "findings")
    click(page, "Fix 3 references")
    expect(page.locator("dialog .diff")).to_have_count(3)
    confirm(page, "Fix")
    assert shop.broken() == ["make smoke"]
    press(page, "u")
    assert shop.files() == before


def test_a_chores_fixes_are_made_at_once_and_no_others(page, shop, ui):
    shop.commit({"docs/seed.md": "See [the shop](../shop/refunds.py).\n"})
    shop.rename(shop.path / "shop/refunds.py", shop.path / "shop/returns.py")
    visit(page, ui, "health")
    page.locator(".chores li", has_text="refunds.py").get_by_role("link", name="Repair it").click()
    click(page, "Fix 2 references")
    confirm(page, "Fix")
    expect(page.locator("main")).to_contain_text("That chore is done")
    expect(page.locator("#heard")).to_have_text("That chore is done.")
    assert shop.broken() == ["scripts/seed.py", "make smoke"]


def test_a_document_leads_to_the_ways_out_of_its_findings(page, shop, ui):
    shop.write({"docs/a.md": "[One](gone.md)\n"})
    visit(page, ui, "document?path=docs/a.md")
    page.get_by_role("link", name="Repair what is broken").click()
    expect(listed(page)).to_have_text(["gone.md"])
    expect(page.get_by_role("button", name="Edit: gone.md")).to_be_visible()


def test_a_finding_quotes_its_line(page, shop, ui):
    long = f"{'Far. ' * 100}See <b>[it](gone.md)</b> now.{' Far.' * 100}\n"
    shop.write({"docs/a.md": long})
    visit(page, ui, "findings")
    quote = page.locator(".findings .reason").last
    expect(quote.locator("mark")).to_have_text("gone.md")
    expect(quote).to_contain_text("Far. See <b>[it](gone.md)</b> now. Far.")
    assert len(quote.inner_text()) < 300


def test_a_recheck_of_a_large_project_finds_what_check_does(page, shop, ui):
    links = "".join(f"[Rules](../AGENTS.md), {n}.\n\n" for n in range(MIN_CLAIMS))
    shop.commit({"docs/a.md": f"{links}[It](b.md#later)\n", "docs/b.md": "# Now\n"})
    everything = ["scripts/seed.py", "make smoke", "b.md#later"]
    visit(page, ui, "findings")
    click(page, "Fix: scripts/seed.py")
    confirm(page, "Fix")
    expect(listed(page)).to_have_text(everything[1:])
    press(page, "u")
    expect(page.get_by_role("status")).to_have_text("Undone: fixed 1 reference in AGENTS.md.")
    expect(listed(page)).to_have_text(everything)
    for heading, expected in (("# Later\n", everything[:2]), ("# Now\n", everything)):
        shop.write({"docs/b.md": heading})
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(listed(page)).to_have_text(expected)
    assert shop.broken() == everything


def test_a_guess_is_shown_as_one_and_can_be_used(page, shop, ui):
    text = "See [the data](../AGENTS.md#sample-date).\n"
    shop.write({"docs/a.md": text})
    visit(page, ui, "findings")
    click(page, "Use suggestion: ../AGENTS.md#sample-date")
    expect(page.get_by_role("dialog")).to_contain_text("is a guess")
    confirm(page, "Fix")
    assert shop.read("docs/a.md") == text.replace("-date", "-data")
    press(page, "u")
    assert shop.read("docs/a.md") == text


def test_a_line_is_edited_in_place(page, shop, ui):
    saved = BOM + shop.read("AGENTS.md").replace("\n", "\r\n").replace("\r\n", "\n", 1)
    shop.write({"AGENTS.md": saved})
    page.set_viewport_size(NARROW)
    visit(page, ui, "findings")
    click(page, "Edit: make smoke")
    box, line = page.get_by_role("textbox", name="Text"), saved.splitlines()[8]
    box.fill("Not wanted.")
    confirm(page, "Cancel")
    expect(page.get_by_role("button", name="Edit: make smoke")).to_be_focused()
    click(page, "Edit: make smoke")
    expect(box).to_have_value(line)
    expect(page.get_by_role("button", name="Save")).to_be_in_viewport(ratio=1)
    assert_usable(page)
    box.fill("Run `make test`, as a rule.")
    press(page, "Control+Enter")
    expect(listed(page)).to_have_text(["scripts/seed.py"])
    assert shop.read("AGENTS.md") == saved.replace(line, "Run `make test`, as a rule.")
    press(page, "u")
    assert shop.read("AGENTS.md") == saved


@pytest.mark.parametrize(
    ("way", "verb"), [("Fix", "Fix"), ("Edit", "Save"), ("Dismiss", "Dismiss")]
)
def test_a_line_that_changed_since_it_was_shown_is_not_written(page, shop, ui, way, verb):
    visit(page, ui, "findings")
    click(page, f"{way}: scripts/seed.py")
    page.keyboard.type("Mine.")
    shop.write({"AGENTS.md": shop.read("AGENTS.md").replace("seed.py`.", "seed.py` twice.")})
    before = shop.files()
    confirm(page, verb)
    expect(page.get_by_role("dialog")).to_contain_text("has changed since it was shown")
    assert shop.files() == before


def test_a_line_with_a_secret_is_left_to_the_editor(page, shop, ui):
    shop.write({"docs/a.md": f"Use {teams.TOKEN} as in [this](gone.md).\n"})
    visit(page, ui, "findings")
    click(page, "Edit: gone.md")
    expect(page.get_by_role("status")).to_contain_text("change it in your editor")
    assert teams.TOKEN not in page.content()


def test_a_false_alarm_is_dismissed_for_the_team_and_taken_back(page, shop, ui, tmp_path):
    visit(page, ui, "findings")
    dismiss(page, "make smoke", "It is a task of the deploy repository.")
    expect(listed(page)).to_have_text(["scripts/seed.py"])
    assert shop.git("status", "--porcelain", "-uall") == f"?? {BASELINE}"
    press(page, "u")
    assert shop.git("status", "--porcelain", "-uall") == ""
    dismiss(page, "make smoke", "It is a task of the deploy repository.")
    shop.commit()
    assert shop.clone(tmp_path / "teammate").broken() == ["scripts/seed.py"]
    page.get_by_role("link", name="Dismissed").click()
    expect(page.locator(".findings li")).to_contain_text("a task of the deploy repository")
    assert_usable(page)
    click(page, "Take back: make smoke")
    expect(page.locator("main")).to_contain_text("Nothing is dismissed")
    assert shop.broken() == ["scripts/seed.py", "make smoke"]
    press(page, "u")
    expect(listed(page)).to_have_text(["make smoke"])


def test_a_dismissed_text_is_listed_again_when_it_really_breaks(page, shop, ui):
    shop.commit({"docs/a.md": "See [the report](report.md).\n"})
    visit(page, ui, "findings")
    dismiss(page, "report.md", "Made by the build.")
    expect(listed(page)).to_have_count(2)
    shop.commit({"docs/report.md": "# Report\n"})
    shop.git("rm", "-q", "docs/report.md")
    shop.commit({}, "Drop the report")
    page.reload()
    expect(page.locator(".findings li", has_text="report.md")).to_contain_text("Drop the report")
    dismiss(page, "report.md", "Made by the build again.")
    expect(listed(page)).to_have_count(2)


def test_an_earlier_dismissal_is_undone_alone(page, shop, ui):
    shop.write({"docs/a.md": "[One](gone.md)\n\n[Two](gone.md)\n"})
    visit(page, ui, "findings")
    dismiss(page, "make smoke", "Elsewhere.")
    (first,) = shop.report("review", "list", "--all")["items"]
    dismiss(page, "gone.md on line 3", "Made by the build.")
    assert shop.broken() == ["scripts/seed.py"]
    dismiss(page, "scripts/seed.py", "An example.")
    shop.report("review", "undo", first["id"])
    assert shop.broken() == ["make smoke"] and shop.waiting() == []
    press(page, "u")
    assert shop.broken() == ["scripts/seed.py", "make smoke"]
    press(page, "u")
    assert shop.git("status", "--porcelain") == "?? docs/a.md"


def test_a_recheck_is_shown_and_leaves_the_reader_in_place(page, shop, ui):
    visit(page, ui, "findings")
    sign, held = page.get_by_text("Rechecking"), []
    expect(sign).to_be_hidden()
    page.route("**/view/checked*", lambda route: held.append(route))
    shop.write({"A.md": "[One](gone.md)\n"})
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(sign).to_be_visible()
    page.keyboard.type("jj")
    held[0].continue_()
    expect(listed(page)).to_have_text(["gone.md", "scripts/seed.py", "make smoke"])
    expect(sign).to_be_hidden()
    expect(page.get_by_role("link", name="line 9")).to_be_focused()


def test_back_returns_to_the_same_place_in_over_100_findings(page, shop, ui):
    shop.write({"docs/a.md": "".join(f"[It](gone-{n}.md)\n\n" for n in range(148))})
    visit(page, ui, "findings")
    expect(listed(page)).to_have_count(100)
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("101 to 150 of 150")
    link = page.get_by_role("link", name="line 261", exact=True)
    link.focus()
    place = link.bounding_box()
    assert page.evaluate("scrollY") > 1000
    press(page, "Enter")
    expect(page.locator("h1")).to_have_text("a.md")
    page.go_back()
    settle(page)
    expect(link).to_be_focused()
    assert link.bounding_box() == place
    dismiss(page, "gone-130.md", "Made by the build.")
    expect(page.locator(".pager")).to_contain_text("101 to 149 of 149")
    following = page.get_by_role("link", name="line 263", exact=True)
    expect(following).to_be_focused()
    expect(following).to_be_in_viewport()


def test_a_passage_at_risk_is_edited_and_a_repair_accepted(page, repo, tmp_path):
    repo.commit(manuals.PROJECT)
    repo.write(manuals.NO_REFRESH)
    text, repair = repo.read("docs/client.md"), manuals.REPAIR
    task = json.loads(repo.run("audit", "--since", "HEAD", "--tasks", "-").out)
    answer = {"id": task["id"], "answer": manuals.answer(task["prompt"], repair, about="refreshes")}
    (answers := tmp_path / "answers.jsonl").write_text(json.dumps(answer))
    repo.report("audit", "--since", "HEAD", "--answers", answers)
    with serving(repo) as ui:
        visit(page, ui, "findings?show=risk")
        first = page.locator(".findings li").first
        expect(first).to_contain_text("The client refreshes")
        assert_usable(page)
        first.get_by_role("button", name="Edit").click()
        box = page.get_by_role("textbox", name="Text")
        box.fill(box.input_value().replace("refreshes", "never refreshes"))
        confirm(page, "Save")
        assert repo.read("docs/client.md") == text.replace("refreshes", "never refreshes")
        expect(page.locator(".findings")).to_contain_text("already edited")
        press(page, "u", "g", "f")
        page.get_by_role("link", name="See 1 repair").click()
        expect(page.locator("ins")).to_contain_text(repair["replacement"])
        expect(page.locator(".repairs")).to_contain_text(repair["evidence"])
        assert_usable(page)
        click(page, "Accept: docs/client.md:5")
        expect(page.locator("main")).to_contain_text("No repair waits")
    assert repo.read("docs/client.md") == text.replace(repair["quote"], repair["replacement"])


def test_an_access_class_hides_findings_and_dismissals(page, tmp_path):
    team = Team(tmp_path)
    closed = f"# Plans\n\n{LAUNCH} See [it](zebrafinch.md) and [this](zebrafinch-2.md).\n"
    team.write({"board/plans.md": closed, "open.md": "See [it](gone.md).\n"})
    team.report("source", "add", "board", "--access", "board")
    with serving(team, "--access", "board") as ui:
        visit(page, ui, "findings")
        dismiss(page, "zebrafinch-2.md", "Not written yet.")
        expect(listed(page)).to_have_text(["zebrafinch.md", "gone.md"])
        asks = page.get_by_role("button", name="Edit: zebrafinch.md").get_attribute("data-asks")
    with serving(team) as ui:
        visit(page, ui, "findings")
        expect(listed(page)).to_have_text(["gone.md"])
        expect(page.locator("main")).to_contain_text("Left out: 1 broken reference")
        assert not COMMAND_LINE.search(page.locator("main").inner_text())
        dismiss(page, "gone.md", "Made by the build.")
        for address in ("findings?show=dismissed", "inbox?show=decided"):
            visit(page, ui, address)
            assert "gone.md" in page.content() and "zebrafinch" not in page.content()
        assert ui.request(f"/view/{asks}").status == 422
        assert ui.get("lines", path="board/plans.md", line=3, end=3).status == 422


def test_a_sync_conflict_is_settled_from_the_sync_view(page, members):
    first, second = members
    first.edit(teams.GUIDE, "Top line", "First's top").sync()
    second.edit(teams.GUIDE, "Top line", "Second's top").sync()
    with serving(second) as ui:
        visit(page, ui, "sync")
        expect(page.locator("main")).to_contain_text("both versions are kept")
        assert not COMMAND_LINE.search(page.locator("main").inner_text())
        page.get_by_role("link", name="Settle it").click()
        settle(page)
        press(page, "3", "a")
        second.sync()
        press(page, "g", "s")
        expect(page.locator("main")).not_to_contain_text("Held back")
    assert second.read(teams.GUIDE) == first.read(teams.GUIDE)


def test_what_sync_replaced_is_restored_and_that_can_be_undone(page, members):
    first, second = members
    first.edit(teams.GUIDE, "Top line", "First's top").sync()
    second.sync()
    brought = second.read(teams.GUIDE)
    with serving(second) as ui:
        visit(page, ui, "sync")
        click(page, f"Restore: {teams.GUIDE}")
        expect(page.locator("dialog ins")).to_contain_text("Top line.")
        assert not COMMAND_LINE.search(page.locator("main").inner_text())
        assert_usable(page)
        confirm(page, "Restore")
        assert second.read(teams.GUIDE) == teams.GUIDE_TEXT
        press(page, "u")
    teams.settle(second, first)
    assert first.read(teams.GUIDE) == second.read(teams.GUIDE) == brought


def test_a_shallow_clone_without_sync_names_no_command(page, shop, tmp_path):
    with serving(shop.clone(tmp_path / "shallow", "--depth", "1")) as ui:
        for address, said in (("findings", "shallow clone"), ("sync", "it is not set up.")):
            visit(page, ui, address)
            expect(page.locator("main")).to_contain_text(said)
            assert not COMMAND_LINE.search(page.locator("main").inner_text())
