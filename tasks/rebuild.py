from prefect import task

from memtend.pipeline.extract.reading import Selection
from memtend.pipeline.rebuild import compare as comparing
from memtend.pipeline.rebuild import unlearn as unlearning
from memtend.pipeline.runs.run import run_of
from memtend.schemas.counts import Compared, Unlearnt
from memtend.tasks.runtime.options import ONCE
from memtend.tasks.runtime.reporting import counted


# Neither is retried, as each changes the scratch copy that it started from.
@task(name="unlearn", task_run_name="unlearn", **ONCE)
@counted
def unlearn(run_id: str, selection: Selection) -> Unlearnt:
    """Read the conversations again, and take what they taught out of the scratch copy."""
    return unlearning.unlearn(run_of(run_id), selection)


@task(name="compare", task_run_name="compare", **ONCE)
@counted
def compare(run_id: str) -> Compared:
    """Plan the changes from the corpus as it is to the corpus as it was learnt again."""
    return comparing.compare(run_of(run_id))
