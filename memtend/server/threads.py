"""Where requests do their work. Those that wait for the store cannot take the threads of recall."""

import os
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from anyio import CapacityLimiter, to_thread

from memtend.errors import BusyError

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class Threads:
    def __init__(self, most_waiting: int) -> None:
        self._recalling = CapacityLimiter(2 * (os.cpu_count() or 1))
        self._storing = CapacityLimiter(most_waiting)
        self.waiting = 0

    async def from_the_index(
        self, work: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        return await to_thread.run_sync(work, *arguments, limiter=self._recalling)

    async def with_the_store(
        self, work: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        if self.waiting >= self._storing.total_tokens:
            raise BusyError(
                f"{self.waiting:,} requests wait for the store already, so this one was not "
                "carried out. Try again, or raise `server.waiting_writes`."
            )
        self.waiting += 1
        try:
            return await to_thread.run_sync(work, *arguments, limiter=self._storing)
        finally:
            self.waiting -= 1
