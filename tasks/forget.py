from prefect import task

from memtend.pipeline import forget as stage
from memtend.pipeline.runs.run import run_of
from memtend.schemas.counts import (
    Forgotten,
)
from memtend.tasks.runtime.options import RETRIED
from memtend.tasks.runtime.reporting import counted


@task(name="forget", task_run_name="forget", **RETRIED)
@counted
def forget(run_id: str) -> Forgotten:
    """Enforce retention, and plan what the forgetting policy removes or demotes."""
    return stage.forget(run_of(run_id))
