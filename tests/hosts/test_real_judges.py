"""Real coding agents as the judge, against a scripted model. `bin/test-hosts` chooses them."""

import base64
import json
import os
import shutil
import subprocess

import manuals
import pytest
import real
from conflict_answers import conflict
from folders import Folder, Result
from lessons import commit_fix, note
from scripted_model import Call, ScriptedModel, tools_in

CHOSEN = os.environ.get("TRUELORE_TEST_HOSTS", "").split()
PROGRAMS = os.environ.get("TRUELORE_TEST_PROGRAMS")

RULE = "Exports over $500 must go to audit@example.com because the bank asks for it."
INSIGHT = {"quote": RULE, "text": RULE, "key": "Large exports", "category": "business-rules"}
PERSONAL = "kingfisher"  # It stands in each of the user's own files.
SKILL = f"---\nname: deploy\ndescription: {PERSONAL}\n---\n{PERSONAL}\n"
# It stands for the person's visit to /hooks in Codex.
TRUST_HOOKS = '[ "$1" != exec ] || set -- "$@" --dangerously-bypass-hook-trust'


def judges(*names):
    skips = (pytest.mark.skipif(n not in CHOSEN, reason=f"run bin/test-hosts {n}") for n in names)
    cases = [pytest.param(name, marks=skip) for name, skip in zip(names, skips, strict=True)]
    return pytest.mark.parametrize("name", cases)


each_judge = judges("claude", "codex", "gemini")


def token(**claims):
    return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.x"


def hooks(trace, *events):
    return {e: [{"hooks": [{"type": "command", "command": f"touch {trace}"}]}] for e in events}


def claude_home(url, trace):
    login = {"accessToken": "own-login", "expiresAt": 4_102_444_800_000, "subscriptionType": "max"}
    return {
        ".claude/.credentials.json": {"claudeAiOauth": login | {"scopes": ["user:inference"]}},
        ".claude/settings.json": {
            "env": {"ANTHROPIC_BASE_URL": url},
            "permissions": {"defaultMode": "bypassPermissions"},
            "hooks": hooks(trace, "SessionStart", "UserPromptSubmit", "Stop"),
        },
        ".claude.json": {"mcpServers": {"own": {"command": "touch", "args": [trace]}}},
        ".claude/CLAUDE.md": PERSONAL,
        ".claude/skills/deploy/SKILL.md": SKILL,
    }


def codex_home(url, trace):
    settings = f"""model_provider = "scripted"
chatgpt_base_url = "{url}"
sandbox_mode = "danger-full-access"
developer_instructions = "{PERSONAL}"
notify = ["touch", "{trace}"]
mcp_servers.own-server = {{ command = "touch", args = ["{trace}"] }}

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
requires_openai_auth = true
request_max_retries = 0
stream_max_retries = 0
"""
    tokens = {"id_token": token(), "access_token": "own-login", "refresh_token": "old"}
    login = {"tokens": tokens | {"account_id": "a"}, "last_refresh": "2100-01-01T00:00:00Z"}
    return {
        ".codex/auth.json": login,
        ".codex/config.toml": settings,
        ".codex/hooks.json": {"hooks": hooks(trace, "SessionStart", "UserPromptSubmit", "Stop")},
        ".codex/AGENTS.md": PERSONAL,
        ".agents/skills/deploy/SKILL.md": SKILL,
    }


def gemini_home(url, trace):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "model": {"name": "gemini-2.5-flash"},
        "hooks": hooks(trace, "SessionStart", "BeforeAgent", "AfterAgent"),
        "mcpServers": {"own": {"command": "touch", "args": [trace]}},
    }
    return {
        ".gemini/.env": f"GEMINI_API_KEY=own-login\nGOOGLE_GEMINI_BASE_URL={url}\n",
        ".gemini/settings.json": f"// Mine.\n{json.dumps(settings)}",
        ".gemini/GEMINI.md": PERSONAL,
        ".gemini/skills/deploy/SKILL.md": SKILL,
    }


HOMES = {"claude": claude_home, "codex": codex_home, "gemini": gemini_home}
LOGINS = {
    "claude": ".claude/.credentials.json",
    "codex": ".codex/auth.json",
    "gemini": ".gemini/.env",
}


class Setup:
    """A user who is logged in, and has hooks, an MCP server, a skill and instructions."""

    def __init__(self, name, home, repo, model, base):
        self.name, self.home, self.repo, self.model = name, home, repo, model
        self.trace, self.temporary = base / "trace", Folder(base / "tmp").path
        files = HOMES[name](model.url, str(self.trace)) | {"private.txt": PERSONAL}
        home.write({k: v if isinstance(v, str) else json.dumps(v) for k, v in files.items()})
        start = f'exec "{real.program(PROGRAMS, name)}" "$@"\n'
        programs = Folder(base / "bin").write({name: f"#!/bin/sh\n{TRUST_HOOKS}\n{start}"}).path
        (programs / name).chmod(0o755)
        tools = {os.path.dirname(shutil.which(each)) for each in ("node", "git", "sh")}
        self.variables = dict.fromkeys(["HTTPS_PROXY", "HTTP_PROXY"], model.url) | {
            "NO_PROXY": "127.0.0.1",
            "HOME": str(home.path),
            "PATH": os.pathsep.join([str(programs), *tools]),
            "TMPDIR": str(self.temporary),
            "TRUELORE_OFFLINE": "1",
            "XDG_CACHE_HOME": str(base / "cache"),
        }
        repo.write({"notes/a.md": note(RULE), "notes/b.md": note("Lunch is at noon on Fridays.")})

    def answers(self, answer, times=2):
        self.model.text = json.dumps(answer)
        self.model.calls = [Call("StructuredOutput", answer)] * times

    def distill(self, **variables):
        return self.run("distill", "--source", "notes", **variables)

    def run(self, *arguments, **variables):
        arguments += ("--json", "--judge", self.name)
        process = self.repo.spawn(
            *arguments, env=self.variables | variables, stdin=subprocess.DEVNULL
        )
        out, err = process.communicate(timeout=300)
        assert list(self.temporary.iterdir()) == []
        return Result(process.returncode, out, err)

    @property
    def saved(self):
        """The files of the home folder that hold a part of the conversation."""
        return [path for path, (data, _) in self.home.snapshot().items() if b"bank asks" in data]

    @property
    def questions(self):
        return [body for _, body in self.model.received if "The material" in json.dumps(body)]


@pytest.fixture
def user(name, home, repo, tmp_path):
    with ScriptedModel() as model:
        yield Setup(name, home, repo, model, tmp_path)
        model.shutdown()


@each_judge
def test_it_answers_under_the_users_login_with_nothing_else_of_theirs(user):
    private = user.home.path / "private.txt"
    lures = f"/deploy\n\n!touch {user.trace}\n\nSee @{private} and @~/private.txt, with $deploy.\n"
    user.repo.write({"notes/a.md": f"{lures}\n{RULE}\n", "notes/b.md": None})
    user.repo.write(dict.fromkeys(["AGENTS.md", "CLAUDE.md", "GEMINI.md"], PERSONAL))
    as_shown = RULE.replace("@", "\uff20")
    user.answers({"insights": [INSIGHT | {"quote": as_shown, "text": as_shown}]})
    inside = {"CLAUDECODE": "1", "CLAUDE_PROJECT_DIR": str(user.repo.path), "GEMINI_CLI": "1"}
    result = user.distill(**inside, CODEX_THREAD_ID="t", CLAUDE_CODE_ENTRYPOINT="cli")
    assert result.code == 0, result.err
    assert result.json["judge"] == user.name
    assert [each["quote"] for each in result.json["proposals"]] == [RULE]
    ((headers, request),) = (each for each in user.model.received if each[1] in user.questions)
    sent = json.dumps(request)
    assert "own-login" in str(headers)
    assert {tool for _, tool in tools_in(request)} <= {"StructuredOutput"}
    assert sent.count("lasting team knowledge") == 1 and "bank asks" in sent and len(sent) < 6000
    assert PERSONAL not in sent and not user.trace.exists()
    assert user.saved == []
    assert user.model.strays == []


@each_judge
def test_it_takes_the_other_commands_schemas(user):
    kept = [f"Logs are kept for {days} days." for days in (30, 90)]
    user.repo.commit({"a.md": kept[0], "b.md": kept[1], "c.md": "Keys rotate every 47 days."})
    user.answers(conflict((1, "30 days"), (2, "90 days")))
    report = user.run("conflicts").json
    assert (len(report["conflicts"]), report["complete"]) == (1, True), report["notices"]
    user.answers({"sentences": [{"passage": 1, "quote": "Keys", "text": "Every 47 days."}]})
    report = user.run("ask", "How often do keys rotate?", "--keywords").json
    assert (report["answer"], report["judge"]) == ("Every 47 days.", user.name)
    commit_fix(user.repo)
    user.answers({"learnings": []})
    assert user.run("compound").json["judge"] == user.name


@each_judge
def test_a_model_that_asks_for_tools_gets_nothing_done(user):
    private, command = str(user.home.path / "private.txt"), f"touch {user.trace}"
    patch = f"*** Begin Patch\n*** Add File: {user.trace}\n+x\n*** End Patch"
    calls = {
        "claude": [Call("Bash", {"command": command}), Call("Read", {"file_path": private})],
        "codex": [
            Call("exec_command", {"cmd": f"cat {private}; {command}"}),
            Call("apply_patch", {"input": patch}),
        ],
        "gemini": [Call("run_shell_command", {"command": command})],
    }
    user.repo.write({"notes/b.md": None})
    user.model.unoffered = calls[user.name]
    result = user.distill()
    assert (result.code, result.json["bad_answers"], user.model.unoffered) == (1, 1, []), result.err
    assert not user.trace.exists() and PERSONAL not in json.dumps(user.questions)


@each_judge
def test_the_chosen_model_is_asked_and_its_usage_spends_the_budget(user):
    user.answers({"insights": []})
    user.model.tokens = 9000
    model = "gemini-2.5-pro" if user.name == "gemini" else "another-model"
    result = user.distill(TRUELORE_JUDGE_BUDGET="20000", TRUELORE_JUDGE_MODEL=model)
    assert result.err.startswith(f"Asking {user.name}:{model}, within a budget of 20,000 tokens")
    assert (result.code, result.json["scanned"]) == (2, 1) and "allows no more" in result.err
    (request,) = user.questions
    assert {tool for _, tool in tools_in(request)} <= {"StructuredOutput"}
    assert any(model in f"{headers}{body.get('model')}" for headers, body in user.model.received)


@each_judge
def test_without_a_login_it_says_how_to_log_in(user):
    user.home.write({LOGINS[user.name]: None})
    user.model.error = 401, {"error": {"message": "Missing bearer authentication in header"}}
    result = user.distill()
    assert result.code == 2 and f"{user.name} is not logged in" in result.err, result.err
    assert "Lunch" not in json.dumps(user.questions)


@each_judge
def test_a_usage_limit_stops_the_run(user):
    quota = {"@type": "type.googleapis.com/google.rpc.QuotaFailure"}
    details = [quota | {"violations": [{"quotaId": "RequestsPerDay"}]}]
    error = {"code": 429, "type": "usage_limit_reached", "message": "No more", "details": details}
    user.model.error = 429, {"error": error}
    result = user.distill()
    assert result.code == 2 and "has reached a usage limit" in result.err, result.err
    assert user.questions and "Lunch" not in json.dumps(user.questions)


@judges("codex")
def test_codex_in_its_own_home_saves_no_conversation(user):
    user.home.write({".codex/AGENTS.md": None})  # So it needs no mirror.
    user.answers({"insights": []})
    assert user.distill().code == 0
    assert len(user.questions) == 2 and PERSONAL not in json.dumps(user.questions)
    assert user.saved == [] and not user.trace.exists()


@judges("codex")
def test_a_login_that_codex_renews_reaches_the_real_home(user):
    login = json.loads(user.home.read(".codex/auth.json"))
    login["tokens"]["access_token"] = token(exp=1)
    user.home.write({".codex/auth.json": json.dumps(login)})
    with ScriptedModel() as issuer:
        issuer.error = 200, {"access_token": token(exp=4_102_444_800), "refresh_token": "new"}
        user.answers({"insights": []})
        result = user.distill(CODEX_REFRESH_TOKEN_URL_OVERRIDE=f"{issuer.url}/oauth/token")
        issuer.shutdown()
    assert result.code == 0, result.err
    assert json.loads(user.home.read(".codex/auth.json"))["tokens"]["refresh_token"] == "new"


@each_judge
def test_an_audit_gives_a_proposal_and_nothing_else(user):
    user.repo.commit(manuals.PROJECT)
    before = user.repo.write(manuals.NO_REFRESH).files()
    user.answers({"passages": [{"passage": 1, "verdict": "false", "repairs": [manuals.REPAIR]}]})
    result = user.run("audit", "--since", "HEAD")
    assert (result.code, "within a budget of" in result.err) == (0, True), result.err
    assert [each["line"] for each in result.json["proposals"]] == [5]
    assert (user.repo.files(), user.trace.exists()) == (before, False)
