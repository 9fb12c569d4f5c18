"""Every host is served in its own format."""

import pytest
from agents import HOSTS, SILENCE, Agent

from truelore.app.hooks import journal
from truelore.core.project import Project


@pytest.mark.parametrize("host", HOSTS)
def test_a_whole_conversation(shop, host):
    policy = "---\nwhen: {}\non: [{}]\n---\n## Rule\n{}\n"
    shop.commit(
        {
            ".claude/policies/tone.md": policy.format("always", "SessionStart", "Write plainly."),
            ".claude/policies/push.md": policy.format("push", "PreToolUse", "Never force it."),
            ".claude/policies/done.md": policy.format("completed", "PostToolUse", "Tell the team."),
        }
    )
    agent = Agent(shop, host)
    assert "Write plainly." in agent.start().context
    assert "rotate every 90 days" in agent.told("How often do our signing keys rotate?")
    assert "docs/refunds.md:1 [references resolve]" in agent.edit("shop/refunds.py").context
    assert "Never force it." in agent.shell("git push").context
    assert "Tell the team." in agent.shell("make ship", "Successfully deployed").context
    assert agent.stop() == SILENCE
    shop.write({f"shop/part{n}.py": "PARTS = []\n" for n in range(3)})
    assert "truelore compound" in agent.stop().followup
    assert set(journal.firings(Project(shop.path))) == {
        (host, event) for event in ("start", "request", "tool", "turn")
    }
