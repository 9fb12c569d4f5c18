"""The three ways to suppress findings: --since, comments and the baseline."""

import json

import pytest

BASELINE = ".truelore/baseline.json"


class TestSince:
    @pytest.fixture(autouse=True)
    def on_a_branch(self, repo):
        text = "Read `src/old.py` and `src/tax.py`.\n\nCall `add_tax()`.\n"
        tax = "def add_tax():\n    pass\n"
        repo.commit({"docs/a.md": text, "src/old.py": "x = 1\n", "src/tax.py": tax})
        repo.commit({"src/old.py": None})
        repo.git("switch", "-c", "topic")

    def test_an_old_break_passes_though_its_line_or_file_moves(self, repo):
        repo.commit({"docs/a.md": "# Title\n\n" + repo.read("docs/a.md")})
        assert repo.broken("--since", "main") == []
        repo.rename("docs/a.md", "docs/b.md")
        assert repo.broken("--since", "main") == []
        assert "1 older finding not shown" in repo.run("check", "--since", "main").out

    def test_a_code_change_that_breaks_an_untouched_document_fails(self, repo):
        repo.commit({"src/tax.py": "x = 2\n"})
        assert repo.broken("--since", "main") == ["add_tax"]

    def test_uncommitted_and_untracked_work_counts(self, repo):
        repo.write({"src/tax.py": None, "docs/new.md": "[a](gone.md)\n"})
        assert repo.broken("--since", "HEAD") == ["src/tax.py", "add_tax", "gone.md"]

    def test_what_main_did_meanwhile_is_not_blamed_on_the_branch(self, repo):
        repo.git("switch", "main")
        repo.commit({"docs/a.md": "Repaired.\n"})
        repo.git("switch", "topic")
        assert repo.broken("--since", "main") == []

    @pytest.mark.parametrize("revision", ["nowhere", "--output=x", ""])
    def test_an_unknown_revision_is_an_error(self, repo, revision):
        result = repo.run("check", f"--since={revision}")
        assert (result.code, result.out) == (2, "")
        assert "no such branch" in result.err

    def test_a_shallow_clone_is_told_how_to_go_on(self, repo, tmp_path):
        result = repo.clone(tmp_path / "clone", "--depth", "1").run("check", "--since", "HEAD~1")
        assert result.code == 2
        assert "git fetch --unshallow" in result.err


@pytest.mark.parametrize(
    "text",
    [
        "[a](a.md) <!-- truelore: ignore -->\n[b](b.md)",
        "<!-- truelore: ignore-next-line -->\n\n[a](a.md)\n[b](b.md)",
        "<!-- Truelore: Ignore -->\n[a](a.md)\n\n[b](b.md)",
        "<!-- truelore: ignore-start -->\n\n[a](a.md)\n\n<!-- truelore: ignore-end -->\n[b](b.md)",
        "```sh\nmake ship  # truelore: ignore\n```\n[b](b.md)",
        "<!-- truelore: ignore-next-line -->\n```sh\nmake all\nmake ship\n```\n[b](b.md)",
        "`<!-- truelore: ignore-file -->` [b](b.md)",
    ],
)
def test_a_comment_silences_what_it_covers_and_no_more(folder, text):
    assert folder.write({"AGENTS.md": text + "\n", "Makefile": "all:\n"}).broken() == ["b.md"]


def test_a_whole_file_can_be_silenced(folder):
    assert folder.write({"x.md": "[a](a.md)\n\n<!-- truelore: ignore-file -->\n"}).broken() == []


@pytest.mark.parametrize("reason", ["", "It is made at build time."])
def test_the_baseline_follows_a_document_that_moves(repo, reason):
    text = "# Seeding\n\nRun `tools/seed.py` first.\n"
    repo.commit({"docs/a.md": text, "tools/seed.py": "x = 1\n"})
    entry = {"file": "docs/a.md", "text": "tools/seed.py"} | ({"reason": reason} if reason else {})
    repo.commit({"tools/seed.py": None, BASELINE: json.dumps({"version": 1, "accepted": [entry]})})
    repo.rename("docs/a.md", "docs/b.md")
    repo.write({"docs/b.md": None, "docs/guides/c.md": text})
    assert repo.broken() == []
    repo.commit()
    assert repo.broken() == []
    assert ("[broken]" in repo.run("read", "docs/guides/c.md").out) == (not reason)
    repo.run("check", "--write-baseline")
    assert json.loads(repo.read(BASELINE))["accepted"] == [entry | {"file": "docs/guides/c.md"}]


def test_the_entry_of_a_deleted_document_accepts_nothing_elsewhere(repo):
    repo.commit({"x.md": "# Old\n\nSee [a](a.md).\n"})
    repo.run("check", "--write-baseline")
    repo.commit({"x.md": None, "y.md": "# Prices\n\nThe list is [here](a.md), by region.\n"})
    assert repo.broken() == ["a.md"]


class TestBaseline:
    @pytest.fixture(autouse=True)
    def accepted(self, folder):
        folder.write({"x.md": "[a](a.md)\n", "y.md": "[b](b.md)\n"})
        assert folder.run("check", "--write-baseline").code == 0

    def test_old_findings_pass_when_their_lines_move(self, folder):
        assert folder.write({"x.md": "# Title\n\n[a](a.md)\n"}).broken() == []
        assert "2 accepted by the baseline" in folder.run("check").out
        assert folder.broken("--no-baseline") == ["a.md", "b.md"]

    def test_a_new_finding_or_one_more_copy_fails(self, folder):
        folder.write({"x.md": "[a](a.md)\n[again](a.md)\n[c](c.md)\n"})
        assert folder.broken() == ["a.md", "c.md"]

    def test_rewriting_it_for_one_path_keeps_the_rest(self, folder):
        folder.write({"x.md": "[c](c.md)\n"}).run("check", "x.md", "--write-baseline")
        assert folder.broken() == []
        assert "a.md" not in folder.read(BASELINE)

    def test_version_1_opens(self, folder):
        stored = '{"version": 1, "accepted": [{"file": "x.md", "text": "a.md"}]}'
        assert folder.write({BASELINE: stored.encode("utf-16")}).broken() == ["b.md"]

    @pytest.mark.parametrize("stored", ["<<<<<<< HEAD", "[]", '{"version": 2}'])
    def test_one_that_cannot_be_read_is_reported_and_never_overwritten(self, folder, stored):
        result = folder.write({BASELINE: stored}).run("check", "--write-baseline")
        assert result.code == 2
        assert "baseline.json" in result.err
        assert folder.read(BASELINE) == stored
