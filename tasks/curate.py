from prefect import task

from memtend.pipeline import curate as stage
from memtend.pipeline.runs.run import run_of
from memtend.schemas.batch import BatchId
from memtend.schemas.counts import (
    Curated,
)
from memtend.tasks.runtime.options import RETRIED
from memtend.tasks.runtime.reporting import counted


@task(name="curate", task_run_name="curate {batch.number}", **RETRIED)
@counted
def curate(batch: BatchId) -> Curated:
    """Propose candidate memories from the summaries alone."""
    return stage.curate(run_of(batch.run), batch)
