from prefect import task

from memtend.pipeline.runs.run import run_of
from memtend.schemas.counts import Collected
from memtend.tasks.runtime.options import RETRIED
from memtend.tasks.runtime.reporting import counted


@task(name="collect", task_run_name="collect", **RETRIED)
@counted
def collect(run_id: str) -> Collected:
    """Fetch what the provider's Batch API has finished, and delete its files there."""
    # Only here, so that a run of the `local` engine does not load the provider's client.
    from memtend.pipeline import collect as stage

    return stage.collect(run_of(run_id))
