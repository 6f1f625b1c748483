"""The whole pipeline, from conversation logs to published memories."""

from prefect import flow

from memtend.flows.runtime.dispatch import call_for_consolidation
from memtend.flows.runtime.overlap import Overlap
from memtend.flows.runtime.parameters import (
    Again,
    Approve,
    DryRun,
    HomePath,
    Limit,
    Read,
    Rebuild,
    Scheduled,
    Since,
    Sources,
    Subject,
)
from memtend.flows.runtime.run_context import corpus_run, report, unless_overtaken, until_spend_cap
from memtend.flows.runtime.supervision import supervised
from memtend.pipeline.claim import end_waiting_of_undated, has_remembered
from memtend.pipeline.extract.reading import Selection
from memtend.pipeline.runs.lifecycle import has_provider_batches
from memtend.schemas.corpus import CorpusName
from memtend.schemas.rebuild import REBUILD
from memtend.schemas.run import Pass, RunSummary
from memtend.tasks.apply import apply
from memtend.tasks.check import check, check_batch
from memtend.tasks.claim import claim, claim_remembered
from memtend.tasks.collect import collect
from memtend.tasks.curate import curate
from memtend.tasks.extract import extract
from memtend.tasks.forget import forget
from memtend.tasks.judge import judge, judge_stored
from memtend.tasks.publish import publish
from memtend.tasks.rebuild import compare, unlearn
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
    scheduled: Scheduled = False,
    rebuild: Rebuild = False,
) -> RunSummary:
    """Learn from the conversations that are due, then enforce the forgetting policy."""
    owner = subject.get_secret_value() if subject else None
    paths = [each if isinstance(each, str) else each.get_secret_value() for each in sources]
    name, begin, end = (REBUILD, unlearn, compare) if rebuild else (Pass.CURATE, extract, forget)
    with corpus_run(home, corpus, name, approve=approve, dry_run=dry_run) as run:
        if not scheduled:
            end_waiting_of_undated(run)
        selection = Selection(paths, read or run.policy.read, owner, since, redo)
        last: object = begin(run.id, selection)
        if has_provider_batches(run):
            last = collect(run.id, wait_for=[last])
        with until_spend_cap(run), Overlap(run, check_batch, [summarize, curate]) as overlap:
            for drafted in overlap.each_batch(claim, run.id, limit, wait_for=[last]):
                with unless_overtaken(run):
                    last = apply(check(judge(drafted())))
            if has_remembered(run) and (written := claim_remembered(run.id, wait_for=[last])):
                with unless_overtaken(run):
                    last = apply(check(judge_stored(written)))
        with unless_overtaken(run):
            last = ended = end(run.id, wait_for=[last])
            for plan in ended.plans:
                last = apply(check(plan, wait_for=[ended]))
    call_for_consolidation(run)
    publish(home, wait_for=[last])
    return report(run)
