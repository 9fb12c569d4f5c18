import pytest

CLAIM = "Run `tools/seed.py`.\n"


def files_flagged(repo, documents):
    repo.commit(documents | {"tools/seed.py": "x = 1\n"})
    repo.commit({"tools/seed.py": None})
    return {finding["file"] for finding in repo.findings()}


def test_documents_are_found_without_any_setting(repo):
    paths = """
        AGENTS.md CLAUDE.md GEMINI.md README.md CONTRIBUTING.MD docs/setup.mdx wiki/a.markdown
        .cursorrules .cursor/rules/db.mdc .github/copilot-instructions.md .windsurf/rules/a.md
        .claude/skills/plan/SKILL.md src/reports/README.md
        """.split()
    assert files_flagged(repo, dict.fromkeys(paths, CLAIM)) == set(paths)


def test_records_samples_and_vendored_files_are_not_reported(repo):
    paths = """
        CHANGELOG.md docs/plans/a.md docs/adr/0001-a.md notes/2026-01-02-standup.md ROADMAP.md
        docs/release-notes.md tests/fixtures/README.md vendor/x/README.md templates/a.md
        """.split()
    documents = dict.fromkeys(paths, CLAIM + "[gone](gone.md)\n")
    documents["docs/a.md"] = "---\nstatus: superseded\n---\n" + CLAIM
    documents["docs/b.md"] = "This document is historical.\n\n" + CLAIM
    assert files_flagged(repo, documents) == set()


def test_a_dated_lesson_is_changed_and_its_links_must_still_work(repo):
    files_flagged(repo, {"docs/lesson.md": f"---\ndate: 2026-01-01\n---\n{CLAIM}\n[a](a.md)\n"})
    assert repo.verdicts() == {"tools/seed.py": "changed", "a.md": "broken"}


def test_a_symlinked_copy_is_reported_once(repo):
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert files_flagged(repo, {"AGENTS.md": CLAIM}) == {"AGENTS.md"}


def test_settings_override_the_guesses(repo):
    settings = '[knowledge]\nexclude = ["/a.md"]\nrecords = ["log/"]\nliving = ["docs/plans/"]\n'
    documents = dict.fromkeys(["a.md", "log/a.md", "docs/plans/a.md"], CLAIM)
    flagged = files_flagged(repo, documents | {".truelore/config.toml": settings})
    assert flagged == {"docs/plans/a.md"}
    repo.write({".truelore/config.toml": settings + '[check]\nignore = ["tools/*"]\n'})
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[knowledge", "Correct the file"),
        ("[knowlege]", "not a section"),
        ("[check]\nignored = []", "no setting `ignored`"),
        ('[check]\nignore = "a"', "list of strings"),
        ("version = 2", "Upgrade"),
    ],
)
def test_a_bad_setting_is_named(folder, settings, cause):
    result = folder.write({".truelore/config.toml": settings}).run("check")
    assert result.code == 2
    assert result.err.startswith("error: .truelore/config.toml: ")
    assert cause in result.err


def test_a_bad_file_is_reported_and_stops_nothing(folder):
    yaml = "---\ntitle: Deploys: the short way\n---\n[a](gone.md)\n"
    folder.write({"a.md": yaml, "b.md": bytes(range(256)), "c.md": "[c](lost.md)\n"})
    assert [(f["file"], f["line"], f["kind"], f["verdict"]) for f in folder.findings()] == [
        ("a.md", 2, "front-matter", "unchecked"),
        ("a.md", 4, "link", "broken"),
        ("b.md", 1, "unreadable", "unchecked"),
        ("c.md", 1, "link", "broken"),
    ]


def test_odd_file_names_are_reported_as_they_are(repo):
    names = ["a b.md", "配置.md", "-x.md", 'q"uote.md', "new\nline.md"]
    assert files_flagged(repo, dict.fromkeys(names, CLAIM)) == set(names)


def test_paths_narrow_the_check(folder):
    folder.write({"a.md": "[a](x.md)\n", "docs/b.md": "[b](y.md)\n", "docs2/c.md": "[c](z.md)\n"})
    assert folder.broken("docs") == ["y.md"]
    assert folder.broken("a.md", "./docs2/") == ["x.md", "z.md"]
    assert "no such file" in folder.run("check", "nowhere").err
    assert "outside the project" in folder.run("check", "..").err
