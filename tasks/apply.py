from prefect import task

from memtend.pipeline import apply as stage
from memtend.pipeline.runs.run import run_of
from memtend.schemas.batch import BatchId
from memtend.schemas.counts import (
    Applied,
)
from memtend.tasks.runtime.options import RETRIED
from memtend.tasks.runtime.reporting import counted


@task(name="apply", task_run_name="apply {batch.number}", **RETRIED)
@counted
def apply(batch: BatchId) -> Applied:
    """Apply a plan and its audit rows in one transaction, unless the loss guard holds it."""
    return stage.apply(run_of(batch.run), batch)
