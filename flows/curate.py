"""The whole pipeline, from conversation logs to published memories."""

from prefect import flow

from memtend.flows.artifacts import with_progress
from memtend.flows.dispatch import call_for_consolidation
from memtend.flows.parameters import (
    Again,
    Approve,
    DryRun,
    HomePath,
    Limit,
    Read,
    Since,
    Sources,
    Subject,
)
from memtend.flows.slot import corpus_slot, report
from memtend.flows.supervision import supervised
from memtend.schemas.corpus import CorpusName
from memtend.schemas.run import Pass, RunSummary
from memtend.stages.extract import Selection, due_batches
from memtend.tasks.apply import apply
from memtend.tasks.check import check, check_batch
from memtend.tasks.curate import curate
from memtend.tasks.extract import extract
from memtend.tasks.forget import forget
from memtend.tasks.judge import judge
from memtend.tasks.publish import publish
from memtend.tasks.summarize import summarize


@flow(name="curate-corpus", flow_run_name="curate-{corpus}", persist_result=False)
@supervised
def curate_corpus(
    home: HomePath,
    corpus: CorpusName,
    sources: Sources = (),
    read: Read = None,
    subject: Subject = None,
    since: Since = None,
    limit: Limit = None,
    redo: Again = None,
    approve: Approve = False,
    dry_run: DryRun = False,
) -> RunSummary:
    """Learn from the conversations that are due, then enforce the forgetting policy."""
    with corpus_slot(home, corpus, Pass.CURATE, approve=approve, dry_run=dry_run) as run:
        owner = subject.get_secret_value() if subject else None
        extract(run, Selection(sources, read or run.policy.read, owner, since, redo))
        with run.until_spend_cap():
            for batch in with_progress(run, due_batches(run, limit)):
                with run.unless_overtaken():
                    summaries = summarize(run, check_batch(run, batch))
                    harvests = curate(run, batch, summaries)
                    apply(run, check(run, judge(run, batch, summaries, harvests)))
        with run.unless_overtaken():
            for proposal in forget(run):
                apply(run, check(run, proposal))
    call_for_consolidation(run)
    return report(publish(run))
