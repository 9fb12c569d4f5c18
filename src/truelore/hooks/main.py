"""One firing of a hook, from stdin to stdout. Whatever goes wrong is logged, and blocks nothing."""

import _thread
import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from truelore.core.errors import TrueloreError
from truelore.hooks import handlers, log
from truelore.hosts import payloads, replies
from truelore.hosts.event import EVENTS, HOSTS, HookEvent, Reply
from truelore.system import process

_GIVE_UP_SECONDS = 8


def run(host: str, event: str, folder: str, owns_process: bool) -> None:
    firing, reply = HookEvent(host, event, folder or ".", is_placed=bool(folder)), Reply()

    def give_up() -> None:
        cause = f"it gave up after {_GIVE_UP_SECONDS} s"
        log.log_failure(handlers.folder_of(firing), firing, cause)

    if owns_process and not process.in_foreground():
        _thread.start_new_thread(_watch, (give_up,))
    try:
        if host not in HOSTS or event not in EVENTS:
            usage = f"truelore hook {'|'.join(HOSTS)} {'|'.join(EVENTS)}"
            raise TrueloreError(f"there is no hook `{host} {event}`. Call: {usage}")
        firing = payloads.read(firing, payloads.receive())
        if firing.host != host and payloads.cursor_calls_us(handlers.folder_of(firing)):
            return  # Cursor runs Claude Code's hooks as well as its own.
        reply = handlers.handle(firing)
    except Exception as error:
        log.log_failure(handlers.folder_of(firing), firing, error)
        if not firing.conversation and isinstance(error, TrueloreError) and host != "gemini":
            with suppress(OSError):  # Probably a person, trying it out. Gemini would show it.
                print(f"truelore: {error}", file=sys.stderr)
    with suppress(OSError):
        if (shaped := replies.shape(firing, reply)) is not None:
            print(json.dumps(shaped), flush=True)


def _watch(give_up: Callable[[], None]) -> None:
    time.sleep(_GIVE_UP_SECONDS)
    try:
        give_up()
    finally:
        os._exit(0)
