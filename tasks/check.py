from prefect import task

from memtend.data_checks import batch as stage
from memtend.pipeline.runs.run import run_of
from memtend.schemas.batch import BatchId
from memtend.schemas.counts import (
    Checked,
)
from memtend.tasks.runtime.options import RETRIED
from memtend.tasks.runtime.reporting import counted


@task(name="check-batch", task_run_name="check-batch {batch.number}", **RETRIED)
@counted
def check_batch(batch: BatchId) -> Checked:
    """Check an extracted batch before any engine sees it."""
    return stage.check_batch(run_of(batch.run), batch)


@task(name="check", task_run_name="check {batch.number}", **RETRIED)
@counted
def check(batch: BatchId) -> Checked:
    """Check the state that a plan would produce."""
    return stage.check(run_of(batch.run), batch)
