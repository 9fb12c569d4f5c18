"""knowledge-loop's config file, and setting it up."""

import io
import json

import pytest
from lessons import DONE, EXPORTS, note

CONFIG = ".claude/knowledge-loop.json"


def configure(home, source=None, output=None, **rest):
    config = {"source": {"directory": "~/notes"} | (source or {}), "output": output or {}} | rest
    return home.write({CONFIG: json.dumps(config)})


def test_a_missing_config_suggests_setup(repo):
    result = repo.run("distill")
    assert result.code == 2
    assert "--setup" in result.err


def test_guided_set_up_keeps_what_it_does_not_ask(repo, home, monkeypatch):
    configure(home, output={"max_claude_md_lines": 8}, mine=1)
    monkeypatch.setattr(
        "sys.stdin", io.StringIO("~/journal\n\nYYYY-MM-DD_*\nja\nrules, customer-insights\n")
    )
    assert repo.run("distill", "--setup").code == 0
    saved = json.loads(home.read(CONFIG))
    assert saved["source"] == {
        "directory": "~/journal",
        "pattern": "*.md",
        "date_field": "filename",
        "date_format": "YYYY-MM-DD_*",
    }
    assert (saved["language"], saved["categories"]) == ("ja", ["rules", "customer-insights"])
    assert (saved["mine"], saved["output"]["max_claude_md_lines"]) == (1, 8)


def test_personal_knowledge_leaves_the_project_alone_and_is_searched(repo, home):
    configure(
        home, output={"max_items_per_category": 1}, categories=["business-rules"], auto_accept=True
    )
    before = repo.snapshot()
    home.write({"notes/a.md": note(EXPORTS)})
    repo.report("distill")
    home.write({"notes/b.md": note("Invoices must be kept for 7 years because auditors ask.")})
    assert len(repo.report("distill")["archived"]) == 1
    assert repo.snapshot() == before
    assert "See `~/.claude/docs/knowledge-base.md`" in home.read(".claude/CLAUDE.md")
    found = sorted(repo.paths("exports") + repo.paths("invoices"))
    assert set(found) == {
        "~/.claude/docs/knowledge-base-archive.md",
        "~/.claude/docs/knowledge-base.md",
    }
    assert "Over the limit" in repo.run("read", found[0]).out


@pytest.mark.parametrize(
    ("date_format", "name"),
    [
        ("YYYYMMDD_*", "20260105_x.txt"),
        ("YYYYMMDD_*", "2026-01-05.txt"),
        ("DD.MM.YYYY*", "05.01.2026 x.txt"),
        ("log-MM-DD-YY", "log-01-05-26.txt"),
        ("YYYY/MM/DD", "2026/01/05.txt"),
    ],
)
def test_any_pattern_and_date_format(repo, home, date_format, name):
    configure(home, {"pattern": "*.txt", "date_format": date_format})
    home.write({f"notes/{name}": note(EXPORTS), "notes/other.md": note(DONE)})
    assert repo.report("distill", "--yes")["notes"] == 1
    assert ":3, 2026-01-05)" in home.read(".claude/docs/knowledge-base.md")


def test_keywords_choose_the_notes(repo, home):
    configure(home, search_keywords=["BANK"]).write(
        {"notes/a.md": note(EXPORTS), "notes/b.md": note(DONE)}
    )
    assert [each["text"] for each in repo.report("distill")["proposals"]] == [EXPORTS]


def test_a_custom_category_gets_its_section(repo, home):
    configure(home, categories=["quality-criteria", "compliance-requirements"])
    rule = "Personal data must be erased within 30 days because GDPR requires it."
    home.write({"notes/a.md": note(rule, DONE)})
    assert repo.report("distill", "--yes")["added"] == {
        "compliance-requirements": 1,
        "quality-criteria": 1,
    }
    assert (
        rule
        in home.read(".claude/docs/knowledge-base.md").partition("## Compliance Requirements")[2]
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ('{"categories": "rules"}', "`categories` must be a list"),
        ('{"output": {"max_items_per_category": 0}}', "above 0"),
        ('{"source": []}', "`source` must be an object"),
        ('{"source": {"directory": "~/gone"}}', "no such folder"),
    ],
)
def test_a_bad_config_is_reported_and_search_still_works(repo, home, text, cause):
    home.write({CONFIG: text.encode("utf-16")})
    result = repo.write({"a.md": "apples"}).run("distill")
    assert (result.code, cause in result.err) == (2, True)
    assert repo.paths("apples") == ["a.md"]
