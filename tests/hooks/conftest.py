import pytest

from truelore.hooks import log
from truelore.project.config import Config
from truelore.project.project import Project

SHOP = {
    "shop/refunds.py": "def issue_refund(order):\n    return order.total\n",
    "shop/cart.py": "def add_item(cart, item):\n    cart.append(item)\n",
    "docs/refunds.md": "# Refunds\n\nA refund goes through `issue_refund()` in `shop/refunds.py`, "
    "because the bank rejects a second attempt within an hour.\n",
    "docs/staging.md": "# Staging\n\nThe staging cluster is called heron. It is wiped weekly.\n",
    "docs/keys.md": "# Signing keys\n\nSigning keys rotate every 90 days.\n",
    "docs/exports.md": "# Exports\n\nExports must be UTF-8, as the ledger rejects Latin-1.\n",
    "README.md": "# Shop\n\nRun the tests before you commit, and thanks for helping.\n",
}


@pytest.fixture
def foreground(isolated, monkeypatch):
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")


@pytest.fixture
def failures(repo):
    return lambda: [each.cause for each in log.failures(Project(repo.path, Config()))]


@pytest.fixture
def shop(repo, foreground, failures):
    """A project in which no hook may fail."""
    repo.commit(SHOP)
    yield repo
    assert failures() == []


@pytest.fixture
def live_shop(repo):
    """The same project, with deadlines and background jobs as users have them."""
    repo.commit(SHOP)
    return repo
