from prefect import task

from memtend.pipeline import claim as stage
from memtend.pipeline.runs.run import run_of
from memtend.schemas.counts import (
    Claimed,
)
from memtend.tasks.runtime.options import RETRIED
from memtend.tasks.runtime.reporting import counted


@task(name="claim", task_run_name="claim", **RETRIED)
@counted
def claim(run_id: str, limit: int | None) -> Claimed | None:
    """Take the next batch of conversations that are due."""
    return stage.claim(run_of(run_id), limit)


@task(name="claim-stored", task_run_name="claim-stored", **RETRIED)
@counted
def claim_stored(run_id: str, revisit: bool, everything: bool = False) -> Claimed | None:
    """Take the next batch of memories that are new or changed."""
    return stage.claim_stored(run_of(run_id), revisit, everything)


@task(name="claim-remembered", task_run_name="claim-remembered", **RETRIED)
@counted
def claim_remembered(run_id: str) -> Claimed | None:
    """Take the memories that agents have written since they were last judged."""
    return stage.claim_remembered(run_of(run_id))
