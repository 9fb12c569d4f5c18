"""Links as Obsidian reads them."""

import pytest

VAULT = {".obsidian/app.json": '{"attachmentFolderPath": "media"}'}
NOTE = "# Keys\n\n## Who holds them?\n\nThe on-call engineer. ^holder\n"


@pytest.mark.parametrize(
    "link",
    [
        "![](Chart.png)",
        "[k](keys.md)",
        "[k](ops/keys.md#Who%20holds%20them)",
        "[k](keys.md#^holder)",
    ],
)
def test_in_a_vault_a_link_finds_its_file_by_name(folder, link):
    folder.write({"notes/a.md": link, "media/chart.png": "x", "team/ops/keys.md": NOTE})
    assert len(folder.broken()) == 1
    assert folder.write(VAULT).broken() == []


def test_an_explicit_path_and_an_agents_file_are_read_literally(folder):
    files = {
        "a.md": "[k](./keys.md) ![](gone.png)",
        "AGENTS.md": "[k](keys.md)",
        "ops/keys.md": NOTE,
    }
    assert sorted(folder.write(VAULT | files).broken()) == ["./keys.md", "gone.png", "keys.md"]


def test_a_file_that_was_found_by_name_is_reported_once_removed(repo):
    repo.commit(VAULT | {"notes/a.md": "![](chart.png)\n", "media/chart.png": "x"})
    commit = repo.commit({"media/chart.png": None})
    assert [finding["commit"] for finding in repo.findings()] == [commit]


def test_attachments_that_git_ignores_are_not_reported(repo):
    repo.commit(VAULT | {"notes/a.md": "![](chart.png) [b](b.md)\n"})
    assert repo.broken() == ["chart.png", "b.md"]
    repo.commit({".gitignore": "media\n"})
    assert repo.broken() == ["b.md"]


@pytest.mark.parametrize(
    "settings", ["", "[]", '{"attachmentFolderPath": 3}', '{"attachmentFolderPath": "/"}']
)
def test_invalid_settings_hide_no_broken_link(repo, settings):
    repo.commit({".obsidian/app.json": settings, "a.md": "![](chart.png)\n"})
    assert repo.broken() == ["chart.png"]


@pytest.mark.parametrize(
    "block", ["Text. ^b-1", "轮换密钥。^b-1", "> Text.\n\n^b-1", "- Text. ^b-1 "]
)
def test_a_block_is_found_by_its_id(folder, block):
    folder.write({"a.md": "![[keys#^b-1]] [[keys#^b-2]]\n", "keys.md": block + "\n"})
    assert [f["evidence"] for f in folder.findings()] == ["keys.md has no such block"]


def test_of_two_notes_with_one_name_either_may_have_the_heading(folder):
    folder.write({"a.md": "[[keys#Who holds them]] [[keys#Gone]] [[## keys]] [[^^keys]]\n"})
    folder.write({"home/keys.md": "# Spare\n", "work/keys.md": NOTE})
    assert folder.broken() == ["keys#Gone"]
