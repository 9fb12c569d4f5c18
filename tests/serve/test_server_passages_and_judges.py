"""A shared server does not tell a passage's class, so none goes to a coding agent."""

from fake_agent import FakeAgent
from folders import Repository
from servers import serving


def test_a_servers_passage_is_quoted_and_not_sent(repo, tmp_path, monkeypatch):
    team = Repository.create(tmp_path / "team")
    team.commit({"hr/pay.md": "# Bonuses\n\nBonuses are paid every Zebrafinch day.\n"})
    team.report("source", "add", "hr", "--access", "hr")
    team.report("refresh")
    repo.commit({"a.md": "Lunch is at noon."})
    with serving(team) as server:
        server.name_in(monkeypatch, server.new_token("--access", "hr"))
        agent = FakeAgent(tmp_path / "agent", monkeypatch)
        result = repo.run("ask", "When are bonuses paid?", "--judge", "claude")
    assert "Zebrafinch" in result.out and "not sent to a coding agent" in result.err
    assert agent.questions == []
