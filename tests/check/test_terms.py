"""Names that no other kind reads: in prose, in a sample's strings, and in pasted output."""

import pytest

TOOLS = 'register("sync_status")\nregister("dry-start")\nregister("WARN005")\nregister("other")\n'


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Then sync_status shows the queue.", "sync_status"),
        ("- **dry-start** - Starts nothing", "dry-start"),
        ("[WARN005](https://example.test/WARN005) means a slow start.", "WARN005"),
        ('```python\nclient.call("sync_status")\n```', "sync_status"),
        ("```\n  -dry-start=true: start nothing\n```", "dry-start"),
        ("```yaml\ntools: [sync_status]\n```", "sync_status"),
    ],
)
def test_a_name_that_left_the_code_is_broken(repo, text, name):
    repo.commit({"README.md": text + "\n", "tools.py": TOOLS})
    assert repo.broken() == []
    repo.commit({"tools.py": 'register("other")\n'})
    assert repo.broken() == [name]


@pytest.mark.parametrize(
    "text",
    [
        "See <https://example.test/sync_status> and [this](https://example.test?a=sync_status).",
        "A dry-start is a start with no load.",
        "```python\nsync_status = 1\n```",
        "<!-- sync_status -->",
        "We removed sync_status.",
    ],
)
def test_addresses_plain_words_and_a_samples_own_names_are_no_claims(repo, text):
    repo.commit({"README.md": text + "\n", "tools.py": TOOLS})
    repo.commit({"tools.py": 'register("other")\n'})
    assert repo.broken() == []


def test_another_spelling_may_be_the_same_name(repo):
    repo.commit({"README.md": "Then sync_status shows the queue.\n", "tools.py": TOOLS})
    repo.commit({"tools.py": "class SyncStatus(Tool): ...\n"})
    assert repo.broken() == []


def test_a_name_that_was_only_imported_or_commented_is_a_librarys(repo):
    source = "import fancy_lib  # Like JavaScript.\n"
    repo.commit({"README.md": "Try fancy_lib with JavaScript.\n", "javascript.py": source})
    repo.commit({"javascript.py": None, "main.py": "x = 1\n"})
    assert repo.broken() == []


def test_a_lost_atom_is_broken(repo):
    sample = "```elixir\nattach([:shop, :circuit, :mine])\n```\n"
    repo.commit({"README.md": sample, "lib/shop.ex": "emit([:shop, :circuit])\n"})
    repo.commit({"lib/shop.ex": "emit([:shop, :order])\n"})
    assert repo.broken() == ["circuit"]


def test_such_names_do_not_count_as_claims(repo):
    repo.commit({"README.md": "GitHub runs sync_status.\n", "tools.py": TOOLS})
    assert "Checked 0 claims." in repo.run("check").out
