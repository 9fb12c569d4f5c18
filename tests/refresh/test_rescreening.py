"""A release that older rules screened serves no secret that today's rules find."""

import pytest
from agents import Agent
from handbooks import REFUNDS

from truelore.refresh import convert
from truelore.refresh.quarantine import screen
from truelore.releases import factory

VALUE = "Xk29fLq8" + "Zt01mmQ7"
LOGIN = f"# Staging login\n\nLog in to the staging database as admin.\n\n**Password:** {VALUE}\n"
QUESTION = "what is the staging database login password for admin?"


@pytest.fixture
def released(team, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(screen, "_credentials", lambda text: iter(()))
        older.setattr(convert, "_CODE_HASH", "000000")
        team.release({"a.md": REFUNDS, "login.md": LOGIN})
    return team


def test_the_value_is_hidden_before_any_refresh(released):
    for command in (["search", QUESTION], ["read", "handbook/login.md"], ["ask", QUESTION]):
        shown = str(released.run(*command, "--json").json)
        assert "login.md" in shown and VALUE not in shown


def test_a_hook_hides_it_too(released):
    if factory.is_shared():
        pytest.skip("hooks do not read a shared database")
    for _ in range(2):
        told = Agent(released).told(QUESTION)
        assert "login.md" in told and VALUE not in told


def test_the_next_release_leaves_the_document_out(released):
    receipt = released.refresh({}, "held")
    assert [each["path"] for each in receipt["quarantined"]] == ["handbook/login.md"]
    released.accept_all()
    released.refresh()
    assert released.paths("staging login refunds") == ["handbook/a.md"]
