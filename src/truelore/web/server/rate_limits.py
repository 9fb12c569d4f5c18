"""How much one request, one token and all of them together may ask for."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from truelore.web.serving import Refusal

MAX_HITS = 100
MAX_OPEN, MAX_OPEN_PER_TOKEN = 256, 64
QUEUE_SECONDS = 30


def busy() -> Refusal:
    return Refusal(503, "the server is busy. Try again.", 1)


class RateLimiter:
    """A leaky bucket for each token, which holds a minute's requests. Not thread-safe."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._credit: dict[str, tuple[float, float]] = {}  # Requests left, and when.
        self._open = Counter[str]()

    @contextmanager
    def admit(self, token: str) -> Iterator[None]:
        if self._open[token] >= MAX_OPEN_PER_TOKEN:
            raise Refusal(429, f"a token may have {MAX_OPEN_PER_TOKEN} requests open.", 1)
        if self._open.total() >= MAX_OPEN:
            raise busy()
        now, rate = time.monotonic(), self._per_minute
        left, then = self._credit.get(token, (rate, now))
        if (left := min(rate, left + (now - then) * rate / 60)) < 1:
            wait = math.ceil((1 - left) * 60 / rate)
            raise Refusal(429, f"a token may make {rate:,} requests a minute.", wait)
        self._credit[token] = left - 1, now
        self._open[token] += 1
        try:
            yield
        finally:
            self._open[token] -= 1
