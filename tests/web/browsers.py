"""Driving the page in Chromium. Without one, a module that imports this is skipped."""

import os
import re

import pytest

BROWSER = os.environ.get("TRUELORE_TEST_BROWSER")
if not BROWSER:
    pytest.skip("bin/test-browser runs these", allow_module_level=True)

from axe_playwright_python.sync_playwright import Axe  # noqa: E402
from playwright.sync_api import expect  # noqa: E402

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 320, "height": 700}
COMMAND_LINE = re.compile(
    r"(?<![\w-])--[a-z]|command line\b(?! +\d)|the command\b|TRUELORE_"
    r"|\breview (?:edit|show|list)|\bgit (?:fetch|show|add)"
    r"|truelore (?:ui|check|review|pulse|sync|refresh|source|distill|compound|conflicts|audit"
    r"|impact|status|releases|index|read|search|report|init|doctor|retract)\b"
)
expect.set_options(timeout=30_000)


def settle(page):
    page.evaluate("new Promise((resolve) => setTimeout(resolve))")  # A new address is an event.
    page.wait_for_selector("main:not([aria-busy], .acting, .fresh):not(:has([aria-busy])) h1")


def visit(page, ui, address):
    page.goto(f"{ui.url}#/{address}")
    settle(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def states(project):
    return {
        item["title"]: item["state"] for item in project.report("review", "list", "--all")["items"]
    }


def assert_usable(page):
    """It has no violation of accessibility, and nothing sticks out sideways."""
    for scheme, size in (("light", WIDE), ("dark", NARROW)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        results = Axe().run(page)
        assert results.violations_count == 0, page.url + results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], page.url
