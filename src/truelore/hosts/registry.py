"""What each coding agent expects, and where."""

import os
import shutil
from collections.abc import Sequence
from typing import Any, NamedTuple

_TIMEOUT_SECONDS = 10
# Codex hides the environment from a server, and these decide what truelore may fetch and show.
_PASSED_ON = """
    TRUELORE_ACCESS TRUELORE_OFFLINE TRUELORE_MODEL_DIR HF_HUB_OFFLINE HF_ENDPOINT
    XDG_CACHE_HOME XDG_STATE_HOME
    """.split()


class Hook(NamedTuple):
    name: str  # The host's word for it,
    event: str  # and ours.
    matcher: str = ""


class Host(NamedTuple):
    name: str
    title: str
    programs: Sequence[str]
    signs: Sequence[str]  # In a project that uses it.
    first_step: str  # What the person must do before it runs the hooks.
    hooks_file: str = ""
    hooks: Sequence[Hook] = ()
    plugin: str = ""
    skills: str = ".agents/skills"

    @property
    def home(self) -> str:
        """The folder of the person's own settings."""
        moved, user = os.environ.get, os.path.expanduser("~")
        homes = {
            "claude": moved("CLAUDE_CONFIG_DIR") or f"{user}/.claude",
            "codex": moved("CODEX_HOME") or f"{user}/.codex",
            "gemini": f"{moved('GEMINI_CLI_HOME') or user}/.gemini",
            "cursor": f"{user}/.cursor",
            "opencode": f"{moved('XDG_CONFIG_HOME') or user + '/.config'}/opencode",
        }
        return os.path.abspath(homes[self.name])

    @property
    def servers_file(self) -> str | None:
        """Where the person's MCP servers are listed. A plugin registers the server itself."""
        if self.name == "claude":
            has_moved = os.environ.get("CLAUDE_CONFIG_DIR")
            return f"{self.home}/.claude.json" if has_moved else f"{self.home}.json"
        names = {"codex": "config.toml", "gemini": "settings.json", "cursor": "mcp.json"}
        return f"{self.home}/{names[self.name]}" if self.name in names else None

    @property
    def server_key(self) -> tuple[str, str]:
        return "mcp_servers" if self.name == "codex" else "mcpServers", "truelore"

    def is_installed(self) -> bool:
        return os.path.isdir(self.home) or any(map(shutil.which, self.programs))

    def is_used_in(self, root: str) -> bool:
        return any(os.path.exists(os.path.join(root, sign)) for sign in self.signs)

    def command(self, event: str) -> str:
        """It is silent without truelore. Hosts trust a hook by its text, so never change it."""
        # Gemini would fill in $PATH itself, and then take the hook for a new one.
        path = "${PATH-}" if self.name == "gemini" else "$PATH"
        return f'PATH="{path}":~/.local/bin truelore hook {self.name} {event} 2>/dev/null || true'

    def entry(self, hook: Hook) -> dict[str, Any]:
        timeout = _TIMEOUT_SECONDS * (1000 if self.name == "gemini" else 1)
        handler = {"command": self.command(hook.event), "timeout": timeout}
        if self.name == "cursor":
            return handler
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        return matcher | {"hooks": [{"type": "command", **handler}]}

    def server(self, program: str) -> dict[str, Any]:
        if self.name == "cursor":
            # Some versions start in the home folder, and others leave the variable as it is.
            script = 'cd "$1" 2>/dev/null; exec "$0" mcp'
            return {"command": "sh", "args": ["-c", script, program, "${workspaceFolder}"]}
        extra = {"env_vars": _PASSED_ON, "startup_timeout_sec": 30} if self.name == "codex" else {}
        return {"command": program, "args": ["mcp"], **extra}


def _claude_style(edits: str) -> list[Hook]:
    return [
        Hook("SessionStart", "start"),
        Hook("UserPromptSubmit", "request"),
        Hook("PreToolUse", "tool", f"Bash|{edits}"),
        Hook("PostToolUse", "tool", "Bash"),
        Hook("Stop", "turn"),
    ]


_ALL = (
    Host(
        "claude",
        "Claude Code",
        ["claude"],
        [".claude", "CLAUDE.md"],
        "start a new conversation in this folder, and trust the folder if asked",
        ".claude/settings.json",
        _claude_style("Edit|Write|MultiEdit|NotebookEdit"),
        skills=".claude/skills",
    ),
    Host(
        "codex",
        "Codex",
        ["codex"],
        [".codex"],
        "trust this folder, then open /hooks and trust truelore's hooks; until then it skips them",
        ".codex/hooks.json",
        _claude_style("apply_patch"),
    ),
    Host(
        "gemini",
        "Gemini CLI",
        ["gemini"],
        [".gemini", "GEMINI.md"],
        "start it in this folder and trust the folder; it warns once about the new hooks",
        ".gemini/settings.json",
        [
            Hook("SessionStart", "start"),
            Hook("BeforeAgent", "request"),
            Hook("AfterTool", "tool", "run_shell_command|write_file|replace"),
            Hook("AfterAgent", "turn"),
        ],
    ),
    Host(
        "cursor",
        "Cursor",
        ["cursor", "cursor-agent"],
        [".cursor", ".cursorrules"],
        "open this folder as a trusted workspace, and start a new chat",
        ".cursor/hooks.json",
        [
            Hook("sessionStart", "start"),
            Hook("beforeSubmitPrompt", "request"),
            Hook("postToolUse", "tool"),
            Hook("stop", "turn"),
        ],
    ),
    Host(
        "opencode",
        "OpenCode",
        ["opencode"],
        [".opencode", "opencode.json", "opencode.jsonc"],
        "start it again in this folder, so that it loads the plugin",
        plugin=".opencode/plugins/truelore.js",
    ),
)
HOSTS = {host.name: host for host in _ALL}


def detected(root: str) -> list[Host]:
    return [host for host in _ALL if host.is_used_in(root) or host.is_installed()]
