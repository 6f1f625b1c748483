"""Check: the suites that a batch must pass, before the engine and before apply."""

from collections.abc import Sequence

from memtend.data_checks import rows
from memtend.data_checks.rows import Table
from memtend.data_checks.runner import require, validate
from memtend.pipeline.runs.run import Run
from memtend.schemas.batch import BatchId
from memtend.schemas.counts import Checked
from memtend.schemas.run import CheckResult
from memtend.store.tables import batches


def check_batch(run: Run, batch_id: BatchId) -> Checked:
    with run.store.read() as tx:
        transcripts = batches.get(tx, batch_id).transcripts.values()
    found = rows.of_batch(transcripts, run.corpus, run.home, tx.now)
    return _gate(run, batch_id, validate({Table.BATCH: found}))


def check(run: Run, batch_id: BatchId) -> Checked:
    with run.store.read() as tx:
        plan = batches.plan_of(tx, batch_id)
    found = rows.of_plan(plan, run.corpus, run.home, run.redactor)
    return _gate(run, batch_id, validate({Table.PLAN: found}))


def _gate(run: Run, batch: BatchId, results: Sequence[CheckResult]) -> Checked:
    run.report.note_checks(results)
    require(results)
    passed = sum(result.passed for result in results)
    return Checked(run=batch.run, number=batch.number, passed=passed, failed=len(results) - passed)
