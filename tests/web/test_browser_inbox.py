"""Deciding, undoing and the page's messages, in a real browser. `bin/test-browser` runs these."""

import os
import re

import pytest
from browsers import COMMAND_LINE, NARROW, WIDE, assert_usable, expect, press, settle, states, visit
from handbooks import KEYS, LAUNCH, REFUNDS, Team, pages
from lessons import BASE, DONE, EXPORTS, QUEUE, commit_fix
from review_pages import FIVE_DAYS, fill_inbox, plant_conflict, propose, serving

from truelore.project.project import Project
from truelore.review.inbox import Inbox, InboxItem
from truelore.services.retract import proposals
from truelore.web.ui import routes

# Presses a key at the first moment at which the next proposal could be decided.
PRESS_ON_ARRIVAL = """(key) => {
  const main = document.querySelector("main");
  const id = () => main.querySelector("[data-id]")?.dataset.id, first = id();
  const observer = new MutationObserver(() => {
    if (!id() || id() === first || main.matches(".acting, :has([aria-busy])")) return;
    observer.disconnect();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  });
  observer.observe(main, { childList: true, attributes: true, subtree: true });
}"""


def undo_button(page):
    return page.locator("#undo")


def propose_retraction(project, target):
    with Project(project.path) as opened:
        return proposals.propose(opened, target, "It is not public yet.").id


def is_uncovered(locator):
    return locator.evaluate("""(element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      const isOurs = (at) => element.contains(document.elementFromPoint(x + width / 2, at));
      return [y + 2, y + height - 2].every(isOurs);
    }""")


def test_undo_goes_back_through_everything_and_says_what_is_next(page, shop, ui):
    (entry,), conflict = propose(shop, EXPORTS), plant_conflict(shop)
    before = shop.files(), shop.report("review", "show", entry), shop.report("review", "list")
    visit(page, ui, f"inbox?id={entry}")
    press(page, "e")
    page.get_by_role("textbox", name="Text").fill("Jars are kept.")
    press(page, "Control+Enter", "a")
    visit(page, ui, f"inbox?id={conflict}")
    press(page, "1", "1", "r")  # The second changes nothing.
    visit(page, ui, "findings")
    page.get_by_role("button", name="Fix: scripts/seed.py").click()
    page.get_by_role("dialog").get_by_role("button", name="Fix").click()
    settle(page)
    for what in ("AGENTS.md", "rejecting “", "your choice in “", "accepting “Jars", "editing “Exp"):
        expect(undo_button(page)).to_contain_text(what)
        assert ("Jars" in shop.files().get(BASE, "")) == (what != "editing “Exp")
        press(page, "u")
    expect(undo_button(page)).to_be_hidden()
    after = shop.files(), shop.report("review", "show", entry), shop.report("review", "list")
    assert after == before


def test_an_edit_of_a_learning_is_undone_in_its_file(page, shop, ui):
    commit_fix(shop)
    shop.report("compound")
    before = shop.files()
    visit(page, ui, "inbox")
    press(page, "e")
    page.get_by_role("textbox", name="Title").fill("Invoices may lack a currency")
    press(page, "Control+Enter", "r", "u")
    assert shop.files() != before
    press(page, "u")
    assert shop.files() == before


def test_decisions_undone_out_of_order_leave_nothing(page, shop, ui):
    first, _ = propose(shop, EXPORTS, DONE)
    before = shop.files()
    visit(page, ui, f"inbox?id={first}")
    press(page, "a", "a")
    visit(page, ui, f"inbox?show=decided&id={first}")
    press(page, "Shift+U")
    assert EXPORTS not in shop.read(BASE)
    press(page, "u")
    assert shop.files() == before
    expect(undo_button(page)).to_be_hidden()


def test_a_retraction_is_accepted_and_undo_does_not_reach_past_it(page, shop, ui):
    kept, lesson = propose(shop, QUEUE, EXPORTS)
    instructions = shop.read("AGENTS.md")
    shop.report("review", "accept", lesson)
    line = 1 + next(n for n, text in enumerate(shop.read(BASE).split("\n")) if EXPORTS in text)
    retraction = propose_retraction(shop, f"{BASE}:{line}")
    visit(page, ui, f"inbox?id={kept}")
    press(page, "r")
    visit(page, ui, f"inbox?id={retraction}")
    press(page, "a")
    expect(page.get_by_role("dialog")).to_contain_text("This cannot be undone.")
    assert EXPORTS in shop.read(BASE)
    press(page, "Enter")
    assert BASE not in shop.files() and shop.read("AGENTS.md") == instructions
    expect(undo_button(page)).to_be_hidden()
    for address in ("inbox", f"inbox?show=decided&id={kept}"):
        visit(page, ui, address)
        press(page, "u")
        expect(page.get_by_role("status")).to_contain_text("You cannot undo accepting “Retract")
        assert states(shop)[QUEUE] == "rejected"
    assert "Latin-1" not in page.locator("main").inner_text()


def test_on_a_phone_a_message_covers_nothing_and_closes(page, shop, ui):
    propose(shop, EXPORTS, DONE)
    page.set_viewport_size(NARROW)
    visit(page, ui, "inbox")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("status")).to_contain_text("Accepted")
    settle(page)
    page.evaluate("scrollTo(0, 0)")
    others = page.get_by_role("button", name=re.compile("^(Undo|Close|Accept)")).all()
    assert len(others) == 3
    assert all(map(is_uncovered, [*page.locator(".tabs a").all(), *others]))
    assert_usable(page)
    page.get_by_role("button", name="Close the message").click()
    expect(undo_button(page)).to_be_hidden()
    expect(page.get_by_role("status")).to_be_empty()
    press(page, "u")  # The page no longer says what this would take back, so first it does.
    expect(undo_button(page)).to_contain_text("Undo accepting")
    assert "accepted" in states(shop).values()
    press(page, "u")
    assert "accepted" not in states(shop).values()


@pytest.mark.parametrize("size", [WIDE, NARROW])
def test_a_message_moves_nothing(page, shop, ui, size):
    commit_fix(shop)
    shop.report("compound")
    propose(shop, EXPORTS, QUEUE)
    page.set_viewport_size(size)
    visit(page, ui, "inbox?kind=learning")
    place = page.locator(".switch").first.bounding_box()["y"]
    press(page, "a")
    expect(page.get_by_role("status")).to_contain_text("Accepted: changed docs/solutions/")
    expect(page.get_by_role("status")).not_to_contain_text(".json")
    assert page.locator(".switch").first.bounding_box()["y"] == place
    assert all(map(is_uncovered, page.locator(".tabs a, .switch a").all()))
    panes = page.locator(".panes").bounding_box()
    press(page, "Escape")
    expect(undo_button(page)).to_be_hidden()
    assert page.locator(".panes").bounding_box() == panes


def test_on_a_phone_the_proposal_is_in_view_with_its_buttons(page, shop, ui):
    commit_fix(shop)
    learning = shop.report("compound")["proposals"][0]["id"]
    propose(shop, EXPORTS, QUEUE, DONE)
    page.set_viewport_size({"width": 320, "height": 600})
    visit(page, ui, f"inbox?id={learning}")
    title = page.locator(".detail h2").first
    assert is_uncovered(title)
    page.locator(".detail .diff").last.scroll_into_view_if_needed()
    expect(title).not_to_be_in_viewport()
    page.get_by_role("button", name="Accept").click()
    expect(title).not_to_contain_text("Fix the crash")
    settle(page)
    assert is_uncovered(title)
    page.locator(".queue a:not([aria-current])").last.click()
    settle(page)
    assert is_uncovered(title)


def test_cancel_discards_the_text_and_save_is_in_view(page, shop, ui):
    commit_fix(shop)
    shop.report("compound")
    visit(page, ui, "inbox")
    title = page.get_by_role("textbox", name="Title")
    for size in ({"width": 1280, "height": 600}, NARROW):
        page.set_viewport_size(size)
        for leave in (
            page.get_by_role("button", name="Cancel").click,
            lambda: press(page, "Escape"),
        ):
            page.get_by_role("button", name="Edit").click()
            expect(title).to_have_value("Fix the crash on invoices without a currency")
            assert is_uncovered(page.get_by_role("button", name="Save"))
            title.fill("A slip")
            leave()


def test_a_double_click_decides_one_proposal(page, shop, ui):
    propose(shop, EXPORTS, QUEUE, DONE)
    visit(page, ui, "inbox")
    page.get_by_role("button", name="Accept").hover()
    for count in (1, 2):  # The next proposal is there before the second click.
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        settle(page)
    assert list(states(shop).values()) == ["accepted", "pending", "pending"]


def test_two_quick_keys_decide_only_what_was_shown(page, shop, ui):
    propose(shop, EXPORTS, QUEUE, DONE)
    visit(page, ui, "inbox")
    for key in ("a", "j"):
        page.evaluate(PRESS_ON_ARRIVAL, "r")
        press(page, key)
        expect(page.get_by_role("status")).to_contain_text("came before this proposal was shown")
        assert list(states(shop).values()) == ["accepted", "pending", "pending"]


def test_a_key_right_after_a_choice_decides_with_that_choice(page, shop, ui):
    propose(shop, EXPORTS)
    visit(page, ui, f"inbox?id={plant_conflict(shop)}")
    held = []
    page.route("**/do/edit", lambda route: held.append(route))
    page.keyboard.type("1a")
    while not held:
        page.evaluate("0")
    held[0].continue_()
    expect(page.get_by_role("status")).to_have_text("Accepted: changed docs/support.md.")
    assert FIVE_DAYS in shop.read("docs/support.md") and states(shop)[EXPORTS] == "pending"


def test_a_touched_file_has_no_edits(page, shop, ui):
    os.utime(shop.path / "AGENTS.md", (1, 1))
    visit(page, ui, "document?path=AGENTS.md")
    expect(page.locator("main time").first).to_be_visible()
    assert "not committed" not in page.locator("main").inner_text()
    shop.write({"AGENTS.md": shop.read("AGENTS.md") + "\nMore.\n"}).git("add", "AGENTS.md")
    page.reload()
    expect(page.locator("main")).to_contain_text("It has edits that are not committed.")


def test_a_rollback_says_what_will_change_and_can_be_undone(page, tmp_path):
    team = Team(tmp_path)
    team.release(pages(20) | {"keys.md": KEYS, "old.md": f"# Plans\n\n{LAUNCH}\n"})
    team.refresh({"keys.md": KEYS.replace("90", "30"), "old.md": None, "new.md": REFUNDS})
    with serving(team) as ui:
        visit(page, ui, "releases")
        page.get_by_role("button", name="Roll back to release 1").dblclick()
        expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_text(
            [
                re.compile(r"1 document will have the text of that release: \S*keys.md"),
                re.compile(r"1 document will no longer be served: \S*new.md"),
                re.compile(r"1 document will be served again: \S*old.md"),
            ]
        )
        assert_usable(page)
        page.get_by_role("button", name="Roll back", exact=True).click()
        expect(undo_button(page)).to_contain_text("Undo the switch to release 1")
        assert "90 days" in team.said("signing keys")
        settle(page)
        press(page, "u")
        assert "30 days" in team.said("signing keys")


def test_an_inbox_of_over_a_hundred_is_decided_across_its_pages(page, shop, ui):
    first, second = propose(shop, EXPORTS, DONE)
    ids = fill_inbox(shop, 205)
    with Project(shop.path) as project:
        inbox = Inbox(project)
        for each, score in ((first, -98.5), (second, -98.6)):  # Rows 100 and 101.
            inbox.put(InboxItem(inbox.get(each, False).proposal._replace(score=score)))
    visit(page, ui, "inbox")
    expect(page.locator(".queue a")).to_have_count(100)
    for shown in ("101 to 200 of 207", "201 to 207 of 207"):
        page.get_by_role("link", name="Next").click()
        expect(page.locator(".pager")).to_contain_text(shown)
    visit(page, ui, f"inbox?id={ids[150]}")
    expect(page.locator(".queue [aria-current]")).to_be_in_viewport()
    visit(page, ui, f"inbox?id={first}")
    press(page, "a")
    expect(page.locator(".detail h2").first).to_have_text(DONE)
    expect(page.locator(".pager")).to_contain_text("1 to 100 of 206")
    press(page, "r", "u", "u")
    expect(page.locator(".detail h2").first).to_have_text(EXPORTS)
    assert set(states(shop).values()) == {"pending"}


def wording_on(page):
    """Return the wording of the command line on the page. Closed dialogs count too."""
    text = page.evaluate("""() => {
      const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), parts = [];
      while (walker.nextNode()) parts.push(walker.currentNode.data);
      return parts.join(" ");
    }""")
    return {text[max(0, at.start() - 40) : at.end() + 40] for at in COMMAND_LINE.finditer(text)}


def command_line_wording(page, ui, *addresses):
    """Open these views with their dialogs, their other tabs, each proposal and each receipt."""
    found, queue = set(), list(addresses)
    for address in queue:
        visit(page, ui, address)
        found |= wording_on(page)
        for button in page.locator(".findings [data-asks]").all()[:3]:
            button.click()
            page.get_by_role("dialog").wait_for()
            found |= wording_on(page)
            press(page, "Escape")
        if address in ("inbox", "findings", "releases"):
            links = page.locator(".queue a, .switch a, main a[href*=receipt]").all()
            leads = (link.get_attribute("href").removeprefix("#/") for link in links)
            queue += [each for each in leads if each not in queue]
    return found


@pytest.mark.parametrize(
    ("variables", "address", "said"),
    [
        ({"COMPANY": "a b"}, "releases", "the company's name takes"),
        ({"DATABASE_URL": "nonsense"}, "releases", "database"),
        ({"SERVER": "nonsense"}, "search?q=orders", "must be an https address"),
    ],
)
def test_a_wrong_setting_is_named_in_plain_words(page, shop, monkeypatch, variables, address, said):
    for name, value in variables.items():
        monkeypatch.setenv(f"TRUELORE_{name}", value)
    with serving(shop) as ui:
        visit(page, ui, address)
        expect(page.locator("main")).to_contain_text(said)
        assert wording_on(page) == set()


def test_no_view_speaks_of_the_command_line(page, shop, ui, tmp_path):
    asked = set()
    page.on("request", lambda request: asked.add(re.sub(r".*:\d+|\?.*", "", request.url)))
    tabs = ("health", "inbox", "findings", "search", "search?q=orders", "releases", "sync")
    missing = ("receipt?run=9", "document?path=none.md", "nowhere")
    assert command_line_wording(page, ui, *tabs, *missing) == set()

    commit_fix(shop)
    learning = shop.report("compound")["proposals"][0]["id"]
    shop.report("review", "edit", learning, "--set", "root_cause=", "--set", "solution=")
    propose(shop, EXPORTS)
    plant_conflict(shop)
    shop.write({"hr/pay.md": f"# Pay\n\n{LAUNCH}\n"})
    propose_retraction(shop, "hr/pay.md")
    propose_retraction(shop, "docs/refunds.md")
    shop.report("source", "add", "hr", "--access", "hr")
    shop.run("pulse", "--rules-only")
    documents = ("document?path=AGENTS.md&chores=1", "document?path=hr/pay.md")
    assert command_line_wording(page, ui, *tabs, *documents) == set()

    team = Team(tmp_path)
    team.release(pages(10))
    team.source.write({"key.md": f"# Deploy\n\nThe token is ghp_{'a1B2c3D4e5F6' * 3}.\n"})
    assert team.run("refresh").code == 1 and team.waiting()
    with serving(team) as other:
        assert command_line_wording(page, other, *tabs, "receipt?run=9") == set()
        for action in ("accept", "undo", "switch"):
            reply = other.do(action, id="abcdef", release="9", live="1")
            assert reply.status == 422 and not COMMAND_LINE.search(reply.text), reply.text
    assert routes.VIEWS.keys() - asked == {"/view/restore"}  # The tests of sync's log read it.
