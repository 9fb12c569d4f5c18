"""Notes and commits that the tests of capture share."""

BASE = "docs/knowledge-base.md"
ARCHIVE = "docs/knowledge-base-archive.md"

EXPORTS = "Exports must be UTF-8 because the bank rejects Latin-1."
REFUNDS = "Refunds over $500 must be approved by a finance manager."
QUEUE = "We decided to use Postgres for the job queue because we need transactional enqueueing."
DONE = "A pull request is done only when it includes a rollback plan."
RULES = [
    REFUNDS,
    "Invoices must be kept for 7 years because the tax office audits them.",
    "Trial accounts must be deleted 30 days after they expire.",
    "Customers on annual contracts must be notified 60 days before a price change.",
]

CAUSE = "The crash happened because `parse_total()` assumed that every invoice has a currency."
FIX = f"""Fix the crash on invoices without a currency

Symptom: Importing a legacy invoice crashed with a KeyError.
Cause: {CAUSE}

We first tried defaulting to USD, but it corrupted the totals of European invoices.
Fix: Read the currency from the customer's account instead.
"""
CODE = {
    "billing/totals.py": "def parse_total(invoice):\n    return invoice['currency']\n",
    "tests/test_totals.py": "def test_total():\n    pass\n",
}


def note(*lines):
    return "# Monday\n\n" + "".join(f"- {line}\n" for line in lines)


def commit_fix(repo, message=FIX):
    """Commit some code, then a change to it and to its test, and return that commit."""
    if not (repo.path / "billing").exists():
        repo.commit(CODE, "Start billing")
    return repo.commit({path: repo.read(path) + "value = 1\n" for path in CODE}, message)
