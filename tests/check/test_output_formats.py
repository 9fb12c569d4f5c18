import pytest


@pytest.fixture
def commit(repo):
    repo.commit({"my docs/a,b.md": "配置 `old/seed.py`\n", "old/seed.py": "x = 1\n"})
    return repo.rename("old/seed.py", "new/seed.py", "100% \x1b[2J tidy")[:7]


def test_terminal(repo, commit):
    assert repo.run("check").out == (
        "my docs/a,b.md:1: broken path `old/seed.py`\n"
        f'  renamed to new/seed.py in {commit} (2026-01-02, "100% \ufffd[2J tidy")\n'
        "  `truelore check --fix` will update this line\n\n"
        "Checked 1 claim.\n"
        "1 broken reference in 1 document. --fix can repair 1.\n"
    )


def test_github_annotations_are_one_escaped_line_each(repo, commit):
    (line,) = repo.run("check", "--format", "github").out.splitlines()
    assert line.startswith("::error file=my docs/a%2Cb.md,line=1,col=5,title=truelore::broken path")
    assert "%0Arenamed" in line
    assert "100%25" in line


def test_sarif(repo, commit):
    log = repo.run("check", "--format", "sarif").json
    ((run,), version) = log["runs"], log["version"]
    (result,) = run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (version, result["level"]) == ("2.1.0", "error")
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [result["ruleId"]]
    assert place["artifactLocation"]["uri"] == "my%20docs/a%2Cb.md"
    assert place["region"] == {"startLine": 1, "startColumn": 5, "endColumn": 16}
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["insertedContent"]["text"] == "new/seed.py"


def test_the_terminal_caps_a_files_findings_and_json_does_not(folder):
    folder.write({"a.md": "".join(f"[a](gone{n}.md)\n" for n in range(25))})
    assert "a.md: 5 more findings" in folder.run("check").out
    assert folder.run("check", "a.md").out.count("broken link") == len(folder.findings()) == 25
