"""Where the stateless stages run."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


class Workers(Protocol):
    @property
    def count(self) -> int: ...

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]: ...


class ThisProcess:
    count = 1

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        return [work(job) for job in jobs]
