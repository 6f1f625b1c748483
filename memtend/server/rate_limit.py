"""The limit on each caller's rate of requests."""

import math
import threading
import time
from collections.abc import Callable
from http import HTTPStatus

from starlette.exceptions import HTTPException


class RateLimiter:
    """A minute's requests may come at once. What is spent comes back evenly."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute, self._clock = per_minute, clock
        self._balances: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, actor: str) -> None:
        per_second = self._per_minute / 60
        with self._lock:
            now = self._clock()
            left, then = self._balances.get(actor, (self._per_minute, now))
            left = min(self._per_minute, left + (now - then) * per_second)
            if left >= 1:
                self._balances[actor] = (left - 1, now)
                return
        wait = math.ceil((1 - left) / per_second)
        raise HTTPException(
            HTTPStatus.TOO_MANY_REQUESTS,
            f"A token may make {self._per_minute:,} requests a minute. Try again in {wait} s, "
            "or raise `server.requests_per_minute`.",
            headers={"Retry-After": str(wait)},
        )
