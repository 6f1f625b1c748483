"""Going through a run's batches, with a progress bar in the Prefect UI."""

from collections import deque
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar, cast
from uuid import UUID

from prefect import get_run_logger
from prefect.artifacts import create_progress_artifact, update_progress_artifact

from memtend.schemas.counts import Claimed

Begun = TypeVar("Begun")

# Told of each batch as its turn comes, by whoever shows progress in a terminal.
batch_watcher: ContextVar[Callable[[Claimed], None] | None] = ContextVar(
    "batch_watcher", default=None
)


def each_batch(
    claim: Callable[..., Claimed | None], *arguments: Any, **options: Any
) -> Iterator[Claimed]:
    """Run the task `claim` until it finds nothing."""
    return each_batch_begun(partial(claim, *arguments, **options), lambda batch: batch, at_once=1)


def each_batch_begun(
    claim: Callable[[], Claimed | None], begin: Callable[[Claimed], Begun], at_once: int
) -> Iterator[Begun]:
    """Keep `at_once` batches begun, and yield the oldest. A run with none shows no bar."""
    bar: UUID | None = None
    begun: deque[tuple[Claimed, Begun]] = deque()
    while True:
        while len(begun) < at_once and (batch := claim()):
            begun.append((batch, begin(batch)))
        if not begun:
            break
        batch, work = begun.popleft()
        bar = _show(batch, bar)
        yield work
    if bar:
        update_progress_artifact(bar, 100.0)


def _show(batch: Claimed, bar: UUID | None) -> UUID:
    if tell := batch_watcher.get():
        tell(batch)
    percent = 100 * batch.done / max(batch.total, 1)
    if not bar:
        description = f"Progress through {batch.total:,} due"
        return cast(UUID, create_progress_artifact(percent, description=description))
    get_run_logger().info(f"Done: {batch.done:,} of {batch.total:,}.")
    update_progress_artifact(bar, percent)
    return bar
