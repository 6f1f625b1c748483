"""The requests of one run, whichever stage makes them: how many fly, and what they may spend."""

import heapq
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from memtend.errors import MemtendError, SpendCapError
from memtend.rules.spend import Allowance
from memtend.schemas.run import Spent


class Traffic:
    def __init__(self, concurrency: int = 1, allowance: Allowance = Allowance()) -> None:  # noqa: B008
        self.allowance = allowance
        self._concurrency = self._free = concurrency
        self._lock = threading.Lock()
        self._waiting: list[tuple[int, int, threading.Event]] = []
        self._arrivals = count()
        self._spent = Spent()
        self._halted = threading.Event()

    def __reduce__(self) -> tuple[type["Traffic"], tuple[int, Allowance]]:
        """Locks cannot travel, so a worker gets traffic of its own."""
        return Traffic, (self._concurrency, self.allowance)

    @contextmanager
    def slot(self, rank: int) -> Iterator[None]:
        """The lowest rank goes first, so that a later batch only fills what an earlier leaves."""
        granted = threading.Event()
        with self._lock:
            heapq.heappush(self._waiting, (rank, next(self._arrivals), granted))
            self._hand_out()
        granted.wait()
        try:
            yield
        finally:
            with self._lock:
                self._free += 1
                self._hand_out()

    def reserve(self, estimate: Spent) -> None:
        """Count a request before it is sent, so that many cannot slip under a cap together."""
        with self._lock:
            if self._halted.is_set():
                raise MemtendError("The run is ending, so this was left for the next one.")
            if measure := self.allowance.exhausted_by(self._spent):
                raise SpendCapError(
                    f"The spend cap in {measure} is reached. The next run resumes from here; "
                    f"spend.run.{measure} and spend.day.{measure} raise it."
                )
            self._add(estimate, 1)

    def settle(self, estimate: Spent, actual: Spent) -> None:
        with self._lock:
            self._add(estimate, -1)
            self._add(actual, 1)

    def pause(self, seconds: float) -> None:
        self._halted.wait(seconds)

    def halt(self) -> None:
        """What is in flight may finish, and nothing more is sent."""
        self._halted.set()

    def _hand_out(self) -> None:
        if self._free and self._waiting:
            self._free -= 1
            heapq.heappop(self._waiting)[-1].set()

    def _add(self, more: Spent, sign: int) -> None:
        self._spent = Spent(
            calls=self._spent.calls + sign * more.calls,
            tokens=self._spent.tokens + sign * more.tokens,
            usd=(self._spent.usd or 0) + sign * (more.usd or 0),
        )
