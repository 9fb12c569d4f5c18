"""What each host sends to a hook. A key that is absent, or of another type, counts as empty."""

import json
import os
import sys
from contextlib import suppress
from typing import Any

from truelore.core.encoding import decode_loosely
from truelore.core.errors import TrueloreError
from truelore.hosts.event import HookEvent

MAX_BYTES = 16 * 1024 * 1024
_SHELLS = ("bash", "shell", "run_shell_command", "powershell", "exec_command")
_EDITORS = ("edit", "write", "replace", "patch", "delete")  # Any tool whose name holds one.
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path", "target_file")
_PATCHED = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_OUTPUT_KEYS = ("stdout", "stderr", "output", "llmContent")


def receive() -> dict[str, Any]:
    if sys.stdin.isatty():
        raise TrueloreError("a hook reads its host's JSON on stdin. See `truelore hook --help`")
    data = sys.stdin.buffer.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise TrueloreError(f"the payload is larger than {MAX_BYTES >> 20} MB")
    try:
        payload = json.loads(data.decode(json.detect_encoding(data), "replace").strip() or "{}")
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise TrueloreError("the payload is not a JSON object")
    return payload


def read(called: HookEvent, payload: dict[str, Any]) -> HookEvent:
    """Fill in what the command line leaves open."""
    in_cursor = "cursor_version" in payload or os.environ.get("CURSOR_VERSION")
    host = "cursor" if called.host == "claude" and in_cursor else called.host
    roots = payload.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    cwd = _text(payload, "cwd") or root
    folder = called.folder if called.is_placed or not cwd else cwd
    tool, given = _text(payload, "tool_name").lower(), _object(payload.get("tool_input"))
    is_shell, response = tool in _SHELLS, payload.get("tool_response", payload.get("tool_output"))
    name = _text(payload, "hook_event_name").lower()
    is_before = name.startswith(("pre", "before")) if name else host in ("claude", "codex")
    is_before = is_before and (bool(name) or response is None)
    return called._replace(
        host=host,
        folder=folder,
        conversation=_text(payload, "conversation_id", "session_id"),
        subagent=_text(payload, "agent_id"),
        has_forgotten=_text(payload, "source") in ("clear", "compact"),
        prompt=_text(payload, "prompt"),
        command=_command(given) if is_shell else "",
        output=_output(response) if is_shell else "",
        files=[os.path.join(cwd or folder, path) for path in _edited(tool, given)],
        is_before=is_before,
        transcript=_text(payload, "transcript_path"),
        is_repeat=payload.get("stop_hook_active") is True or bool(payload.get("loop_count")),
        is_cut_short=_text(payload, "status") in ("aborted", "error"),
        is_unattended=payload.get("is_background_agent") is True
        or os.environ.get("CLAUDE_CODE_REMOTE") == "true",
    )


def _text(table: dict[str, Any], *keys: str) -> str:
    found = (value for key in keys if isinstance(value := table.get(key), str) and value)
    return next(found, "").encode(errors="replace").decode().replace("\0", " ")


def _object(value: Any) -> dict[str, Any]:
    if isinstance(value, str) and value.startswith("{"):  # Cursor sends some objects as text.
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {}


def _command(given: dict[str, Any]) -> str:
    words = given.get("command")
    return " ".join(map(str, words)) if isinstance(words, list) else _text(given, "command", "cmd")


def _output(response: Any) -> str:
    parts = "\n".join(filter(None, (_text(_object(response), key) for key in _OUTPUT_KEYS)))
    return parts or (response if isinstance(response, str) else "")


def _edited(tool: str, given: dict[str, Any]) -> list[str]:
    if not any(word in tool for word in _EDITORS):
        return []
    lines = _text(given, "command", "patchText", "patch", "input").splitlines()
    patched = [line.partition(": ")[2].strip() for line in lines if line.startswith(_PATCHED)]
    return list(dict.fromkeys(filter(None, [_text(given, *_PATH_KEYS), *patched])))


def cursor_calls_us(root: str) -> bool:
    for folder in (root, os.path.expanduser("~")):
        with suppress(OSError), open(os.path.join(folder, ".cursor", "hooks.json"), "rb") as file:
            if " hook cursor " in decode_loosely(file.read(MAX_BYTES)):
                return True
    return False
