"""A state of version 1 is read whole, with every kind of queued edit that it could have."""

import json

from teams import GUIDE, GUIDE_TEXT

STATE = ".git/truelore/sync/state.json"
NOTE, OTHER = "docs/wiki/note.md", "docs/wiki/other.md"


def version(member, text):
    member.write({".git/blob": text})
    return f"100644 {member.git('hash-object', '-w', '.git/blob')}"


def test_queued_edits_are_sent_and_received_text_is_still_guarded(team, first, second):
    second.append(GUIDE, "- From second\n").sync()
    first.fetch()
    committed, received = (version(first, text) for text in (GUIDE_TEXT, second.read(GUIDE)))
    shortened = version(first, GUIDE_TEXT.replace("- One\n", ""))
    author = ["first", "first@example.invalid", "1700000000 +0000"]
    edits = [
        (NOTE, "", version(first, "One.\n"), "exact"),
        (OTHER, "", version(first, "Two.\n"), "stray"),
        (GUIDE, committed, shortened, "echo"),
    ]
    worktree = {
        "head": first.git("rev-parse", "HEAD"),
        "log_size": (first.path / ".git/logs/HEAD").stat().st_size,
        "stash": "",
        "files": {GUIDE: received},
        "mixed": {GUIDE: None},
        "snapshots": {GUIDE: [committed, received]},
    }
    queue = [[f"{n:012}", *edit, author, "work-first", "."] for n, edit in enumerate(edits)]
    stored = {"version": 1, "queue": queue, "clashes": [], "looks": {".": worktree}}
    first.write({STATE: json.dumps(stored), GUIDE: GUIDE_TEXT.replace("Top", "New top")}).sync()
    assert (team.shared(NOTE), team.shared(OTHER)) == ("One.\n", "Two.\n")
    wanted = GUIDE_TEXT.replace("Top", "New top").replace("- One\n", "") + "- From second\n"
    assert team.shared(GUIDE) == wanted and json.loads(first.read(STATE))["version"] == 2


def test_a_later_version_is_refused_and_left_alone(first):
    first.write({STATE: '{"version": 3}', NOTE: "One.\n"})
    assert "upgrade truelore" in first.sync() and first.read(STATE) == '{"version": 3}'
