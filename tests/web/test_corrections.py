"""What the page's corrections rest on: edits of lines, and dismissals."""

import json

import pytest
from agents import Agent
from hypothesis import given
from hypothesis import strategies as st

from truelore.core.errors import DocumentError
from truelore.documents.document import Document
from truelore.project.project import Project
from truelore.review.changeset import Changeset
from truelore.services.corrections import dismissals, lines
from truelore.verify import baseline, check
from truelore.verify.baseline import DEFAULT_PATH, Entry

SMOKE = {"file": "AGENTS.md", "text": "make smoke", "reason": "It is another project's."}
SEED = "scripts/seed.py"
WORDS = st.lists(st.sampled_from(["a", "b", "c"]), min_size=1, max_size=4)


@given(WORDS, WORDS, st.sampled_from(["\n", "\r\n", "\r"]))
def test_only_the_edited_lines_change(old, new, newline):
    def saved(middle):
        return newline.join(["\ufefffirst", *middle, "last"]).encode()

    edited = lines.replaced(Document("a.md", saved(old)), 2, "\n".join(old), "\n".join(new))
    assert edited.data == saved(new)


@pytest.mark.parametrize(
    ("text", "result"), [("a\nB\nc", b"a\r\nB\nc"), ("b\nc", b"b\nc"), ("", b"")]
)
def test_each_line_keeps_its_own_ending(text, result):
    assert lines.replaced(Document("a.md", b"a\r\nb\nc"), 1, "a\nb\nc", text).data == result


def test_a_redacted_line_is_kept_and_cannot_be_changed():
    document, shown = Document("a.md", b"a\nkey 123\n"), "a\nkey [removed]"
    assert lines.replaced(document, 1, shown, "A\nkey [removed]").data == b"A\nkey 123\n"
    with pytest.raises(DocumentError, match="in your editor"):
        lines.replaced(document, 1, shown, "a\nKey [removed]")


def test_a_dismissal_holds_wherever_findings_are_reported(shop):
    assert shop.hits("make smoke payments")[0]["verdict"] == "broken"
    shop.write({DEFAULT_PATH: json.dumps({"version": 1, "accepted": [SMOKE]})})
    shop.write({"other.json": json.dumps({"version": 1, "accepted": []})})
    assert shop.broken() == shop.broken("--baseline", "other.json") == ["scripts/seed.py"]
    assert "make smoke" in shop.broken("--no-baseline")
    assert shop.hits("make smoke payments")[0]["verdict"] == "unchecked"
    told = Agent(shop).start().context
    assert "scripts/seed.py" in told and "make smoke" not in told
    shop.run("check", "--write-baseline")
    accepted = json.loads(shop.read(DEFAULT_PATH))["accepted"]
    assert accepted == [SMOKE, {"file": "AGENTS.md", "text": "scripts/seed.py"}]


def dismiss_all(repo):
    with Project(repo.path) as project:
        entries = [baseline.dismissal(each, "No.") for each in check.check(project).findings]
    assert entries
    repo.write({DEFAULT_PATH: baseline.as_text(entries)})


def is_reported(repo):
    """Ask `check`, the hooks and search, which must agree."""
    told = SEED in Agent(repo).start().context
    assert told == bool(repo.broken()) == (repo.hits("seed")[0]["verdict"] == "broken")
    return told


@pytest.fixture
def removed(repo):
    """The work tree has lost a file that a document names."""
    repo.commit({"AGENTS.md": f"Seed it with `{SEED}`.\n", SEED: "print('orders')\n"})
    repo.git("rm", "-q", SEED)
    return repo


def test_a_dismissal_does_not_cover_a_later_break(removed):
    removed.commit()
    dismiss_all(removed)
    removed.commit({SEED: "print('orders')\n"})
    removed.git("rm", "-q", SEED)
    assert is_reported(removed)
    removed.commit()
    assert is_reported(removed)
    removed.run("check", "--write-baseline")
    assert removed.broken() == []


def test_a_dismissal_of_uncommitted_work_outlasts_its_commit_but_not_another_cause(removed):
    dismiss_all(removed)
    removed.commit()
    assert not is_reported(removed)
    removed.commit({SEED: "print('orders')\n"})
    removed.rename(SEED, "tools/seed.py")
    assert is_reported(removed)


def test_a_dismissal_outlasts_a_squash(removed):
    removed.commit()
    dismiss_all(removed)
    removed.git("add", "-A")
    removed.git("commit", "-q", "--amend", "-m", "Squashed")
    assert not is_reported(removed)


def test_a_dismissal_outlasts_a_merge(removed):
    removed.git("switch", "-qc", "topic")
    removed.commit()
    dismiss_all(removed)
    removed.commit()
    removed.git("switch", "-q", "-")
    removed.git("merge", "-q", "--no-ff", "-m", "Merge the topic", "topic")
    assert not is_reported(removed)


def test_a_dismissal_holds_in_a_shallow_clone(repo, tmp_path):
    repo.commit({"AGENTS.md": "See [the seed](seed.md).\n", "seed.md": "Orders.\n"})
    repo.git("rm", "-q", "seed.md")
    repo.commit()
    dismiss_all(repo)
    repo.commit()
    shallow = repo.clone(tmp_path / "shallow", "--depth", "1")
    assert (shallow.broken(), shallow.broken("--no-baseline")) == ([], ["seed.md"])


def test_the_baseline_keeps_its_line_endings(shop):
    shop.run("check", "--write-baseline")
    saved = "\ufeff" + shop.read(DEFAULT_PATH).replace("\n", "\r\n")
    changeset = Changeset(str(shop.write({DEFAULT_PATH: saved}).path))
    dismissals.change(changeset, add=[Entry("A.md", "x", "No.")])
    added = '    {"file": "A.md", "text": "x", "reason": "No."},\r\n'
    assert changeset.read(DEFAULT_PATH).decode() == saved.replace("[\r\n", f"[\r\n{added}")
