"""Run a request's work away from the event loop: in a process of its own on Linux.

That lets a long check use every core and hold up nothing else. The server must start no thread
there, or forking would not be safe.
"""

import asyncio
import os
import pickle
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from typing import NoReturn

import anyio
from starlette.responses import Response


async def run(work: Callable[[], Response]) -> Response | None:
    """Return `work()`, which must not raise, or None if it was killed. Cancelling stops it."""
    if sys.platform != "linux":
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)
    receiver, sender = socket.socketpair()
    with receiver:
        with sender:
            if (child := os.fork()) == 0:
                receiver.close()
                _work_and_exit(work, sender)
        try:
            reader, writer = await asyncio.open_connection(sock=receiver)
            with closing(writer):
                data = await reader.read()
        except BaseException:
            os.kill(child, signal.SIGTERM)
            raise
        finally:
            _, status = os.waitpid(child, 0)
    if status != 0:
        return None
    response: Response = pickle.loads(data)
    return response


def _work_and_exit(work: Callable[[], Response], sender: socket.socket) -> NoReturn:
    try:
        for number in (signal.SIGINT, signal.SIGTERM):  # Unwind, so that locks and files close.
            signal.signal(number, signal.default_int_handler)
        sender.sendall(pickle.dumps(work()))
        os._exit(0)
    finally:
        os._exit(1)
