"""Make docs/review-page.png. Run it with the Python that `bin/test-browser` sets up."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parent.parent


def photograph(url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1180, "height": 790})
        page.goto(f"{url}#/inbox")
        page.get_by_role("link", name="disagree").click()
        page.get_by_role("button", name="a: docs/refunds.md").click()
        page.wait_for_selector(".diff del")
        page.reload()
        page.wait_for_selector(".diff del")
        page.evaluate("document.activeElement.blur()")
        page.mouse.move(0, 0)
        page.screenshot(path=ROOT / "docs/review-page.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"XDG_CACHE_HOME": f"{scratch}/cache", "XDG_STATE_HOME": f"{scratch}/state"}
        os.environ["TRUELORE_OFFLINE"] = "1"
        subprocess.run([ROOT / "examples/make-busy-shop", f"{scratch}/shop"], check=True)
        command = [ROOT / "bin/truelore", "-C", f"{scratch}/shop", "ui", "--no-open"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                photograph(server.stdout.readline().strip())
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
