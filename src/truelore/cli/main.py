"""The entry point. A hook takes a way of its own, past the parser and its imports."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from truelore.cli.commands.agents import hook


def exit_with_main() -> None:
    code = main(owns_process=True)
    if sys.stderr:
        sys.stderr.flush()
    os._exit(code)  # All is saved and closed, and tearing down the interpreter takes 20 ms.


def main(argv: Sequence[str] | None = None, owns_process: bool = False) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Linear algebra here is tiny, and starting its thread pool is a third of numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)  # A run builds many tuples and next to no cycles.
    argv = sys.argv[1:] if argv is None else argv
    if hook.answer(argv, owns_process):
        return 0
    from truelore.cli import dispatch

    return dispatch.run(argv)
