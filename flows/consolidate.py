"""Consolidation: judging the memories that are already stored."""

from prefect import flow

from memtend.flows.artifacts import with_progress
from memtend.flows.parameters import Approve, DryRun, HomePath, Revisit
from memtend.flows.slot import corpus_slot, report
from memtend.flows.supervision import supervised
from memtend.schemas.corpus import CorpusName
from memtend.schemas.run import Pass, RunSummary
from memtend.stages.consolidating import due_rounds
from memtend.tasks.apply import apply
from memtend.tasks.check import check
from memtend.tasks.judge import judge_stored
from memtend.tasks.publish import publish


@flow(name="consolidate-corpus", flow_run_name="consolidate-{corpus}", persist_result=False)
@supervised
def consolidate_corpus(
    home: HomePath,
    corpus: CorpusName,
    approve: Approve = False,
    dry_run: DryRun = False,
    revisit: Revisit = False,
) -> RunSummary:
    """Merge duplicates, raise conflicts and propose promotions among new and changed memories."""
    with (
        corpus_slot(home, corpus, Pass.CONSOLIDATE, approve=approve, dry_run=dry_run) as run,
        run.until_spend_cap(),
    ):
        for memory_ids in with_progress(run, due_rounds(run, revisit=revisit)):
            with run.unless_overtaken():
                apply(run, check(run, judge_stored(run, memory_ids)))
    return report(publish(run))
