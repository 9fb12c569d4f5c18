"""A running `truelore ui`, and projects to show on it."""

import http.client
import json
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

from bs4 import BeautifulSoup
from lessons import note

from truelore.project.project import Project
from truelore.review.inbox import Inbox
from truelore.review.proposal import Proposal, content_id
from truelore.web.ui.request import view_url

FIVE_DAYS = "Refunds reach the customer within 5 business days."
TEN_DAYS = FIVE_DAYS.replace("5", "10")
MARKUP = """# <b>Bold</b> heron

<script>document.title = "ran"</script>

<img src="pixel.png" onerror="document.title = 'ran'"> A heron.

[run](javascript:alert(1)) [data](data:text/html,x) [near](//example.invalid/) ![logo](logo.png)
[outside](https://example.invalid/?a="b") [code](../shop/refunds.py)
[rules](../AGENTS.md#before-you-push)
"""


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


class RunningPage:
    def __init__(self, url, process):
        self.url, self.process, parts = url, process, urlsplit(url)
        self.port, self.token = parts.port, parts.query.removeprefix("token=")

    def request(self, path, body=None, **headers):
        """Send what the page sends. A header that is None is left out."""
        usual = {"Authorization": f"Bearer {self.token}", "Content_Type": "application/json"}
        sent = {k.replace("_", "-"): v for k, v in (usual | headers).items() if v is not None}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, body, sent)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode())

    def get(self, name, **parameters):
        return self.request(f"/view/{view_url(name, **parameters)}")

    def view(self, name, **parameters):
        reply = self.get(name, **parameters)
        assert reply.status == 200, reply.text
        return parsed(reply.text)

    def do(self, action, **given):
        return self.request(f"/do/{action}", json.dumps(given))

    def shown(self, proposal_id):
        """Return what a proposal's forms send along."""
        inputs = self.view("proposal", id=proposal_id).select("input[type=hidden]")
        return {each["name"]: each["value"] for each in inputs}


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def texts(html, selector):
    return [" ".join(each.text.split()) for each in html.select(selector)]


def serving(project, *arguments, opens=False):
    return running(project.spawn("ui", *arguments, *([] if opens else ["--no-open"])))


@contextmanager
def running(process):
    with process:
        try:
            url = process.stdout.readline().strip()
            assert url, process.stderr.read()
            yield RunningPage(url, process)
        finally:
            process.terminate()
        errors = process.stderr.read()
    assert (process.returncode, "Traceback" in errors) == (0, False), errors


def propose(project, *lines):
    """Return the ids of these lines' proposals."""
    made = project.write({"notes/a.md": note(*lines)}).distill("--all")["proposals"]
    return [next(each["id"] for each in made if each["text"] == line) for line in lines]


def fill_inbox(project, count):
    """Return the ids of proposals of a kind that no handler knows."""
    made = [
        Proposal(content_id(str(n)), "newer", "do", f"No. {n}", "", [], {}, score=-n)
        for n in range(count)
    ]
    with Project(project.path) as opened:
        return [each.id for each in Inbox(opened).offer(made)]


def plant_conflict(project):
    project.write({"docs/refunds.md": f"# Refunds\n\n{FIVE_DAYS}\n"})
    project.write({"docs/support.md": f"# Support\n\n{TEN_DAYS}\n"})
    return project.report("conflicts", "--rules-only", code=1)["conflicts"][0]["id"]


def write_history(project, *runs):
    lines = "".join(json.dumps(run) + "\n" for run in runs)
    project.write({".git/truelore/workspace/metrics/knowledge-health.jsonl": lines})
