from prefect import task

from memtend.pipeline import summarize as stage
from memtend.pipeline.runs.run import run_of
from memtend.schemas.batch import BatchId
from memtend.schemas.counts import (
    Summarized,
)
from memtend.tasks.runtime.options import RETRIED
from memtend.tasks.runtime.reporting import counted


@task(name="summarize", task_run_name="summarize {batch.number}", **RETRIED)
@counted
def summarize(batch: BatchId) -> Summarized:
    """Summarize each conversation of a batch, in lines that cite their messages."""
    return stage.summarize(run_of(batch.run), batch)
