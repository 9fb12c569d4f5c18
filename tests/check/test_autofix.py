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


def test_every_use_is_renamed_except_in_history_and_in_file_names(repo):
    source = 'def set_money(code):\n    """Choose it."""\n    global _code\n    _code = code\n'
    uses = (
        "# Shop\n\nUse [`set_money`](#usage), or [set_money](https://example.org).\n\n## Usage\n\n"
        '```python\nfrom shop import set_money\n\n# set_money comes first.\nset_money("EUR")\n```\n'
    )
    kept = "\nSee `notes/set_money.txt`.\n\n## Changelog\n\nAdded `set_money`.\n"
    repo.commit({"README.md": uses + kept, "shop/__init__.py": source})
    repo.commit({"shop/__init__.py": source.replace("set_money", "choose_money")})
    assert repo.run("check", "--fix").code == 0
    assert repo.read("README.md") == uses.replace("set_money", "choose_money") + kept


def test_a_name_that_other_code_keeps_is_renamed_only_where_it_is_bound(repo):
    method = "    def add_tax(self):\n        rate = 2\n        return rate\n"
    text = "Call `Invoice.add_tax()`, not unlike `Quote.add_tax()`.\n"
    invoice = "class Invoice:\n" + method
    repo.commit({"AGENTS.md": text, "a.py": invoice, "b.py": "class Quote:\n" + method})
    repo.commit({"a.py": invoice.replace("add_tax", "add_levy")})
    assert repo.run("check", "--fix").code == 0
    assert repo.read("AGENTS.md") == text.replace("Invoice.add_tax", "Invoice.add_levy")


def test_what_a_fix_breaks_in_turn_is_fixed_or_reported(repo):
    source = "def addTax(price):\n    rate = 2\n    return price * rate\n"
    page = "# API\n\n## `addTax`\n\nIt adds the tax to a price, and returns the sum of the two.\n"
    repo.commit({"api.md": page, "README.md": "See [tax](api.md#addtax).\n", "a.py": source})
    repo.commit({"a.py": source.replace("addTax", "addLevy")})
    assert repo.run("check", "--fix").code == 0
    assert repo.read("README.md") == "See [tax](api.md#addlevy).\n"
