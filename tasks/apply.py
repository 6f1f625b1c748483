from memtend.schemas.plan import Outcome
from memtend.stages import applying
from memtend.stages.applying import Proposal
from memtend.stages.run import Run
from memtend.tasks.stage import repeatable_stage


@repeatable_stage
def apply(run: Run, proposal: Proposal) -> Outcome:
    """Apply a plan and its audit rows in one transaction, unless the loss guard holds it."""
    return applying.apply(run, proposal)
