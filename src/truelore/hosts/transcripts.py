"""What people and coding agents said, from the transcripts that the agents keep on this machine.

The formats are internal to each agent, so a record that is not understood is skipped.
"""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from glob import escape, iglob
from typing import Any, NamedTuple

from truelore.core.errors import DocumentError
from truelore.text import injected_text

MAX_BYTES = 32 * 1024 * 1024  # Of a longer transcript, the end is read.
_INTENT_BYTES = 256 * 1024
_SPEAKERS = ("user", "assistant", "gemini")


class Session(NamedTuple):
    host: str
    source: str  # A file, or a database and `#` and a session's id.
    time: float


class Message(NamedTuple):
    text: str
    branch: str = ""


def _home(variable: str, default: str) -> str:
    return os.environ.get(variable) or os.path.expanduser(default)


def _slug(root: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", root)


def claude_folder(root: str) -> str:
    return os.path.join(_home("CLAUDE_CONFIG_DIR", "~/.claude"), "projects", _slug(root))


def gemini_folders(root: str) -> Iterator[str]:
    """A project's folder is named by its path's hash, or holds that path in `.project_root`."""
    from hashlib import sha256

    base = os.path.join(_home("GEMINI_CLI_HOME", "~"), ".gemini", "tmp")
    yield os.path.join(base, sha256(os.fsencode(root)).hexdigest())
    for folder in iglob(f"{escape(base)}/*"):
        try:
            with open(os.path.join(folder, ".project_root"), "rb") as file:
                is_ours = os.fsdecode(file.read(4096)).strip() == root
        except OSError:
            is_ours = os.path.basename(folder) == _slug(os.path.basename(root)).lower()
        if is_ours:
            yield folder


def sessions(root: str, since: float) -> list[Session]:
    """Return the project's sessions that were active after `since`, the newest first."""
    cursor = os.path.expanduser(f"~/.cursor/projects/{_slug(root).strip('-')}")
    patterns = [
        ("Claude Code", claude_folder(root), "*.jsonl"),
        ("Codex", _home("CODEX_HOME", "~/.codex"), "sessions/*/*/*/rollout-*.jsonl"),
        ("Cursor", cursor, "agent-transcripts/**/*.jsonl"),
        *(("Gemini", folder, "chats/session-*.jsonl") for folder in gemini_folders(root)),
    ]
    found = list(_opencode_sessions(root))
    for host, folder, pattern in patterns:
        for path in iglob(f"{escape(folder)}/{pattern}", recursive=True):
            with suppress(OSError):
                time = os.path.getmtime(path)
                if time >= since and (host != "Codex" or _started_in(path, root)):
                    found.append(Session(host, path, time))
    return sorted({each for each in found if each.time >= since}, key=lambda each: -each.time)


def _started_in(path: str, root: str) -> bool:
    with open(path, "rb") as file:
        folder = re.search(rb'"cwd": ?("(?:[^"\\]|\\.)*+")', file.read(65_536))
    with suppress(ValueError):
        return bool(folder) and f"{json.loads(folder[1] if folder else '')}/".startswith(root + "/")
    return False


def _query(database: str, sql: str, *values: str) -> list[Any]:
    from urllib.parse import quote

    try:
        with closing(
            sqlite3.connect(f"file:{quote(database)}?mode=ro", timeout=2, uri=True)
        ) as opened:
            return opened.execute(sql, values).fetchall()
    except sqlite3.Error:
        return []


def _opencode_sessions(root: str) -> Iterator[Session]:
    database = os.path.join(_home("XDG_DATA_HOME", "~/.local/share"), "opencode", "opencode.db")
    sql = "SELECT id, time_updated FROM session WHERE directory = ?"
    for name, time in _query(database, sql, root):
        yield Session("OpenCode", f"{database}#{name}", (time or 0) / 1000)


def raw(source: str, limit: int = MAX_BYTES) -> bytes:
    """Return a transcript's records, one to a line, without parsing them."""
    database, mark, name = source.partition(".db#")
    if mark:
        sql = "SELECT data FROM part WHERE session_id = ? ORDER BY id"
        return "\n".join(str(data) for (data,) in _query(database + ".db", sql, name)).encode()
    try:
        with open(source, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - limit))
            return file.read(limit)
    except OSError as error:
        raise DocumentError(source, f"cannot read it ({error.strerror})") from None


def messages(source: str) -> list[Message]:
    """Return what was said, without tools' output and without what hooks and hosts injected."""
    found: dict[str, Message] = {}  # Gemini writes a message again as it grows.
    branch = ""
    for number, line in enumerate(raw(source).splitlines()):
        with suppress(ValueError, AttributeError, TypeError, RecursionError):
            record = json.loads(line)
            git = record.get("payload", {}).get("git") or {}
            branch = str(record.get("gitBranch") or git.get("branch") or branch)
            if text := injected_text.blanked(_spoken(record)).strip():
                found[str(record.get("id") or number)] = Message(text, branch)
    return list(found.values())


def intent(source: str) -> str:
    """Return the assistant's latest words: all that it wrote since the turn of the user before."""
    said: list[str] = []
    for line in reversed(raw(source, _INTENT_BYTES).splitlines()):
        with suppress(ValueError, AttributeError, TypeError, RecursionError):
            record = json.loads(line)
            if text := injected_text.blanked(_spoken(record)).strip():
                if _speaker(record) != "user":
                    said.append(text)
                elif said:
                    break
    return "\n".join(reversed(said))


def _speaker(record: Any) -> Any:
    message = record.get("message") or record.get("payload") or record
    return message.get("role") or record.get("role") or record.get("type")


def _spoken(record: Any) -> str:
    if record.get("isMeta") or record.get("synthetic") or record.get("isCompactSummary"):
        return ""
    if record.get("type") == "text":
        return str(record.get("text") or "")
    if _speaker(record) not in _SPEAKERS:
        return ""
    content = (record.get("message") or record.get("payload") or record).get("content")
    parts = [content] if isinstance(content, str) else [part.get("text") for part in content]
    return "\n\n".join(p for p in parts if p and not p.startswith("# AGENTS.md instructions"))
