"""What a check says about its own extent, and how it groups findings."""

from truelore import Knowledge

SEED = "def seed():\n    return insert_rows(['a', 'b'])\n"
PROJECT = {
    "README.md": "Run `tools/seed.py`, see [the guide](guide.adoc), and edit `notes/`.\n",
    "CHANGELOG.md": "Added `tools/seed.py`.\n",
    "docs/plans/a.md": "",
    "docs/plans/b.md": "",
    "docs/lesson.md": "---\ndate: 2026-01-01\n---\nText.\n",
    "tests/fixtures/a.md": "",
    "tests/fixtures/b.org": "",
    "guide.adoc": "= Guide\n",
    "tools/seed.py": SEED,
    "lib/a.zig": "",
}
SENTENCES = [
    "Checked 2 claims; 1 more could not be decided.",
    "Skipped 3 records (2 in docs/plans/, CHANGELOG.md); 1 template (tests/fixtures/a.md).",
    "Only links can be broken in 1 dated document (docs/lesson.md).",
    "Cannot read 1 AsciiDoc file (guide.adoc).",
    "Source files with no grammar, searched only for words: Zig (50%).",
]


def test_every_interface_names_what_was_not_checked(repo):
    repo.commit(PROJECT)
    assert repo.run("check").out.partition("\n\n")[0].splitlines() == [
        *SENTENCES,
        "Nothing broken in 2 documents.",
    ]
    (run,) = repo.run("check", "--format", "sarif").json["runs"]
    notes = run["invocations"][0]["toolExecutionNotifications"]
    assert [note["message"]["text"] for note in notes] == SENTENCES
    with Knowledge(repo.path) as knowledge:
        assert knowledge.coverage().sentences() == SENTENCES


def test_json_lists_each_file_in_scope(repo):
    repo.commit(PROJECT)
    report = repo.run("check", "--json").json
    assert (report["claims"], report["unchecked_claims"], report["skipped"]) == (2, 1, 4)
    assert report["skipped_documents"][0] == {"file": "CHANGELOG.md", "reason": "record"}
    assert report["unread_documents"] == [{"file": "guide.adoc", "format": "AsciiDoc"}]
    assert report["unparsed_languages"] == [{"language": "Zig", "percent": 50}]
    report = repo.run("check", "--json", "docs").json
    assert (report["skipped"], report["unread_documents"]) == (2, [])


def test_an_unreadable_document_is_not_counted_as_checked(folder):
    folder.write({"a.md": "x" * (5 * 1024 * 1024 + 1), "b.md": "Text.\n"})
    report = folder.run("check", "--json").json
    assert report["documents"] == 1
    assert report["skipped_documents"] == [{"file": "a.md", "reason": "unreadable"}]


def test_one_moved_folder_is_one_entry(repo):
    documents = {"a.md": "`old/a.py`\n\n`lib/c.py`\n", "b.md": "[b](old/sub/b.py)\n\n`lib/c.py`\n"}
    repo.commit(documents | {"old/a.py": "a\n", "old/sub/b.py": "b\n", "lib/c.py": "", "lib/d": ""})
    (repo.path / "lib/c.py").unlink()
    commit = repo.rename("old", "new", "Move")
    change = f'{commit[:7]} (2026-01-02, "Move")'
    assert repo.run("check").out.partition("\n\n")[0].splitlines() == [
        "a.md:1: broken path `old/a.py`, now `new/a.py`",
        "b.md:1: broken link `old/sub/b.py`, now `new/sub/b.py`",
        f"  old/ was moved in {change}",
        "  `truelore check --fix` will update these lines",
        "a.md:3: broken path `lib/c.py`",
        "b.md:3: broken path `lib/c.py`",
        f"  removed in {change}",
    ]
    groups = [finding["group"] for finding in repo.findings()]
    assert groups == [f"{commit[:12]}:old/", f"{commit[:12]}:lib/c.py"] * 2


def test_an_error_that_is_made_again_is_explained_once(repo):
    repo.commit({"a.md": "[a](#gone)\n\n[b](#gone)\n", "b.md": "[c](#gone)\n"})
    assert repo.run("check").out.partition("\n\n")[0].splitlines() == [
        "a.md:1: broken anchor `#gone`",
        "a.md:3: broken anchor `#gone`",
        "  this file has no such heading",
        "b.md:1: broken anchor `#gone`",
        "  this file has no such heading",
    ]


def test_changed_does_not_blame_a_rewrite_from_before_the_passage(repo):
    rewritten = "async def seed(pool, table):\n    await pool.copy(table, source=read_csv())\n"
    first, second = "- See `tools/other.py`.\n", "- See `tools/seed.py`.\n"
    repo.commit({"a.md": first, "b.md": second, "tools/seed.py": SEED, "tools/other.py": ""})
    repo.commit({"tools/seed.py": rewritten})
    repo.commit({"a.md": first + second})
    assert [(f["file"], f["verdict"]) for f in repo.findings("--strict")] == [("b.md", "changed")]


def test_a_built_site_on_a_branch_is_not_code(repo):
    repo.commit({"a.md": "`lib/a.js` `lib/b.js` `lib/c.js` `lib/d.js`\n", "app.py": SEED})
    trunk = repo.git("branch", "--show-current")
    for start, files in (
        (("-c", "feature"), {"lib/a.js": "a"}),
        (("-c", "gh-pages"), {"lib/b.js": "b"}),
        (("--orphan", "data"), {"lib/c.js": "c"}),
        (("-c", "site"), {"lib/d.js": "d", "index.html": "", "a.md": None, "app.py": None}),
    ):
        repo.git("switch", "-q", *start)
        repo.commit(files)
        repo.git("switch", "-q", trunk)
    verdicts = [finding["verdict"] for finding in repo.findings("--strict")]
    assert verdicts == ["elsewhere", "unresolved", "unresolved", "unresolved"]
