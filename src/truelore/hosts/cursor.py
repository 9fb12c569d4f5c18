"""Cursor."""

from collections.abc import Iterable

from truelore.hosts import base
from truelore.hosts.base import Hook, HookEvent, Json, Reply
from truelore.hosts.payloads import text_at


class Cursor(base.Host):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    markers = (".cursor", ".cursorrules")
    first_step = "open this folder as a trusted workspace, and start a new chat"
    hooks = (
        Hook("sessionStart", "start"),
        Hook("beforeSubmitPrompt", "request"),
        Hook("postToolUse", "tool"),
        Hook("postToolUseFailure", "tool", "Shell", is_for_failures=True),
        Hook("stop", "turn"),
    )
    hooks_file = ".cursor/hooks.json"
    hooks_file_version = 1
    rules_folder = ".cursor/rules/"
    powershell_call = "$json | {}"
    may_skip_start = True  # Its cloud agents have no start hook.
    shows_messages = False

    @property
    def servers_file(self) -> str:
        return f"{self.home}/mcp.json"

    def hook_entry(self, hook: Hook, timeout: int = base.TIMEOUT_SECONDS) -> Json:
        return base.non_empty(
            command=self.command(hook.event), matcher=hook.matcher, timeout=timeout
        )

    def server_entry(self, program: str) -> Json:
        # Some versions start in the home folder, and others leave the variable unexpanded.
        return {"command": program, "args": ["mcp", "--workspace", "${workspaceFolder}"]}

    def old_server_entry(self, program: str) -> Json:
        script = 'cd "$1" 2>/dev/null; exec "$0" mcp'
        return {"command": "sh", "args": ["-c", script, program, "${workspaceFolder}"]}

    def read_payload(self, event: HookEvent, payload: Json) -> HookEvent:
        standard = {"tool_response": payload.get("tool_output")} | payload
        roots = payload.get("workspace_roots")
        if isinstance(roots, list) and roots and not text_at(payload, "cwd"):
            standard["cwd"] = roots[0]
        if (cwd := text_at(standard, "cwd"))[:1] + cwd[2:4] == "/:/":  # Such as /c:/work.
            standard["cwd"] = cwd[1:]
        event = super().read_payload(event, standard)
        return event._replace(
            version=text_at(payload, "cursor_version"),
            is_followup=event.is_followup or bool(payload.get("loop_count")),
            was_aborted=text_at(payload, "status") in ("aborted", "error"),
            is_unattended=payload.get("is_background_agent") is True,
        )

    def takes_context(self, event: HookEvent) -> bool:
        if event.name == "tool":  # Its hook for failures has no reply.
            return not (event.is_before_tool or event.has_failed)
        if event.name == "request":  # Its editor's versions are numbers, and its CLI's dates.
            # Users report that these versions take it. Its manual does not say so.
            version = base.version_numbers(event.version)
            return (3, 20) <= version < (2000,) or version >= (2026, 10)
        return event.name == "start"

    def format_reply(self, event: HookEvent, reply: Reply) -> Json:
        if event.name == "request":
            said = base.non_empty(user_message=reply.message, additional_context=reply.context)
            return {"continue": True} | said
        return base.non_empty(additional_context=reply.context, followup_message=reply.followup)

    def transcripts(self, root: str, since: float) -> Iterable[tuple[str, float]]:
        folder = f"{self.home}/projects/{base.path_slug(root).strip('-')}"
        return base.recent_files(folder, "agent-transcripts/**/*.jsonl", since)


HOST = Cursor()
