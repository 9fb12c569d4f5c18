"""Approving sources."""

import json

import pytest
from folders import Folder
from handbooks import KEYS, REFUNDS

from truelore.project.source_registry import KINDS
from truelore.refresh.sources.kinds import CONNECTORS

REGISTRY = ".truelore/sources.json"


def test_add_change_list_and_remove(team):
    team.approve({"a.md": REFUNDS}, "--owner", "finance", "--retention", "1y", "--access", "Staff")
    team.approve({}, "--authority", "authoritative")
    (source,) = team.report("source", "list")["sources"]
    wanted = {"id": "handbook", "owner": "finance", "access": "staff", "retention": "1y"}
    assert source == source | wanted | {"authority": "authoritative", "approved": True}
    team.refresh()
    team.report("source", "remove", "handbook")
    assert team.refresh()["changes"]["removed"] == ["handbook/a.md"]
    assert team.hits("refunds", "--access", "staff") == []


@pytest.mark.parametrize(
    "option", [("--max-age", "soon"), ("--authority", "boss"), ("--id", "a/b"), ("--id", "project")]
)
def test_a_bad_field_is_named_and_nothing_is_saved(team, option):
    result = team.run("source", "add", team.source.path, *option)
    assert (result.code, team.files()) == (2, {})
    assert option[1] in result.err or option[0][2:] in result.err


@pytest.mark.parametrize("location", [".", "https://docs.invalid/"])
def test_a_malformed_pattern_is_refused_for_any_kind(team, location):
    result = team.run("source", "add", location, "--exclude", "a\\")
    assert (result.code, team.files()) == (2, {})
    assert ".gitignore" in result.err


def test_each_kind_that_the_registry_accepts_has_a_connector():
    assert set(CONNECTORS) == set(KINDS)


def test_a_committed_source_is_not_read_until_approved(team, tmp_path):
    team.approve({"a.md": REFUNDS})
    other = Folder(tmp_path / "clone").write({REGISTRY: team.read(REGISTRY)})
    result = other.run("refresh")
    assert (result.code, other.hits("refunds")) == (1, [])
    assert "truelore source approve handbook" in result.err
    assert "no source is approved" in result.out and "FAIL" not in result.out
    other.report("source", "approve", "--all")
    assert other.report("refresh")["decision"] == "promoted"


def test_adding_a_folder_of_this_machine_says_what_teammates_need(repo, tmp_path):
    Folder(tmp_path / "elsewhere").write({"a.md": REFUNDS})
    repo.write({"policies/a.md": REFUNDS})
    assert "same path" in repo.run("source", "add", str(tmp_path / "elsewhere")).err
    assert "same path" not in repo.run("source", "add", "policies").err


def test_a_committed_link_out_of_the_project_is_not_its_own_folder(team):
    team.source.write({"a.md": REFUNDS})
    (team.path / "docs").symlink_to(team.source.path)
    listed = [{"id": "docs", "kind": "folder", "location": "docs"}]
    team.write({REGISTRY: json.dumps({"version": 1, "sources": listed})})
    assert (team.run("refresh").code, team.hits("refunds")) == (1, [])


@pytest.mark.parametrize(
    "text", ["{", '{"version": 1, "sources": [{"id": "a"}]}', '{"version": 9}']
)
def test_a_damaged_registry_is_reported_and_kept(team, text):
    team.write({REGISTRY: text})
    result = team.run("source", "add", team.source.path)
    assert (result.code, team.read(REGISTRY)) == (2, text)
    assert REGISTRY in result.err


def test_a_registry_saved_on_windows_reads_the_same(team):
    team.approve({"a.md": REFUNDS})
    team.write({REGISTRY: team.read(REGISTRY).replace("\n", "\r\n").encode("utf-16")})
    assert team.refresh()["changes"]["added"] == ["handbook/a.md"]


def test_a_folder_of_the_project_is_served_once_and_as_released(team):
    team.write({"policies/a.md": REFUNDS, "keys.md": KEYS})
    team.report("source", "add", "policies", "--access", "finance")
    team.refresh()
    team.write({"policies/a.md": REFUNDS.replace("5", "7")})
    assert (team.paths("refunds keys"), team.run("read", "policies/a.md").code) == (["keys.md"], 2)
    assert team.paths("refunds", "--access", "finance") == ["policies/a.md"]
    assert "5 days" in team.said("refunds", "--access", "finance")
