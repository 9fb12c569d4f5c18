"""The files that make this repository a Claude Code plugin and a Gemini CLI extension.

Both hosts read `hooks/hooks.json` at a plugin's root, and Claude Code puts its `bin/` on PATH.
Gemini CLI can install only a repository's root, so Claude Code's plugin is the folder `plugin/`.
It reaches the code through the links in `plugin/checkout/`. Both hosts run `plugin/bin/truelore`,
which is not generated.
"""

import json
import os
import shutil

from truelore import __version__
from truelore.hooks.settings import PLUGIN_VARIABLE
from truelore.hosts.base import Host, Json
from truelore.hosts.registry import HOSTS
from truelore.install import assets, plugins
from truelore.system.files import write_atomically

SKILL_FOLDERS = ("skills", "plugin/skills")
_DESCRIPTION = "Keep what a team and its coding agents know true."
_CLAUDE_LAUNCHER = "${CLAUDE_PLUGIN_ROOT}/bin/truelore"
_GEMINI_LAUNCHER = "${extensionPath}/plugin/bin/truelore"
# Gemini CLI adds nothing to the agent's PATH, but fills in the variable.
_GEMINI_NOTE = f'\nIf the shell cannot find `truelore`, run `"{_GEMINI_LAUNCHER}"` in its place.\n'


def files() -> dict[str, bytes]:
    """Return what each should hold, by its path in the repository."""
    claude, gemini = HOSTS["claude"], HOSTS["gemini"]
    about, author = {"name": plugins.NAME, "description": _DESCRIPTION}, {"name": plugins.NAME}
    manifests = {
        ".claude-plugin/marketplace.json": {
            **about,
            "owner": author,
            "plugins": [{**about, "source": "./plugin"}],
        },
        # Without a version, Claude Code takes every commit for an update.
        "plugin/.claude-plugin/plugin.json": {
            **about,
            "author": author,
            "license": "MIT",
            **_server(claude, _CLAUDE_LAUNCHER),
        },
        "plugin/hooks/hooks.json": _hooks(claude, _CLAUDE_LAUNCHER),
        "gemini-extension.json": {
            **about,
            "version": __version__,
            **_server(gemini, _GEMINI_LAUNCHER),
        },
        "hooks/hooks.json": _hooks(gemini, _GEMINI_LAUNCHER),
    }
    texts = {path: json.dumps(each, indent=2) + "\n" for path, each in manifests.items()}
    for folder, note in zip(SKILL_FOLDERS, (_GEMINI_NOTE, ""), strict=True):
        texts |= {f"{folder}/{path}": text + note for path, text in assets.skills().items()}
    return {path: text.encode() for path, text in texts.items()}


def write(root: str) -> None:
    for folder in SKILL_FOLDERS:
        shutil.rmtree(os.path.join(root, folder), ignore_errors=True)
    for name, data in files().items():
        os.makedirs(os.path.dirname(path := os.path.join(root, name)), exist_ok=True)
        write_atomically(path, data)


def _server(host: Host, launcher: str) -> Json:
    entry = host.server_entry(launcher)
    entry["env"] = entry.get("env", {}) | {PLUGIN_VARIABLE: host.name}
    section, name = host.server_key
    return {section: {name: entry}}


def _hooks(host: Host, launcher: str) -> Json:
    table: dict[str, list[Json]] = {}
    for hook in host.hooks:
        entry = host.hook_entry(hook)
        entry["hooks"][0]["command"] = _command(host, hook.event, launcher)
        table.setdefault(hook.name, []).append(entry)
    return {"hooks": table}


def _command(host: Host, event: str, launcher: str) -> str:
    """Each shell takes the other's half for a comment. PowerShell needs truelore installed."""
    call = f"hook {host.name} {event}"
    settings = f"gc -LiteralPath ($env:CLAUDE_PROJECT_DIR + '/{host.hooks_file}') -ea 0"
    powershell = (
        f"if (({settings}) -match ' {call}') {{ exit 0 }}; "
        f"$env:{PLUGIN_VARIABLE} = '{host.name}'; {host.powershell_command(event)}"
    )
    return (
        f'echo `# <#` >/dev/null; sh "{launcher}" {call} 2>/dev/null; exit 0 '
        f"#> >$null; {powershell}"
    )
