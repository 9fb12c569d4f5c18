"""Time the review page in Chromium, on a generated repository with a full inbox.

Each document names eight functions and their files. A time runs from the request or key until the
browser has painted the result. The browser itself is already running.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

import harness
import synthetic
from playwright.sync_api import Browser, Page, sync_playwright

from truelore.project.project import Project
from truelore.review.inbox import Inbox
from truelore.review.proposal import Evidence, content_id

RUNS = 5
SETTLED = "main:not([aria-busy], .acting):not(:has([aria-busy])) h1"
HISTORY = ".git/truelore/workspace/metrics/knowledge-health.jsonl"
RULE = "Exports must be UTF-8 because the bank rejects Latin-1."


def commit(folder: Path, files: dict[str, str | None]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            (folder / name).unlink(missing_ok=True)
        else:
            (folder / name).write_text(text)
    harness.git(folder, "add", "--all")
    harness.git(folder, "-c", "user.name=Benchmark", "-c", "user.email=", "commit", "-qm", "Change")


def build(folder: Path, documents: int, items: int, cache: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    harness.git(folder, "init", "-q", "-b", "main")
    made, files, breaks = synthetic.Project(seed=documents), {}, {}
    for step in [made.add_source] * (documents // 5) + [made.add_document] * documents:
        files |= step()
    commit(folder, files | {"notes/first.md": f"- {RULE}\n"})
    for _ in range(20):
        breaks |= made.break_a_mention()
    harness.truelore(folder, "distill", "--source", "notes", cache=cache)
    # One real proposal is the pattern for the rest, each of which names a function.
    rules = [f"Callers of `{name}()` must retry." for _, name in made.mentions[:items]]
    commit(folder, breaks | {"notes/rules.md": "".join(f"- {rule}\n" for rule in rules)})
    with Project(str(folder)) as project:
        inbox = Inbox(project)
        pattern = next(item.proposal for item in inbox.items() if item.proposal.title == RULE)
        inbox.remove(pattern)
        for line, rule in enumerate(rules, 1):
            evidence = [Evidence("note", "notes/rules.md", line, rule)]
            details = {**pattern.details, "text": rule}
            changes = {"title": rule, "evidence": evidence, "details": details}
            inbox.offer([pattern._replace(id=content_id(str(line)), **changes)])
    days = (date.today() - timedelta(days) for days in range(365))
    lines = (json.dumps({"timestamp": str(d), "stale": d.day, "contradictions": 1}) for d in days)
    history = folder / HISTORY
    history.parent.mkdir(parents=True)
    history.write_text("\n".join(lines))


@contextmanager
def launched(folder: Path, cache: Path) -> Iterator[str]:
    command = [harness.TRUELORE, "-C", folder, "ui", "--no-open"]
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def painted(page: Page, selector: str) -> None:
    """Look once a frame: Playwright's own waits look less and less often."""
    page.evaluate(
        """async (selector) => {
            const frame = () => new Promise(requestAnimationFrame);
            while (!document.querySelector(selector + ", main > [role=alert]")) await frame();
            await frame();
        }""",
        selector,
    )


def measure(browser: Browser, folder: Path, cache: Path) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {}

    def timed(page: Page, action: Callable[[], object], *goals: tuple[str, str], since=0.0) -> None:
        started = since or time.perf_counter()
        action()
        for name, selector in goals:
            painted(page, selector)
            times.setdefault(name, []).append(time.perf_counter() - started)
        assert not page.locator("main [role=alert]:visible").count(), page.inner_text("main")

    def opening(url: str, *goals: tuple[str, str]) -> None:
        with browser.new_page() as page:
            timed(page, lambda: page.goto(url, wait_until="commit"), *goals)

    harness.forget_projects(cache)
    with launched(folder, cache) as url:
        opening(
            url, ("Health, no cache", ".charts"), ("… with its broken count, no cache", SETTLED)
        )
    for _ in range(RUNS):
        with browser.new_page() as page:
            started = time.perf_counter()
            with launched(folder, cache) as url:
                goal = "Health, from typing `truelore ui`", ".charts"
                timed(page, lambda: page.goto(url, wait_until="commit"), goal, since=started)
    with launched(folder, cache) as url:
        for _ in range(RUNS):
            opening(url, ("Health", ".charts"), ("… with its broken count", SETTLED))
            opening(f"{url}#/inbox", ("Inbox", ".queue"), ("… with its first diff", ".diff"))
            opening(f"{url}#/findings", ("Findings", ".findings"))
            opening(f"{url}#/document?path=docs/guide7.md", ("A document", ".claim"))
        with browser.new_page() as page:
            page.goto(f"{url}#/inbox")
            painted(page, SETTLED)
            for _ in range(RUNS):
                timed(page, lambda: page.keyboard.press("j"), ("The next proposal", SETTLED))
                timed(
                    page, lambda: page.keyboard.press("a"), ("Accept, and show the next", SETTLED)
                )
        opening(url, ("Health after an edit", ".charts"), ("… with its new broken count", SETTLED))
    for _ in range(RUNS):
        harness.truelore(folder, "review", "undo", cache=cache)
    return times


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--documents", type=int, default=5000)
    parser.add_argument("--items", type=int, default=1000)
    parser.add_argument("--browser", default=shutil.which("chromium"))
    options = parser.parse_args()
    if not options.browser:
        sys.exit("Install Chromium, as bin/test-browser does, or give --browser.")
    folder = options.work / f"page-{options.documents}-{options.items}"
    cache = options.work / "page-cache"
    if not (folder / HISTORY).exists():  # It is written last.
        build(folder, options.documents, options.items, cache)
    listed = json.loads(harness.truelore(folder, "review", "list", "--json", cache=cache).output)
    with sync_playwright() as playwright:
        times = measure(playwright.chromium.launch(executable_path=options.browser), folder, cache)
    harness.print_baseline(options.work)
    load = os.getloadavg()[0]
    print(f"{options.documents:,} documents, {len(listed['items']):,} items; load {load:.1f}\n")
    rows = (
        (name, len(each), f"{statistics.median(each):.2f} s", f"{max(each):.2f} s")
        for name, each in times.items()
    )
    harness.print_table(("What", "Runs", "Median", "Slowest"), rows)


if __name__ == "__main__":
    main()
