"""What is written: the knowledge base, its archive and the block; and their health."""

import os
import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lessons import ARCHIVE, BASE, DONE, EXPORTS, QUEUE, REFUNDS, RULES, note

from truelore.capture import sanitize
from truelore.capture.distill import entries
from truelore.capture.distill.knowledgebase import KnowledgeBase
from truelore.documents.document import Document
from truelore.project.distill_config import DistillConfig
from truelore.review.changeset import Changeset

BY_HAND = """# Ours

last_updated: 2020-01-01

---

A word of introduction.

## Business Rules

* **Tax** — Prices include tax
  in every market.

```text
- not an entry
```

## Scratch

- stays here
"""


def block_of(instructions):
    inside = re.search(
        r"(?s)<!-- knowledge-loop:start -->(.*)<!-- knowledge-loop:end -->", instructions
    )
    return [line for line in inside[1].splitlines() if line.startswith("- ")]


def limited(repo, items=8, lines=5):
    output = (
        f'"knowledge_base": "{BASE}", "claude_md": "AGENTS.md", "max_items_per_category": {items}'
    )
    repo.write({"c.json": f'{{"output": {{{output}, "max_claude_md_lines": {lines}}}}}'})
    return "--config", "c.json"


def test_the_format(repo):
    repo.write(
        {"notes/20260105_a.md": note(REFUNDS, QUEUE, DONE, *RULES[1:]), "CLAUDE.md": "# Rules"}
    )
    repo.distill("--yes")
    written = repo.read(BASE)
    assert written.startswith(
        f"# Domain Knowledge Base\n\nlast_updated: {date.today()}\n\n---\n\n## Design"
    )
    assert f"- **Refunds** — {REFUNDS} (notes/20260105_a.md:3, 2026-01-05)" in written
    instructions = repo.read("CLAUDE.md")
    assert instructions.startswith(
        "# Rules\n\n<!-- knowledge-loop:start -->\n## Domain Knowledge (auto-updated)\n"
    )
    lines = block_of(instructions)
    assert len(lines) == 5
    assert lines[-1].startswith(f"- See `{BASE}` for full list")
    assert all(any(kept in line for line in lines) for kept in (QUEUE, DONE))
    assert repo.broken() == []


@pytest.mark.parametrize(("codec", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_hand_edits_survive_byte_for_byte(repo, codec, newline):
    before = BY_HAND.replace("\n", newline)
    repo.write({BASE: before.encode(codec), "notes/a.md": note(REFUNDS)}).distill("--yes")
    after = (repo.path / BASE).read_bytes().decode(codec)
    added = next(line for line in after.splitlines(keepends=True) if REFUNDS in line)
    assert after.replace(added, "").replace(str(date.today()), "2020-01-01") == before
    assert after.index("every market") < after.index(added) < after.index("```")


def test_an_edited_or_deleted_entry_stays_so(repo):
    repo.write({"notes/a.md": note(REFUNDS, DONE)}).distill("--yes")
    kept = [line for line in repo.read(BASE).splitlines() if DONE not in line]
    repo.write({BASE: "\n".join(kept).replace("finance manager", "controller") + "\n"})
    repo.write({"notes/b.md": note(QUEUE)}).distill("--yes", "--all")
    everything = "".join(
        text for name, text in repo.files().items() if not name.startswith("notes")
    )
    assert "controller" in repo.read("AGENTS.md")
    assert "finance manager" not in everything
    assert "rollback" not in everything


def test_the_limit_archives_and_search_still_finds(repo):
    repo.write({BASE: BY_HAND})
    pushed_out = []
    for number, rule in enumerate(RULES):
        repo.write({f"notes/{number}.md": note(rule)})
        pushed_out += repo.distill("--yes", *limited(repo, items=3))["archived"]
    assert len(pushed_out) == 2
    assert "Prices include tax" in repo.read(BASE)
    for rule in RULES:
        assert (rule in repo.read(BASE)) != (rule in repo.read(ARCHIVE))
    archived = next(rule for rule in RULES if rule in repo.read(ARCHIVE))
    assert ARCHIVE in repo.paths(archived)
    assert repo.distill("--all", *limited(repo, items=3))["proposals"] == []


def test_an_oversized_block_is_trimmed_and_nothing_in_it_is_lost(repo):
    lines = "".join(f"- mine {number}\n" for number in range(7))
    block = f"Top\n<!-- knowledge-loop:start -->\n## Old\n{lines}<!-- knowledge-loop:end -->\nEnd"
    report = repo.write({"AGENTS.md": block, BASE: BY_HAND, "notes/a.md": "Hello."}).distill()
    assert [proposal["action"] for proposal in report["proposals"]] == ["tidy"]
    assert repo.distill("--yes")["health"]["block_lines"] == 3
    assert lines in repo.read(ARCHIVE)
    assert re.fullmatch(r"(?s)Top\n<!--.*-->\nEnd", repo.read("AGENTS.md"))


def test_broken_markers_change_nothing(repo):
    before = repo.write(
        {"AGENTS.md": "<!-- knowledge-loop:start -->\nMine\n", "notes/a.md": note(EXPORTS)}
    ).files()
    result = repo.run("distill", "--source", "notes", "--yes")
    assert (result.code, "AGENTS.md: its `knowledge-loop` markers" in result.err) == (2, True)
    assert repo.files() == before


def test_a_note_cannot_import_a_file_into_the_instructions(repo):
    repo.write(
        {"notes/a.md": note("Refunds must follow @~/private.md because auditors sample them.")}
    ).distill("--yes")
    assert "`@~/private.md`" in repo.read("AGENTS.md")


def test_health(repo):
    repo.commit({"package.json": '{"dependencies": {"react": "19"}}', "AGENTS.md": "line\n" * 151})
    repo.write(
        {BASE: BY_HAND.replace("stays here", "**UI** — We use React."), "notes/a.md": note(REFUNDS)}
    )
    health = repo.distill("--yes")["health"]
    assert (health["entries"], health["capacity"], health["utilization"]) == (3, 32, 9)
    assert health["inferable"] == [{"entry": "UI", "file": "package.json"}]
    assert "150" in health["warnings"][0]
    # The file's date has just moved, and the old entries' has not.
    assert [each["entry"] for each in repo.distill()["health"]["stale"]] == ["Tax", "UI"]


def test_the_quarterly_review(repo):
    repo.commit({"package.json": '{"dependencies": {"react": "19"}}', "a.py": "x = 1\n"})
    listed = [
        "We use React.",
        "Call `old_helper()` first.",
        REFUNDS,
        REFUNDS.lower(),
        "Prices include tax.",
    ]
    repo.write(
        {
            BASE: "last_updated: 2020-01-01\n\n## Business Rules\n\n"
            + "".join(f"- **K** — {each}\n" for each in listed)
        }
    )
    actions = {p["text"]: p["action"] for p in repo.report("distill", "--review")["proposals"]}
    assert [actions[each] for each in listed] == [
        "retire",
        "retire",
        "confirm",
        "retire",
        "confirm",
    ]
    taxed = next(item["id"] for item in repo.waiting() if "tax" in item["title"])
    repo.report("review", "edit", taxed, "--set", "text=Prices exclude tax.")
    repo.accept_all()
    report = repo.report("distill", "--review")
    assert (report["proposals"], report["health"]["entries"], report["health"]["stale"]) == (
        [],
        2,
        [],
    )
    assert "Prices exclude tax." in repo.read(BASE)
    assert all(each in repo.read(ARCHIVE) for each in listed if each != REFUNDS)


lines = st.text("ab 1:()`*<>!-—[]#日\n", min_size=1, max_size=40).map(sanitize.inline).filter(bool)


@given(lines, st.sampled_from(["", "a.md:3", "n (1).md:3, 2026-01-05"]))
def test_an_entry_reads_back(line, citation):
    entry = entries.KnowledgeEntry("Key", line, "0123456789ab", 0.5, date(2026, 1, 1), False)
    assert entries.parse(entries.render(entry, citation))._replace(source="") == entry


@given(
    st.lists(st.tuples(st.sampled_from(DistillConfig().categories), lines), max_size=5),
    st.sampled_from(["\n", "\r\n"]),
)
def test_removing_what_was_added_restores_the_file(added, newline):
    empty = KnowledgeBase.load(Changeset(os.devnull), DistillConfig())
    start = empty.document.text.replace("\n", newline)
    base = KnowledgeBase(Document("kb.md", start.encode()), DistillConfig())
    for category, line in added:
        base = base.adding(category, f"- **Key** — {line}")
    assert sorted((e.category, e.text) for e in base.entries) == sorted(added)
    while base.entries:
        base = base.removing(base.entries[0])
    assert base.document.text == start
