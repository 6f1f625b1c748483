from collections.abc import Sequence

from memtend.schemas.summary import Harvest, Summary
from memtend.stages import consolidating, learning
from memtend.stages.applying import Proposal
from memtend.stages.extract import Batch
from memtend.stages.run import Run
from memtend.tasks.stage import stage


@stage
def judge(
    run: Run, batch: Batch, summaries: Sequence[Summary], harvests: Sequence[Harvest]
) -> Proposal:
    """Judge each candidate against its nearest stored memories, and make a plan."""
    return learning.judge(run, batch, summaries, harvests)


@stage
def judge_stored(run: Run, memory_ids: Sequence[str]) -> Proposal:
    """Judge stored memories together with their neighbours, and make a plan."""
    return consolidating.judge(run, memory_ids)
