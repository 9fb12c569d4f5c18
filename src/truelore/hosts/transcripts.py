"""What users and coding agents said, from the transcripts that hosts keep on this machine.

The formats are internal to each host, so a record that is not understood is skipped.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from truelore.core.errors import DocumentError
from truelore.hosts.base import Host, Json
from truelore.hosts.registry import HOSTS
from truelore.text import injected_context

MAX_BYTES = 32 * 1024 * 1024  # Of a longer transcript, the end is read.
_INTENT_BYTES = 256 * 1024


class Session(NamedTuple):
    host: str
    source: str  # What `raw` and `messages` take; usually a file.
    time: float


class Message(NamedTuple):
    text: str
    branch: str = ""
    role: str = ""


def memory_folders(root: str) -> list[str]:
    """Return the folders in which any host may keep a MEMORY.md for the project."""
    return [folder for host in HOSTS.values() for folder in host.memory_folders(root)]


def sessions(root: str, since: float) -> list[Session]:
    """Return the project's sessions that were active after `since`, the newest first."""
    found = {
        Session(host.title, source, time)
        for host in HOSTS.values()
        for source, time in host.transcripts(root, since)
    }
    return sorted(found, key=lambda session: -session.time)


def raw(source: str) -> bytes:
    """Return a transcript's records, one to a line, without parsing them."""
    for host in HOSTS.values():
        if (data := host.read_transcript(source)) is not None:
            return data
    return _tail(source, MAX_BYTES)


def _tail(path: str, size: int) -> bytes:
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - size))
            return file.read(size)
    except OSError as error:
        raise DocumentError(path, f"cannot read it ({error.strerror})") from None


def messages(source: str) -> list[Message]:
    """Return what was said, without tools' output and without what hooks and hosts injected."""
    # A host may write a message again as it grows, and the last version counts.
    return list(dict(_parse(raw(source).splitlines(), None)).values())


def intent(path: str, host: Host | None = None) -> str:
    """Return the assistant's latest words: all that it wrote since the user message before them."""
    texts: list[str] = []
    for _, message in _parse(reversed(_tail(path, _INTENT_BYTES).splitlines()), host):
        if message.role != "user":
            texts.append(message.text)
        elif texts:
            break
    return "\n".join(reversed(texts))


def _parse(lines: Iterable[bytes], writer: Host | None) -> Iterator[tuple[str, Message]]:
    """Yield each message with its id. Without a `writer`, every host's layout is tried."""
    hosts, branch = [writer] if writer else list(HOSTS.values()), ""
    for number, line in enumerate(lines):
        with suppress(ValueError, AttributeError, TypeError, RecursionError):
            record = json.loads(line)
            for host in hosts:
                record = host.standard_record(record)
            branch = str(record.get("gitBranch") or branch)
            role, text = _role_and_text(record)
            if text := injected_context.blanked(text).strip():
                yield str(record.get("id") or number), Message(text, branch, role)


def _role_and_text(record: Json) -> tuple[str, str]:
    message = record.get("message") or record
    role = message.get("role") or record.get("role") or record.get("type")
    if role not in ("user", "assistant") or record.get("isMeta") or record.get("isCompactSummary"):
        return "", ""
    content = message.get("content", "")
    parts = [content] if isinstance(content, str) else [part.get("text") for part in content]
    said = [part for part in parts if part and not part.startswith("# AGENTS.md instructions")]
    return role, "\n\n".join(said)
