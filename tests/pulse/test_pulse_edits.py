"""The pulse's edits: indexes, tags and stale marks."""

import os
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaults import KNOWLEDGE, REPORT, TAGGED, of_kind

from truelore.documents import frontmatter
from truelore.documents.document import Document
from truelore.pulse.edits import index_files

BY_HAND = """# Ours

> Auto-generated. Updated: 2020-01-01

Read this first.

| Name | Description | Owner |
|---|---|---|
| `a.md` | In my words | ops |
| `gone.md` | Gone | ops |
| `sub/` | Deep (9 file(s)) | ops |
| `Node.js` | No file | ops |

Closing words.
"""
REFUNDS = "# Refund guide\n\n## Steps\n\nOpen billing, find the invoice, and refund the invoice.\n"


def fields(text):
    return frontmatter.parse(text).fields


def test_an_index_at_every_level_and_then_no_change(vault):
    vault.put(
        {
            "a.md": "# A | B\n",
            "sub/deep/b.md": TAGGED,
            "c.yaml": "description: Prices",
            ".hidden/x.md": "X",
        }
    )
    vault.pulse()
    assert vault.get("INDEX.md").splitlines()[-3:] == [
        "| `sub/` | Sub (1 file) |",
        "| `a.md` | A \\| B |",
        "| `c.yaml` | Prices |",
    ]
    assert "`deep/`" in vault.get("sub/INDEX.md") and "| Billing |" in vault.get(
        "sub/deep/INDEX.md"
    )
    before = vault.knowledge()
    assert (vault.pulse()["index_refreshed"], vault.knowledge()) == (False, before)


@pytest.mark.parametrize(("codec", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_what_people_wrote_in_an_index_stays(vault, codec, newline):
    files = {
        "a.md": TAGGED,
        "new.md": TAGGED,
        "sub/b.md": TAGGED,
        "sub/INDEX.md": "Start with b.md.",
    }
    vault.put(files | {"INDEX.md": BY_HAND.replace("\n", newline).encode(codec)}).pulse()
    expected = BY_HAND.replace("| `gone.md` | Gone | ops |\n", "").replace(
        "2020-01-01", str(date.today())
    )
    expected = expected.replace("(9 file(s))", "(1 file)").replace(
        "No file | ops |\n", "No file | ops |\n| `new.md` | Billing |  |\n"
    )
    assert (vault.path / KNOWLEDGE / "INDEX.md").read_bytes() == expected.replace(
        "\n", newline
    ).encode(codec)
    assert vault.get("sub/INDEX.md") == "Start with b.md."
    assert "`gone.md` \\| Gone" in vault.read(REPORT)


def test_a_row_follows_its_heading_unless_a_person_worded_it(vault):
    vault.put({"a.md": TAGGED, "b.md": TAGGED, "sub/README.md": "# Billing\n"}).pulse()
    vault.put({"INDEX.md": vault.get("INDEX.md").replace("`b.md` | Billing", "`b.md` | Mine")})
    renamed = TAGGED.replace("# Billing", "# Invoices")
    vault.put({"a.md": renamed, "b.md": renamed, "sub/README.md": "# Tax\n"}).pulse()
    rows = ["| `sub/` | Tax (1 file) |", "| `a.md` | Invoices |", "| `b.md` | Mine |"]
    assert vault.get("INDEX.md").splitlines()[-3:] == rows


def test_a_fresh_clone_knows_a_former_heading_from_history(repo, tmp_path):
    repo.commit({"docs/a.md": TAGGED})
    repo.run("pulse", "--opt-in", "docs")
    repo.run("pulse", "--rules-only")
    repo.commit({"docs/a.md": TAGGED.replace("# Billing", "# Invoices")})
    clone = repo.clone(tmp_path / "clone")
    clone.run("pulse", "--rules-only")
    assert clone.read("docs/INDEX.md").endswith("| `a.md` | Invoices |\n")


names = st.sets(
    st.from_regex(r"[a-cé日][a-c |`*\[\]_]{0,5}(\.md|/)", fullmatch=True), min_size=1, max_size=5
)


@given(names, names, st.text("ab |`\\<\n", max_size=100), st.sampled_from(["", "Mine", "# T\r\n"]))
def test_refreshing_an_index_is_idempotent(first, second, description, opening):
    document = Document("k/INDEX.md", opening.encode())
    for children in (first, second):
        folder = index_files.FolderListing(
            sorted(children), {name: 2 for name in children if name[-1] == "/"}
        )
        document = index_files.refreshed(document, folder, lambda _: description, date.min).document
        assert index_files.refreshed(document, folder, str, date.max).document.data == document.data
    assert document.text.startswith(opening)
    assert sum(block.kind == "row" for block in document.outline.blocks) == len(second)


def test_tags_come_from_the_corpus(vault):
    known = "---\ntype: runbook\ndomain: [money]\ntags: [billing, invoices]\n---\n" + REFUNDS
    vault.put({"known.md": known, "sub/new.md": REFUNDS}).pulse()
    found = fields(vault.get("sub/new.md"))
    assert [found[key] for key in ("type", "domain", "status", "relates_to")] == [
        "runbook",
        ["money"],
        "draft",
        ["../known.md"],
    ]
    assert {"billing", "invoices"} <= set(found["tags"]) and "invoice" not in found["tags"]
    assert vault.get("sub/new.md").endswith(REFUNDS)


def test_at_most_twenty_are_tagged_in_a_run(vault):
    result = vault.put({f"{number}.md": "Hello" for number in range(23)}).pulse()
    assert (result["docs_tagged"], result["untagged"], vault.pulse()["docs_tagged"]) == (20, 3, 3)
    assert 3 <= len(fields(vault.get("0.md"))["tags"]) <= 5


def test_what_is_never_tagged(vault):
    files = dict.fromkeys(
        ("README.md", "readme.ja.md", "AGENTS.md", "company-info.md", "x/SKILL.md", "x/more.md"),
        REFUNDS,
    )
    files |= {
        "bad.md": "---\ntitle: a: b\n---\nBody.",
        "toml.md": "+++\na = 1\n+++\n",
        "late.md": "\n<!-- lint -->\n---\na: 1\n---\n",
    }
    result = vault.put(files, days_old=70).pulse()
    assert {name: vault.get(name) for name in files} == files
    assert len(of_kind(result, "front-matter")) == 1


def test_old_documents_are_marked_and_listed_until_they_are_edited(vault):
    for days in (60, 61, 91):
        vault.put({f"{days}.md": TAGGED}, days)
    for _ in range(2):
        assert [each["file"] for each in of_kind(vault.pulse(), "stale")] == [f"{KNOWLEDGE}/91.md"]
    marked = TAGGED.replace("]\n---", f"]\nstale_since: {date.today()}\n---")
    assert [vault.get(f"{days}.md") for days in (60, 61, 91)] == [TAGGED, marked, marked]
    vault.put({"91.md": marked, "61.md": marked + "More.\n"})  # One is only copied.
    assert len(of_kind(vault.pulse(), "stale")) == 1
    assert (vault.get("91.md"), vault.get("61.md")) == (marked, TAGGED + "More.\n")


def test_another_tools_mark_still_reaches_the_list(vault):
    vault.put({"a.md": TAGGED.replace("type:", "stale_since: 2020-01-01\ntype:")})
    assert (len(of_kind(vault.pulse(), "stale")), "stale_since" in vault.get("a.md")) == (1, True)


def commit_long_ago(repo, files):
    repo._days -= 2000
    repo.commit(files)


def pulse(repo):
    return repo.run("pulse", "--force", "--json").json


def test_an_ordinary_repository_is_only_reported_on(repo):
    commit_long_ago(repo, {"docs/a.md": REFUNDS, "CHANGELOG.md": "Old."})
    result = pulse(repo)
    assert [each["file"] for each in of_kind(result, "stale")] == ["docs/a.md"]
    assert (repo.git("status", "--porcelain", "--ignored"), result["repo_type"]) == (
        "",
        "repository",
    )
    assert "Knowledge Pulse" in repo.read(result["report"])


def test_every_clone_makes_the_same_edits(repo, tmp_path):
    repo.write(
        {".truelore/config.toml": "# Ours\n[search]\nembeddings = false\n", "docs/a.md": REFUNDS}
    )
    repo.report("pulse", "--opt-in", "docs")
    commit_long_ago(repo, {"docs/sub/b.md": TAGGED, "other.md": REFUNDS})
    clone = repo.clone(tmp_path / "elsewhere")
    assert pulse(repo)["changed"] == pulse(clone)["changed"] != []
    assert repo.files() == clone.files()
    assert (repo.read("other.md"), repo.read(".truelore/config.toml")[:6]) == (REFUNDS, "# Ours")
    assert str(date.today()) not in "".join(repo.files().values())


def test_committing_its_edits_or_a_rename_makes_nothing_fresh(repo, tmp_path):
    commit_long_ago(
        repo, {".truelore/config.toml": '[pulse]\nfolders = ["docs/"]', "docs/a.md": REFUNDS}
    )
    (before,) = of_kind(pulse(repo), "stale")
    repo._days += 500
    repo.commit()
    repo.rename("docs/a.md", "docs/b.md")
    clone = repo.clone(tmp_path / "fresh")
    assert of_kind(pulse(clone), "stale") == [before | {"file": "docs/b.md"}]
    clone.write({"docs/b.md": clone.read("docs/b.md") + "New.\n"})
    assert (of_kind(pulse(clone), "stale"), "stale_since" in clone.read("docs/b.md")) == ([], False)


def test_documents_with_broken_references_come_first(repo):
    commit_long_ago(repo, {"a.md": "Old.", "run.py": "x = 1\n"})
    repo.commit({"b.md": "Start `run.py` first."})
    os.unlink(repo.path / "run.py")
    repo.commit()
    assert [(f["file"], f["verdict"]) for f in of_kind(pulse(repo), "stale")] == [
        ("b.md", "broken"),
        ("a.md", "unchecked"),
    ]
