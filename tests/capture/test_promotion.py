"""Accepted candidates, and the existing learnings that they join."""

import json
from datetime import date

import pytest
from lessons import CAUSE, CODE, FIX, commit_fix

from truelore.documents import frontmatter

OLD = "docs/solutions/crashes/old.md"
PLUGIN = """problem_type: runtime_error
component: invoice_import
root_cause: assumed_currency
tags: [invoices, dns]"""


def learning_file(front=PLUGIN, title="Slow name lookups", body="Lookups took seconds."):
    return f"---\n{front}\n---\n\n# {title}\n\n{body}\n"


def same(front=PLUGIN):
    return learning_file(front, "Crash on invoices without a currency", CAUSE)


def promote(repo, existing, message=FIX):
    repo.commit(CODE | existing)
    commit_fix(repo, message)
    (found,) = repo.report("compound")["proposals"]
    repo.accept_all()
    return found, frontmatter.parse(repo.read(found["location"])).fields


def test_the_first_learning(repo):
    defined = "A **legacy invoice** is an invoice imported from the old billing system."
    found, fields = promote(repo, {"AGENTS.md": "# Rules\n"}, FIX + defined)
    assert (
        found["location"]
        == "docs/solutions/runtime-errors/fix-the-crash-on-invoices-without-a-currency.md"
    )
    assert {
        "module",
        "date",
        "problem_type",
        "component",
        "severity",
        "symptoms",
        "resolution_type",
    } <= set(fields)
    assert (fields["branch"], fields["commit"], fields["last_verified"]) == (
        "main",
        found["commit"],
        str(date.today()),
    )
    assert "### legacy invoice\n\nAn invoice imported" in repo.read("CONCEPTS.md")
    assert repo.read("AGENTS.md").count("docs/solutions/") == 1
    assert not (repo.path / found["candidate"]).exists()
    assert repo.broken() == repo.report("compound")["proposals"] == []


def test_existing_folders_and_labels_are_reused(repo):
    index = "- [Old](old.md)\n"
    found, fields = promote(
        repo,
        {
            OLD: learning_file(),
            "docs/solutions/crashes/index.md": index,
            "AGENTS.md": "See docs/solutions.",
        },
    )
    assert found["location"].startswith("docs/solutions/crashes/")
    assert (fields["component"], fields["root_cause"], fields["tags"]) == (
        "invoice_import",
        "assumed_currency",
        ["invoices"],
    )
    assert "(fix-the-crash" in repo.read("docs/solutions/crashes/index.md")
    assert repo.read("AGENTS.md") == "See docs/solutions."


@pytest.mark.parametrize(
    ("path", "front", "expected"),
    [
        (
            OLD,
            "problem_type: bug\ncategory: runtime_error",
            {
                "problem_type": "bug",
                "category": "runtime_error",
                "status": "active",
                "root_cause": CAUSE,
            },
        ),
        (
            "docs/memory/old.md",
            "id: old\ntype: Solution",
            {
                "type": "solution",
                "status": "current",
                "authority_level": "canonical",
                "confidence": "medium",
            },
        ),
    ],
)
def test_it_writes_the_dialect_in_use(repo, path, front, expected):
    found, fields = promote(
        repo, {path: learning_file(front), "docs/solutions/bad.md": "---\na: b: c\n---\nText"}
    )
    assert found["location"].rpartition("/")[0] == path.rpartition("/")[0]
    assert expected.items() <= fields.items()


def test_new_evidence_strengthens(repo):
    found, fields = promote(repo, {OLD: same(PLUGIN + "\ndate: 2020-01-01 # kept")})
    assert (found["action"], found["location"], fields["last_verified"]) == (
        "Strengthen",
        OLD,
        str(date.today()),
    )
    assert "days ago" in found["existing"][0]
    assert repo.read(OLD).count("# kept") == repo.read(OLD).count(found["commit"][:12]) == 1


def test_a_document_with_dead_references_is_not_marked_verified(repo):
    found, fields = promote(repo, {OLD: same() + "\nCall `long_gone()`.\n"})
    assert (found["action"], "last_verified" in fields) == ("Strengthen", False)


def test_a_missing_cause_is_added(repo):
    found, _ = promote(
        repo,
        {
            OLD: learning_file(
                title="Crash on invoices without a currency",
                body="Importing a legacy invoice crashed with a KeyError.",
            )
        },
    )
    assert (found["action"], CAUSE in repo.read(OLD)) == ("Update", True)


def test_scattered_copies_are_consolidated(repo):
    other = "docs/solutions/crashes/other.md"
    found, _ = promote(repo, {OLD: same(), other: same("problem_type: bug")})
    assert found["action"] == "Consolidate"
    (retired,) = {OLD, other} - {found["location"]}
    assert f"superseded_by: {found['location']}" in repo.read(retired)
    assert CAUSE in repo.read(retired)


def test_a_contradiction_supersedes(repo):
    old = learning_file(
        title="Invoices without a currency",
        body="Never read the currency from the customer's account.",
    )
    found, _ = promote(repo, {OLD: old})
    assert (found["action"], found["location"] != OLD) == ("Update", True)
    assert "potentially superseded knowledge detected" in found["existing"][0]
    assert frontmatter.parse(repo.read(OLD)).fields["status"] == "stale"


def test_known_work_is_linked_and_then_ignored(repo):
    commit = commit_fix(repo)
    near = learning_file(
        title="Legacy invoice totals",
        body="Importing a legacy invoice without a currency rounds every total.",
    )
    repo.write({OLD: same() + commit, "docs/solutions/crashes/near.md": near})
    assert repo.report("compound", "--dry-run")["action"] == "Link"
    repo.write({OLD: same() + f"{commit} [near](near.md)"})
    assert repo.report("compound")["action"] == "Ignore"


def test_work_that_removes_what_a_learning_names_is_flagged(repo):
    repo.commit(CODE | {OLD: learning_file(body="Always go through `parse_total()`.")})
    repo.commit({"billing/totals.py": "x = 1\n"}, "Simplify billing")
    assert OLD in repo.report("compound")["superseded"][0]


def write_foreign_candidate(repo, **fields):
    candidate = {
        "id": "retry-rule",
        "title": "Retries",
        "type": "Lesson",
        "confidence": "Low",
        "own": [1],
    }
    candidate |= {
        "validation_state": "Needs Review",
        "body_text": "Retry twice.",
        "evidence": ["ema://evidence/a/b/abc1234/billing/totals.py#sym:parse_total"],
    }
    repo.commit(CODE)
    return repo.write(
        {".ema/candidates/cand-1-retries.json": json.dumps(candidate | fields).encode("utf-8-sig")}
    )


def test_another_tools_candidate_keeps_its_fields(repo):
    write_foreign_candidate(repo, id="../../retry rule").write({".ema/candidates/bad.json": "{"})
    assert "bad.json" in repo.run("review", "list").err
    repo.accept_all()
    fields = frontmatter.parse(repo.read("docs/lessons/retry-rule.md")).fields
    assert (fields["own"], fields["confidence"], fields["authority_level"]) == (
        [1],
        "low",
        "canonical",
    )
    assert "retry-rule" in repo.read("docs/CHANGELOG-MEMORY.md")


@pytest.mark.parametrize(
    "fields",
    [
        {"validation_state": "Invalid"},
        {"validation_state": "quarantined"},
        {"scope": "global"},
        {"body_text": "Call `retry_all()`."},
        {"evidence": ["ema://evidence/r/abc1234/gone.py#line:4"]},
        {"evidence": [{"anchor": "ema://evidence/r/abc1234/billing/totals.py#sym:gone_away"}]},
    ],
)
def test_an_invalid_candidate_cannot_be_promoted(repo, fields):
    before = write_foreign_candidate(repo, **fields).files()
    assert repo.run("review", "accept", "--all").code == 1
    assert repo.files() == before


def test_a_candidate_rewritten_in_its_file_is_promoted_as_rewritten(repo):
    commit_fix(repo)
    (found,) = repo.report("compound")["proposals"]
    repo.write(
        {
            found["candidate"]: json.dumps(
                json.loads(repo.read(found["candidate"])) | {"body_text": "# Mine\n\nMy words."}
            )
        }
    )
    repo.accept_all()
    assert repo.read(found["location"]).endswith("# Mine\n\nMy words.\n")


def test_a_different_number_in_the_cause_supersedes(repo):
    cause = "The export timed out because the gateway closes connections after {} seconds."
    told = "Symptom: The export timed out. Cause: the gateway closes connections after 60 seconds."
    found, _ = promote(
        repo,
        {OLD: learning_file(body=cause.format(30))},
        f"Fix a timeout\n\n{told} Fix: Stream it.",
    )
    assert (found["action"], "superseded" in found["existing"][0]) == ("Update", True)
