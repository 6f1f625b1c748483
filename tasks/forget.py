from memtend.stages import forgetting
from memtend.stages.applying import Proposal
from memtend.stages.run import Run
from memtend.tasks.stage import repeatable_stage


@repeatable_stage
def forget(run: Run) -> list[Proposal]:
    """Enforce retention, and plan what the forgetting policy removes or demotes."""
    forgetting.enforce_retention(run)
    return list(forgetting.proposals(run))
