"""Going through a run's batches, with a progress bar in the Prefect UI."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, cast
from uuid import UUID

from prefect import get_run_logger
from prefect.artifacts import create_progress_artifact, update_progress_artifact

from memtend.schemas.counts import Claimed

# Told of each batch as it is claimed, by whoever shows progress in a terminal.
batch_watcher: ContextVar[Callable[[Claimed], None] | None] = ContextVar(
    "batch_watcher", default=None
)


def each_batch(
    claim: Callable[..., Claimed | None], *arguments: Any, **options: Any
) -> Iterator[Claimed]:
    """Run the task `claim` until it finds nothing. A run with nothing to do shows no bar."""
    bar: UUID | None = None
    while batch := claim(*arguments, **options):
        if tell := batch_watcher.get():
            tell(batch)
        percent = 100 * batch.done / max(batch.total, 1)
        if bar:
            get_run_logger().info(f"Done: {batch.done:,} of {batch.total:,}.")
            update_progress_artifact(bar, percent)
        else:
            description = f"Progress through {batch.total:,} due"
            bar = cast(UUID, create_progress_artifact(percent, description=description))
        yield batch
    if bar:
        update_progress_artifact(bar, 100.0)
