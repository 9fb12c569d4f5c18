"""Living documents that look like records, and records that look like manuals."""

import pytest

CLAIM = "Run `tools/seed.py`.\n"
IN_MENU = "---\nsidebar_position: 2\n---\n"


def checked(repo, documents, others=None):
    repo.commit(documents | (others or {}) | {"tools/seed.py": "x = 1\n"})
    repo.commit({"tools/seed.py": None})
    return sorted({finding["file"] for finding in repo.findings()})


def test_a_subject_is_told_from_a_record(repo):
    living = {
        "docs/rfc2136.md": "# RFC 2136\n",
        "docs/guides/html-report.md": "",
        "docs/guides/templates/loops.md": "",
        "docs/cli/plan.md": "",
        "docs/entities/todo.md": IN_MENU,
        "docs/mocks/setup.md": IN_MENU,
        ".claude/commands/changelog.md": "",
        "docs/accounts.md": "Historical accounts are kept for a year.\n\n",
        "docs/orders.md": "```yaml\nstatus: shipped\n```\n\n",
        "docs/troubleshooting.md": "**Root cause:** a typo.\n\n" * 3,
    }
    records = {
        "docs/rfc-0012-seeding.md": "",
        "docs/rfcs/rfc2136.md": "",
        "docs/audit-report.md": "",
        "docs/guides/seeding-plan.md": "",
        "docs/plans/todo.md": IN_MENU,
        "docs/reports/guides/a.md": "",
        "docs/a.md": "> **Historical:** see the new guide.\n\n",
        "docs/b.md": "Superseded by the new guide.\n\n",
        "notes/v1.2/a.md": "",
    }
    documents = {path: opening + CLAIM for path, opening in (living | records).items()}
    assert checked(repo, documents) == sorted(living)


@pytest.mark.parametrize(
    ("others", "living"),
    [
        ({}, ["2.0"]),
        ({"package.json": '{"version": "1.10.2"}'}, ["1.10", "2.0"]),
        ({"package.json": '{"version": "1.9.0", "private": true}'}, ["2.0"]),
        ({"CHANGELOG.md": "## [1.9.4]\n", "VERSION": "1.10.0-dev"}, ["1.10", "1.9", "2.0"]),
        ({"CHANGELOG.md": "## [1.10.4]\n", "VERSION": "2.0.0-dev"}, ["2.0"]),
        ({"VERSION": "0.1.0"}, ["2.0"]),
    ],
)
@pytest.mark.parametrize("page", ["docs/{}/a.md", "site/versioned_docs/version-{}/a.md"])
def test_a_manual_in_versions(repo, page, others, living):
    documents = {page.format(version): CLAIM for version in ("1.9", "1.10", "2.0")}
    assert checked(repo, documents, others) == list(map(page.format, living))


def test_the_last_tag_gives_the_release_line(repo):
    repo.commit()
    repo.git("tag", "v2.4.1")
    documents = {f"docs/v{major}/a.md": CLAIM for major in (1, 2, 3)}
    assert checked(repo, documents) == ["docs/v2/a.md", "docs/v3/a.md"]


def test_the_newest_snapshot_is_a_record_once_the_code_has_moved_on(repo):
    documents = dict.fromkeys(["docs/a.md", "versioned_docs/version-1.0/a.md"], CLAIM)
    assert checked(repo, documents, {"VERSION": "2.0.0"}) == ["docs/a.md"]
