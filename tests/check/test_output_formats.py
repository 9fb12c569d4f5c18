import pytest


@pytest.fixture
def commit(repo):
    repo.commit({"my docs/a,b.md": "配置 `old/seed.py`\n", "old/seed.py": "x = 1\n"})
    return repo.rename("old/seed.py", "new/seed.py", "100% \x1b[2J tidy")[:7]


def test_terminal(repo, commit):
    repo.run("check")  # The first run also names the next step.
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


def test_the_log_has_every_place_without_the_annotations_properties(folder):
    folder.write({"a.md": "".join(f"[a](gone{n}.md)\n" for n in range(12))})
    result = folder.run("check", "--format", "github")
    messages = [line.split("::", 2)[2].split("%0A")[0] for line in result.out.splitlines()]
    assert messages == [f"broken link `gone{n}.md` at a.md:{n + 1}" for n in range(12)]
    assert "only the first 10 errors and warnings; this log has all 12 findings" in result.err


def test_no_quoted_text_is_a_command_to_the_runner(repo):
    text = "::add-mask::a\n`old/seed.py` ##[error]b\n"
    repo.commit({"a.md": text, "old/seed.py": "x = 1\n", "##[group]/CHANGELOG.md": "# 1\n"})
    repo.rename("old/seed.py", "new/seed.py", "##[error]c")
    result = repo.run("check", "--format", "github", "--fix", "--dry-run")
    log = result.out + result.err
    assert all(word in log for word in ("add-mask", "[error]b", "[error]c", "[group]"))
    commands = [line for line in log.splitlines() if line.lstrip().startswith("::")]
    assert (commands, "##[" in log) == (result.out.splitlines(), False)


def test_no_error_is_a_command_to_the_runner(repo):
    repo.commit({"a.md": "# A\n"})
    result = repo.run("check", "--format", "github", "--since", "##[group]a\n::add-mask::b")
    assert result.err.startswith("error: ") and "[group]a" in result.err
    assert "##[" not in result.err and "\n::" not in result.err


def test_a_line_with_two_uses_is_listed_once_and_no_fix_is_promised(folder):
    out = folder.write({"a.md": "[a](gone.md) and [b](gone.md)\n"}).run("check", "--fix").out
    assert out.count("a.md:1:") == 1
    assert "No fix is certain, so nothing was changed." in out


def test_sarif(repo, commit):
    log = repo.run("check", "--format", "sarif").json
    ((run,), version) = log["runs"], log["version"]
    (result,) = run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (version, result["level"]) == ("2.1.0", "error")
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [result["ruleId"]]
    assert place["artifactLocation"]["uri"] == "my%20docs/a%2Cb.md"
    assert place["region"] == {"startLine": 1, "startColumn": 5, "endLine": 1, "endColumn": 16}
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["insertedContent"]["text"] == "new/seed.py"


def sarif(folder):
    return folder.run("check", "--format", "sarif").json["runs"][0]


def test_sarif_has_what_code_scanning_requires(repo, commit):
    run = sarif(repo.write({"a.md": "---\na: [\n---\n[a](gone.md)\n", "b.md": b"\0\1\0\xff" * 9}))
    rules = run["tool"]["driver"]["rules"]
    assert [r["id"] for r in rules] == ["broken-link", "broken-path", "front-matter", "unreadable"]
    for key in ("shortDescription", "fullDescription", "help"):
        assert all(0 < len(rule[key]["text"]) <= 1000 for rule in rules)
    for result in run["results"]:
        region = result["locations"][0]["physicalLocation"]["region"]
        assert region.keys() == {"startLine", "startColumn", "endLine", "endColumn"}
        assert result["partialFingerprints"]["primaryLocationLineHash"]


def test_sarif_fingerprints_differ_and_survive_a_move(folder):
    def fingerprints(text):
        results = sarif(folder.write({"a.md": text, "b.md": "[a](x.md)\n"}))["results"]
        return {each["partialFingerprints"]["primaryLocationLineHash"] for each in results}

    before = fingerprints("[a](x.md) [b](y.md) [c](x.md)\n")
    assert len(before) == 4
    assert fingerprints("# Title\n\nSee [b](y.md).\n\n[a](x.md)\n[c](x.md)\n") == before


def test_a_sarif_message_has_no_placeholder_or_link(repo):
    repo.commit({"a.md": "`old/seed.py`\n", "old/seed.py": "", "{0}/CHANGELOG.md": "# 1\n"})
    repo.commit({"old/seed.py": None}, r"{0} \[a](1)")
    run = sarif(repo)
    assert r"{{0}} \\\[a\](1)" in run["results"][0]["message"]["text"]
    assert "{{0}}/" in run["invocations"][0]["toolExecutionNotifications"][-1]["message"]["text"]


def test_the_terminal_caps_a_files_findings_and_json_does_not(folder):
    folder.write({"a.md": "".join(f"[a](gone{n}.md)\n" for n in range(25))})
    assert "a.md: 5 more findings" in folder.run("check").out
    assert folder.run("check", "a.md").out.count("broken link") == len(folder.findings()) == 25
