"""Whatever sync replaces can be listed and restored."""

from teams import GUIDE, GUIDE_TEXT, settle

NOTE = "docs/wiki/note.md"


def entries(member):
    return {each["path"]: each for each in member.report("sync", "log")["entries"]}


def test_a_replaced_line_and_a_removed_file_are_restored_for_everyone(team, first, second):
    first.write({NOTE: b"Caf\xe9\r\n"})
    settle(first, second)
    assert "replaced nothing" in second.run("sync", "log").out
    first.edit(GUIDE, "Top line", "Wrong").write({NOTE: None}).sync()
    second.sync()
    log = entries(second)
    assert [(log[path]["author"], log[path]["action"]) for path in (GUIDE, NOTE)] == [
        ("first", "replaced"),
        ("first", "removed"),
    ]
    second.append(GUIDE, "- Later\n")
    for entry in log.values():
        assert second.report("sync", "restore", entry["id"][:6])["changed"]
    assert not second.report("sync", "restore", log[NOTE]["id"])["changed"]
    settle(second, first)
    assert first.read(GUIDE) == f"{GUIDE_TEXT}- Later\n" and second.waiting() == []
    assert (first.path / NOTE).read_bytes() == b"Caf\xe9\r\n"


def test_a_version_that_no_commit_has_outlives_gc(first, second):
    second.write({"app.py": "unfinished"}).edit(GUIDE, "Top line", "Mine").turn()
    first.append(GUIDE, "- Three\n").sync()
    second.edit(GUIDE, "Middle line", "Mine too").turn()
    first.sync()
    first.write({GUIDE: None}).sync()
    before = second.read(GUIDE)
    second.sync()
    second.git("reflog", "expire", "--expire=now", "--all")
    second.git("gc", "-q", "--prune=now")
    second.report("sync", "restore", entries(second)[GUIDE]["id"])
    assert second.read(GUIDE) == before


def test_a_wrong_id_is_named(first, folder):
    for arguments in (("restore",), ("restore", "abcdef"), ("log", "abcdef")):
        result = first.run("sync", *arguments)
        assert result.code == 2 and "truelore sync log" in result.err
    assert "not in a git repository" in folder.run("sync", "log").err
