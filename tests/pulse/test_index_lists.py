"""Dead links leave an index's lists, and what people wrote stays or goes to the report."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaults import KNOWLEDGE, REPORT, TAGGED, of_kind

from truelore.documents.document import Document
from truelore.pulse.edits import index_lists


def pruned(text):
    document = Document("k/INDEX.md", text.encode())
    return index_lists.pruned(document, lambda link: link.target.startswith("gone"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [A](a.md)\n- [G](gone.md)\n- [B](b.md)\n", "- [A](a.md)\n- [B](b.md)\n"),
        ("* **[G](gone.md)** — in my\n  own words\n* [A](a.md)\n", "* [A](a.md)\n"),
        ("- [[a]]\n- [[gone|Old]]: the plan", "- [[a]]\n"),
        ("- Billing: [G](gone.md), [[gone2]]\n- [[a]]\n", "- [[a]]\n"),
        ("Read:\n1. [G](gone.md)\n2. [[a]]\n3. [[b]]\n", "Read:\n1. [[a]]\n2. [[b]]\n"),
        ("- [[a]]\n\n1. [[gone]]\n2. [[b]]\n- [[c]]\n", "- [[a]]\n\n1. [[b]]\n- [[c]]\n"),
        ("1. [[a]]\n\n1) [[gone]]\n2) [[b]]\n", "1. [[a]]\n\n1) [[b]]\n"),
        ("1. [[a]]\n\n> 1. [[gone]]\n> 2. [[b]]\n", "1. [[a]]\n\n> 1. [[b]]\n"),
        ("1. [[a]]\n1. [[gone]]\n1. [[b]]\n", "1. [[a]]\n1. [[b]]\n"),
        ("- [[a]]\n\n- [[gone]]\n\n- [[b]]\n", "- [[a]]\n\n- [[b]]\n"),
        ("# T\n\n- [[gone]]\n\nEnd.\n", "# T\n\nEnd.\n"),
        ("> - [[gone]]\n> - [[a]]\n", "> - [[a]]\n"),
        ("- Ops\n  - [[gone]]\n  - [[a]]\n", "- Ops\n  - [[a]]\n"),
        ("- [[gone]]\n  - [[gone2]]\n- [[a]]\n", "- [[a]]\n"),
        ("- [Old](gone.md)\n  - [[a]]\n", "- Old\n  - [[a]]\n"),
        ("- [[gone|Old]]\n\n  My notes.\n", "- Old\n\n  My notes.\n"),
        ("- [Old](gone.md): now in [A](a.md)\n", "- Old: now in [A](a.md)\n"),
        ("- [[gone]], [[a]] | [[gone2]] and [[b]]\n", "- [[a]] and [[b]]\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_dead_entry_goes(before, after, newline):
    result = pruned(before.replace("\n", newline))
    assert (result.document.text, result.kept) == (after.replace("\n", newline), [])
    assert all("gone" in each for each in result.removed) and result.removed


@pytest.mark.parametrize(
    "text",
    [
        "- Ask finance before you change [the plan](gone.md).\n",
        "- [The plan](gone.md) is what we agreed on.\n",
        "- [ ] [[gone]]\n",
        "- ~~[[gone]]~~\n",
        "- [A](a.md) — replaces [G](gone.md)\n",
        "Read:\n1. [[gone]]\n5. [[a]]\n",  # A list that starts at 5 would join the paragraph.
    ],
)
def test_a_dead_link_among_a_persons_words_stays(text):
    result = pruned(text)
    assert (result.document.text, result.removed, len(result.kept)) == (text, [], 1)


links = st.sampled_from(["[L#](live#.md)", "[[live#]]", "[G#](gone#.md)", "[[gone#|G#]]"])
entries = st.builds(
    lambda label, listed, words: label + ", ".join(listed) + words,
    st.sampled_from(["", "", "w#: "]),
    st.lists(links, min_size=1, max_size=3),
    st.sampled_from(["", " — w# é", ": w#", " w# w#"]),
)
items = st.tuples(st.integers(0, 2), st.sampled_from(["-", "*", "1.", "2."]), entries)
other_lines = st.sampled_from(["", "", "w#", "## w#", "    w#", "```\n- [[gone]]\n```"])
list_lines = items.map(lambda each: f"{'   ' * each[0]}{each[1]} {each[2]}")


@given(st.lists(list_lines | other_lines, max_size=10), st.sampled_from(["\n", "\r\n"]))
def test_pruning_loses_no_word_and_no_live_link(lines, newline):
    numbers = iter(range(1000))
    text = re.sub(r"(?<=\w)#", lambda _: str(next(numbers)), "\n".join(lines))
    text = text.replace("\n", newline)
    result = pruned(text)
    after = result.document

    def words(*texts):
        return set(re.findall(r"(?:w|live|gone|G|L)\d+", " ".join(texts)))

    def targets(document, start):
        return [link.target for link in document.outline.links if link.target.startswith(start)]

    assert words(after.text, *result.removed) == words(text)
    assert targets(after, "live") == targets(Document("a.md", text.encode()), "live")
    assert sorted(targets(after, "gone")) == sorted(link.target for link in result.kept)
    assert after.text.count("```") == text.count("```")
    assert pruned(after.text).document.data == after.data


def test_what_goes_is_reported_and_can_be_undone(vault):
    index = "# Ours\n\n- [A](a.md)\n- [Plan](plan.md) — what finance signed\n- See [it](lost).\n"
    vault.put({"a.md": TAGGED, "INDEX.md": index})
    result = vault.pulse()
    assert vault.get("INDEX.md") == "# Ours\n\n- [A](a.md)\n- See [it](lost).\n"
    assert "[Plan](plan.md) — what finance signed" in vault.read(REPORT)
    assert ["lost" in each["evidence"] for each in of_kind(result, "left-alone")] == [True]
    vault.report("pulse", "--company", "acme", "--undo")
    assert vault.get("INDEX.md") == index


def test_a_link_that_stays_is_reported_at_its_line(vault):
    vault.put({"a.md": TAGGED, "INDEX.md": "- [G](gone.md)\n- [A](a.md)\n\nSee [it](old.md).\n"})
    for options, line in ((["--dry-run"], 4), ([], 3), ([], 3)):
        assert [each["line"] for each in of_kind(vault.pulse(*options), "left-alone")] == [line]


def test_a_planned_note_stays_and_one_that_a_pulse_saw_goes(vault):
    planned = "- [[Book]] - not started\n- [[a]]\n- [[later/Old]]\n"
    index = f"{planned}- [[old]]\n- [[deck.pdf]]\n\nSee [[Plan]].\n"
    files = {"Old.md": TAGGED, "Plan.md": TAGGED, "deck.pdf": "%PDF"}
    vault.put({"a.md": TAGGED, "INDEX.md": planned} | files)
    assert of_kind(vault.pulse(), "left-alone") == []
    assert vault.get("INDEX.md").startswith(planned)
    vault.write({f"{KNOWLEDGE}/{name}": None for name in files}).put({"INDEX.md": index})
    for _ in range(2):  # The second run still knows that Plan.md existed.
        assert [each["line"] for each in of_kind(vault.pulse(), "left-alone")] == [5]
        assert vault.get("INDEX.md") == f"{planned}\nSee [[Plan]].\n"


def test_history_tells_a_deleted_note_from_a_planned_one(repo):
    index = "- [[a]]\n- [[Old]]\n- [[build]]\n"
    repo.commit({"docs/INDEX.md": index, "docs/a.md": TAGGED, "docs/old.md": "A", "build.sh": ""})
    repo.commit({"docs/old.md": None, "build.sh": None})
    repo.report("pulse", "--opt-in", "docs")
    repo.run("pulse", "--rules-only")
    assert repo.read("docs/INDEX.md") == "- [[a]]\n- [[build]]\n"


@pytest.mark.parametrize(
    ("start", "index"),
    [
        ("\ufeff", "- [G](gone.md)\r\n- [A](a.md)"),
        ("", "- [G](gone.md)\r\n"),
        ("# Mixed\n\n", "| Name | Description |\r\n|-|-|\r\n| `a.md` | A |\r\n"),
    ],
)
def test_added_rows_take_the_line_ends_that_the_index_had(vault, start, index):
    vault.put({"a.md": TAGGED, "b.md": TAGGED, "INDEX.md": start + index}).pulse()
    data = (vault.path / KNOWLEDGE / "INDEX.md").read_bytes()
    assert data.startswith(start.encode()) and data.endswith(b"| `b.md` | Billing |\r\n")
    assert not re.search(rb"(?<!\r)\n", data.removeprefix(start.encode()))


def test_a_link_that_may_lead_somewhere_stays(vault):
    targets = "my%20notes.md#top A.md a a.html sub/ ../policies/p.md https://a.example/x.md /x #top"
    index = "".join(f"- [x]({target})\n" for target in targets.split())
    index += "".join(f"- [[{name}]]\n" for name in ("My Notes", "b#Top", "p", "Billing", "Fees"))
    aliased = TAGGED.replace("type:", "aliases: [Fees]\ntype:")
    vault.write({"companies/acme/policies/p.md": "P"})
    vault.put({"a.md": TAGGED, "my notes.md": aliased, "sub/b.md": TAGGED, "INDEX.md": index})
    assert of_kind(vault.pulse(), "left-alone") == [] and vault.get("INDEX.md").startswith(index)


def test_a_file_that_git_ignores_may_be_in_another_clone(repo):
    index = "- [API](built/api.md)\n- [Old](old.md)\n- [A](a.md)\n"
    repo.commit({".gitignore": "built/\n", "docs/INDEX.md": index, "docs/a.md": TAGGED})
    repo.report("pulse", "--opt-in", "docs")
    repo.run("pulse", "--rules-only")
    assert repo.read("docs/INDEX.md") == "- [API](built/api.md)\n- [A](a.md)\n"
