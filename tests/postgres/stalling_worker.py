"""Run truelore, print each call of one step, and stall at its Nth call until a line is typed.

A number on that line moves the worker's clock forward by as many seconds.
"""

import sys
import time
from itertools import count

from truelore.cli.main import main
from truelore.models.embedding import Embedder
from truelore.refresh import fetch
from truelore.refresh.gates import run as gates

step, stall_at, *arguments = sys.argv[1:]
owner, name = {
    "fetch": (fetch, "_fetch"),
    "embed": (Embedder, "embed"),
    "gate": (gates, "leakage"),
}[step]
original, calls = getattr(owner, name), count(1)


def watched(*given):
    if next(calls) == int(stall_at):
        sys.stderr.write("stalled\n")
        skipped, monotonic = float(sys.stdin.readline().strip() or 0), time.monotonic
        time.monotonic = lambda: monotonic() + skipped
    sys.stderr.write("call\n")
    return original(*given)


setattr(owner, name, watched)
sys.exit(main(arguments))
