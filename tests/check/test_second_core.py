"""A large batch of claims is shared with a second process."""

import subprocess
import sys

import pytest

from truelore.system import parallel, process
from truelore.verify import second_core

README = (
    "Call `shop.send_order()` in `shop/old.py`.\n\n```python\nimport shop\nshop.list_all()\n```\n"
)
BROKEN = ["shop.send_order", "shop/old.py", "list_all"]


@pytest.fixture
def shared(repo, monkeypatch):
    monkeypatch.setattr(second_core, "_MIN_CLAIMS", 1)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    source = "def send_order(): ...\ndef list_all(): ...\n"
    repo.commit({"README.md": README, "shop/__init__.py": source, "shop/old.py": "a = 1\n"})
    repo.commit({"shop/__init__.py": "b = 2\n", "shop/old.py": None})
    return repo


@pytest.mark.skipif(sys.platform == "win32", reason="a descriptor cannot be handed on")
def test_each_process_gives_its_own_findings(shared, monkeypatch):
    helpers, start = [], process.start
    monkeypatch.setattr(
        process, "start", lambda *a, **k: helpers.append(start(*a, **k)) or helpers[-1]
    )
    assert shared.broken() == BROKEN
    assert [helper.returncode for helper in helpers] == [0]


def test_the_work_of_a_process_that_fails_is_done_again(shared, monkeypatch):
    failing = [sys.executable, "-c", "raise SystemExit(1)"]
    monkeypatch.setattr(process, "start", lambda *_, **__: subprocess.Popen(failing))
    assert shared.broken() == BROKEN
