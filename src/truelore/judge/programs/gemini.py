"""Gemini CLI as the judge.

It always saves the conversation and reads GEMINI.md, so it gets a temporary home that holds only
the login and the settings that choose the account and the model.
"""

import json
import os
import shutil
from typing import Any

from truelore.hosts.gemini import HOST
from truelore.judge.base import JudgeUnavailable
from truelore.judge.llm.client import Question, Reply
from truelore.judge.llm.responses import token_count
from truelore.judge.programs.base import AgentProgram, member, objects_in, parsed
from truelore.judge.programs.scratch import Scratch
from truelore.text import jsonc

_OPTIONS = ("--output-format=json", "--skip-trust", "--extensions=none")
_VARIABLES = {
    "GEMINI_CLI_NO_RELAUNCH": "true",
    "GEMINI_CLI_TRUST_WORKSPACE": "true",  # Or it would not read its own .env.
    "GEMINI_SANDBOX": "false",
    "NO_BROWSER": "true",
}
_LOGIN = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "installation_id")
_KEPT_SETTINGS = (("security", "auth"), ("model", "name"), ("billing",), ("privacy",))
_TURN_LIMIT_CODE = 53
# With no tool at all, it sends an empty declaration, which Google's API is known to refuse. So one
# that does nothing here stays, and may not be called. Only a Google login ignores `extraBody`.
_WITHOUT_TOOLS = {
    "toolConfig": {"functionCallingConfig": {"mode": "NONE"}},
    "httpOptions": {"extraBody": {"tools": [], "toolConfig": None}},
}
_SETTINGS: dict[str, Any] = {
    "context": {"includeDirectoryTree": False, "memoryBoundaryMarkers": []},
    "experimental": {"enableAgents": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 3},
    "hooksConfig": {"enabled": False},
    "model": {"maxSessionTurns": 1},
    "modelConfigs": {
        "customOverrides": [
            {
                "match": {"model": "chat-base"},
                "modelConfig": {"generateContentConfig": _WITHOUT_TOOLS},
            }
        ]
    },
    "skills": {"enabled": False},
    "tools": {"core": ["list_background_processes"], "useRipgrep": False},
}


class Gemini(AgentProgram):
    command = "gemini"
    package = "@google/gemini-cli"
    how_to_log_in = "run `gemini` and sign in, or set GEMINI_API_KEY"
    expanded_signs = "@"
    overhead_tokens = 1000

    def _ask(self, folder: Scratch, question: Question) -> Reply:
        _furnish_home(folder)
        form = f"Answer with only a JSON object of this schema: {json.dumps(question.schema)}"
        variables = _VARIABLES | {
            "GEMINI_CLI_HOME": folder.root,
            "GEMINI_SYSTEM_MD": folder.write("system.md", f"{question.instructions}\n{form}"),
        }
        done = self._run(folder, [*_OPTIONS, *self._model_option], variables, question.prompt)
        if done.code == _TURN_LIMIT_CODE:  # The model asked for a tool instead of answering.
            return Reply("")
        result = [{}, *objects_in(f"{done.err}\n{done.out}")][-1]
        if done.code or result.get("error") or "response" not in result:
            raise self._failure(done, member(result, "error", "message"))
        models = member(result, "stats", "models")
        used = models.values() if isinstance(models, dict) else ()
        tokens = sum(token_count(member(each, "tokens"), "total") for each in used)
        return Reply(parsed(result["response"]), tokens)


def _furnish_home(folder: Scratch) -> None:
    home = folder.folder(".gemini")
    for name in _LOGIN:
        _share(os.path.join(HOST.home, name), os.path.join(home, name))
    # It takes the nearest .env above its folder, which must not be a stranger's in /tmp.
    own = (os.path.join(each, ".env") for each in (HOST.home, os.path.dirname(HOST.home)))
    if not any(_share(path, os.path.join(home, ".env")) for path in own):
        folder.write(".gemini/.env", "")
    settings, users = dict(_SETTINGS), _users_settings()
    for section, *keys in _KEPT_SETTINGS:
        if (value := member(users, section, *keys)) is not None:
            settings[section] = settings.get(section, {}) | {keys[0]: value} if keys else value
    folder.write(".gemini/settings.json", json.dumps(settings))


def _share(source: str, target: str) -> bool:
    """Link a file if there is one, so that a renewed login reaches the real home."""
    if not os.path.isfile(source):
        return False
    try:
        os.symlink(source, target)
    except OSError:
        shutil.copyfile(source, target)
    return True


def _users_settings() -> Any:
    path = os.path.join(HOST.home, "settings.json")
    try:
        with open(path, encoding="utf-8-sig") as file:
            return {} if jsonc.is_blank(text := file.read()) else jsonc.parse(text).value
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise JudgeUnavailable(f"{path} cannot be read: {error}; correct it") from None
