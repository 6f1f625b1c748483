"""Where requests do their work. Those that wait for the store cannot take the threads of recall."""

import os
import time
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from anyio import CapacityLimiter, to_thread

from memtend.errors import BusyError

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

# A large group of writes ends in a burst of answers, which a recall would have to wait behind.
_WRITES_BESIDE_RECALLS = 6
_QUIET_SECONDS = 0.25


class Threads:
    def __init__(self, most_waiting: int) -> None:
        self._most_waiting, self._waiting, self._recalled_at = most_waiting, 0, 0.0
        self._recalling = CapacityLimiter(2 * (os.cpu_count() or 1))
        self._storing, self._writing = CapacityLimiter(most_waiting), CapacityLimiter(most_waiting)

    async def from_the_index(
        self, work: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        self._recalled_at = time.monotonic()
        return await to_thread.run_sync(work, *arguments, limiter=self._recalling)

    async def with_the_store(
        self, work: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        return await self._in_turn(self._storing, work, *arguments)

    async def in_a_group(
        self, write: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """For the short writes that are committed together."""
        is_quiet = time.monotonic() - self._recalled_at > _QUIET_SECONDS
        self._writing.total_tokens = self._most_waiting if is_quiet else _WRITES_BESIDE_RECALLS
        return await self._in_turn(self._writing, write, *arguments)

    async def _in_turn(
        self, limiter: CapacityLimiter, work: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        if self._waiting >= self._most_waiting:
            raise BusyError(
                f"{self._waiting:,} requests wait for the store already, so this one was not "
                "carried out. Try again, or raise `server.waiting_writes`."
            )
        self._waiting += 1
        try:
            return await to_thread.run_sync(work, *arguments, limiter=limiter)
        finally:
            self._waiting -= 1
