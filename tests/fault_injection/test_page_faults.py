"""The review page's writes, with a kill, a full disk or someone's edit at each point."""

import json
import os
import shutil
import subprocess
import sys
from itertools import count

import faulty_page
import pytest
from folders import ROOT
from web.review_pages import parsed, running

from truelore.verify.baseline import DEFAULT_PATH, Entry, as_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there is a request a process")

TEXT = "\ufeffSeed it with `scripts/seed.py`.\r\n\r\nThen look.\r\n"
# For each action: the button that asks for it, what is typed, and the last file that it writes.
WAYS = {
    "fix": ("Fix 2 references…", {}, "b.md"),
    "save": ("Edit…", {"text": "Seed it by hand."}, "a.md"),
    "dismiss": ("Dismiss…", {"reason": "An example."}, DEFAULT_PATH),
}
CAUSES = {"kill": "was stopped. No text is lost", "full": "File too large", "edit": "it changed"}


class Page:
    """A project with its page, ready for one action."""

    def __init__(self, repo, ui, plan, action):
        self.repo, self.ui, self.plan, self.action = repo, ui, plan, action
        label, typed, self.last_file = WAYS.get(action, WAYS["fix"])
        asks = next(b for b in ui.view("checked").select("button") if b.text == label)["data-asks"]
        hidden = parsed(ui.request(f"/view/{asks}").text).select("input[type=hidden]")
        self.given = {each["name"]: each["value"] for each in hidden} | typed
        if action == "undo":
            self.given = {"id": json.loads(ui.do("fix", **self.given).text)["undo"]}
        self.state = repo.path / ".git/truelore"
        self.state.mkdir(exist_ok=True)
        self.saved = shutil.copytree(self.state, plan.with_name("state"))
        self.before = repo.files()
        assert self.act().status == 200
        self.after, self.decisions = repo.files(), self.decided()

    def act(self):
        return self.ui.do(self.action, **self.given)

    def decided(self):
        return len(self.ui.view("inbox", show="decided").select(".queue a"))

    def files(self):
        """A kill may leave a temporary file, which the next write clears away."""
        return {name: text for name, text in self.repo.files().items() if ".tmp" not in name}

    def replies_under(self, fault):
        for point in count(1):
            shutil.rmtree(self.state)
            shutil.copytree(self.saved, self.state)
            self.repo.write(self.before)
            self.plan.write_text(json.dumps([fault, point, self.last_file]))
            reply = self.act()
            if self.plan.exists():
                self.plan.unlink()
                assert point > 3 and reply.status == 200, reply.text
                return
            yield reply


@pytest.fixture(params=[*WAYS, "undo"])
def page(request, repo, tmp_path):
    accepted = as_text([Entry("c.md", "gone.md")])
    repo.commit(
        {"a.md": TEXT, "b.md": TEXT, "scripts/seed.py": "print(1)\n", DEFAULT_PATH: accepted}
    )
    repo.rename("scripts/seed.py", "tools/seed.py")
    plan = tmp_path / "plan"
    command = [sys.executable, faulty_page.__file__, plan, repo.path]
    variables = os.environ | {"PYTHONPATH": f"{ROOT}/src:{ROOT}/tests"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with running(subprocess.Popen(command, env=variables, **pipes)) as ui:
        yield Page(repo, ui, plan, request.param)


def test_a_write_loses_nothing_and_says_what_happened(page):
    for fault in ("kill", "full"):
        for reply in page.replies_under(fault):
            assert_all_or_nothing(page, reply, CAUSES[fault])
    refused = 0
    for reply in page.replies_under("edit"):
        kept = page.after if reply.status == 200 else page.before
        assert page.files() == kept | {page.last_file: kept[page.last_file] + faulty_page.EDIT}
        if reply.status != 200:
            refused += 1
            assert f"{page.last_file}: {CAUSES['edit']}" in reply.text
            assert reply.text.endswith("try again. Nothing was changed.")
    assert refused > 1


def assert_all_or_nothing(page, reply, cause):
    now = page.files()
    assert now.keys() == page.before.keys()
    assert all(text in (page.before[name], page.after[name]) for name, text in now.items())
    assert reply.status != 200 and cause in reply.text, reply.text
    if "was stopped" not in reply.text:
        outcome = "Nothing was changed." if now == page.before else "It is partly done"
        assert outcome in reply.text
    page.ui.view("checked")  # The page reads its view again, which finishes what was begun.
    if page.files() == page.before:
        assert page.act().status == 200
    assert (page.repo.files(), page.decided()) == (page.after, page.decisions)
