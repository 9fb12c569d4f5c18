"""Claude Code as the judge. It keeps the user's own home, where the login is."""

import json

from truelore.judge.llm.client import Question, Reply
from truelore.judge.llm.responses import token_count
from truelore.judge.programs.base import AgentProgram, objects_in, parsed
from truelore.judge.programs.scratch import Scratch

_OPTIONS = (
    "--print",
    "--output-format=json",
    "--safe-mode",  # No hooks, CLAUDE.md, skills or plugins. `--bare` would drop a subscription.
    "--setting-sources=user",
    "--tools=",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-chrome",
    "--no-session-persistence",
    "--permission-mode=dontAsk",
    "--max-turns=3",
)
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",  # Which includes updating itself.
    "CLAUDE_CODE_MAX_RETRIES": "2",
    "ENABLE_TOOL_SEARCH": "false",
}
_USAGE = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
_NO_ANSWER = ("error_max_turns", "error_max_structured_output_retries")


class Claude(AgentProgram):
    command = "claude"
    package = "@anthropic-ai/claude-code"
    how_to_log_in = "run `claude auth login`"
    expanded_signs = "@"
    overhead_tokens = 500

    def _ask(self, folder: Scratch, question: Question) -> Reply:
        arguments = [
            *_OPTIONS,
            *self._model_option,
            f"--system-prompt-file={folder.write('instructions.md', question.instructions)}",
            f"--json-schema={json.dumps(question.schema)}",
        ]
        variables = _VARIABLES | {"CLAUDE_CODE_TMPDIR": folder.folder("tmp")}
        done = self._run(folder, arguments, variables, question.prompt)
        result = next((each for each in objects_in(done.out) if each.get("type") == "result"), {})
        is_models_fault = (
            result.get("subtype") in _NO_ANSWER or result.get("stop_reason") == "refusal"
        )
        if not is_models_fault and (done.code or not result or result.get("is_error")):
            raise self._failure(done, result.get("result") or result.get("errors"))
        answer = result.get("structured_output") or parsed(result.get("result"))
        return Reply(answer, token_count(result.get("usage"), *_USAGE))
