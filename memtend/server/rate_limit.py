"""The limits on the rate of requests."""

import math
import threading
import time
from collections.abc import Callable, Hashable
from http import HTTPStatus

from cachetools import TTLCache
from starlette.exceptions import HTTPException


class RateLimiter:
    """A minute's requests may come at once. What is spent comes back evenly."""

    def __init__(
        self,
        per_minute: int,
        clock: Callable[[], float] = time.monotonic,
        *,
        who: str = "A token",
        setting: str = "requests_per_minute",
    ) -> None:
        self._per_minute, self._clock, self._who, self._setting = per_minute, clock, who, setting
        # After a quiet minute a balance is whole again, and need not be kept.
        self._balances = TTLCache[Hashable, tuple[float, float]](math.inf, 60, clock)
        self._lock = threading.Lock()

    def spend(self, spender: Hashable, requests: int = 1) -> None:
        """A negative number gives requests back."""
        per_second = self._per_minute / 60
        with self._lock:
            now = self._clock()
            left, then = self._balances.get(spender, (self._per_minute, now))
            left = min(self._per_minute, left + (now - then) * per_second)
            if left >= requests:
                self._balances[spender] = (left - requests, now)
                return
        wait = math.ceil((requests - left) / per_second)
        raise HTTPException(
            HTTPStatus.TOO_MANY_REQUESTS,
            f"{self._who} may make {self._per_minute:,} requests a minute. Try again in {wait} s, "
            f"or raise `server.{self._setting}`.",
            headers={"Retry-After": str(wait)},
        )
