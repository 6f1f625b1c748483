from memtend.schemas.run import RunSummary
from memtend.stages import publishing
from memtend.stages.run import Run
from memtend.tasks.stage import repeatable_stage


@repeatable_stage
def publish(run: Run) -> RunSummary:
    """Swap in the analysts' copy and the recall indexes."""
    publishing.publish(run.home)
    return run.summary
