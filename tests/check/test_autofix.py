import pytest

SEED = "def seed():\n    rows = load_fixtures()\n    return insert_rows(rows)\n"


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_fix_changes_the_name_and_no_other_byte(repo, codec):
    text = "# Café  \r\n\r\n*  Run `old/seed.py`,\tthen [old/seed.py](old/seed.py).\r\nNo newline"
    repo.commit({"AGENTS.md": text.encode(codec), "old/seed.py": SEED})
    repo.rename("old/seed.py", "tools/seed.py")
    result = repo.run("check", "--fix")
    assert result.code == 0
    assert "-*  Run `old/seed.py`" in result.out
    assert "+*  Run `tools/seed.py`" in result.out
    assert (repo.path / "AGENTS.md").read_bytes() == text.replace("old/", "tools/").encode(codec)


def test_a_dry_run_shows_the_diff_and_writes_nothing(repo):
    repo.commit({"AGENTS.md": "Run `old/seed.py`.\n", "old/seed.py": SEED})
    repo.rename("old/seed.py", "tools/seed.py")
    result = repo.run("check", "--fix", "--dry-run")
    assert result.code == 1
    assert "+Run `tools/seed.py`." in result.out
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "change",
    [
        {"a/one.py": SEED, "b/two.py": SEED},
        {"tools/seed.py": "print('unrelated')\n"},
        {"tools/se`ed.py": SEED},
        {},
    ],
    ids=["two copies", "other content", "a name that breaks the Markdown", "a removal"],
)
def test_an_uncertain_rename_is_left_to_a_person(repo, change):
    repo.commit({"AGENTS.md": "Run `old/seed.py`, then `x`.\n", "old/seed.py": SEED})
    repo.commit(change | {"old/seed.py": None})
    assert repo.run("check", "--fix").code == 1
    assert repo.git("status", "--porcelain") == ""


def test_a_function_replaced_by_different_code_is_no_certain_rename(repo):
    repo.commit({"AGENTS.md": "Call `seed_all()`.\n", "a.py": SEED.replace("seed", "seed_all")})
    repo.commit({"a.py": "def drop_all():\n    tables = list_tables()\n    truncate(tables)\n"})
    assert repo.run("check", "--fix").code == 1
    assert repo.git("status", "--porcelain") == ""


def test_history_and_silenced_lines_are_not_rewritten(repo):
    kept = "We no longer run `old/seed.py`.\n\n`old/seed.py` <!-- truelore: ignore -->\n"
    files = {"AGENTS.md": "Run `old/seed.py`.\n\n" + kept, "CHANGELOG.md": "`old/seed.py`\n"}
    repo.commit(files | {"old/seed.py": SEED})
    repo.rename("old/seed.py", "tools/seed.py")
    repo.run("check", "--fix")
    assert repo.read("AGENTS.md") == "Run `tools/seed.py`.\n\n" + kept
    assert repo.read("CHANGELOG.md") == "`old/seed.py`\n"
