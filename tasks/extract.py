from prefect import task

from memtend.pipeline.extract import reading
from memtend.pipeline.extract.reading import Selection
from memtend.pipeline.runs.run import run_of
from memtend.schemas.counts import (
    Extracted,
)
from memtend.tasks.runtime.options import ONCE
from memtend.tasks.runtime.reporting import counted


# Not retried, as standard input cannot be read twice.
@task(name="extract", task_run_name="extract", **ONCE)
@counted
def extract(run_id: str, selection: Selection) -> Extracted:
    """Read the sources, and store what is new in them, redacted."""
    return reading.extract(run_of(run_id), selection)
