from prefect import task

from memtend.pipeline.judge import candidates, stored
from memtend.pipeline.runs.run import run_of
from memtend.schemas.batch import BatchId
from memtend.schemas.counts import (
    Planned,
)
from memtend.tasks.runtime.options import RETRIED
from memtend.tasks.runtime.reporting import counted


@task(name="judge", task_run_name="judge {batch.number}", **RETRIED)
@counted
def judge(batch: BatchId) -> Planned:
    """Judge each candidate against its nearest stored memories, and make a plan."""
    return candidates.judge(run_of(batch.run), batch)


@task(name="judge-stored", task_run_name="judge-stored {batch.number}", **RETRIED)
@counted
def judge_stored(batch: BatchId) -> Planned:
    """Judge stored memories together with their neighbours, and make a plan."""
    return stored.judge_stored(run_of(batch.run), batch)
