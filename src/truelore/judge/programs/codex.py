"""Codex as the judge. It has no switch for all tools, so each source of them is turned off."""

import json
from typing import Any, NamedTuple

from truelore.judge.llm.client import Question, Reply
from truelore.judge.llm.responses import token_count
from truelore.judge.programs import codex_home
from truelore.judge.programs.base import AgentProgram, member, objects_in, parsed
from truelore.judge.programs.scratch import Finished, Scratch

_OPTIONS = (
    "--json",
    "--ephemeral",
    "--skip-git-repo-check",
    "--ignore-rules",
    "--sandbox=read-only",
)
_FEATURES_OFF = """
    hooks plugins remote_plugin apps memories daemon_auto_start shell_snapshot shell_tool
    unified_exec code_mode code_mode_only multi_agent multi_agent_v2 goals view_image
    image_generation sleep_tool tool_suggest browser_use computer_use artifact config_tools
    request_permissions_tool send_message_to_user_async agent_message_board token_budget
    context_management current_time_reminder deferred_executor standalone_web_search
    skill_mcp_dependency_install unbounded_connection_retries incremental_tools
    """.split()
_SETTINGS = (
    'approval_policy="never"',
    'developer_instructions=""',
    'history.persistence="none"',
    'web_search="disabled"',
    "analytics.enabled=false",
    "check_for_update_on_startup=false",
    "include_collaboration_mode_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "notify=[]",
    "project_doc_max_bytes=0",
    "project_root_markers=[]",
    "skills.bundled.enabled=false",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
)
# A model's entry in the catalogue grants tools that no setting takes away.
_WITHOUT_TOOLS: dict[str, Any] = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "shell_type": "disabled",
    "supports_search_tool": False,
    "tool_mode": None,
}


class _Installation(NamedTuple):
    options: list[str]  # They turn off its features and its MCP servers.
    catalogue: str  # Its models without their tools, as JSON.
    may_mirror_home: bool


class Codex(AgentProgram):
    command = "codex"
    package = "@openai/codex"
    how_to_log_in = "run `codex login`"
    expanded_signs = "@$"
    overhead_tokens = 100
    _installation: _Installation | None = None

    def _ask(self, folder: Scratch, question: Question) -> Reply:
        found = self._installation = self._installation or self._inspect(folder)
        files = {
            "model_instructions_file": folder.write("instructions.md", question.instructions),
            "model_catalog_json": folder.write("models.json", found.catalogue),
        }
        arguments = [
            "exec",
            *_OPTIONS,
            *found.options,
            *self._model_option,
            f"--output-schema={folder.write('schema.json', json.dumps(question.schema))}",
            *(f"--config={name}={_quoted(path)}" for name, path in files.items()),
        ]
        with codex_home.mirrored(folder, found.may_mirror_home) as variables:
            done = self._run(folder, arguments, variables, question.prompt)
        events = list(objects_in(done.out))
        last = {str(each.get("type")): each for each in events}
        if done.code or "turn.completed" not in last:
            reported = member(last, "turn.failed", "error", "message")
            raise self._failure(done, reported or member(last, "error", "message"))
        items = [each.get("item") for each in events]
        texts = [member(item, "text") for item in items if member(item, "type") == "agent_message"]
        tokens = token_count(last["turn.completed"].get("usage"), "input_tokens", "output_tokens")
        return Reply(parsed(texts[-1] if texts else ""), tokens)

    def _inspect(self, folder: Scratch) -> _Installation:
        # It refuses to disable a feature that this version lacks.
        rows = map(str.split, self._output(folder, ["features", "list"]).out.splitlines())
        enabled = {row[0] for row in rows if row[-1:] == ["true"]}
        options = [f"--disable={name}" for name in _FEATURES_OFF if name in enabled]
        listed = self._output(folder, [*options, "debug", "models"])
        if not isinstance(models := member(next(objects_in(listed.out), None), "models"), list):
            raise self._failure(listed)
        catalogue = [each | _WITHOUT_TOOLS for each in models if isinstance(each, dict)]
        servers = objects_in(self._output(folder, [*options, "mcp", "list", "--json"]).out)
        off = ",".join(f"{_quoted(str(each.get('name')))}={{enabled=false}}" for each in servers)
        options += [f"--config={each}" for each in (*_SETTINGS, f"mcp_servers={{{off}}}")]
        return _Installation(options, json.dumps({"models": catalogue}), self._may_mirror(folder))

    def _output(self, folder: Scratch, arguments: list[str]) -> Finished:
        if (done := self._run(folder, arguments, {}, "")).code:
            raise self._failure(done)
        return done

    def _may_mirror(self, folder: Scratch) -> bool:
        """A login in the system's keyring is filed under the home's path, so a mirror lacks it."""

        def is_logged_in(variables: dict[str, str]) -> bool:
            return not self._run(folder, ["login", "status"], variables, "").code

        if not codex_home.has_instructions():
            return False
        with codex_home.mirrored(folder, True) as variables:
            return is_logged_in(variables) or not is_logged_in({})


def _quoted(text: str) -> str:
    """Return a TOML string."""
    return json.dumps(text, ensure_ascii=False)
