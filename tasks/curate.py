from collections.abc import Sequence

from memtend.schemas.summary import Harvest, Summary
from memtend.stages import distil
from memtend.stages.extract import Batch
from memtend.stages.run import Run
from memtend.tasks.stage import stage


@stage
def curate(run: Run, batch: Batch, summaries: Sequence[Summary]) -> list[Harvest]:
    """Propose candidate memories from the summaries alone."""
    return distil.curate(run, batch, summaries)
