"""Whole refreshes of a web site and of a git repository."""

import pytest
from folders import Repository
from handbooks import KEYS, REFUNDS, failed, holding
from sites import Reply, Site, page, sitemap

from truelore.core import extras
from truelore.refresh.converters import registry as formats

LOGIN = '<html><body><form><input name="user"><input type="password"></form></body></html>'


@pytest.fixture
def site(team):
    pages = {
        "/refunds": page("Refunds", "Refunds reach the card within 5 days."),
        "/keys": page("Keys", "Signing keys rotate every 90 days."),
    }
    with Site(pages) as site:
        site.pages["/sitemap.xml"] = sitemap({site.url(path): "" for path in pages})
        team.report("source", "add", site.url("/sitemap.xml"), "--max-age", "3d")
        team.refresh()
        site.requests.clear()
        yield site


def test_unchanged_pages_are_asked_for_but_not_sent(team, site):
    assert team.refresh({}, "unchanged")["counts"]["fetched"] == 0
    assert {"/refunds", "/keys"} <= set(site.asked(304))
    assert "5 days" in team.report("read", site.url("/refunds"))["text"]


@pytest.mark.parametrize("reply", [Reply(503, headers={"Retry-After": "0"}), Reply(403), LOGIN])
def test_a_page_that_fails_stays_until_it_is_past_its_age(team, site, later, reply):
    good = site.pages["/refunds"]
    site.pages |= {"/refunds": reply, "/keys": page("Keys", "Signing keys rotate every 30 days.")}
    later(2)
    assert [each["kept"] for each in team.refresh({}, "promoted", "--retries", 0)["failures"]] == [
        True
    ]
    assert "last seen there 2 days ago" in team.run("search", "refunds").out
    later(2)
    assert failed(team.refresh({}, "refused", "--retries", 0)) == ["freshness"]
    site.pages["/refunds"] = good
    assert team.refresh({}, "unchanged")["failures"] == []


@pytest.mark.parametrize(("failures", "decision"), [(2, "promoted"), (3, "unchanged")])
def test_a_fetch_is_tried_twice_more(team, site, monkeypatch, failures, decision):
    monkeypatch.setattr("time.sleep", lambda _: None)
    busy = Reply(503, headers={"Retry-After": "0"})
    site.pages["/refunds"] = [busy] * failures + [page("Refunds", "Refunds take 7 days.")]
    assert team.refresh({}, decision)["counts"]["retried"] == 2
    assert site.asked().count("/refunds") == 3


def test_only_a_page_that_is_gone_is_removed(team, site):
    site.pages["/refunds"] = Reply(410)
    assert team.refresh()["changes"]["removed"] == [site.url("/refunds")]


def test_a_dated_page_is_asked_for_again_only_once_it_expires(team, site, later):
    site.pages["/sitemap.xml"] = sitemap({site.url(p): "2026-01-01" for p in ("/refunds", "/keys")})
    team.refresh({}, "unchanged")
    site.pages["/refunds"] = page("Refunds", "Refunds take 7 days.")
    team.refresh({}, "unchanged")
    later(4)
    assert team.refresh()["changes"]["changed"] == [site.url("/refunds")]


def test_a_git_source_follows_its_commits_and_leaves_no_copy(team, tmp_path):
    upstream = Repository.create(tmp_path / "wiki")
    upstream.commit({"a.md": REFUNDS, "plan.md": "The zebrafinch tariff starts in the spring.\n"})
    team.report("source", "add", upstream.path.as_uri(), "--kind", "git")
    team.refresh()
    upstream.commit({"a.md": None, "b.md": KEYS})
    receipt = team.refresh()
    assert (receipt["counts"]["fetched"], receipt["changes"]["removed"]) == (1, ["wiki/a.md"])
    team.report("retract", "wiki/plan.md")
    assert holding("zebrafinch", team) == []


def test_without_the_extra_it_says_what_to_install_and_reads_the_rest(team, site, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    formats.missing_libraries.cache_clear()
    try:
        receipt = team.release({"a.md": REFUNDS, "b.html": page("Keys", "They rotate.")})
    finally:
        formats.missing_libraries.cache_clear()
    reasons = [each["reason"] for each in (*receipt["failures"], *receipt["quarantined"])]
    assert ["'.[sources]'" in reason for reason in reasons] == [True, True]
    assert receipt["changes"] == {"added": ["handbook/a.md"], "changed": [], "removed": []}
