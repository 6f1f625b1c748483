from collections.abc import Sequence
from datetime import UTC, datetime

from memtend.data_checks import rows, suites
from memtend.data_checks.runner import require, validate
from memtend.schemas.run import CheckResult
from memtend.stages.applying import Proposal
from memtend.stages.extract import Batch
from memtend.stages.run import Run
from memtend.tasks.stage import stage


@stage
def check_batch(run: Run, batch: Batch) -> Batch:
    """Check an extracted batch before any engine sees it."""
    found = rows.of_batch(batch.transcripts.values(), run.corpus, datetime.now(UTC))
    _gate(run, validate({suites.BATCH: found}))
    return batch


@stage
def check(run: Run, proposal: Proposal) -> Proposal:
    """Check the state that a plan would produce."""
    found = rows.of_plan(proposal.plan, run.corpus, run.home, run.redactor)
    _gate(run, validate({suites.PLAN: found}))
    return proposal


def _gate(run: Run, results: Sequence[CheckResult]) -> None:
    run.note_checks(results)
    require(results)
