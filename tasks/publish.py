from pathlib import Path

from prefect import task

from memtend.home import Home
from memtend.pipeline import publish as stage
from memtend.schemas.counts import (
    Published,
)
from memtend.tasks.runtime.options import RETRIED
from memtend.tasks.runtime.reporting import counted


@task(name="publish", task_run_name="publish", **RETRIED)
@counted
def publish(home: Path) -> Published:
    """Swap in the analysts' copy and the recall indexes."""
    return stage.publish(Home(home))
