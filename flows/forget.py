"""The forgetting policy, on its own."""

from prefect import flow

from memtend.flows.runtime.parameters import Approve, DryRun, HomePath
from memtend.flows.runtime.run_context import corpus_run, report
from memtend.flows.runtime.supervision import supervised
from memtend.schemas.corpus import CorpusName
from memtend.schemas.run import Pass, RunSummary
from memtend.tasks.apply import apply
from memtend.tasks.check import check
from memtend.tasks.forget import forget
from memtend.tasks.publish import publish


@flow(name="forget-corpus", flow_run_name="forget-{corpus}", persist_result=False)
@supervised
def forget_corpus(
    home: HomePath, corpus: CorpusName, approve: Approve = False, dry_run: DryRun = False
) -> RunSummary:
    """Remove what has expired, decayed or overflowed, and what has passed retention."""
    with corpus_run(home, corpus, Pass.FORGET, approve=approve, dry_run=dry_run) as run:
        forgotten = forget(run.id)
        applied = [apply(check(plan, wait_for=[forgotten])) for plan in forgotten.plans]
    publish(home, wait_for=[forgotten, *applied])
    return report(run)
