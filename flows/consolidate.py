"""Consolidation: judging the memories that are already stored."""

from prefect import flow

from memtend.flows.runtime.parameters import Approve, DryRun, Everything, HomePath, Revisit
from memtend.flows.runtime.progress import each_batch
from memtend.flows.runtime.run_context import corpus_run, report, unless_overtaken, until_spend_cap
from memtend.flows.runtime.supervision import supervised
from memtend.schemas.corpus import CorpusName
from memtend.schemas.run import Pass, RunSummary
from memtend.tasks.apply import apply
from memtend.tasks.check import check
from memtend.tasks.claim import claim_stored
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
    everything: Everything = False,
) -> RunSummary:
    """Merge duplicates, raise conflicts and propose promotions among new and changed memories."""
    applied = None
    with (
        corpus_run(home, corpus, Pass.CONSOLIDATE, approve=approve, dry_run=dry_run) as run,
        until_spend_cap(run),
    ):
        for batch in each_batch(claim_stored, run.id, revisit, everything):
            with unless_overtaken(run):
                applied = apply(check(judge_stored(batch)))
    publish(home, wait_for=[applied])
    return report(run)
