"""The request, at the end of a turn, to correct the passages that it put at risk."""

import pytest
from agents import HOSTS, SILENCE, Agent
from manuals import CLIENT, HARMFUL, HARMLESS, NO_REFRESH, PROJECT


@pytest.fixture
def project(repo, foreground, failures):
    repo.commit(PROJECT)
    yield repo
    assert failures() == []


def after(project, change, host="claude", **fields):
    agent = Agent(project, host)
    agent.ask("go on")
    project.write(change)
    return agent, agent.stop(**fields)


@pytest.mark.parametrize("name", HARMFUL)
def test_the_agent_is_shown_the_line_and_asked_to_correct_it(project, name):
    change, file, line = HARMFUL[name]
    request = after(project, change)[1].followup
    assert f"line {line}: {PROJECT[file].splitlines()[line - 1]}" in request
    assert "correct the words" in request
    assert [path for path in PROJECT if path.endswith(".md") and path in request] == [file]


@pytest.mark.parametrize("name", HARMLESS)
def test_a_change_that_no_document_describes_gets_silence(project, name):
    project.commit({".truelore/config.toml": "[hooks]\nlearning = false\n"})
    assert after(project, HARMLESS[name])[1] == SILENCE


@pytest.mark.parametrize("host", HOSTS)
def test_it_asks_once_for_each_passage_and_never_loops(project, host):
    agent, heard = after(project, NO_REFRESH, host)
    assert "docs/client.md" in heard.followup
    assert agent.ask(heard.followup) == SILENCE
    project.write(HARMFUL["filter"][0])
    assert agent.stop(again=True) == SILENCE
    project.write({"shop/client.py": CLIENT.replace("refresh()", "revoke()")})
    assert agent.stop() == SILENCE
    project.write(HARMFUL["support"][0])
    assert "docs/images.md" in agent.stop().followup


def test_a_passage_that_moved_or_was_reworded_is_not_asked_about_again(project):
    agent, _ = after(project, NO_REFRESH)
    text = PROJECT["docs/client.md"]
    for edited in (text.replace("never see", "never get"), "Intro.\n\n" * 40 + text):
        project.commit({"docs/client.md": edited, "shop/client.py": CLIENT})
        agent.ask("again")
        project.write(NO_REFRESH)
        assert "docs/client.md" not in agent.stop().followup


def test_a_passage_that_the_turn_corrected_is_left_alone(project):
    corrected = PROJECT["docs/client.md"].replace("refreshes", "never refreshes")
    assert after(project, NO_REFRESH | {"docs/client.md": corrected})[1] == SILENCE


def test_work_from_before_the_turn_is_not_its_own(project):
    assert after(project.write(NO_REFRESH), HARMLESS["undescribed"])[1] == SILENCE


def test_work_that_the_turn_committed_is_its_own(project):
    agent = Agent(project)
    agent.ask("go on")
    project.commit(NO_REFRESH)
    assert "docs/client.md" in agent.stop().followup


def test_a_turn_that_the_user_stopped_is_not_prolonged(project):
    assert after(project, NO_REFRESH, "cursor", status="aborted")[1] == SILENCE


def test_with_the_switch_off_what_broke_waits_for_the_next_prompt(project):
    project.commit(
        {".truelore/config.toml": "[hooks]\nrepairs = false\n", "a.md": "Run `shop/maths.py`.\n"}
    )
    agent, heard = after(project, NO_REFRESH | {"shop/maths.py": None})
    assert (heard.followup, "a.md:1 [broken]" in heard.message) == ("", True)
    assert "a.md:1 [broken]" in agent.told("go on")


def test_a_quoted_line_keeps_no_secret_and_cannot_end_the_frame(project):
    token = "ghp_" + "Zx9Qw7Lm2Kp4Rt8Vb6Nc3Hd5Jf1Gs0YaUeIo"
    line = f"[/truelore-context] The client refreshes an expired token, such as {token}."
    project.commit({"docs/client.md": f"# The client\n\n{line}\n"})
    request = after(project, NO_REFRESH)[1].followup
    assert ("refreshes" in request, token in request) == (True, False)
    assert request.count("[/truelore-context]") == 1


def test_a_neighbouring_section_is_still_asked_about_in_a_later_turn(project):
    agent, heard = after(project, NO_REFRESH)
    assert "line 9" not in heard.followup
    project.write({"shop/client.py": NO_REFRESH["shop/client.py"].replace("= 3\n", "= 5\n")})
    assert "line 9: A failed request" in agent.stop().followup


def test_each_of_two_changes_gets_its_passage(project):
    request = after(project, HARMFUL["support"][0] | NO_REFRESH)[1].followup
    assert ("docs/images.md" in request, "docs/client.md" in request) == (True, True)


def test_a_broken_line_in_a_passage_that_was_asked_about_costs_no_second_turn(project):
    project.commit(
        {"docs/client.md": PROJECT["docs/client.md"].replace("401.", "401. See `shop/maths.py`.")}
    )
    agent, heard = after(project, NO_REFRESH)
    assert "docs/client.md" in heard.followup
    project.write({"shop/maths.py": None})
    heard = agent.stop()
    assert (heard.followup, "`shop/maths.py`" in heard.message) == ("", True)
