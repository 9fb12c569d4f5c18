"""A hit's verdict, its token budget, and `read`."""

import pytest

from truelore.retrieval.snippets import estimate_tokens

TEXT = "# Seeding\n\nSeed the database with `{}`.\n"


def test_a_broken_passage_is_marked_and_ranked_down(repo):
    documents = {"a.md": TEXT.format("x/a.py"), "b.md": TEXT.format("x/b.py") + "It is quick.\n"}
    repo.commit(documents | {"x/a.py": "a = 1\n", "x/b.py": "b = 2\n"})
    assert [(h["path"], h["verdict"]) for h in repo.hits("seed the database")] == [
        ("a.md", "holds"),
        ("b.md", "holds"),
    ]
    commit = repo.commit({"x/a.py": None})
    assert [(h["path"], h["verdict"]) for h in repo.hits("seed the database")] == [
        ("b.md", "holds"),
        ("a.md", "broken"),
    ]
    assert repo.paths("seed the database", "-k", 1) == ["b.md"]
    out = repo.run("search", "seed").out
    assert "b.md:1 [references resolve] Seeding" in out
    assert f"! broken `x/a.py` (line 3): removed in {commit[:7]}" in out


def test_each_passage_has_a_verdict_of_its_own(repo):
    text = "# A\n\nheron `x/a.py`\n\n# B\n\nheron only\n\n# C\n\nheron `lib/never/was.py`\n"
    repo.commit({"a.md": text, "CHANGELOG.md": "# D\n\nheron [a](gone.md)\n", "x/a.py": "a = 1\n"})
    verdicts = {hit["heading"]: hit["verdict"] for hit in repo.hits("heron")}
    assert verdicts == {"A": "holds", "B": "unchecked", "C": "unresolved", "D": "unchecked"}


def test_a_verdict_follows_uncommitted_code(repo):
    repo.commit({"a.md": TEXT.format("seed_all()"), "a.py": "def seed_all():\n    pass\n"})
    for source, verdict in (("fill_all", "broken"), ("seed_all", "holds")):
        repo.write({"a.py": f"def {source}():\n    pass\n"})
        assert [hit["verdict"] for hit in repo.hits("seed")] == [verdict]


@pytest.mark.parametrize("budget", [80, 200, 600])
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_output_keeps_to_a_budget_and_shows_the_part_that_matched(folder, budget, form):
    text = "Filler goes on and on. " * 25 + "The heron is staging. " + "More filler here. " * 15
    folder.write({f"{n}.md": text for n in range(10)})
    out = folder.run("search", "heron", "--budget", budget, *form).out
    assert estimate_tokens(out.strip()) <= budget
    assert "heron" in out


class TestRead:
    @pytest.fixture(autouse=True)
    def written(self, folder):
        text = "# Ops\n\nIntro.\n\n## Keys\n\nSee [[b]] and [c](c.md).\n\n### Old\n\nx\n\n## End\n"
        folder.write({"a.md": text, "docs/b.md": "B\n", "key.pem": "private\n"})

    def test_a_line_gives_its_section_with_verdicts_and_links(self, folder):
        page = folder.run("read", "a.md:7", "--json").json
        assert (page["line"], page["end_line"], page["verdict"]) == (5, 12, "broken")
        links = [(link["target"], link["path"], link["verdict"]) for link in page["links"]]
        assert links == [("b", "docs/b.md", "holds"), ("c.md", None, "broken")]
        assert "b -> docs/b.md" in folder.run("read", "a.md:7").out

    def test_a_range_gives_just_those_lines(self, folder):
        page = folder.run("read", "a.md:1-3", "--json").json
        assert (page["text"], page["verdict"]) == ("# Ops\n\nIntro.", "unchecked")

    @pytest.mark.parametrize(
        ("address", "cause"),
        [
            ("a.md:99", "has lines 1 to 13"),
            ("key.pem", "not one of the project's documents"),
            ("gone.md", "no such file"),
            ("../outside.md", "outside the project"),
            ("link.md", "outside the project"),
        ],
    )
    def test_only_the_projects_documents_are_read(self, folder, tmp_path, address, cause):
        (tmp_path / "outside.md").write_text("private\n")
        (folder.path / "link.md").symlink_to(tmp_path / "outside.md")
        result = folder.run("read", address)
        assert (result.code, result.out) == (2, "")
        assert cause in result.err
