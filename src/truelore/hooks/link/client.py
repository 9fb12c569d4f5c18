"""Hand a hook's call to the project's MCP server, which has everything loaded already.

This runs before anything else is imported, so it uses Python's built-in modules alone.

Without a server, a hook ranks by words and history: loading a model, or even numpy, would take its
whole time budget.
"""

import _socket
import marshal
import os
import sys
import zlib

from truelore.system.dirs import cache_home

MAX_PAYLOAD_BYTES = 16 * 1024 * 1024
EVENTS = ("request", "tool")
READY = b"!"
# Besides what to print, or None for a call that it leaves to the hook, a server may answer this:
# sync has work to do, which needs the hook's own credentials.
PULL_FIRST = 1
_MAX_ADDRESS_BYTES = 103
_READY_SECONDS, _ANSWER_SECONDS = 0.3, 8.0


def sockets_folder() -> str:
    return os.path.join(cache_home(), "servers")


def socket_prefix(root: str) -> str:
    """Each server adds its process id."""
    return f"{zlib.crc32(os.fsencode(root)):08x}-"


def address(path: str) -> str:
    """A socket's path is limited. On Linux, a descriptor of its folder leads there too."""
    if len(os.fsencode(path)) <= _MAX_ADDRESS_BYTES:
        return path
    folder, name = os.path.split(path)
    return f"/proc/self/fd/{os.open(folder, os.O_RDONLY)}/{name}"


def installation() -> tuple[str, int]:
    """A server that was started before an upgrade does not answer for the new version."""
    return __file__, os.stat(__file__).st_mtime_ns


def ask(
    host: str, event: str, folder: str, payload: bytes, news: list[str] | None = None
) -> str | int | None:
    """Return None if no server takes the call. `news` are sync's notices, once it has pulled."""
    try:
        for path in _sockets(folder or _folder_in(payload)) if event in EVENTS else ():
            arguments = host, event, folder, payload, news, os.getcwd(), dict(os.environ)
            if (answer := _exchange(path, marshal.dumps((installation(), *arguments)))) is not None:
                return answer
    except (OSError, ValueError):
        return None
    return None


def _folder_in(payload: bytes) -> str:
    """A guess will do, since the server checks that the call is for its project."""
    from _json import scanstring

    rest = payload.partition(b'"cwd"')[2][:4096].decode(errors="replace").lstrip(": ")
    return str(scanstring(rest, 1)[0] if rest.startswith('"') else "") or "."


def _sockets(folder: str) -> list[str]:
    """Return those of the nearest project around the folder that has any."""
    names = sorted(os.listdir(sockets_folder()))
    folder, inner = os.path.realpath(folder), ""
    while names and folder != inner:
        if found := [name for name in names if name.startswith(socket_prefix(folder))]:
            return [os.path.join(sockets_folder(), name) for name in found]
        folder, inner = os.path.dirname(folder), folder
    return []


def _exchange(path: str, request: bytes) -> str | int | None:
    """The call is sent only to a server that is ready, so that none answers one that has left."""
    if sys.platform == "win32":
        return None
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(_READY_SECONDS)
        connection.connect(address(path))
        if connection.recv(1) != READY:
            return None
        connection.settimeout(_ANSWER_SECONDS)
        connection.sendall(request)
        connection.shutdown(_socket.SHUT_WR)
        try:
            data = b"".join(iter(lambda: connection.recv(1 << 16), b""))
        except TimeoutError:
            return ""  # The host would not wait for a second try.
        answer: str | int | None = marshal.loads(data)
        return answer
    except (OSError, EOFError):
        return None
    finally:
        connection.close()
